"""What an agent is given when it starts or has lost its window."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import zip_longest

from loregraph.areas.memory import traits
from loregraph.areas.memory.recalling import relevant
from loregraph.areas.memory.results import Trait
from loregraph.areas.memory.summaries import key_sentences
from loregraph.areas.memory.tasks import OPEN, without_orders
from loregraph.areas.memory.turns import CANCELLED, checked_conversation_id
from loregraph.areas.memory.windows import Window, note_compacted, note_given, window_of
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in
from loregraph.engine.manifest import Section
from loregraph.engine.retrieval.packer import Packer
from loregraph.language.dates import now
from loregraph.language.quoting import quote
from loregraph.language.tokens import count_tokens
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, LoregraphError, Unavailable
from loregraph.model.filters import Filter
from loregraph.model.nodes import INGESTED, LIVING
from loregraph.model.results import Context
from loregraph.store.protocol import Transaction

PROFILE_HEADING = "[profile] What this person has said about how they work"
_TASKS = 10
_LAST_TURNS = 20


def brief(engine: Engine, conversation: str | None, compacted: bool, budget: int) -> Context:
    checks.whole("budget", budget, 1, limits.BUDGET)
    id = None if conversation is None else checked_conversation_id(conversation)
    profile, warnings = _profile(engine)
    with engine.store.read() as tx:
        sections = [profile, _open_tasks(tx), *_last_summaries(tx, id)]
    sections += [section(engine, id if compacted else None) for area in engine.manifests for section in area.brief]
    if id and compacted:
        with suppress(Denied, Unavailable), engine.store.write() as tx:
            note_compacted(tx, id)
    return _packed(sections, budget, warnings)


def begin_window(engine: Engine, conversation: str, window: str, compacted: bool) -> bool:
    """Notes that a host's window of that name is about to get its brief. Returns False if it has had it."""
    id, mark = checked_conversation_id(conversation), f"brief {window}"
    with engine.store.read() as tx:
        if mark in window_of(tx, id).given:
            return False
    with suppress(Denied, Unavailable), engine.store.write() as tx:  # at worst, it is given twice
        if compacted:
            note_compacted(tx, id)
        note_given(tx, id, [mark])
    return True


def brief_on_resume(engine: Engine, conversation: str, lacks_profile: bool, budget: int) -> Context:
    """Returns the traits and tasks that have come since the conversation's last turn. A fork has none yet.

    One that lacks the profile, as when it began before the install, gets every trait that it has not itself taught.
    """
    turns = Filter(kinds=("turn",), parents=(checked_conversation_id(conversation),), lifecycles=LIVING)
    with engine.store.read() as tx:
        last = max((turn.date for turn in nodes_in(tx, turns, _LAST_TURNS)), default=now())
        tasks = _open_tasks(tx, last)
        own = set(tx.nodes.ids(turns)) if lacks_profile else set()
    profile, warnings = _profile(engine, lambda trait: trait.turn not in own if lacks_profile else trait.date > last)
    return _packed([profile, tasks], budget, warnings)


def agent_brief(engine: Engine, job: str, conversation: str, budget: int) -> Context:
    """Returns the profile and what bears on the job, for an agent that a host starts within a conversation.

    Without a job, the person's last prompt stands for it. There are no open tasks, which it could take for its own.
    """
    if not job:
        with engine.store.read() as tx:
            prompts = nodes_in(
                tx, Filter(kinds=("turn",), authors=("user",), parents=(checked_conversation_id(conversation),)), 1
            )
        job = prompts[0].body if prompts else ""
    profile, warnings = _profile(engine)
    about_person = _packed([profile], budget // 2, warnings)
    found = relevant(engine, job, checked_conversation_id(conversation), Window(), budget - about_person.tokens)
    text = "\n".join(filter(None, [about_person.text, found.text]))
    return Context(text, count_tokens(text), found.sources, [*warnings, *found.warnings])


def _profile(engine: Engine, is_wanted: Callable[[Trait], bool] = lambda _: True) -> tuple[Section, list[str]]:
    """Also returns the warnings."""
    try:
        known = [] if engine.caller.remote else traits.show(engine, None).traits
    except LoregraphError as error:
        return Section(PROFILE_HEADING, []), [f"the profile is left out: {error}"]
    return Section(PROFILE_HEADING, [("", f"{t.category}: {t.text}") for t in known if is_wanted(t)]), []


def _open_tasks(tx: Transaction, since: datetime | None = None) -> Section:
    tasks = [task for task in without_orders(tx, nodes_in(tx, OPEN)) if not since or task.date > since]
    return Section(
        "[tasks] Still open", [(task.id, f"{task.id} {task.date.date()} {task.title}") for task in tasks[:_TASKS]]
    )


def _last_summaries(tx: Transaction, id: str | None) -> list[Section]:
    """The last summary of this conversation, or else of the latest one, and the gist of the turns after it."""
    turns = Filter(kinds=("turn",), lifecycles=("active", "archived"), without_prop=INGESTED)
    if id is None or not tx.nodes.ids(replace(turns, parents=(id,)), 1):
        id = next((passage.parent for passage in tx.passages.get(tx.passages.newest(turns, 1))), None)
    if id is None:
        return []
    last = tx.nodes.last_position(id) or 0
    passages = tx.passages.at([(id, last - back) for back in range(3 * _LAST_TURNS)], turns)
    if len(passages) <= min(last, 3 * _LAST_TURNS - 1):  # ingested turns may follow the person's own
        passages = tx.passages.opening(tx.nodes.ids(replace(turns, parents=(id,)), 3 * _LAST_TURNS), turns)
    latest = sorted(tx.nodes.get([passage.node_id for passage in passages]).values(), key=lambda t: t.position or 0)
    covering = tx.edges.of([turn.id for turn in latest], "in", relations=["derived_from"])
    summaries = [node for node in tx.nodes.get({edge.from_id for edge in covering}).values() if node.kind == "summary"]
    summaries = [summary for summary in summaries if not _covers_ingested(tx, summary.id)]
    sections = [
        Section(
            f"[{summary.id}] {summary.date.date()} summary", [(summary.id, line) for line in summary.body.split("\n")]
        )
        for summary in sorted(summaries, key=lambda summary: (summary.date, summary.props.get("last", 0)))[-1:]
    ]
    if active := [turn for turn in latest if turn.lifecycle == "active" and CANCELLED not in turn.props][-_LAST_TURNS:]:
        heading = f"[{id}] {active[-1].date.date()} Where the conversation left off"
        sections.append(Section(heading, [(id, line) for line in key_sentences(active)]))
    return sections


def _covers_ingested(tx: Transaction, summary: str) -> bool:
    """As when only some of its turns have been imported since it was written."""
    covered = tx.nodes.get([edge.to_id for edge in tx.edges.of([summary], "out", relations=["derived_from"])])
    return any(INGESTED in turn.props for turn in covered.values())


def _packed(sections: list[Section], budget: int, warnings: list[str]) -> Context:
    """Takes a line from each section in turn, so that a long one does not crowd out the others."""
    packer, sources = Packer(budget), dict[str, None]()
    for row in zip_longest(*(lines for _, lines in sections)):
        for (heading, _), (id, line) in ((section, one) for section, one in zip(sections, row, strict=True) if one):
            if packer.put(heading, quote(line) if heading in packer else f"{heading}\n{quote(line)}"):
                sources[id] = None
    text = packer.text()
    return Context(text, count_tokens(text), list(filter(None, sources)), warnings)
