"""What the tools of all hosts have in common. Each host says which of its own they are, and how they ended."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Literal

from loregraph.hosts.settings import NAME
from loregraph.language.json_rows import Row, objects
from loregraph.model.work import WHOLE_LIST, ToolUse

_MOST_FILES = 20  # of one command
_PATH = ("file_path", "filePath", "path", "absolute_path", "notebook_path")
_OLD = ("old_string", "oldString", "old_str")
_NEW = ("new_string", "newString", "new_str", "content", "file_text", "new_source")


def text_in(fields: Row, *names: str) -> str:
    """Returns the first of these fields that has a text, or nothing."""
    return next((fields[name] for name in names if isinstance(fields.get(name), str) and fields[name]), "")


def exit_code_in(fields: Row, *names: str) -> int | None:
    """Another program may have written it again as `2.0` or `"2"`."""
    spelt = (re.fullmatch(r"(-?\d{1,10})(?:\.0)?", str(fields.get(name))) for name in names)
    return next((int(found[1]) for found in spelt if found), None)


def command_uses(
    command: str, folder: str, output: str, exit_code: int | None, failed: bool | None = None
) -> list[ToolUse]:
    """Returns a use for each file that a command has printed or written, and then its own."""
    from loregraph.language.command_files import files_in

    if not command.strip():
        return []
    if failed is None and exit_code is not None:
        failed = exit_code != 0
    files = [
        ToolUse(sort, path, folder=folder)
        for sort, path in islice(dict.fromkeys(files_in(command, folder)), _MOST_FILES)
        if not _is_complained_of(path, output)
    ]
    if len(files) == 1 and re.fullmatch(r"sed -n [^;&|\n]+", command):
        files = [files[0]._replace(old_text=output)]
    return [*files, ToolUse("command", command, folder=folder, output=output, failed=failed, exit_code=exit_code)]


def _is_complained_of(path: str, output: str) -> bool:
    name = path.rpartition("/")[2]
    return any(f"{name}{ending}: No such file" in output for ending in ("", "' for reading"))


def file_uses(sort: Literal["read", "edit"], arguments: Row, folder: str) -> list[ToolUse]:
    """Returns the use of a tool that reads, writes or replaces within one file, in any host's spelling."""
    edits = objects(arguments.get("edits")) or [arguments]
    old, new = ("\n".join(text_in(edit, *names) for edit in edits) for names in (_OLD, _NEW))
    path = text_in(arguments, *_PATH)
    return [ToolUse(sort, path, folder=folder, old_text=old, new_text=new)] if path else []


def patch_uses(patch: str, folder: str) -> list[ToolUse]:
    """Returns an edit for each file in a patch of OpenAI's format."""
    _, *parts = re.split(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", patch)
    return [
        diff_use(path.strip(), diff.splitlines(), folder) for path, diff in zip(parts[::2], parts[1::2], strict=True)
    ]


def diff_use(path: str, lines: list[str], folder: str) -> ToolUse:
    """`lines` are those of a diff's hunks."""
    old, new = ("\n".join(line[1:] for line in lines if line.startswith((sign, " "))) for sign in "-+")
    return ToolUse("edit", path, folder=folder, old_text=old, new_text=new)


def list_uses(arguments: Row) -> list[ToolUse]:
    """Returns the use of a tool that replaces the agent's to-do list, in any host's spelling."""
    items = arguments.get("todos", arguments.get("plan"))
    todos = [("", text_in(item, "content", "step", "description"), text_in(item, "status")) for item in objects(items)]
    return [ToolUse("plan", WHOLE_LIST, todos=todos)] if isinstance(items, list) else []


def server_uses(tool: str, output: str, failed: bool) -> list[ToolUse]:
    """Returns the use of an MCP server's tool, unless it is ours. Its arguments and its result may be anything."""
    if NAME in tool:
        return []
    return [ToolUse("call", tool, output=output if failed else "", failed=failed)]


def stamped(uses: Iterable[ToolUse], id: object, time: object = "", branch: object = "") -> list[ToolUse]:
    """Returns the uses with what the host says of their call."""
    branch = branch if isinstance(branch, str) and branch != "HEAD" else ""
    return [use._replace(id=str(id or ""), time=str(time or ""), branch=branch) for use in uses]
