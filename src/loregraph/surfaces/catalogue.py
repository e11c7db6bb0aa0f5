"""Every operation of a graph and of its areas."""

from collections.abc import Callable
from typing import Any, NamedTuple

from loregraph.areas.code.operations import Code, Workspace
from loregraph.areas.evaluation.replaying import Evaluation
from loregraph.areas.exchange.connectors import Connectors
from loregraph.areas.exchange.sharing import Sharing
from loregraph.areas.exchange.snapshots import Snapshots
from loregraph.areas.experience.operations import Experience
from loregraph.areas.explorer.operations import Explorer
from loregraph.areas.findings.operations import Findings
from loregraph.areas.library.operations import Library
from loregraph.areas.memory.operations import Memory, Profile
from loregraph.areas.mirrors.operations import Mirrors
from loregraph.areas.ontology.operations import Ontology
from loregraph.areas.skills.operations import Skills
from loregraph.areas.tools.operations import Tools
from loregraph.areas.upkeep.operations import Upkeep
from loregraph.areas.world.packs import Packs
from loregraph.engine.arguments import Signature, signature_of
from loregraph.graph import Graph
from loregraph.model.operations import Operation
from loregraph.workflows.operations import Agents

_OWNERS: dict[str, type] = {
    "": Graph,
    "code": Code,
    "skills": Skills,
    "findings": Findings,
    "tools": Tools,
    "library": Library,
    "experience": Experience,
    "explorer": Explorer,
    "ontology": Ontology,
    "upkeep": Upkeep,
    "packs": Packs,
    "evaluation": Evaluation,
    "workspace": Workspace,
    "memory": Memory,
    "profile": Profile,
    "snapshots": Snapshots,
    "mirrors": Mirrors,
    "connectors": Connectors,
    "sharing": Sharing,
    "agents": Agents,
}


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
    for area, owner in _OWNERS.items()
    for name, method in vars(owner).items()
    if hasattr(method, "operation")
}
