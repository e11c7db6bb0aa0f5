"""What follows from the edges, and the graph as RDF."""

from loregraph.engine.manifest import Chore, Job, Manifest
from loregraph.model.schema import Kind, Relation

_HERE = "loregraph.areas.ontology"
RELATIONSHIP, HAS_END = "relationship", "has_end"

MANIFEST = Manifest(
    kinds=(Kind(RELATIONSHIP, "A relation with more than two ends.", markdown=False, aligned="bfo:0000020"),),
    relations=(Relation(HAS_END, "The target is one of its ends, at its `positions`.", forgotten_with_target=True),),
    jobs=(Job("reasoning", f"{_HERE}.reasoning:as_job", every=10, needed=f"{_HERE}.reasoning:is_due"),),
    chores=(
        Chore("reasoning", f"{_HERE}.reasoning:as_chore", "conclusions drawn or retracted", 4),
        Chore("consistency", f"{_HERE}.consistency:as_chore", "", 5),
    ),
    conclude=f"{_HERE}.reasoning:conclude",
    refine=f"{_HERE}.surroundings:refresh",
)
