"""Imports the conversation graph and the profile of agent-kg.

Every row keeps its columns in `props["imported"]`. What agent-kg drew from a turn (intent, topics, entities)
goes into that turn's, so that it is forgotten with the turn.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from loregraph.areas.memory.derivation import IMPORTED
from loregraph.areas.memory.results import CATEGORIES, Imported
from loregraph.areas.memory.traits import keep_new
from loregraph.areas.memory.turns import Message, conversation_node, turn_node
from loregraph.engine.configuration import login_name
from loregraph.engine.core import Engine
from loregraph.engine.project import local_path, project_folder
from loregraph.engine.write.entries import vetted
from loregraph.engine.write.writer import Writer
from loregraph.language.dates import parse_time
from loregraph.model import limits
from loregraph.model.batches import batches
from loregraph.model.errors import InvalidInput, NotFound, quoted
from loregraph.model.frozen import replace
from loregraph.model.ids import SYSTEM, conversation_id, digest_of
from loregraph.model.nodes import Edge, Node, without
from loregraph.system.sqlite_files import read_only

Row = dict[str, Any]

_BATCH = 1000
_FILES = ("graph.sqlite", "userprofile.sqlite")
_OF_A_TURN = ("intent", "topic", "entity")
_KINDS = ("turn", "task", "summary", "topic", "entity")
_STATUSES = {"completed": "done"}
# Our relation, and whether it runs the other way.
_RELATIONS = {
    "CREATES": ("derived_from", True),
    "RESOLVES": ("resolves", False),
    "COMPRESSED_INTO": ("derived_from", True),
    "ADDRESSES": ("mentions", False),
    "MENTIONS": ("mentions", False),
}
_IDENTITY = ("name", "email", "phone", "address", "birth_date", "gender")


def import_agent_kg(engine: Engine, path: object, person: str | None) -> Imported:
    added: Counter[str] = Counter()
    for file in _files(engine, path, person):
        tables = _tables(file)
        try:
            if "profile_nodes" in tables:
                added["trait"] += len(keep_new(engine, person, list(_traits(tables))))
            else:
                added += _store(engine, *_graph(tables))
        except KeyError as error:
            raise InvalidInput(f"{quoted(file)} is not from agent-kg: it lacks {error}") from None
    return Imported(dict(+added), [], [])


def _files(engine: Engine, path: object, person: str | None) -> list[Path]:
    if path is None:
        project = project_folder(local_path("the current folder", "."), engine.settings.home)
        profiles = local_path("agent-kg's folder", "~/.kgrag/profiles")
        places = [
            project / ".agentkg" / _FILES[0],
            profiles / (person or engine.settings.person or login_name()) / _FILES[1],
        ]
    else:
        given = local_path("the path to import", path)
        places = [given / name for name in _FILES] if given.is_dir() else [given]
    if engine.path in places:
        raise InvalidInput(f"{quoted(engine.path)} is the graph itself")
    if found := [place for place in places if place.is_file()]:
        return found
    raise NotFound(f"no file {' or '.join(map(quoted, places))}")


def _tables(file: Path) -> dict[str, list[Row]]:
    wanted = "'nodes', 'edges', 'sessions', 'profile_nodes', 'profile_edges', 'profile_identity'"
    with read_only(file) as db:
        names = [row[0] for row in db.execute(f"SELECT name FROM sqlite_master WHERE name IN ({wanted})")]
        return {name: [dict(row) for row in db.execute(f"SELECT * FROM {name}")] for name in names}


def _id(row_id: str) -> str:
    return digest_of("agent-kg", row_id)


def _rest(row: Row, held: str = "") -> Row:
    """The columns that say something which the text `held` does not."""
    empty = (None, "", "{}", "[]")
    return {name: v for name, v in row.items() if v not in empty and not (name in ("text", "label") and v in held)}


def _graph(tables: dict[str, list[Row]]) -> tuple[list[Node], list[Edge]]:
    rows = {row["id"]: row for row in tables["nodes"]}
    folded: dict[str, list[Row]] = defaultdict(list)
    others = []
    for edge in tables["edges"]:
        start, end = rows.get(edge["source_id"]), rows.get(edge["target_id"])
        if start and end and start["kind"] == "turn" and end["kind"] in (*_OF_A_TURN, "turn"):
            target = {} if end["kind"] == "turn" else {"target": _rest(end, start["text"] * (end["kind"] == "intent"))}
            folded[start["id"]].append(_rest(edge) | target)
        elif start and end:
            others.append(edge)
    linked = {end for edge in others for end in (edge["source_id"], edge["target_id"])}
    absorbed = {edge["target_id"] for edges in folded.values() for edge in edges if "target" in edge} - linked
    sessions = {row["id"]: row for row in tables.get("sessions", [])}
    names = dict.fromkeys([*sessions, *(row["session_id"] for row in rows.values() if row["kind"] == "turn")])
    nodes = [_conversation(name, sessions.get(name, {})) for name in names]
    standing = sorted((row for id, row in rows.items() if id not in absorbed), key=lambda row: row["created_at"])
    return nodes + [_node(row, folded[row["id"]]) for row in standing], list(map(_edge, others))


def _conversation(name: str, row: Row) -> Node:
    started = parse_time(row["start_time"]) if row else None
    node = conversation_node(conversation_id(name), name, "" if name else "agent-kg", None, started)
    return replace(node, props={**node.props, IMPORTED: _rest(row)})


def _node(row: Row, edges: list[Row]) -> Node:
    text, time = row["text"] or row["label"] or "(empty)", parse_time(row["created_at"])
    if row["kind"] == "turn":
        message = Message(row["role"] or "user", text, time=time)
        turn = turn_node(_id(row["id"]), conversation_id(row["session_id"]), row["turn_index"], message, None)
        targets = [edge["target"] for edge in edges if edge.get("target", {}).get("kind") in ("topic", "entity")]
        mentions = [
            (target["kind"], target["label"][: limits.NAME_CHARACTERS]) for target in targets if "label" in target
        ]
        return replace(turn, props={**turn.props, IMPORTED: _rest(row, text) | {"edges": edges, "mentions": mentions}})
    return Node(
        _id(row["id"]),
        row["kind"] if row["kind"] in _KINDS else "note",
        row["label"][: limits.TITLE_CHARACTERS],
        text,
        props={IMPORTED: _rest(row, text)},
        status=_STATUSES.get(row["status"], row["status"]) or None,
        occurred_at=time,
    )


def _edge(row: Row) -> Edge:
    relation, backward = _RELATIONS.get(row["relation"], ("related_to", False))
    start, end = (_id(row[name]) for name in ("source_id", "target_id")[:: -1 if backward else 1])
    made = parse_time(row["created_at"])
    return Edge(_id(row["id"]), start, relation, end, props={IMPORTED: _rest(row)}, author=SYSTEM, valid_from=made)


def _store(engine: Engine, nodes: list[Node], edges: list[Edge]) -> Counter[str]:
    """Stores what is new. What has been edited, unlinked or forgotten since an earlier import stays so."""
    added: Counter[str] = Counter()
    writer = Writer(engine, automatic=True)
    checked = list(map(vetted, nodes))  # so that a faulty row stops the import before it has stored any
    at: dict[str, list[Edge]] = defaultdict(list)
    for edge in edges:
        at[edge.from_id].append(edge)
        at[edge.to_id].append(edge)
    for batch in batches(checked, _BATCH):
        drafts = list(map(writer.new, batch))
        with engine.store.write() as tx:
            new = writer.save(tx, drafts, unless_forgotten=True)
            writer.add_edges(tx, list({edge.id: edge for node in new for edge in at[node.id]}.values()))
        added.update(node.kind for node in new)
    return added


def _traits(tables: dict[str, list[Row]]) -> Iterator[Node]:
    for row in tables["profile_nodes"]:
        kind, text = row["kind"], row["text"] or row["label"]
        category = "rule" if kind == "commitment" else kind if kind in CATEGORIES else "context"
        edges = [_rest(edge) for edge in tables.get("profile_edges", []) if edge["source_id"] == row["id"]]
        yield _trait(
            row["id"], category, text, _rest(row, text) | ({"edges": edges} if edges else {}), row["created_at"]
        )
    for row in tables.get("profile_identity", []):
        rest = without(_rest(row), *_IDENTITY)
        for name in filter(row.get, _IDENTITY):
            yield _trait(
                f"{name} {row[name]}", "context", f"My {name.replace('_', ' ')} is {row[name]}", rest, row["updated_at"]
            )


def _trait(row_id: str, category: str, text: str, rest: Row, time: str) -> Node:
    props = {"category": category, IMPORTED: rest}
    return Node(_id(row_id), "trait", text[: limits.TITLE_CHARACTERS], text, props=props, occurred_at=parse_time(time))
