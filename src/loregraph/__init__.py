"""One knowledge graph for a project's agents. Start with `loregraph.open()`.

Each name is imported when it is first used, since every hook and command starts by importing this package.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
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
_MODULES = {"Graph": "graph", "open": "graph", "Edge": "model.nodes", "Node": "model.nodes"}


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:  # or a type checker would take any misspelt name for one of these

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'model.errors')}"), name)
