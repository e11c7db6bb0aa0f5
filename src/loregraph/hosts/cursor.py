"""Cursor."""

from loregraph.hosts.host import Host
from loregraph.hosts.settings import Settings, SettingsFile, Wiring, in_json, server_in


def _server(settings: Settings, wiring: Wiring | None) -> None:
    if wiring:  # Cursor starts a server in the home folder
        wiring = wiring._replace(program=[wiring.program[0], "--project", "${workspaceFolder}", *wiring.program[1:]])
    server_in("mcpServers")(settings, wiring)


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    program = "cursor"
    usual_folder = "~/.cursor"
    approvals = 'enable the server "loregraph" in its MCP settings'

    def settings_files(self) -> list[SettingsFile]:
        return [SettingsFile(".cursor/mcp.json", self.folder / "mcp.json", in_json(_server))]
