"""Opens and closes tasks as turns are stored."""

from dataclasses import replace

from loregraph.areas.memory.cues.tasks import Completion, Opening, fit
from loregraph.engine.entries import entry_for, vetted
from loregraph.engine.wikilinks import inferred_edge
from loregraph.engine.writing import SYSTEM, save, stamped, unforgotten
from loregraph.language.names import name_key
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node, digest_of
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction

OPEN = Filter(kinds=("task",), status="open")
NOTED = "todo"
"""The tag of a task that was noted for later, unlike an order to do something now."""
_CONSIDERED = 200


def open(tx: Transaction, schema: Schema, turn: Node, opening: Opening) -> None:
    """Adds a task, unless one with the same words is open."""
    id, key = digest_of("task", turn.id, opening.text), name_key(opening.text)
    namesakes = tuple(label.id for label in tx.nodes.named([key]).get(key, ()))
    if id in namesakes or (namesakes and tx.nodes.ids(replace(OPEN, ids=namesakes))):
        return
    tags = () if opening.ordered else (NOTED,)
    task = Node(id, "task", opening.text, opening.text, tags, status="open", author=turn.author, occurred_at=turn.date)
    if not (entries := unforgotten(tx, [entry_for(schema, vetted(stamped(task, turn.created_at)))])):
        return
    save(tx, entries, {})
    tx.edges.put([inferred_edge(id, "derived_from", turn.id)])


def close(tx: Transaction, schema: Schema, turn: Node, completion: Completion) -> None:
    """Closes the one task that is meant. When two fit equally, neither closes."""
    ids = _best_fits(tx, completion) if completion.terms else _just_ordered(tx, turn)
    for task in tx.nodes.get(ids if len(ids) == 1 else ()).values():
        if task.date <= turn.date and (completion.terms or NOTED not in task.tags):
            done = replace(
                task, status="done", revision=task.revision + 1, updated_at=turn.created_at, updated_by=SYSTEM
            )
            save(tx, [entry_for(schema, done)], {task.id: task})
            tx.edges.put([inferred_edge(turn.id, "resolves", task.id)])


def _best_fits(tx: Transaction, completion: Completion) -> list[str]:
    fits = {label.id: fit(completion, label.title) for label in tx.nodes.labels(OPEN, _CONSIDERED)}
    best = max(fits.values(), default=0.0)
    return [id for id, score in fits.items() if score == best > 0]


def _just_ordered(tx: Transaction, turn: Node) -> list[str]:
    """The tasks that the turn before a reply opened."""
    if turn.parent is None or turn.position is None or turn.props.get("role") != "assistant":
        return []
    before = tx.passages.at([(turn.parent, turn.position - 1)], Filter(lifecycles=None))
    made = tx.edges.of([passage.node_id for passage in before], "in", relations=["derived_from"])
    return tx.nodes.ids(replace(OPEN, ids=tuple(edge.from_id for edge in made))) if made else []
