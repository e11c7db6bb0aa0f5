"""Opens and closes tasks as turns are stored."""

from collections.abc import Collection
from datetime import datetime

from loregraph.areas.memory.cues.deferrals import Opening, is_acknowledgement, opened
from loregraph.areas.memory.cues.tasks import Outcome, fit
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in
from loregraph.engine.write.writer import Writer, infer, replace_derived
from loregraph.language.authorship import own_words
from loregraph.language.names import name_key
from loregraph.language.prompts import is_distinctive
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import SYSTEM, digest_of
from loregraph.model.nodes import INGESTED, Node
from loregraph.store.protocol import Transaction

OPEN = Filter(kinds=("task",), status="open")
NOTED = "todo"
"""The tag of a task that was put off. Format 1 also made tasks of orders, which lack it."""
_NEEDED_IN = "needed_in"
"""The prop of a task from "we need to…": the conversation in which an agent may yet take it for an order."""
_CONSIDERED = 200
_TURNS_TO_REPLY = 3


def open(writer: Writer, tx: Transaction, turn: Node, opening: Opening) -> None:
    """Adds a task, unless one with the same words is open."""
    if namesakes(tx, opening.text) or (opening.is_need and _is_taken_up(tx, turn)):
        return
    id = digest_of("task", turn.id, opening.text)
    if task := tx.nodes.get([id]).get(id):
        if (task.lifecycle, task.updated_by) == ("archived", SYSTEM):  # while its turn counted as ingested
            writer.set_lifecycle(tx, [id], "active")
        return
    task = Node(id, "task", opening.text, opening.text, (NOTED,), status="open", author=turn.author)
    task = replace(task, props={_NEEDED_IN: turn.parent} if opening.is_need else {}, occurred_at=turn.date)
    if writer.save(tx, [writer.new(task)], unless_forgotten=True):
        infer(tx, id, "derived_from", [turn.id])


def namesakes(tx: Transaction, text: str) -> list[Node]:
    """Returns the open tasks with these words."""
    key = name_key(text)
    ids = tuple(label.id for label in tx.nodes.named([key]).get(key, ()))
    return without_orders(tx, nodes_in(tx, replace(OPEN, ids=ids))) if ids else []


def without_orders(tx: Transaction, tasks: list[Node]) -> list[Node]:
    """Leaves out the tasks that format 1 made of orders, unless someone has edited them since."""
    orders = _turns_of(tx, [task for task in tasks if NOTED not in task.tags])
    return [task for task in tasks if task.id not in orders]


def withdraw_needs(writer: Writer, tx: Transaction, reply: Node) -> None:
    """Removes the tasks that the agent has taken for orders."""
    needs = nodes_in(tx, replace(OPEN, props=((_NEEDED_IN, (str(reply.parent),)),)))
    if taken_up := [id for id, turn in _turns_of(tx, needs).items() if _is_taken_up(tx, turn)]:
        writer.delete(tx, taken_up)


def untag_orders(engine: Engine) -> None:
    """Format 1 took every "we need to…" for something put off, and some pasted lines too."""
    with engine.store.read() as tx:
        noted = {task.id: task for task in nodes_in(tx, replace(OPEN, tags=(NOTED,)))}
        orders = [noted[id] for id, turn in _turns_of(tx, noted.values()).items() if not _puts_off(tx, turn, noted[id])]
    writer = Writer(engine, automatic=True)
    if drafts := [writer.edit(task, replace(task, tags=()), minor=True) for task in orders]:
        with engine.store.write() as tx:
            writer.save(tx, drafts)


def _puts_off(tx: Transaction, turn: Node, task: Node) -> bool:
    if f"todo: {task.title}".casefold() in turn.body.casefold():
        return True
    openings = [one for one in opened(own_words(turn.body)) if not one.is_need or not _is_taken_up(tx, turn)]
    return any(fit(Outcome.of(one.text), task.title) for one in openings)


def _turns_of(tx: Transaction, tasks: Collection[Node]) -> dict[str, Node]:
    """Returns the turn that opened each task that nobody has edited, by the task's id."""
    unedited = [task.id for task in tasks if task.updated_by == SYSTEM]
    edges = tx.edges.of(unedited, "out", relations=["derived_from"], origin="inferred") if unedited else []
    turns = tx.nodes.get({edge.to_id for edge in edges}) if edges else {}
    return {edge.from_id: turns[edge.to_id] for edge in edges if edge.to_id in turns}


def _is_taken_up(tx: Transaction, prompt: Node) -> bool:
    """Whether an agent has replied, and done more than take note."""
    places = [(str(prompt.parent), (prompt.position or 0) + ahead) for ahead in range(1, _TURNS_TO_REPLY + 1)]
    replies = tx.passages.at(places, Filter(authors=("assistant",), lifecycles=None, without_prop=INGESTED))
    return bool(replies) and not is_acknowledgement(min(replies, key=lambda reply: reply.position or 0).text)


def settle(
    writer: Writer, tx: Transaction, turn: Node, outcome: Outcome, least_fit: float = 0.0, spared: Collection[str] = ()
) -> None:
    """Gives the one task that is meant its new status. When two fit equally, neither changes."""
    if turn.author == "assistant" and _is_vague(outcome):
        return
    candidates = tx.nodes.labels(replace(OPEN, status="done") if outcome.status == "open" else OPEN, _CONSIDERED)
    fits = {label.id: fit(outcome, label.title) for label in candidates if label.id not in spared}
    best = max(fits.values(), default=0.0)
    ids = [id for id, score in fits.items() if score == best > 0 and score >= least_fit]
    for task in tx.nodes.get(ids if len(ids) == 1 else ()).values():
        if task.date <= turn.date:
            set_status(writer, tx, task, outcome.status)
            if outcome.status != "open":
                infer(tx, turn.id, "resolves", [task.id])


def _is_vague(outcome: Outcome) -> bool:
    """As "the docs are done" is, which an agent says of whichever docs it has just written."""
    return not outcome.verb and len(outcome.terms) < 2 and not any(map(is_distinctive, outcome.terms))


def set_status(writer: Writer, tx: Transaction, task: Node, status: str, at: datetime | None = None) -> None:
    writer.save(tx, [writer.edit(task, replace(task, status=status), at=at)])
    replace_derived(tx, tx.edges.of([task.id], "in", relations=["resolves"], origin="inferred"), ())
