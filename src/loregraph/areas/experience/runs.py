"""An episode with its parts."""

from collections.abc import Mapping, Sequence
from typing import Any

from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in
from loregraph.engine.write import editing
from loregraph.engine.write.refs import resolve, resolve_kind
from loregraph.engine.write.writer import Writer
from loregraph.model.errors import Conflict, InvalidInput, NotFound
from loregraph.model.filters import Filter
from loregraph.model.frozen import frozen, replace
from loregraph.model.masking import Written
from loregraph.model.nodes import LIVING, Node, Ref
from loregraph.store.protocol import Transaction

_RELATIONS = {"step": "step_of", "tool_call": "call_of", "outcome": "outcome_of", "critique": "critique_of"}
_SUCCESS = 0.5

Edges = Sequence[tuple[str, Node, Mapping[str, Any]]]


@frozen
class Run(Written):
    episode: Node
    steps: list[Node]
    """Its reasoning and its tool calls, in the order in which they were recorded."""
    outcome: Node | None
    critiques: list[Node]


def of_kind(engine: Engine, ref: Ref, kind: str) -> Node:
    with engine.store.read() as tx:
        return resolve_kind(tx, ref, kind)


def known_tool(engine: Engine, name: str) -> Edges:
    """A tool need not be in the catalogue."""
    try:
        tool = of_kind(engine, name, "tool")
    except (NotFound, InvalidInput):
        return []
    return [("uses", tool, {})] * (tool.lifecycle != "gone")


def add_part(
    engine: Engine, ref: Ref, kind: str, fields: Mapping[str, Any], key: str | None, edges: Edges = ()
) -> Node:
    """A critique may come at any time. All else comes while the episode runs, and an outcome ends it."""
    episode = of_kind(engine, ref, "episode")
    engine.uses.note([episode.id])

    def advance(tx: Transaction) -> None:
        present = resolve(tx, episode)
        if kind != "critique" and present.status not in (None, "running"):
            raise Conflict(f"the episode {present.id} has ended, as {present.status}; begin another")
        if kind == "outcome":
            status = "succeeded" if fields["props"]["reward"] >= _SUCCESS else "failed"
            writer = Writer(engine)
            writer.save(tx, [writer.edit(present, replace(present, status=status))])

    return editing.add(engine, kind, fields, (), key, [(_RELATIONS[kind], episode, {}), *edges], advance)


def run_of(engine: Engine, ref: Ref) -> Run:
    episode = of_kind(engine, ref, "episode")
    with engine.store.read() as tx:
        edges = tx.edges.of([episode.id], "in", relations=list(_RELATIONS.values()))
        parts = nodes_in(tx, Filter(ids=tuple(edge.from_id for edge in edges), lifecycles=LIVING))[::-1]
    parts.sort(key=lambda part: part.date)  # a transcript may add a call that the hook has missed
    return Run(
        episode,
        [part for part in parts if part.kind in ("step", "tool_call")],
        next((part for part in parts if part.kind == "outcome"), None),
        [part for part in parts if part.kind == "critique"],
    )
