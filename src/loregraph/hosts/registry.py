"""Every host, by the name that commands know it by. Its file is imported on first use, since hooks must be fast."""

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
_USING_THE_DEFAULT_HOOK = ("codex", "cursor", "copilot")
"""These copy or read the default host's hooks, or call a hook without its arguments. Each has `has_sent`."""


class _Hosts(Mapping[str, Host]):
    def __getitem__(self, name: str) -> Host:
        return load(_CLASSES[name])()

    def __iter__(self) -> Iterator[str]:
        return iter(_CLASSES)

    def __len__(self) -> int:
        return len(_CLASSES)


HOSTS: Mapping[str, Host] = _Hosts()


def sender_of(fields: Row, named: str) -> Host | None:
    """Returns the host of an event that came to the named host's hook, or None if its own hook gets it too."""
    if named == DEFAULT:
        for host in (HOSTS[name] for name in _USING_THE_DEFAULT_HOOK):
            if host.has_sent(fields):
                return None if host.runs_claude_codes_hooks else host
    return HOSTS[named]


def transcript_reader(first: list[Row]) -> Transcript | None:
    """Returns the reader for a file that starts with these rows, if a host wrote it."""
    for host in HOSTS.values():
        if host.transcript and any(map(host.transcript.recognises, first)):
            return host.transcript(first)
    return None
