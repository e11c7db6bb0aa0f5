"""Takes back what a prompt has done, once a transcript shows that the person cancelled it, or never said it.

A transcript that is still being written can show that too early, so all of this is undone if a reply follows.
"""

from datetime import timedelta

from loregraph.areas.memory import CANCELLATIONS, tasks, traits
from loregraph.areas.memory.cues.deferrals import opened
from loregraph.areas.memory.turns import CANCELLED, is_void
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in
from loregraph.engine.write.writer import Writer, replace_derived
from loregraph.language.authorship import own_words
from loregraph.language.dates import now
from loregraph.language.names import name_key
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import SYSTEM, conversation_id
from loregraph.model.nodes import INGESTED, LIVING, Node
from loregraph.store.protocol import Transaction

_KEPT = timedelta(days=30)


def take_back(writer: Writer, tx: Transaction, turn: Node) -> None:
    """Removes the tasks that the turn opened, and restores what it closed or superseded. The person's edits stay."""
    derived = [edge.from_id for edge in tx.edges.of([turn.id], "in", relations=["derived_from"])]
    removed = {task.id: name_key(task.title) for task in _unedited_tasks(tx, derived)}
    writer.delete(tx, removed)
    for later in _prompts_after(tx, turn) if removed else ():
        for opening in opened(own_words(later.body)):
            if name_key(opening.text) in removed.values():
                tasks.open(writer, tx, later, opening)
    for task in _unedited_tasks(tx, [edge.to_id for edge in tx.edges.of([turn.id], "out", relations=["resolves"])]):
        tasks.set_status(writer, tx, task, "open")
    superseding = tx.edges.of([turn.id], "out", relations=["supersedes"])
    replace_derived(tx, [edge for edge in superseding if edge.author == SYSTEM], ())
    tx.records.put(CANCELLATIONS, {turn.id: "due"})


def _prompts_after(tx: Transaction, turn: Node) -> list[Node]:
    """A task or a rule that one of them repeats has so far counted as a mere repetition."""
    prompts = nodes_in(tx, Filter(kinds=("turn",), authors=("user",), parents=(str(turn.parent),), lifecycles=LIVING))
    later = [prompt for prompt in prompts[::-1] if (prompt.position or 0) >= (turn.position or 0)]
    return [prompt for prompt in later if not is_void(prompt) and INGESTED not in prompt.props]


def _unedited_tasks(tx: Transaction, ids: list[str]) -> list[Node]:
    return [node for node in tx.nodes.get(ids).values() if node.kind == "task" and node.updated_by == SYSTEM]


def cancel_prompt(engine: Engine, conversation: str, text: str) -> None:
    """Marks the conversation's last prompt with these words, unless the agent has acted on it.

    It is for a host that tells its hook of a cancellation.
    """
    prompts = Filter(kinds=("turn",), authors=("user",), parents=(conversation_id(conversation),), lifecycles=LIVING)
    with engine.store.read() as tx:
        same = [prompt for prompt in nodes_in(tx, prompts) if prompt.body == text]
        last = [prompt.id for prompt in sorted(same, key=lambda prompt: prompt.position or 0)[-1:]]
        made = tx.nodes.get([edge.from_id for edge in tx.edges.of(last, "in", relations=["derived_from"])])
    if last and not any(node.kind == "episode" for node in made.values()):
        cancel_unwritten(engine, last)


def cancel_unwritten(engine: Engine, ids: list[str]) -> None:
    """Marks those of these prompts that no transcript has had. One that a transcript gets later loses the mark."""
    writer = Writer(engine, automatic=True)
    with engine.store.read() as tx:
        turns = [turn for turn in tx.nodes.get(ids).values() if turn.source is None and turn.lifecycle != "gone"]
    drafts = [writer.edit(turn, replace(turn, props={**turn.props, CANCELLED: True}), minor=True) for turn in turns]
    if drafts:
        with engine.store.write() as tx:
            writer.save(tx, drafts)
        correct_profile(engine)


def correct_profile(engine: Engine) -> None:
    """Unlearns the prompts that are newly cancelled, and learns those that were answered after all."""
    with engine.store.read() as tx:
        noted = tx.records.all(CANCELLATIONS)
        turns = tx.nodes.get(noted)
    cancelled = [turn for turn in turns.values() if is_void(turn) and noted[turn.id].value == "due"]
    answered = [turn for turn in turns.values() if not is_void(turn)]
    if not cancelled and not answered:
        return
    teachers = traits.withdraw(engine, {turn.id for turn in cancelled})
    with engine.store.read() as tx:
        later = [prompt for turn in cancelled if turn.id in teachers for prompt in _prompts_after(tx, turn)]
    traits.learn(engine, [*answered, *later])
    with engine.store.write() as tx:
        tx.records.put(CANCELLATIONS, {turn.id: "done" for turn in cancelled}, now() + _KEPT)
        tx.records.delete(CANCELLATIONS, [turn.id for turn in answered])
