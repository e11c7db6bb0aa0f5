"""A graph as GraphML, for Gephi, yEd and their like."""

import re
from pathlib import Path
from typing import Any

import networkx

from loregraph.areas.exchange.results import Exported
from loregraph.engine import traversal
from loregraph.engine.core import Engine
from loregraph.engine.project import new_file
from loregraph.model.filters import Filter
from loregraph.store.rows import as_json

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def export(engine: Engine, path: Path) -> Exported:
    whole = networkx.MultiDiGraph()
    for node in (node for page in engine.pages(Filter()) for node in page):
        fields = {"kind": node.kind, "label": node.title, "body": node.body, "tags": ", ".join(node.tags)}
        more = {"status": node.status, "author": node.author, "source": node.source, "date": node.date.isoformat()}
        whole.add_node(node.id, **_written(fields | more | {"origin": node.origin}, node.props))
    for edge in traversal.edges(engine, None):
        if edge.from_id in whole and edge.to_id in whole:
            values = _written({"relation": edge.relation, "origin": edge.origin, "author": edge.author}, edge.props)
            whole.add_edge(edge.from_id, edge.to_id, edge.id, weight=float(edge.confidence), **values)
    with new_file(path, "export") as partial:
        networkx.write_graphml_xml(whole, partial, named_key_ids=False)
    return Exported(str(path), len(whole), whole.number_of_edges())


def _written(fields: dict[str, Any], props: Any) -> dict[str, str]:
    values = fields | {"props": props and as_json(props)}
    return {name: _NOT_IN_XML.sub("\ufffd", str(value)) for name, value in values.items() if value}
