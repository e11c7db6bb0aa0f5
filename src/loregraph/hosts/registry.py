"""Every host, by the name that commands know it by. Its file is imported on first use, since hooks must be fast."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from loregraph.hosts.host import Host
from loregraph.hosts.transcript import Transcript
from loregraph.language.json_rows import Row
from loregraph.model.lazy import load

if TYPE_CHECKING:
    from loregraph.hosts import claude_code, codex, copilot, cursor, gemini, opencode

DEFAULT = "claude-code"
"""The host of a hook that names none."""
_CLASSES: dict[str, Callable[[], type[Host]]] = {
    DEFAULT: lambda: claude_code.ClaudeCode,
    "codex": lambda: codex.Codex,
    "gemini": lambda: gemini.Gemini,
    "opencode": lambda: opencode.OpenCode,
    "cursor": lambda: cursor.Cursor,
    "copilot": lambda: copilot.Copilot,
}


class _Hosts(Mapping[str, Host]):
    def __getitem__(self, name: str) -> Host:
        return load(_CLASSES[name])()

    def __iter__(self) -> Iterator[str]:
        return iter(_CLASSES)

    def __len__(self) -> int:
        return len(_CLASSES)


HOSTS: Mapping[str, Host] = _Hosts()


def sender_of(fields: Row, named: str) -> Host | None:
    """Returns the host of an event that came to the named host's hook, or None if its own hook gets it too.

    Codex copies the default host's hooks without their arguments, and Cursor and Copilot CLI read them beside their
    own. They are told apart here, so that no hook imports the files of hosts that have not called it.
    """
    if named != DEFAULT:
        return HOSTS[named]
    transcript = fields.get("transcript_path")
    if os.path.basename(str(transcript)).startswith("rollout-") if transcript else "turn_id" in fields:
        return HOSTS["codex"]
    is_copilot = "timestamp" in fields and "COPILOT_CLI" in os.environ  # a host that it starts inherits the variable
    return None if is_copilot or "cursor_version" in fields else HOSTS[DEFAULT]


def transcript_reader(first: list[Row]) -> Transcript | None:
    """Returns the reader for a file that starts with these rows, if a host wrote it."""
    for host in HOSTS.values():
        if host.transcript and any(map(host.transcript.recognises, first)):
            return host.transcript(first)
    return None
