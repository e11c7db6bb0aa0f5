"""Results as JSON that is small enough for an agent's window."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from loregraph.engine.refs import path_ref
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Node
from loregraph.model.plain import plain

_MOST_ITEMS = 100
_MOST_CHARACTERS = 20_000
_WHOLE_BODY = 60_000
_CITED_BODY = 8_000
_BRIEF_BODY = 300
_BRIEF_FIELDS = ("id", "kind", "title", "body", "tags", "props", "status", "author", "source", "revision")


def briefed(result: Any, ref: str) -> dict[str, Any]:
    """`ref` is what the caller has asked for, which may cite a line."""
    if isinstance(result, Node):
        if len(result.body) > _CITED_BODY and (rest := from_cited_line(result, ref)) is not None:
            note = "from the cited line; get path:line with a later line for more"
            return _node(result, _CITED_BODY) | {"body": rest[:_CITED_BODY], "shortened": note}
        return _node(result, _WHOLE_BODY)
    if isinstance(result, Iterator):
        result = list(islice(result, _MOST_ITEMS + 1))
    elif (
        isinstance(result, list)
        and all(isinstance(part, Node) and part.origin != "extracted" for part in result)
        and len({getattr(part, "id", None) for part in result} - {None}) == 1
    ):  # revisions, which `get` cannot give
        result = [_node(node, _WHOLE_BODY // min(len(result), _MOST_ITEMS)) for node in result[-_MOST_ITEMS:]]
    fields = plain(result, lambda part: part)
    fields = fields if isinstance(fields, dict) else {"result": result}
    for most in (_MOST_ITEMS, _MOST_ITEMS // 2, _MOST_ITEMS // 4):
        cut = [name for name, part in fields.items() if isinstance(part, list) and len(part) > most]
        content: dict[str, Any] = _brief(fields | {name: fields[name][:most] for name in cut})
        if len(json.dumps(content)) <= _MOST_CHARACTERS:
            break
    return content | ({"shortened": f"only the first {most} of {', '.join(cut)}"} if cut else {})


def from_cited_line(node: Node, ref: str) -> str | None:
    """The body from the line that a ref such as `a.md:120` or `a.pdf#page=3` names, or None for any other ref."""
    if (page := re.search(r"#page=(\d{1,9})\]?$", ref)) and (starts := node.props.get("page_lines")):
        if not 0 < int(page[1]) <= len(starts):
            raise InvalidInput(f"{node.source} ends at page {len(starts)}")
        return "\n".join(node.body.split("\n")[starts[int(page[1]) - 1] - 1 :])
    cited = re.search(r"\.\w+:(\d{1,9})\]?$", ref)
    if not cited or node.origin != "extracted" or "end_line" in node.props:  # code is cited by its symbol
        return None
    lines, first = node.body.split("\n"), node.props.get("line", 1)
    if int(cited[1]) >= first + len(lines):
        raise InvalidInput(f"{node.source} ends at line {first + len(lines) - 1}")
    return "\n".join(lines[max(0, int(cited[1]) - first) :])


def _brief(value: Any) -> Any:
    """Nodes inside a result come with the start of their body; `get` has the rest."""
    if isinstance(value, Node) and value.origin == "extracted" and "end_line" in value.props:
        known = {name: value.props.get(name) for name in ("line", "signature", "summary")}
        return {"id": value.id, "kind": value.kind, "ref": path_ref(value)} | {k: v for k, v in known.items() if v}
    if isinstance(value, Node):
        whole = _node(value, _BRIEF_BODY)
        brief = {name: whole[name] for name in (*_BRIEF_FIELDS, "shortened") if whole.get(name)}
        return (
            brief
            | {"date": plain(value.date)}
            | ({} if value.lifecycle == "active" else {"lifecycle": value.lifecycle})
        )
    return round(value, 3) if isinstance(value, float) else plain(value, _brief)


def _node(node: Node, most: int) -> dict[str, Any]:
    fields: dict[str, Any] = plain(node)
    if len(node.body) > most:
        fields |= {
            "body": node.body[:most],
            "shortened": f"only the first {most} of the body's {len(node.body)} characters",
        }
    return fields
