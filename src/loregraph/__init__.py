"""One knowledge graph for a project's agents. Start with `loregraph.open()`."""

from loregraph.graph import Graph, open
from loregraph.model.errors import Conflict, Denied, InvalidInput, LoregraphError, NotFound, Unavailable
from loregraph.model.nodes import Edge, Node

__all__ = [
    "Conflict",
    "Denied",
    "Edge",
    "Graph",
    "InvalidInput",
    "LoregraphError",
    "Node",
    "NotFound",
    "Unavailable",
    "open",
]
