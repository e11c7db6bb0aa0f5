"""What one run of a model has changed, and how to take all of it back. The notes hold ids and no text."""

from dataclasses import dataclass, replace
from datetime import datetime

from loregraph.engine.core import Engine
from loregraph.engine.lookups import stored_value
from loregraph.engine.write.revisions import edited_fields
from loregraph.engine.write.writer import Writer
from loregraph.language.dates import now, parse_time
from loregraph.model import checks, limits
from loregraph.model.errors import Conflict, NotFound, quoted
from loregraph.model.frozen import frozen
from loregraph.model.ids import SYSTEM, random_id
from loregraph.model.nodes import Edge, Node
from loregraph.model.plain import plain
from loregraph.model.results import Usage
from loregraph.store.protocol import Transaction

_BATCHES, _NODES, _EDGES = "batches", "nodes of batches", "edges of batches"


@frozen
class Batch:
    id: str
    agent: str
    author: str
    """The model, as its writes name it."""
    asked_by: str
    at: datetime
    usage: Usage | None
    undone: bool
    added: list[str]
    changed: list[str]
    edges: int


@dataclass(frozen=True)
class Journal:
    agent: str
    author: str
    asked_by: str
    id: str

    def note_node(self, tx: Transaction, old: Node | None, new: Node) -> None:
        """As its revisions before and after the batch, and whether someone came between. A new one had revision 0."""
        before, key = old.revision if old else 0, f"{self.id} {new.id}"
        first, last, crossed = stored_value(tx, _NODES, key, (before, before, False))
        tx.records.put(_NODES, {key: [first, new.revision, crossed or last != before]})
        self._begin(tx)

    def note_edge(self, tx: Transaction, edge: Edge) -> None:
        """As its start, and whether it held before."""
        if not tx.records.get(_EDGES, [key := f"{self.id} {edge.id}"]):
            held = any(one.id == edge.id for one in tx.edges.of([edge.from_id], "out", relations=[edge.relation]))
            tx.records.put(_EDGES, {key: [edge.from_id, held]})
        self._begin(tx)

    def close(self, engine: Engine, usage: Usage) -> str | None:
        """Its id, if it has changed anything."""
        with engine.store.read() as tx:
            if not (said := stored_value(tx, _BATCHES, self.id)):
                return None
        with engine.store.write() as tx:
            tx.records.put(_BATCHES, {self.id: said | {"usage": plain(usage)}})
        return self.id

    def _begin(self, tx: Transaction) -> None:
        if not tx.records.get(_BATCHES, [self.id]):
            said = {"agent": self.agent, "author": self.author, "asked_by": self.asked_by, "at": now().isoformat()}
            tx.records.put(_BATCHES, {self.id: said | {"usage": None, "undone": False}})


def latest(tx: Transaction, limit: int) -> list[Batch]:
    records = sorted(tx.records.all(_BATCHES).values(), key=lambda record: record.value["at"], reverse=True)
    return [_batch(tx, record.key) for record in records[:limit]]


def undo(engine: Engine, id: str, *, force: bool) -> Batch:
    """Each edit is reverted by a new revision. What it added goes cold, and gives up its names."""
    with engine.store.write() as tx:
        if (batch := _batch(tx, checks.text("the batch", id, limits.NAME_CHARACTERS).strip())).undone:
            return batch
        notes, writer = _notes(tx, _NODES, batch.id), Writer(engine)
        nodes, drafts = tx.nodes.get(notes), []
        for node in nodes.values():
            first, last, crossed = notes[node.id]
            history = {old.revision: old for old in (*tx.nodes.revisions(node.id), node)}
            edited = edited_fields(history[last], node)
            by_feedback = edited == {"status"} and node.updated_by == SYSTEM
            if (crossed or (edited and not by_feedback)) and not force:
                raise Conflict(
                    f"{quoted(node.title or node.id)} has been edited since; undo with force to revert that too"
                )
            back = (earlier := history.get(first)) or replace(node, lifecycle="cold")
            back = replace(back, status=node.status) if by_feedback else back
            draft = writer.edit(node, back)
            drafts.append(draft if earlier else draft.without_names())
        _undo_edges(engine, tx, _notes(tx, _EDGES, batch.id), batch.added)
        writer.save(tx, drafts)
        tx.records.put(_BATCHES, {batch.id: stored_value(tx, _BATCHES, batch.id) | {"undone": True}})
    engine.conclude(retracting=True)
    return replace(batch, undone=True)


def _undo_edges(engine: Engine, tx: Transaction, notes: dict[str, list[int]], added: list[str]) -> None:
    """What was added may quote its source, so it is still forgotten with that."""
    starts = {str(start) for start, _ in notes.values()}
    holding = tx.edges.of(starts, "out", origin="stated")
    made = [edge for edge in holding if edge.id in notes and not notes[edge.id][1]]
    stay = {(edge.from_id, edge.relation, edge.to_id) for edge in holding if edge not in made}
    ended = [edge for edge in tx.edges.of(starts, "out", origin="stated", ended=True) if notes.get(edge.id, [0, 0])[1]]
    back = [replace(edge, valid_to=None) for edge in ended if (edge.from_id, edge.relation, edge.to_id) not in stay]
    binding = {name for name, relation in engine.schema.relations.items() if relation.forgotten_with_target}
    ties = [
        replace(e, id=random_id(), relation="derived_from", props={})
        for e in made
        if e.relation in binding and e.from_id in added
    ]
    Writer(engine).restate(tx, [*(replace(edge, valid_to=now()) for edge in made), *back, *ties])


def _notes(tx: Transaction, namespace: str, id: str) -> dict[str, list[int]]:
    return {key.partition(" ")[2]: record.value for key, record in tx.records.all(namespace, f"{id} ").items()}


def _batch(tx: Transaction, id: str) -> Batch:
    if not (said := stored_value(tx, _BATCHES, id)):
        raise NotFound(f'no batch {quoted(id)}; "loregraph agents batches" lists them')
    nodes = _notes(tx, _NODES, id)
    return Batch(
        id,
        **said | {"at": parse_time(said["at"]), "usage": said["usage"] and Usage(**said["usage"])},
        added=[node for node, (first, *_) in nodes.items() if not first],
        changed=[node for node, (first, *_) in nodes.items() if first],
        edges=len(_notes(tx, _EDGES, id)),
    )
