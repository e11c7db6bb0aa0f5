"""Commands that ask in a query language."""

import json
from collections.abc import Mapping

import click

from loregraph.graph import Graph
from loregraph.model.results import CypherSchema, Table
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import command, options, parse_props, text_or_input

_bounds = options(
    click.option("--limit", default=1000, show_default=True, help="The most rows."),
    click.option("--timeout", default=10.0, show_default=True, help="The most seconds."),
)


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else "" if value is None else value


def _show_table(table: Table) -> None:
    output.table(table.columns, (list(map(_cell, row)) for row in table.rows), empty="no rows")
    if table.truncated:
        output.warn(output.THERE_IS_MORE)


@command(_show_table)
@click.argument("query")
@_bounds
def sparql(graph: Graph, query: str, limit: int, timeout: float) -> Table:
    """Ask in SPARQL. A query of - is read from standard input.

    \b
    Example:
      loregraph sparql "SELECT ?title WHERE { ?n a lg:document; rdfs:label ?title }"
    """
    return graph.sparql(str(text_or_input(query)), limit, timeout=timeout)


def _show_cypher(found: Table | CypherSchema) -> None:
    if isinstance(found, Table):
        return _show_table(found)
    parts: dict[str, Mapping[str, object]] = {
        "label": found.labels,
        "relation": found.relations,
        "node property": found.node_properties,
        "edge property": found.edge_properties,
    }
    rows = [(what, name, value) for what, names in parts.items() for name, value in names.items()]
    return output.table(("", "name", "count or type"), rows)


@command(_show_cypher)
@click.argument("query", required=False)
@click.option("--parameters", metavar="JSON", help="The value of each $name in the query.")
@click.option("--schema", is_flag=True, help="List the labels, relations and properties instead.")
@_bounds
def cypher(
    graph: Graph, query: str | None, parameters: str | None, schema: bool, limit: int, timeout: float
) -> Table | CypherSchema:
    """Ask in Cypher. A query of - is read from standard input.

    \b
    Examples:
      loregraph cypher "MATCH (n:Document) RETURN n.title"
      loregraph cypher --schema
    """
    if schema == (query is not None):
        raise click.UsageError("give either a query or --schema")
    if schema:
        return graph.cypher_schema()
    return graph.cypher(str(text_or_input(query)), parse_props(parameters, "--parameters"), limit, timeout=timeout)
