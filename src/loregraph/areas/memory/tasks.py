"""Opens and closes tasks as turns are stored."""

from dataclasses import replace
from datetime import datetime

from loregraph.areas.memory.cues.tasks import Opening, Outcome, fit, same_work
from loregraph.areas.memory.neighbours import AGENT_SIDE
from loregraph.engine.write.writer import Writer, infer, replace_derived
from loregraph.language.names import name_key
from loregraph.model.filters import Filter
from loregraph.model.ids import SYSTEM, digest_of
from loregraph.model.nodes import INGESTED, Node
from loregraph.store.protocol import Transaction

OPEN = Filter(kinds=("task",), status="open")
NOTED = "todo"
"""The tag of a task that was noted for later, unlike an order to do something now."""
_CONSIDERED = 200
_REPLIES = 30


def open(writer: Writer, tx: Transaction, turn: Node, opening: Opening) -> None:
    """Adds a task, unless one with the same words is open."""
    id, key = digest_of("task", turn.id, opening.text), name_key(opening.text)
    namesakes = tuple(label.id for label in tx.nodes.named([key]).get(key, ()))
    if namesakes and tx.nodes.ids(replace(OPEN, ids=namesakes)):
        return
    if task := tx.nodes.get([id]).get(id):
        if (task.lifecycle, task.updated_by) == ("archived", SYSTEM):  # while its turn counted as ingested
            writer.set_lifecycle(tx, [id], "active")
        return
    tags = () if opening.ordered else (NOTED,)
    task = Node(id, "task", opening.text, opening.text, tags, status="open", author=turn.author, occurred_at=turn.date)
    if writer.save(tx, [writer.new(task)], unless_forgotten=True):
        infer(tx, id, "derived_from", [turn.id])


def settle(writer: Writer, tx: Transaction, turn: Node, outcome: Outcome) -> None:
    """Gives the one task that is meant its new status. When two fit equally, neither changes."""
    candidates = tx.nodes.labels(replace(OPEN, status="done") if outcome.status == "open" else OPEN, _CONSIDERED)
    fits = {label.id: fit(outcome, label.title) for label in candidates}
    best = max(fits.values(), default=0.0)
    ids = [id for id, score in fits.items() if score == best > 0]
    if candidates and not ids and outcome.status == "done":
        ids = _just_ordered(tx, turn, outcome)
    for task in tx.nodes.get(ids if len(ids) == 1 else ()).values():
        if task.date <= turn.date:
            set_status(writer, tx, task, outcome.status)
            if outcome.status != "open":
                infer(tx, turn.id, "resolves", [task.id])


def set_status(writer: Writer, tx: Transaction, task: Node, status: str, at: datetime | None = None) -> None:
    writer.save(tx, [writer.edit(task, replace(task, status=status), at=at)])
    replace_derived(tx, tx.edges.of([task.id], "in", relations=["resolves"], origin="inferred"), ())


def _just_ordered(tx: Transaction, turn: Node, outcome: Outcome) -> list[str]:
    """The order that a reply answers, if the prompt gave just one and the reply reports work of its kind."""
    if turn.parent is None or turn.position is None or turn.props.get("role") != "assistant":
        return []
    before = tx.passages.at(
        [(turn.parent, turn.position - back) for back in range(1, _REPLIES)],
        Filter(lifecycles=None, without_prop=INGESTED),
    )
    prompts = sorted(
        (p for p in before if p.author not in (turn.author, *AGENT_SIDE)), key=lambda passage: passage.position or 0
    )
    made = tx.edges.of([prompt.node_id for prompt in prompts[-1:]], "in", relations=["derived_from"])
    tasks = [node for node in tx.nodes.get([edge.from_id for edge in made]).values() if node.kind == "task"]
    if len(tasks) != 1 or (outcome.terms and not outcome.verb):  # "The build is done" is about the build
        return []
    return [
        task.id for task in tasks if task.status == "open" and NOTED not in task.tags and same_work(outcome, task.title)
    ]
