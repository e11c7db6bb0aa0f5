"""Results as JSON that is small enough for an agent's window."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from loregraph.engine.core import Engine
from loregraph.engine.remarks import remarks_on
from loregraph.engine.retrieval.quoter import quoter_for
from loregraph.engine.traversal import names_along
from loregraph.engine.write.entries import safe_value
from loregraph.engine.write.refs import path_ref
from loregraph.model.masking import noting
from loregraph.model.nodes import Edge, Node
from loregraph.model.plain import plain
from loregraph.model.results import Hit, IngestResult

_MOST_ITEMS = 100
_MOST_REVISIONS = 25
_MOST_REASONS = 3
_MOST_CHARACTERS = 20_000
_WHOLE_BODY = 60_000
_CITED_BODY = 8_000
_BRIEF_BODY = 300
_STORED_TEXT = ("title", "body", "props", "text", "heading", "signature", "summary")
_BRIEF_FIELDS = ("id", "kind", "title", "body", "tags", "props", "status", "author", "source", "revision")


def briefed(engine: Engine, result: Any, ref: str) -> dict[str, Any]:
    """`ref` is what the caller has asked for, which may cite a line."""
    with noting(pass_on=False):
        return {name: _without_secrets(name, part) for name, part in _fitted(engine, result, ref).items()}


def _without_secrets(name: str, value: Any) -> Any:
    """Older rules may have let one be stored."""
    if name in _STORED_TEXT:
        return safe_value(value)
    if isinstance(value, dict):
        return {inner: _without_secrets(inner, part) for inner, part in value.items()}
    return [_without_secrets(name, part) for part in value] if isinstance(value, list) else value


def _fitted(engine: Engine, result: Any, ref: str) -> dict[str, Any]:
    if isinstance(result, Node):
        rest = quoter_for(engine.schema, result).text_from(result, ref) if len(result.body) > _CITED_BODY else None
        if rest is not None:
            note = "from the cited line; get path:line with a later line for more"
            return _node(result, _CITED_BODY) | {"body": rest[:_CITED_BODY], "shortened": note}
        return _node(result, _WHOLE_BODY) | _remarks(engine, result)
    if isinstance(result, Iterator):
        result = list(islice(result, _MOST_ITEMS + 1))
    elif _is_history(result):
        return _revisions(result)
    elif isinstance(result, list) and result and all(map(_is_path, result)):
        result = _named_paths(engine, result)
    fields = plain(result, lambda part: part)
    fields = fields if isinstance(fields, dict) else {"result": result}
    if isinstance(node := fields.get("node"), Node):  # as of a finding or a skill
        fields |= {name: said for name, said in _remarks(engine, node).items() if name not in fields}
    if isinstance(result, IngestResult):  # the same pictures and archives are passed over each time
        failed = [skipped for skipped in result.skipped if skipped.failed]
        fields |= {"skipped": failed, "passed_over": len(result.skipped) - len(failed)}
    for most in (_MOST_ITEMS, _MOST_ITEMS // 2, _MOST_ITEMS // 4):
        cut = [name for name, part in fields.items() if isinstance(part, list) and len(part) > most]
        content: dict[str, Any] = _brief(fields | {name: fields[name][:most] for name in cut}, set())
        if len(json.dumps(content)) <= _MOST_CHARACTERS:
            break
    return content | ({"shortened": f"only the first {most} of {', '.join(cut)}"} if cut else {})


def _remarks(engine: Engine, node: Node) -> dict[str, list[str]]:
    return {name: said for name, said in remarks_on(engine, node)._asdict().items() if said}


def _is_history(result: Any) -> bool:
    nodes = isinstance(result, list) and all(isinstance(part, Node) and part.origin != "extracted" for part in result)
    return nodes and len({node.id for node in result}) == 1


def _is_path(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], Edge)


def _named_paths(engine: Engine, found: list[list[Edge]]) -> list[list[dict[str, Any]]]:
    """Each edge comes with the names of its ends."""
    names = {id: safe_value(name) for id, name in names_along(engine, found).items()}
    return [
        [{"from": names.get(edge.from_id), "to": names.get(edge.to_id), **plain(edge)} for edge in path]
        for path in found
    ]


def _revisions(nodes: list[Node]) -> dict[str, Any]:
    """The latest, with long bodies, since `get` cannot give them."""
    latest = nodes[-_MOST_REVISIONS:]
    cut = {"shortened": f"only the last {len(latest)} of {len(nodes)} revisions"} if latest != nodes else {}
    return {"result": [_node(node, _WHOLE_BODY // len(latest)) for node in latest], **cut}


def _brief(value: Any, seen: set[str]) -> Any:
    """Nodes inside a result come with the start of their body; `get` has the rest. Code is described once."""
    if isinstance(value, Hit):
        fields = {name: part for name, part in plain(value, partial(_brief, seen=seen)).items() if part}
        node = {name: part for name, part in fields["node"].items() if name not in ("body", "shortened")}
        return fields | {"node": node, "why": dict(islice(fields.get("why", {}).items(), _MOST_REASONS))}
    if isinstance(value, Node) and value.origin == "extracted" and "end_line" in value.props:
        known = {} if value.id in seen else {name: value.props.get(name) for name in ("line", "signature", "summary")}
        seen.add(value.id)
        return {"id": value.id, "kind": value.kind, "ref": path_ref(value)} | {k: v for k, v in known.items() if v}
    if isinstance(value, Node):
        whole = _node(value, _BRIEF_BODY)
        brief = {name: whole[name] for name in (*_BRIEF_FIELDS, "shortened") if whole.get(name)}
        return (
            brief
            | ({"date": plain(value.own_date)} if value.own_date else {})
            | ({} if value.lifecycle == "active" else {"lifecycle": value.lifecycle})
        )
    return round(value, 3) if isinstance(value, float) else plain(value, partial(_brief, seen=seen))


def _node(node: Node, most: int) -> dict[str, Any]:
    fields: dict[str, Any] = plain(node)
    if len(node.body) > most:
        fields |= {
            "body": node.body[:most],
            "shortened": f"only the first {most} of the body's {len(node.body)} characters",
        }
    return fields
