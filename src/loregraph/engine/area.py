"""The base of the classes that a graph offers as `graph.skills`, `graph.code` and the like."""

from loregraph.engine.core import Engine


class Area:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
