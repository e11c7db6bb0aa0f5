"""The calls by which agents keep their own to-do lists, which are much alike in every host."""

import re

from loregraph.language.content import words
from loregraph.language.json_rows import Row, as_list, objects
from loregraph.model.work import WHOLE_LIST, ToolUse

_DROPPED = "cancelled"


def whole_list(items: object) -> ToolUse:
    """Returns the use of a tool that replaces the list."""
    todos = [
        ("", words(item.get("content") or item.get("step") or item.get("description")), words(item.get("status")))
        for item in objects(as_list(items))
    ]
    return ToolUse("plan", WHOLE_LIST, todos=todos)


def created_item(arguments: Row, output: str) -> ToolUse:
    number = re.match(r"Task #(\w+)", output)
    return ToolUse("plan", "item", todos=[(number[1] if number else "", words(arguments.get("subject")), "pending")])


def updated_item(arguments: Row) -> ToolUse:
    status = words(arguments.get("status")).replace("deleted", _DROPPED)
    return ToolUse("plan", "item", todos=[(str(arguments.get("taskId")), words(arguments.get("subject")), status)])
