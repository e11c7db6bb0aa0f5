"""Makes tasks of what an agent's own to-do list leaves undone.

An item is archived, and so is nobody else's concern, until the agent has ended a reply without doing it. The same
calls may come by hook and again by transcript, and leave the same tasks.
"""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import PurePosixPath

from loregraph.areas.memory import tasks
from loregraph.areas.memory.cues.tasks import Outcome, fit, outcomes
from loregraph.engine.core import Engine
from loregraph.engine.lookups import latest_ids, nodes_in
from loregraph.engine.write.writer import Writer, infer
from loregraph.language.authorship import before_quotation
from loregraph.language.dates import now, parse_time
from loregraph.language.names import name_key, shortened
from loregraph.language.narration import is_narration
from loregraph.language.sentences import sentences
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.model.ids import SYSTEM, digest_of
from loregraph.model.nodes import INGESTED, LIVING, Node
from loregraph.model.work import WHOLE_LIST, Action
from loregraph.store.protocol import Transaction

LISTED_IN = "listed_in"
"""The prop of such a task that names its conversation."""
_PROGRESS = "progress"
_CLOSED = {"completed": "done", "cancelled": "cancelled"}
_ABANDONED_AFTER = 2  # later exchanges that edit files and leave the list as it is
_OUTDATED_AFTER = 10  # later conversations
_OPEN_ITEMS = replace(tasks.OPEN, authors=("assistant",), lifecycles=LIVING)
_SAME_WORK = 0.6  # the items of one list share many words
_SHORT_REPLY = _LONGEST_ITEM = 200  # characters
_NUMBER = r"(?i)^(?:(?:task|step|phase) )?\d+[.:)] +"
_CHECK = r"(?i)(?:re-?)?(?:run|verify|test|check|validate|final|commit|push|lint|format|build)\b"
_WORK_IS_LEFT = (
    r"(?i)\b(?:remain(?:s|ing)?|left|still|yet|pending|unfinished|blocked|stopp(?:ed|ing)|paus(?:ed|ing)|started|next"
    r"|in progress|half\w*|part(?:ly|ial\w*|way)|(?:could|did|have|ca|is)(?:n't|n?not| not)|not done|unable)\b"
)

Exchange = tuple[Node, Sequence[Action], Node | None]
"""A prompt, what was done about it, and its last reply."""


@dataclass
class _Progress:
    number: str = ""
    """The host's id for the item, if it has one."""
    state: str = "pending"
    """As the host names it."""
    is_worked_on: bool = False
    """Since the list last named it."""
    prompts: Sequence[str] = ()
    """The prompt under which the list was last changed, and those under which files were edited since."""


@dataclass
class _Item:
    text: str
    prompt: Node | None
    """That under which a list has just named it, if one has."""
    progress: _Progress = field(default_factory=_Progress)
    status: str = "open"
    is_left: bool = False
    """Whether the agent has ended a reply without it, and has not gone on with the list since."""

    @staticmethod
    def stored_as(task: Node) -> "_Item":
        progress = _Progress(**task.props[_PROGRESS])
        return _Item(task.title, None, progress, str(task.status), task.lifecycle == "active")


def follow(engine: Engine, conversation: str, exchanges: Sequence[Exchange], has_stopped: bool) -> None:
    """The exchanges are in their order. `has_stopped` says that the agent is known to have ended its reply."""
    has_plan = any(action.sort == "plan" for _, actions, _ in exchanges for action in actions)
    with engine.store.read() as tx:
        owners = {task.props.get(LISTED_IN) for task in nodes_in(tx, _OPEN_ITEMS) if not _is_someones(task)}
        outdated = [owner for owner in owners - {None, conversation} if _is_outdated(tx, str(owner))]
    writer = Writer(engine, automatic=True)
    for owner in outdated:
        with engine.store.write() as tx:
            _TodoList(tx, str(owner)).abandon(writer)
    if has_plan or conversation in owners:
        with engine.store.write() as tx:
            todos = _TodoList(tx, conversation)
            for prompt, actions, reply in exchanges if tx.nodes.get([conversation]) else ():  # it may be forgotten
                todos.follow(prompt, actions)
                if reply and not is_narration(reply.body) and (has_stopped or _is_last(reply, actions)):
                    todos.conclude(prompt, reply.body)
                elif has_stopped and not reply and prompt is exchanges[-1][0]:
                    todos.conclude(prompt, "")
            todos.save(writer)


def listed(tx: Transaction, conversation: str, status: str | None = None) -> list[Node]:
    """Returns the items of a conversation's list, with those that it is still working on."""
    where = Filter(kinds=("task",), status=status, props=((LISTED_IN, (conversation,)),), lifecycles=LIVING)
    return nodes_in(tx, where)


class _TodoList:
    def __init__(self, tx: Transaction, conversation: str) -> None:
        self._tx, self._conversation = tx, conversation
        self._stored = {task.id: task for task in listed(tx, conversation)}
        settled = {edge.to_id for edge in tx.edges.of(self._stored, "in", relations=["resolves"])}
        self._settled = settled | {id for id, task in self._stored.items() if _is_someones(task)}
        """The list has no more say on these."""
        self._items = {
            id: _Item.stored_as(task) for id, task in reversed(self._stored.items()) if id not in self._settled
        }

    def follow(self, prompt: Node, actions: Sequence[Action]) -> None:
        for action in actions:
            if action.sort == "plan":
                self._change(prompt, action)
            elif action.sort != "read":
                self._note_work(prompt, action)

    def _open_items(self) -> list[_Item]:
        return [item for item in self._items.values() if item.status == "open"]

    def _change(self, prompt: Node, action: Action) -> None:
        for earlier in self._open_items():
            earlier.progress.prompts, earlier.is_left = [prompt.id], False
            if action.subject == WHOLE_LIST:
                earlier.status = "cancelled"
        for number, text, state in action.todos:
            item = self._item(prompt, number, shortened(re.sub(_NUMBER, "", " ".join(text.split())), _LONGEST_ITEM))
            if item and state:
                item.prompt = prompt
                item.progress, item.status = _Progress(number, state, False, [prompt.id]), _CLOSED.get(state, "open")

    def _item(self, prompt: Node, number: str, text: str) -> _Item | None:
        """An item that gets other words under its number is replaced."""
        numbered = next((one for one in self._open_items() if number and one.progress.number == number), None)
        if not text:
            return numbered
        id = digest_of("task", self._conversation, name_key(text))
        item = self._items.setdefault(id, _Item(text, prompt, replace(numbered.progress) if numbered else _Progress()))
        if numbered and numbered is not item:
            numbered.status = "cancelled"
        return item

    def _note_work(self, prompt: Node, action: Action) -> None:
        for item in self._open_items():
            progress = item.progress
            if progress.state == "in_progress" or _serves(action, item.text):
                progress.is_worked_on = not action.failed
            if action.sort == "edit" and prompt.id not in progress.prompts:
                progress.prompts = [*progress.prompts, prompt.id]

    def conclude(self, prompt: Node, reply: str) -> None:
        """An agent often does an item and forgets to tick it, or goes on to other work without its list."""
        reports = [report for report in outcomes(before_quotation(reply)) if report.status == "done"]
        for item in self._open_items():
            is_reported = any(fit(report, item.text) >= _SAME_WORK for report in reports)
            is_said_to_be_left = _is_said_to_be_left(item.text, reply)
            if is_reported or (_seems_done(item, reply) and not is_said_to_be_left):
                item.status = "done"
            elif len(item.progress.prompts) > _ABANDONED_AFTER:
                item.status = "cancelled"
            elif is_said_to_be_left or prompt.id in item.progress.prompts[:1]:  # else the person had broken it off
                item.is_left, item.progress.is_worked_on = True, False

    def abandon(self, writer: Writer) -> None:
        for item in self._open_items():
            item.status = "cancelled"
        self.save(writer)

    def save(self, writer: Writer) -> None:
        """The first item is stored last, so that it is listed first."""
        for id, item in reversed(self._items.items()):
            if id not in self._settled:
                self._save(writer, id, item)
            if item.status == "done" and item.prompt:  # it may have been put off in another conversation
                tasks.settle(writer, self._tx, item.prompt, Outcome.of(item.text), _SAME_WORK, self._items)

    def _save(self, writer: Writer, id: str, item: _Item) -> None:
        tx, old = self._tx, self._stored.get(id)
        props = {LISTED_IN: self._conversation, _PROGRESS: asdict(item.progress)}
        if old and old.lifecycle == "archived" and item.status != "open":  # nobody has seen it as a task
            writer.delete(tx, [id])
        elif old:
            new = replace(old, status=item.status, props={**old.props, **props})
            writer.save(tx, [writer.edit(old, new, minor=old.status == item.status)])
        elif item.status == "open" and item.prompt:
            task = Node(id, "task", item.text, item.text, (tasks.NOTED,), props=props, status="open")
            task = replace(task, author="assistant", occurred_at=item.prompt.date)
            if writer.save(tx, [writer.new(task)], unless_forgotten=True):
                infer(tx, id, "derived_from", [item.prompt.id])
        if item.status == "open":
            is_shown = item.is_left and all(task.id == id for task in tasks.namesakes(tx, item.text))
            writer.set_lifecycle(tx, [id], "active" if is_shown else "archived")


def _is_outdated(tx: Transaction, conversation: str) -> bool:
    """A list serves the work at hand. What is left of it is done or moot by the time that much else has happened."""
    last = latest_ids(tx, Filter(parents=(conversation,), lifecycles=LIVING), 1)
    dates = [turn.date for turn in tx.nodes.get(last).values()]
    later = Filter(kinds=("conversation",), after=max(dates, default=now()), without_prop=INGESTED)
    return len(tx.nodes.ids(later, _OUTDATED_AFTER)) == _OUTDATED_AFTER


def _is_someones(task: Node) -> bool:
    """Whether someone has edited or hidden it."""
    return task.updated_by != SYSTEM or task.lifecycle == "cold"


def _is_last(reply: Node, actions: Sequence[Action]) -> bool:
    """A transcript that is read while the agent works may end with a call."""
    return not (actions and actions[-1].time and reply.date < parse_time(actions[-1].time))


def _seems_done(item: _Item, reply: str) -> bool:
    """Any work may have been for the item in progress, so the reply must tell of that one, unless it is a check."""
    if item.progress.state != "in_progress" or re.match(_CHECK, item.text):
        return item.progress.is_worked_on
    named = Outcome.of(item.text).terms
    return item.progress.is_worked_on and 2 * len(named.intersection(index_terms(reply)[0])) >= len(named)


def _is_said_to_be_left(text: str, reply: str) -> bool:
    doubts = [sentence for sentence in sentences(reply) if re.search(_WORK_IS_LEFT, sentence)]
    named = Outcome.of(text).terms
    return any(len(reply) < _SHORT_REPLY or named.intersection(index_terms(doubt)[0]) for doubt in doubts)


def _serves(action: Action, text: str) -> bool:
    """Whether it edits the file that an item names, or runs the check that it asks for."""
    if action.sort == "edit":
        name = PurePosixPath(action.subject.replace("\\", "/")).name
        return bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-])", text))
    named = set(index_terms(text)[0]) - {"run"}
    return bool(re.match(_CHECK, text)) and 2 * len(named & set(index_terms(action.subject)[0])) > len(named)
