"""The few tools of a coding agent. Each is the operation of its name, with the arguments that such an agent needs.

They are written out, and not derived, so that listing them imports nothing. A host sends them with every request,
so each word has a price.
"""

from collections.abc import Mapping
from typing import Any

Tool = Mapping[str, Any]
"""As `tools/list` gives it."""


def _tool(name: str, description: str, arguments: dict[str, Any], required: int, *, reads: bool = True) -> Tool:
    """The first `required` arguments must be given."""
    schema: dict[str, Any] = {"type": "object", "properties": arguments}
    if required:
        schema["required"] = list(arguments)[:required]
    hints = {"readOnlyHint": reads, "openWorldHint": False}
    if not reads:
        hints["destructiveHint"] = False
    return {"name": name, "description": description, "inputSchema": schema, "annotations": hints}


def _argument(description: str = "", type: str = "string", **more: object) -> dict[str, Any]:
    return {"type": type, **more, "description": description} if description else {"type": type, **more}


_SYMBOL = _argument("Class.method, path::name or path:line")
_ABOUT = _argument("The symbols or files it concerns", "array", items={"type": "string"})

_TOOLS = (
    _tool(
        "context",
        "Ask about this project's code, docs, commits, past conversations, decisions or open tasks. "
        "Answers with cited passages. Start here.",
        {
            "query": _argument("A question in plain words, a name or an error message"),
            "budget": _argument("Most tokens; default 2000", "integer"),
        },
        required=1,
    ),
    _tool(
        "get",
        "Open what an answer cites: a note, symbol, file, commit or conversation.",
        {"ref": _argument("An id, symbol, path or path:line"), "offset": _argument("To read on", "integer")},
        required=1,
    ),
    _tool(
        "add",
        "Remember a decision, dead end or rule for later conversations. It is flagged when its code changes.",
        {
            "body": _argument("What holds, and why, in a few sentences that stand alone"),
            "kind": _argument("A rule or a dead end is a decision", enum=["decision", "note", "task"]),
            "about": _ABOUT,
            "supersedes": _argument("Ids of the notes it replaces", "array", items={"type": "string"}),
        },
        required=1,
        reads=False,
    ),
    _tool(
        "update",
        "Correct or retract a note, or close a task.",
        {
            "ref": _argument(),
            "body": _argument("The whole new text"),
            "about": _ABOUT,
            "status": _argument("Of a task", enum=["open", "done", "cancelled"]),
            "lifecycle": _argument("cold retracts it", enum=["active", "cold"]),
        },
        required=1,
        reads=False,
    ),
    _tool(
        "link",
        "Mark a note as superseded by another that exists.",
        {"ref": _argument("The new id"), "relation": _argument(enum=["supersedes"]), "other": _argument("The old id")},
        required=3,
        reads=False,
    ),
    _tool("confirm", "Say that a stale note still holds.", {"ref": _argument()}, required=1, reads=False),
    _tool(
        "code_callers", "List what calls or uses a symbol. Dynamic calls may be missed.", {"ref": _SYMBOL}, required=1
    ),
    _tool("code_callees", "List what a symbol calls or uses.", {"ref": _SYMBOL}, required=1),
    _tool(
        "code_impact",
        "Judge a change: what it can break, the tests to run, and the notes on that code.",
        {
            "ref": _argument("A symbol or file; by default the uncommitted diff"),
            "base": _argument("Or take the diff since this branch"),
            "depth": _argument("Most calls away", "integer"),
        },
        required=0,
    ),
    _tool("stale", "List the notes whose code has changed. Confirm or update each.", {}, required=0),
)
AGENT_TOOLS = {tool["name"]: tool for tool in _TOOLS}
