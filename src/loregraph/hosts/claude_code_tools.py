"""What Claude Code's tools do, for its hook and its transcripts alike."""

import re
from collections.abc import Iterator

from loregraph.language.content import words
from loregraph.language.json_rows import Row
from loregraph.model.work import ToolUse

_NEVER_RAN = ("The user doesn't want to", "<tool_use_error>", "[Request interrupted", "Permission to use")


def tool_uses(name: object, arguments: Row, output: str, failed: bool) -> Iterator[ToolUse]:
    if failed and (name != "Bash" or output.startswith(_NEVER_RAN)):
        return
    path = words(arguments.get("file_path"))
    if name == "Bash":
        code = re.match(r"Exit code (\d{1,3})\s*", output) if failed else None
        exit_code, output = (int(code[1]), output[code.end() :]) if code else (None, output)
        yield ToolUse("command", words(arguments.get("command")), output=output, failed=failed, exit_code=exit_code)
    elif name == "Read":
        yield ToolUse("read", path)
    elif name in ("Edit", "Write"):
        new = words(arguments.get("new_string") or arguments.get("content"))
        yield ToolUse("edit", path, old_text=words(arguments.get("old_string")), new_text=new)
