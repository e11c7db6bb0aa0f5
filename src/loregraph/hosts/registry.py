"""Every host, by the name that commands know it by."""

from loregraph.hosts.claude_code import ClaudeCode
from loregraph.hosts.codex import Codex
from loregraph.hosts.copilot import Copilot
from loregraph.hosts.cursor import Cursor
from loregraph.hosts.gemini import Gemini
from loregraph.hosts.host import Host
from loregraph.hosts.opencode import OpenCode
from loregraph.hosts.transcript import Transcript
from loregraph.language.json_rows import Row

HOSTS: dict[str, Host] = {
    host.name: host for host in (ClaudeCode(), Codex(), Gemini(), OpenCode(), Cursor(), Copilot())
}


def transcript_reader(first: list[Row]) -> Transcript | None:
    """Returns the reader for a file that starts with these rows, if a host wrote it."""
    for host in HOSTS.values():
        if host.transcript and any(map(host.transcript.recognises, first)):
            return host.transcript(first)
    return None
