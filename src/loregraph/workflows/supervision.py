"""The store as a model gets it. Whatever operation it calls, each write is held to the policy and noted for undoing."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import cast

from loregraph.engine.write.revisions import differs
from loregraph.language.dates import now
from loregraph.model.errors import Denied, quoted
from loregraph.model.frozen import replace
from loregraph.model.nodes import Edge, Lifecycle, Node
from loregraph.store.protocol import Store, Transaction
from loregraph.store.proxy import Proxy
from loregraph.store.values import Entry
from loregraph.workflows.batches import Journal
from loregraph.workflows.policy import Policy, check

# An action takes others with it.
_INCLUDED = {"merge": {"modify", "archive", "link"}, "distil": {"archive", "link"}}


def supervised(store: Store, policy: Policy, journal: Journal) -> Store:
    @contextmanager
    def write(*, wait: bool = True) -> Iterator[Transaction]:
        with store.write(wait=wait) as tx:
            watch = _Watch(tx, policy, journal)
            nodes = Proxy(tx.nodes, put=watch.put_nodes, set_lifecycle=watch.set_lifecycle, delete=watch.delete)
            yield cast(Transaction, Proxy(tx, nodes=nodes, edges=Proxy(tx.edges, put=watch.put_edges)))
            watch.check_actions()

    return cast(Store, Proxy(store, write=write))


class _Watch:
    """What is inferred follows from the rest, so it passes."""

    def __init__(self, tx: Transaction, policy: Policy, journal: Journal) -> None:
        self._tx, self._policy, self._journal = tx, policy, journal
        self._actions: set[str] = set()
        self._made: set[str] = set()

    def put_nodes(self, entries: Sequence[Entry]) -> None:
        before, passed = self._tx.nodes.get([entry.node.id for entry in entries]), []
        for entry in entries:
            old, new = before.get(entry.node.id), entry.node
            if new.origin != "inferred" and (old is None or differs(old, new)):
                new = self._noted(old, new)
            passed.append(entry._replace(node=new))
        self._tx.nodes.put(passed)

    def set_lifecycle(self, ids: Collection[str], lifecycle: Lifecycle) -> None:
        for old in self._tx.nodes.get(ids).values():
            check(self._policy, old, replace(old, lifecycle=lifecycle))
        self._tx.nodes.set_lifecycle(ids, lifecycle)  # these are parts, which come back with their whole

    def delete(self, ids: Collection[str]) -> None:
        if kept := next((node for node in self._tx.nodes.get(ids).values() if node.origin != "inferred"), None):
            raise Denied(f"a model deletes nothing, so {quoted(kept.title or kept.id)} stays")
        self._tx.nodes.delete(ids)

    def put_edges(self, edges: Sequence[Edge]) -> None:
        for edge in (edge for edge in edges if edge.origin == "stated"):
            # The first lowers its target, and the other takes from its start.
            if edge.relation == "supersedes" or edge.valid_to:
                affected = edge.to_id if edge.relation == "supersedes" else edge.from_id
                node = self._tx.nodes.get([affected])[affected]
                check(self._policy, node, node)
            self._actions.add("link")
            self._journal.note_edge(self._tx, edge)
        self._tx.edges.put(edges)

    def check_actions(self) -> None:
        done = self._actions.difference(*(_INCLUDED.get(action, ()) for action in self._actions))
        if barred := sorted(done - {*self._policy.actions}):
            raise Denied(f"the policy does not let the reviewer {barred[0]}")

    def _noted(self, old: Node | None, new: Node) -> Node:
        if new.id not in self._made:
            check(self._policy, old, new)
            self._actions |= _actions(old, new)
        if old is None:
            self._made.add(new.id)
        elif old.revision == new.revision:  # undoing needs the revision before
            self._tx.nodes.keep_revisions([old])
            new = replace(new, revision=old.revision + 1, updated_at=now())
        self._journal.note_node(self._tx, old, new)
        return replace(new, updated_by=self._journal.author)


def _actions(old: Node | None, new: Node) -> set[str]:
    if old is None or "promoted_to" in new.props.keys() - old.props.keys():
        return {"distil"}
    if "merged_into" in new.props.keys() - old.props.keys():
        return {"merge"}
    done = {"archive": old.lifecycle != new.lifecycle, "modify": differs(replace(old, lifecycle=new.lifecycle), new)}
    return {action for action, was in done.items() if was}
