import pytest

import loregraph


@pytest.fixture
def graph(model):
    with loregraph.open() as opened:
        yield opened


@pytest.fixture
def state(graph):
    """All that a person would see of the graph."""

    def seen():
        nodes = {n.id: (n.title, n.body, n.tags, n.aliases, n.status, n.props) for n in graph.nodes()}
        return nodes, {edge.id for edge in graph.edges()}, [node.id for node in graph.skills.inbox()]

    return seen
