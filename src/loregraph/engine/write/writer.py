"""The one way to change nodes and edges. It masks, stamps and asks the kinds' rules, on behalf of the caller."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.manifest import Rules, handlers_of
from loregraph.engine.write import storage
from loregraph.engine.write.anchors import fingerprint
from loregraph.engine.write.blocklist import unforgotten
from loregraph.engine.write.entries import entry_for, vetted, vetted_edge
from loregraph.engine.write.refs import cite
from loregraph.engine.write.revisions import differs
from loregraph.engine.write.wikilinks import inferred_edge
from loregraph.language.dates import now
from loregraph.model import checks
from loregraph.model.errors import Denied, InvalidInput
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import SYSTEM, random_id
from loregraph.model.nodes import EPOCH, LIVING, Edge, Lifecycle, Node
from loregraph.store.protocol import Transaction
from loregraph.store.values import Entry, Label


class Draft(NamedTuple):
    """A node that a `Writer` has made ready to save."""

    entry: Entry
    old: Node | None
    """The stored node that it is to replace."""
    written: Node
    """The node before its kind has derived anything from it."""

    @property
    def node(self) -> Node:
        return self.entry.node

    @property
    def is_change(self) -> bool:
        return self.node is not self.old

    def placed(self, id: str, position: int) -> "Draft":
        """Returns the draft with an id and a position that could only be chosen under the lock."""
        return self._replace(entry=self.entry._replace(node=replace(self.node, id=id, position=position)))

    def without_names(self) -> "Draft":
        """Returns a draft that only its id will find."""
        return self._replace(entry=self.entry._replace(names=()))

    def without_links(self) -> "Draft":
        """Returns a draft whose text will link and anchor to nothing."""
        return self._replace(entry=self.entry._replace(references=()))


class Writer:
    """Drafts are made before the lock is taken, since they parse and index the text. The rest needs a transaction.

    A draft's `given` names the fields that the caller has set. It is None for a node that an area has composed,
    which may hold what no caller may write, such as a receipt.
    """

    def __init__(self, engine: Engine, *, automatic: bool = False) -> None:
        """An `automatic` writer signs as Loregraph. The rules are still asked about the engine's caller."""
        self.engine, self._automatic = engine, automatic

    def author_of(self, *nodes: Node) -> str:
        """Returns who signs a write to these nodes. Where there are rules, it matters that the name is proved."""
        if self._automatic:
            return SYSTEM
        return self.engine.caller.credited if rules_of(self.engine, *nodes) else self.engine.caller.author

    def new(self, node: Node, given: Collection[str] | None = None) -> Draft:
        """Drafts a new node. One that has a `created_at` comes from elsewhere, and keeps its dates and author."""
        stamps: dict[str, Any] = {"updated_by": self.author_of(node)}
        if node.created_at == EPOCH:
            stamps["created_at"] = stamps["updated_at"] = now()
            if not self._automatic:
                stamps["author"] = node.author or stamps["updated_by"]
        node = self._checked(None, replace(node, **stamps), given)
        return Draft(entry_for(self.engine.schema, node), None, node)

    def edit(
        self,
        old: Node,
        new: Node,
        given: Collection[str] | None = None,
        *,
        at: datetime | None = None,
        minor: bool = False,
    ) -> Draft:
        """Drafts the next revision, dated now or `at`. If nothing differs, the draft holds `old` and saves nothing.

        A `minor` edit is bookkeeping, and makes no revision unless it changes the title or the body.
        """
        new = self._checked(old, new, given)
        if not differs(old, new):
            return Draft(Entry(old), old, old)
        if minor and (old.title, old.body) == (new.title, new.body):
            new = replace(new, revision=old.revision)
        else:
            new = replace(new, revision=old.revision + 1, updated_at=at or now(), updated_by=self.author_of(old))
        return Draft(entry_for(self.engine.schema, new), old, new)

    def _checked(self, old: Node | None, new: Node, given: Collection[str] | None) -> Node:
        kind = self.engine.schema.kinds[(old or new).kind]
        if given is not None and old and kind.append_only:
            raise Denied(f"{old.kind} cannot be edited; add more instead")
        new = vetted(new, old)
        if given is not None:
            if not new.body.strip() and not new.title:
                raise InvalidInput("there is nothing to store: the text is blank, or only context that Loregraph gave")
            if kind.statuses and (old is None or new.status != old.status):
                checks.one_of(f"a {kind.name}'s status", new.status, kind.statuses)
        for rules in rules_of(self.engine, old or new):
            new = vetted(rules.checked(self.engine, old, new, given), new)
        return new

    def save(self, tx: Transaction, drafts: Iterable[Draft], *, unless_forgotten: bool = False) -> list[Node]:
        """Stores the drafts, and returns the nodes that it stored. Each part must follow its whole.

        It passes over a draft whose node someone has added, edited or removed since the draft was made.
        An import sets `unless_forgotten`, so that it does not bring back what has been forgotten.
        """
        changes = [draft for draft in drafts if draft.is_change]
        before = tx.nodes.get([draft.node.id for draft in changes])
        entries = [draft.entry for draft in changes if before.get(draft.node.id) == draft.old]
        if unless_forgotten:
            entries = unforgotten(tx, entries)
        if entries:
            self.run_effects(tx, storage.save(tx, entries, before))
        for entry in entries:
            for rules in rules_of(self.engine, entry.node):
                rules.saved(self.engine, tx, before.get(entry.node.id), entry.node)
        return [entry.node for entry in entries]

    def run_effects(self, tx: Transaction, new: Iterable[Entry]) -> None:
        """Does what the kinds' `derive` functions have asked for, for nodes that have just been stored."""
        for entry in new:
            if entry.effect:
                entry.effect(Writer(self.engine, automatic=True), tx, entry.node)

    def set_lifecycle(self, tx: Transaction, ids: Collection[str], lifecycle: Lifecycle) -> None:
        """Archives or restores nodes in bulk, which makes no revision. It is not for kinds that have rules."""
        self._refuse_ruled(tx, ids)
        tx.nodes.set_lifecycle(ids, lifecycle)

    def delete(self, tx: Transaction, ids: Collection[str]) -> None:
        """Removes nodes, which unlike forgotten ones may come back. It is not for kinds that have rules."""
        self._refuse_ruled(tx, ids)
        storage.delete(tx, ids)
        storage.delete_records(self.engine, tx, ids)

    def drop_revisions(self, tx: Transaction, id: str) -> None:
        """Removes the earlier states of a node that is rewritten from others. It is not for kinds that have rules."""
        self._refuse_ruled(tx, [id])
        tx.nodes.replace_revisions(id, [])

    def _refuse_ruled(self, tx: Transaction, ids: Collection[str]) -> None:
        for label in tx.nodes.labels(Filter(tuple(ids), lifecycles=None)):
            if rules_of(self.engine, label):
                raise Denied(f"{label.id} is a {label.kind}, which is only edited or forgotten on its own")

    def link(
        self,
        tx: Transaction,
        start: Node,
        relation: str,
        end: Node,
        props: Mapping[str, Any] | None = None,
        confidence: float = 1.0,
    ) -> Edge:
        """States an edge, in place of one that says otherwise. An anchor is made to its target as that is now."""
        self._admit(tx, start, relation, end)
        edge = Edge(
            random_id(), start.id, relation, end.id, props={} if props is None else props, confidence=confidence
        )
        edge = self._signed(edge, start, end)
        stated = [earlier for earlier in edges_between(tx, start, relation, end) if earlier.origin == "stated"]
        if stated and (stated[0].props, stated[0].confidence) == (edge.props, confidence):
            return stated[0]
        tx.edges.put([*(replace(earlier, valid_to=edge.valid_from) for earlier in stated), edge])
        return edge

    def add_edges(self, tx: Transaction, edges: Sequence[Edge]) -> tuple[list[Edge], list[str]]:
        """States an import's edges, apart from loops and those that lack an end.

        Returns those that it stored, and a warning for each that was refused.
        """
        ids = tuple({end for edge in edges for end in (edge.from_id, edge.to_id)})
        ruled = {label.id: rules_of(self.engine, label) for label in tx.nodes.labels(Filter(ids, lifecycles=LIVING))}
        plain, checked, refused = list[Edge](), list[Edge](), list[str]()
        for edge in edges:
            if edge.from_id == edge.to_id or edge.from_id not in ruled or edge.to_id not in ruled:
                continue
            if not (ruled[edge.from_id] or ruled[edge.to_id] or edge.relation in ("about", "supersedes")):
                plain.append(self._signed(edge))
                continue
            ends = tx.nodes.get([edge.from_id, edge.to_id])
            try:
                self._admit(tx, ends[edge.from_id], edge.relation, ends[edge.to_id])
            except (Denied, InvalidInput) as error:
                refused.append(f"an edge {edge.relation} was left out: {error}")
            else:
                checked.append(self._signed(edge, ends[edge.from_id], ends[edge.to_id]))
                tx.edges.put(checked[-1:])  # the next may contradict it
        tx.edges.put(plain)
        return checked + plain, refused

    def _admit(self, tx: Transaction, start: Node, relation: str, end: Node) -> None:
        if start.id == end.id:
            raise InvalidInput(f"{start.id} cannot be linked to itself")
        for node in (start, end):
            if node.lifecycle == "gone":
                raise InvalidInput(f"{cite(tx, node)} is gone, and takes no new links")
        if relation == "supersedes" and edges_between(tx, end, relation, start):
            raise InvalidInput(f"{end.id} already supersedes {start.id}; to go back, add a note that supersedes it")
        for rules in rules_of(self.engine, start, end):
            rules.linking(self.engine, tx, start, relation, end, True)

    def _signed(self, edge: Edge, *ends: Node) -> Edge:
        """An edge that has a `valid_from` comes from elsewhere, and keeps its date, author and fingerprint."""
        edge = vetted_edge(edge)
        if edge.valid_from:
            return edge
        props = {**edge.props, **fingerprint(ends[1])} if edge.relation == "about" else edge.props
        return replace(edge, props=props, author=edge.author or self.author_of(*ends), valid_from=now())

    def unlink(self, tx: Transaction, start: Node, edges: Sequence[Edge]) -> list[Edge]:
        """Ends stated edges that leave one node, and returns them."""
        ends = tx.nodes.get({edge.to_id for edge in edges})
        for edge in edges:
            for rules in rules_of(self.engine, start, ends[edge.to_id]):
                rules.linking(self.engine, tx, start, edge.relation, ends[edge.to_id], False)
        ended = [replace(edge, valid_to=now()) for edge in edges]
        tx.edges.put(ended)
        storage.sweep(tx, [start.id, *ends])
        return ended

    def restate(self, tx: Transaction, edges: Iterable[Edge]) -> None:
        """Stores stated edges as a merge, a repair or an undo has left them. The rules have admitted them before."""
        tx.edges.put([vetted_edge(edge) for edge in edges])


def rules_of(engine: Engine, *nodes: Node | Label) -> list[Rules]:
    """Returns the rules of the nodes' kinds, each once."""
    distinct = dict.fromkeys(handlers_of(engine.schema.kinds[node.kind]).rules for node in nodes)
    return [rules for rules in distinct if rules]


def edges_between(tx: Transaction, start: Node, relation: str, end: Node) -> list[Edge]:
    return [edge for edge in tx.edges.of([start.id], "out", relations=[relation]) if edge.to_id == end.id]


def infer(tx: Transaction, start: str, relation: str, ends: Iterable[str]) -> None:
    """Adds inferred edges from one node."""
    tx.edges.put([inferred_edge(start, relation, end) for end in ends])


def replace_derived(tx: Transaction, old: Iterable[Edge], new: Iterable[Edge]) -> None:
    """Puts `new` edges in place of `old` ones, and writes only the difference. Nobody may have stated either."""
    present = {edge.id: edge for edge in old}
    wanted = {edge.id: vetted_edge(edge) if edge.origin == "extracted" else edge for edge in new}
    if any(edge.origin == "stated" and edge.author != SYSTEM for edge in (*present.values(), *wanted.values())):
        raise ValueError("a stated edge must go through a Writer")
    if stale := [edge for id, edge in present.items() if id not in wanted]:
        tx.edges.delete(stale)
    if fresh := [edge for id, edge in wanted.items() if present.get(id) != edge]:
        tx.edges.put(fresh)
