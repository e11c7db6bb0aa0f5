"""Cursor."""

from loregraph.hosts.events import Event
from loregraph.hosts.host import Host
from loregraph.hosts.settings import (
    Part,
    Settings,
    Wiring,
    entry,
    hook_command,
    in_json,
    is_our_hook,
    server_in,
)
from loregraph.language.json_rows import Row, objects
from loregraph.model.frozen import replace

_START = "sessionStart"


def _server(settings: Settings, wiring: Wiring | None) -> None:
    if wiring:  # Cursor starts a server in the home folder
        wiring = replace(wiring, program=[wiring.program[0], "--project", "${workspaceFolder}", *wiring.program[1:]])
    server_in("mcpServers")(settings, wiring)


def _hook(settings: Settings, wiring: Wiring | None) -> None:
    present = [hook for hooks in objects(settings.get("hooks")) for hook in objects(hooks.get(_START))]
    wanted = [{"command": hook_command(wiring, "cursor"), "timeout": 10}] if wiring else []
    if list(filter(is_our_hook, present)) == wanted:
        return
    settings.setdefault("version", 1)
    hooks = entry(settings, "hooks")
    hooks[_START] = [hook for hook in entry(hooks, _START, list) if not is_our_hook(hook)] + wanted
    if not hooks[_START]:
        del hooks[_START]
    if settings == {"version": 1, "hooks": {}}:
        settings.clear()


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    program = "cursor"
    usual_folder = "~/.cursor"
    approvals = 'enable the server "loregraph" in its MCP settings'

    def parts(self) -> list[Part]:
        return [
            Part(".cursor/mcp.json", self.folder / "mcp.json", in_json(_server)),
            Part(".cursor/hooks.json", self.folder / "hooks.json", in_json(_hook), has_hooks=True),
        ]

    def working_folder(self, fields: Row) -> object:
        """The person's own hooks run in ~/.cursor."""
        roots = fields.get("workspace_roots")
        return roots[0] if isinstance(roots, list) and roots else None

    def event(self, fields: Row) -> Event | None:
        return Event("start", fields.get("conversation_id")) if fields.get("hook_event_name") == _START else None

    def answer(self, fields: Row, context: str, notice: str) -> Row | None:
        return {"additional_context": context} if context else None
