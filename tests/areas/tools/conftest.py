import pytest
from support import SERVERS, write


@pytest.fixture
def listed(graph):
    """The same servers, as files that only list them."""
    for name, tools in SERVERS.items():
        write(f"{name}.json", {"server": name, "tools": tools})
    graph.ingest(".")
    return graph.tools
