"""Finds or makes the node for a name that a model has come up with."""

from loregraph.engine.write import editing
from loregraph.language.names import name_key
from loregraph.model.nodes import Node
from loregraph.workflows.runs import Run


def named(run: Run, name: str, kind: str, body: str, edge: tuple[str, Node] | None) -> tuple[Node, bool]:
    """A concept or entity, and whether it is new. A new one gets the edge."""
    kinds, key = run.engine.schema.with_subkinds(["concept", "entity"]), name_key(name)
    with run.engine.store.read() as tx:
        labels = tx.nodes.named([key]).get(key, ())
        ids = [one.id for one in labels if one.kind in kinds and one.lifecycle == "active" and one.origin != "inferred"]
        if ids:
            return tx.nodes.get(ids[:1])[ids[0]], False
    edges = [(*edge, dict[str, str]())] if edge else []
    return editing.add(run.engine, kind, {"title": name, "body": body}, (), None, edges), True
