"""`graph.ontology`."""

import os
from collections.abc import Sequence

from loregraph.areas.ontology import reasoning, triples
from loregraph.areas.ontology.results import Adopted, Consistency, Explanation, Likeness, Loaded, Reasoned, Written
from loregraph.areas.ontology.surroundings import refresh
from loregraph.areas.ontology.vocabulary import Vocabulary
from loregraph.engine.core import Area
from loregraph.engine.project import local_path
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, Unavailable
from loregraph.model.nodes import Node, Ref
from loregraph.model.operations import Operation

Path = str | os.PathLike[str]
NAMED_GRAPH = "urn:loregraph:graph"


class Ontology(Area):
    """The schema as logic: what follows from the edges, and what cannot be."""

    @Operation("ontology", "writes")
    def reason(self, *, full: bool = False, embed: bool = True) -> Reasoned:
        """Draws what follows from the stated edges as inferred ones, and retracts what no longer does.

        Args:
            full: Go over all edges, and not only those near a change.
            embed: Whether to renew the vectors of the entities whose surroundings have changed.
        """
        done = reasoning.reason(self._engine, full=full)
        try:
            if embed:
                refresh(self._engine, None)
        except Unavailable as error:
            done.warnings.append(f"some vectors are out of date: {error}")
        return done

    @Operation("ontology", "reads")
    def explain(self, ref: Ref, relation: str, other: Ref) -> Explanation:
        """Returns the stated edges and the rules from which an edge follows."""
        return reasoning.explain(self._engine, ref, relation, other)

    @Operation("ontology", "reads")
    def check(self) -> Consistency:
        """Finds the nodes whose kinds or edges exclude each other, and circles in hierarchies."""
        from loregraph.areas.ontology.consistency import check

        return check(self._engine)

    @Operation("ontology", "writes")
    def relate(self, relation: str, ends: Sequence[Ref], roles: Sequence[str] = ()) -> Node:
        """States a relation of any name between two nodes or more, in their order.

        Args:
            roles: What each end is in it.
        """
        from loregraph.areas.ontology.relationships import relate

        return relate(self._engine, relation, ends, roles)

    @Operation("ontology", "reads")
    def alike(self, relation: str, limit: int = 5) -> list[Likeness]:
        """Lists the relations that one behaves like, by where its ends stand in other edges."""
        from loregraph.areas.ontology.relationships import alike

        return alike(self._engine, relation, limit)

    @Operation("ontology", "reads")
    def turtle(self) -> str:
        """Returns the ontology in Turtle: every kind and relation, with its rules and its standard names."""
        from loregraph.areas.ontology.files import written

        words = Vocabulary(self._engine.current_schema(at_once=True))
        with self._engine.store.read() as tx:
            return written(triples.of_ontology(tx, words)).decode()

    @Operation("admin", "writes", files="path")
    def load(self, path: Path) -> Loaded:
        """Reads an RDF file. Its classes and properties become kinds and relations, and the rest nodes and edges."""
        from loregraph.areas.ontology.loading import load

        return load(self._engine, local_path("the path to load", path))

    @Operation("admin", "writes", files="path", idempotent=False)
    def export(self, path: Path, *, conclusions: bool = False) -> Written:
        """Writes the ontology and the graph into a new RDF file, in the format that its name ends with."""
        from loregraph.areas.ontology.files import write

        file, words = local_path("the path to export to", path), Vocabulary(self._engine.current_schema(at_once=True))
        with self._engine.store.read() as tx:
            lines = [*triples.of_ontology(tx, words), *triples.of_graph(tx, words, "export", conclusions=conclusions)]
        write(file, lines)
        return Written(str(file), len(lines))

    def publish(self, url: str, name: str = NAMED_GRAPH) -> Written:
        """Puts the ontology and the graph in the place of a named graph, at a server's Graph Store URL."""
        from loregraph.areas.ontology.outside import publish

        return publish(self._engine, url, checks.text("the graph's name", name, limits.REF_CHARACTERS))

    def pull(self, url: str, name: str = NAMED_GRAPH) -> Adopted:
        """Stores what a server has concluded from the published graph, by asking at its query URL."""
        from loregraph.areas.ontology.outside import pull

        return pull(self._engine, url, checks.text("the graph's name", name, limits.REF_CHARACTERS))

    def hermit(self) -> Adopted:
        """Has HermiT check the graph by all of OWL 2, and stores its conclusions. An inconsistency is an error."""
        from loregraph.areas.ontology.outside import hermit

        if (adopted := hermit(self._engine)) is None:
            causes = "; ".join(fault.message for fault in self.check().faults[:3])
            unknown = "it does not say where, and our own rules find no cause"
            raise InvalidInput(f"HermiT finds the graph inconsistent: {causes or unknown}")
        return adopted
