"""Commands for reasoning and RDF."""

from typing import Any

import click

from loregraph.areas.ontology.operations import NAMED_GRAPH
from loregraph.areas.ontology.results import Adopted, Consistency, Explanation, Likeness, Loaded, Reasoned, Written
from loregraph.graph import Graph
from loregraph.model.nodes import Node
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import RELATIONS, command, embedding, fail_after_output, limit, options
from loregraph.surfaces.text import wording
from loregraph.surfaces.text.wording import count

_server = options(
    click.argument("url"), click.option("--name", default=NAMED_GRAPH, show_default=True, help="The named graph's IRI.")
)


@command(lambda done: output.say(f"drew {count(done.added, 'conclusion')}, and retracted {done.retracted:,}"))
@click.option("--full", is_flag=True, help="Go over all edges, and not only those near a change.")
@embedding
def reason(graph: Graph, **arguments: Any) -> Reasoned:
    """Draw what follows from the stated edges."""
    return graph.ontology.reason(**arguments)


def _show_explanation(found: Explanation) -> None:
    titles = {node.id: wording.label(node) for node in found.nodes}
    output.table(("premise", "", ""), ((titles[e.from_id], e.relation, titles[e.to_id]) for e in found.premises))
    output.say("; ".join(found.rules) or "it is stated")


@command(_show_explanation)
@click.argument("ref")
@click.argument("relation", shell_complete=RELATIONS)
@click.argument("other")
def explain(graph: Graph, **arguments: Any) -> Explanation:
    """Show the premises of a conclusion."""
    return graph.ontology.explain(**arguments)


def _show_consistency(found: Consistency) -> None:
    output.table(("nodes", "fault"), ((" ".join(fault.ids[:6]), fault.message) for fault in found.faults))
    if found.consistent:
        output.say("consistent")


@command(_show_consistency)
def check(graph: Graph) -> Consistency:
    """Find what cannot all be true. Exits with 1 if there is any."""
    if not (found := graph.ontology.check()).consistent:
        fail_after_output()
    return found


@command(output.id_of)
@click.argument("relation")
@click.argument("ends", nargs=-1, required=True)
@click.option("--role", "roles", multiple=True, help="What an end is in it. Give one for each, or none.")
def relate(graph: Graph, **arguments: Any) -> Node:
    """State a relation of any name between two nodes or more."""
    return graph.ontology.relate(**arguments)


@command(lambda found: output.table(("relation", "likeness"), ((one.relation, one.score) for one in found)))
@click.argument("relation")
@limit(5)
def alike(graph: Graph, **arguments: Any) -> list[Likeness]:
    """List the relations that one behaves like."""
    return graph.ontology.alike(**arguments)


@command(output.say)
def turtle(graph: Graph) -> str:
    """Print the ontology."""
    return graph.ontology.turtle()


def _show_loaded(done: Loaded) -> None:
    output.say(f"{count(done.nodes, 'node')} and {count(done.edges, 'edge')} added or changed")
    for what, names in (("kinds", done.kinds), ("relations", done.relations)):
        if names:
            output.say(f"{what}: {', '.join(names[:30])}{', …' * (len(names) > 30)}")


@command(_show_loaded, creates=True)
@click.argument("path", type=click.Path())
def load(graph: Graph, path: str) -> Loaded:
    """Read a domain, or data, from an RDF file."""
    return graph.ontology.load(path)


def _show_written(done: Written) -> None:
    output.say(f"wrote {count(done.triples, 'triple')} to {done.location}")


@command(_show_written)
@click.argument("path", type=click.Path())
@click.option("--conclusions", is_flag=True, help="With the reasoner's edges, which would come back as stated ones.")
def export(graph: Graph, **arguments: Any) -> Written:
    """Write the ontology and the graph as .ttl, .nt, .rdf or .jsonld."""
    return graph.ontology.export(**arguments)


@command(_show_written)
@_server
def publish(graph: Graph, **arguments: Any) -> Written:
    """Put the graph on a SPARQL server, by its Graph Store URL."""
    return graph.ontology.publish(**arguments)


def _show_adopted(done: Adopted) -> None:
    output.say(f"stored {count(done.edges, 'conclusion')} beyond our own")
    output.table(("node", "is also a"), done.kinds)


@command(_show_adopted)
@_server
def pull(graph: Graph, **arguments: Any) -> Adopted:
    """Store what that server has concluded, by its query URL."""
    return graph.ontology.pull(**arguments)


@command(_show_adopted)
def hermit(graph: Graph) -> Adopted:
    """Have HermiT check the graph, and store its conclusions."""
    return graph.ontology.hermit()


@click.group(commands=[reason, explain, check, relate, alike, turtle, load, export, publish, pull, hermit])
def ontology() -> None:
    """Draw conclusions, check consistency, and exchange RDF.

    \b
    Examples:
      loregraph ontology reason
      loregraph ontology check
    """
