"""Every operation of a graph and of its areas."""

from collections.abc import Callable
from typing import Any, NamedTuple

from loregraph.engine.arguments import Signature, signature_of
from loregraph.graph import Graph, areas
from loregraph.model.operations import Operation


class Offered(NamedTuple):
    area: str
    """The attribute of a graph that has the method, or nothing for the graph's own."""
    method: Callable[..., Any]
    operation: Operation

    @property
    def signature(self) -> Signature:
        return signature_of(self.method)

    def on(self, graph: Graph) -> Callable[..., Any]:
        bound: Callable[..., Any] = getattr(getattr(graph, self.area) if self.area else graph, self.method.__name__)
        return bound


OPERATIONS = {
    f"{area}_{name}".lstrip("_"): Offered(area, method, method.operation)
    for area, owner in {"": Graph, **areas()}.items()
    for name, method in vars(owner).items()
    if hasattr(method, "operation")
}
