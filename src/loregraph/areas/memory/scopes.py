"""Where each trait holds, and which traits hold in one project.

A trait's props say where it came from: `graph`, and `turn` if it was learned. One without a graph was set by the
person. `graph_id` tells that graph from a later one in its place. `reach` is where it was said to hold, `by_agent`
marks what an agent passed on, and `repeats` is the id of the same trait in another project.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from loregraph.areas.memory import GRAPH_ID
from loregraph.areas.memory.cues.traits import Claim, clash, gist, reach_in
from loregraph.areas.memory.results import EVERYWHERE
from loregraph.engine.core import Engine
from loregraph.engine.discovery import find_project
from loregraph.engine.project import current_folder
from loregraph.language.patterns import lazy_pattern
from loregraph.model.errors import Denied, Unavailable
from loregraph.model.ids import random_id
from loregraph.model.nodes import INGESTED, Node
from loregraph.store.layout import is_of_project, project_of

_ABOUT_WORK = ("rule", "preference", "style")
_ADDRESS = lazy_pattern(r"\w\.\w+\.\w|://|\w\.(?:internal|local|corp|lan)\b")


class Project(NamedTuple):
    name: str
    turns: dict[str, Node]
    """Those of its turns that have the id of a trait's turn."""
    graph_ids: Collection[str] | None = None
    """None where only the name counts."""

    def is_origin_of(self, trait: Node) -> bool:
        """Its turn shows this too, after the project has been renamed or its graph has been copied elsewhere."""
        turn = self.turns.get(trait.props.get("turn", ""))
        if turn is not None and was_learned_from(trait, turn):
            return True
        if self.graph_ids is not None and "graph_id" in trait.props and trait.props["graph_id"] not in self.graph_ids:
            return False
        return origin_of(trait) == self.name


class Standing(NamedTuple):
    trait: Node
    scope: str
    replaced_by: str | None = None


def graph_of(engine: Engine) -> str:
    """A graph in memory ends with its process, so it speaks for the project of the current folder."""
    if engine.path or engine.shared:
        return engine.location
    return str(find_project(current_folder(), engine.settings.home).graph)


def graph_id(engine: Engine) -> str | None:
    """A random id, which the graph gets with its first trait. None if it cannot keep one."""
    if not engine.path and not engine.shared:
        return None
    with suppress(Denied, Unavailable), engine.store.write() as tx:
        id = min(tx.records.all(GRAPH_ID), default=random_id())
        tx.records.put(GRAPH_ID, {id: True})
        return id
    return None


def project_at(engine: Engine, traits: Collection[Node]) -> Project:
    with engine.store.read() as tx:
        turns = tx.nodes.get({trait.props["turn"] for trait in traits if "turn" in trait.props})
        graph_ids = set(tx.records.all(GRAPH_ID)) if engine.path or engine.shared else None
    return Project(_project_name(graph_of(engine)), turns, graph_ids)


@lru_cache(maxsize=1000)
def _project_name(graph: str) -> str:
    path = Path(graph)
    return str(project_of(path)) if path.is_absolute() and is_of_project(path) else graph


def origin_of(trait: Node) -> str | None:
    return _project_name(trait.props["graph"]) if "graph" in trait.props else None


def was_learned_from(trait: Node, turn: Node) -> bool:
    """Two projects can each have a turn with one id."""
    if trait.props.get("turn") != turn.id or INGESTED in turn.props:
        return False
    return turn.occurred_at in (None, trait.date) and trait.body.lower() in turn.body.lower().replace("’", "'")


def is_general(trait: Node) -> bool:
    """Whether it holds everywhere by itself, as a fact about the person does."""
    props = trait.props
    if "graph" not in props:
        return True
    if "by_agent" in props:
        return False
    if reach := _reach(trait):
        return reach == EVERYWHERE
    return props["category"] not in _ABOUT_WORK and not _ADDRESS.search(trait.body)


def holds_elsewhere(trait: Node, traits: Sequence[Node], project: Project) -> bool:
    """Whether another project would change without it."""
    if is_general(trait) or not project.is_origin_of(trait):
        return True
    return any(other.props.get("repeats") == trait.id or other.id == trait.props.get("repeats") for other in traits)


def may_spread(trait: Node) -> bool:
    """Whether it would hold everywhere, if it were said in a second project."""
    return not is_general(trait) and "by_agent" not in trait.props and not _reach(trait)


def _reach(trait: Node) -> str | None:
    return trait.props.get("reach") or reach_in(trait.body)


def say_the_same(one: Node, other: Node) -> bool:
    return _meaning(one) == _meaning(other)


def _meaning(trait: Node) -> tuple[str, str]:
    return trait.props["category"], gist(trait.body)


def standings(traits: Sequence[Node], project: Project) -> list[Standing]:
    """The traits that apply to a project. Of two that clash, the later holds.

    A habit of other projects gives way to whatever was said for this one.
    """
    ids = {trait.id for trait in traits}
    habits = [trait for trait in traits if trait.props.get("repeats") in ids]
    direct = [trait for trait in traits if is_general(trait) or project.is_origin_of(trait)]
    said_here = set(map(_meaning, direct))
    general = set(map(_meaning, [*habits, *filter(is_general, traits)]))
    borrowed = [trait for trait in habits if _meaning(trait) not in said_here]
    holding: dict[tuple[str, str], tuple[Claim, Standing]] = {}
    replaced: list[Standing] = []
    for trait in (*sorted(borrowed, key=attrgetter("date")), *sorted(direct, key=attrgetter("date"))):
        meaning, claim = _meaning(trait), _claim(trait)
        if meaning in holding:
            continue
        for outdated in [key for key, (other, _) in holding.items() if clash(claim, other)]:
            replaced.append(holding.pop(outdated)[1]._replace(replaced_by=trait.id))
        holding[meaning] = claim, Standing(trait, EVERYWHERE if meaning in general else project.name)
    return [standing for _, standing in holding.values()] + replaced


def contradict(one: Node, other: Node) -> bool:
    return not say_the_same(one, other) and clash(_claim(one), _claim(other))


def _claim(trait: Node) -> Claim:
    return Claim(trait.props["category"], trait.body)
