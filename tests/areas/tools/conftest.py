import sys
from pathlib import Path

import pytest
from support import write

READS = {"annotations": {"readOnlyHint": True}}
SERVERS = {
    "portainer-agent": [
        {"name": "list_containers", "description": "List the Docker containers of an environment.", **READS},
        {"name": "list_stacks", "description": "List the stacks that are deployed.", **READS},
        {"name": "delete_stack", "description": "Remove a stack and its containers."},
        {"name": "restart_container", "description": "Restart a container.", "annotations": {"destructiveHint": False}},
        {"name": "get_logs", "description": "Read what a container has printed.", **READS},
    ],
    "github-mcp": [
        {"name": "create_issue", "description": "Open a new issue in a repository."},
        {"name": "list_pull_requests", "description": "List the pull requests of a repository.", **READS},
        {
            "name": "list_issues",
            "description": "Fetch the open issues of a repository, or of all repositories of an organization.",
            "inputSchema": {"type": "object", "properties": {"owner": {}, "state": {}}, "required": ["owner"]},
            **READS,
        },
    ],
    "time": [{"name": "time", "description": "Get the current time in a time zone.", **READS}],
    "web": [
        {"name": "search", "description": "Search the web for pages.", **READS},
        {"name": "forecast", "description": "The weather for the coming days: rain, wind and temperature.", **READS},
    ],
}


@pytest.fixture
def fake(tmp_path):
    """Gives the entry of a configuration for one of the servers above."""

    def entry(name, tools=None, **fields):
        listed = write(tmp_path / f"{name}.tools", tools or SERVERS[name])
        return {
            "command": sys.executable,
            "args": [str(Path(__file__).with_name("fake_server.py")), str(listed)],
            **fields,
        }

    return entry


@pytest.fixture
def listed(graph):
    """The same servers, as files that only list them."""
    for name, tools in SERVERS.items():
        write(f"{name}.json", {"server": name, "tools": tools})
    graph.ingest(".")
    return graph.tools
