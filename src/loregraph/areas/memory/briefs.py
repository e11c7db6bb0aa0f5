"""What an agent is given when it starts or has lost its window."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from itertools import accumulate, chain, zip_longest

from loregraph.areas.memory import traits
from loregraph.areas.memory.brief_reversals import Reversals
from loregraph.areas.memory.cues.tasks import CHORES
from loregraph.areas.memory.last_talk import LAST_TURNS, has_turns, last_talk
from loregraph.areas.memory.recalling import relevant
from loregraph.areas.memory.results import Trait
from loregraph.areas.memory.tasks import OPEN, without_orders
from loregraph.areas.memory.todo_lists import LISTED_IN, listed
from loregraph.areas.memory.turns import checked_conversation_id
from loregraph.areas.memory.windows import Window, note_compacted, note_given, window_of
from loregraph.engine.branches import own_branch
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in
from loregraph.engine.manifest import Section
from loregraph.engine.retrieval.packer import Packer
from loregraph.language.dates import now
from loregraph.language.quoting import defuse, quote
from loregraph.language.tokens import count_tokens
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, LoregraphError, Unavailable
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING
from loregraph.model.results import Context
from loregraph.store.protocol import Transaction

PROFILE_HEADING = "[profile] What this person has said about how they work"
_TASKS_HEADING = "[tasks] Still open"
_LISTED_BY = {PROFILE_HEADING: "loregraph profile", _TASKS_HEADING: "loregraph tasks"}
"""The sections that say how many of their lines are left out, and the command that has them all."""
_MOST_LINES = 100
_VERB = rf"(?i)^(?:{CHORES}) "  # many tasks share it
_RELATIVE_TIME = r"(?i)\b(?:tomorrow|next \w+|\w+day)\b"


def brief(engine: Engine, conversation: str | None, compacted: bool, budget: int) -> Context:
    checks.whole("budget", budget, 1, limits.BUDGET)
    id = None if conversation is None else checked_conversation_id(conversation)
    profile, warnings = _profile(engine)
    with engine.store.read() as tx:
        own = id if id and has_turns(tx, id) else None
        tasks = _open_tasks(tx, Reversals(tx, engine.schema), own)
    of_areas = [section(engine, own) for area in engine.manifests for section in area.brief]
    told = [] if compacted else [source for section in of_areas for source, _ in section.lines]
    with engine.store.read() as tx:
        talk = last_talk(tx, own, told, own_branch(engine))
        reversals = Reversals(tx, engine.schema)
        of_areas, talk = (list(map(reversals.with_section, sections)) for sections in (of_areas, talk))
    if id and compacted:
        with suppress(Denied, Unavailable), engine.store.write() as tx:
            note_compacted(tx, id)
    return _packed([profile, *of_areas, tasks, *talk], budget, warnings)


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
        last = max((turn.date for turn in nodes_in(tx, turns, LAST_TURNS)), default=now())
        tasks = _open_tasks(tx, Reversals(tx, engine.schema), None, last)
        own = set(tx.nodes.ids(turns)) if lacks_profile else set()
    profile, warnings = _profile(engine, lambda trait: trait.turn not in own if lacks_profile else trait.date > last)
    return _packed([profile, tasks], budget, warnings)


def agent_brief(engine: Engine, job: str, conversation: str, budget: int) -> Context:
    """Returns the profile and what bears on the job, for an agent that a host starts within a conversation.

    Without a job, the person's last prompt stands for it. There are no open tasks, which it could take for its own.
    """
    id = checked_conversation_id(conversation)
    if not job:
        with engine.store.read() as tx:
            prompts = nodes_in(tx, Filter(kinds=("turn",), authors=("user",), parents=(id,)), 1)
        job = prompts[0].body if prompts else ""
    profile, warnings = _profile(engine)
    about_person = _packed([profile], budget // 2, warnings)
    found = relevant(engine, job, id, Window(), budget - about_person.tokens)
    text = "\n".join(filter(None, [about_person.text, found.text]))
    return Context(text, count_tokens(text), found.sources, [*warnings, *found.warnings])


def _profile(engine: Engine, is_wanted: Callable[[Trait], bool] = lambda _: True) -> tuple[Section, list[str]]:
    """Also returns the warnings."""
    try:
        known = [] if engine.caller.remote else traits.show(engine, None).traits
    except LoregraphError as error:
        return Section(PROFILE_HEADING, []), [f"the profile is left out: {error}"]
    with engine.store.read() as tx:
        reversals = Reversals(tx, engine.schema)
        lines = [("", reversals.with_trait(trait)) for trait in known if is_wanted(trait)]
    return Section(PROFILE_HEADING, lines), []


def _open_tasks(
    tx: Transaction, reversals: Reversals, conversation: str | None, since: datetime | None = None
) -> Section:
    """The person's take turns with those of agents' lists. A conversation is also told what it is working on."""
    found = dict.fromkeys([*(listed(tx, conversation, "open") if conversation else []), *nodes_in(tx, OPEN)])
    tasks = [task for task in without_orders(tx, list(found)) if not since or task.date > since]
    by_person, by_agents = ([task for task in tasks if (LISTED_IN in task.props) == side] for side in (False, True))
    lines: list[tuple[str, str]] = []
    for task in filter(None, chain.from_iterable(zip_longest(by_person, by_agents))):
        date = f" (said {task.date.date()})" if re.search(_RELATIVE_TIME, task.title) else ""
        later = reversals.after(task.id, re.sub(_VERB, "", task.title)) if len(lines) < _MOST_LINES else ""
        lines.append((task.id, f"{task.id} {task.title}{date}{later}"))
    return Section(_TASKS_HEADING, lines)


def _packed(sections: list[Section], budget: int, warnings: list[str]) -> Context:
    """The first section is the profile, whose rules may take half. Then each section gives a line in turn.

    Room for saying what is left out is kept only if something is.
    """
    costs = (count_tokens(line) + 2 for _, line in sections[0].lines if line.startswith("rule:"))
    rules = sum(total <= budget // 2 for total in accumulate(costs))
    counted = [section for section in sections if section.heading in _LISTED_BY]
    cut: list[Section] = []
    while True:
        packer, given = _filled(sections, rules, budget, cut)
        newly_cut = [one for one in counted if one not in cut and len(given[one.heading]) < len(one.lines)]
        if not newly_cut:
            break
        cut += newly_cut
    for section in cut:
        _put(packer, sections, section, _left_out(section, len(given[section.heading])))
    text = packer.text()
    sources = dict.fromkeys(id for ids in given.values() for id in ids if id)
    return Context(text, count_tokens(text), list(sources), warnings)


def _filled(
    sections: list[Section], rules: int, budget: int, cut: list[Section]
) -> tuple[Packer, dict[str, list[str]]]:
    """Also returns the ids of the lines that fit, by their heading."""
    packer, given = Packer(budget), {section.heading: list[str]() for section in sections}
    profile, *others = ([(section, *line) for line in section.lines[:_MOST_LINES]] for section in sections)
    in_turn = filter(None, chain.from_iterable(zip_longest(*others, profile[rules:])))
    for section, id, line in chain(profile[:rules], in_turn):
        headings = [one.heading for one in cut if one is not section and one.heading not in packer]
        keep_free = sum(count_tokens(text) + 2 for text in [*headings, *(_left_out(one, 0) for one in cut)])
        if _put(packer, sections, section, quote(line), keep_free):
            given[section.heading].append(id)
    return packer, given


def _put(packer: Packer, sections: list[Section], section: Section, line: str, keep_free: int = 0) -> bool:
    text = line if section.heading in packer else f"{defuse(section.heading)}\n{line}"
    return packer.put(section.heading, text, rank=sections.index(section), keep_free=keep_free)


def _left_out(section: Section, given: int) -> str:
    return f"[{len(section.lines) - given} more: run `{_LISTED_BY[section.heading]}`]"
