"""What follows from the edges, and the graph as RDF."""

from typing import TYPE_CHECKING

from loregraph.engine.manifest import Chore, Job, Manifest
from loregraph.model.lazy import lazy
from loregraph.model.schema import Kind, Relation

if TYPE_CHECKING:
    from loregraph.areas.ontology import consistency, reasoning, surroundings

RELATIONSHIP, HAS_END = "relationship", "has_end"

MANIFEST = Manifest(
    kinds=(Kind(RELATIONSHIP, "A relation with more than two ends.", markdown=False, aligned="bfo:0000020"),),
    relations=(Relation(HAS_END, "The target is one of its ends, at its `positions`.", forgotten_with_target=True),),
    jobs=(Job("reasoning", lazy(lambda: reasoning.as_job), every=10, needed=lazy(lambda: reasoning.is_due)),),
    chores=(
        Chore("reasoning", lazy(lambda: reasoning.as_chore), "conclusions drawn or retracted", 4),
        Chore("consistency", lazy(lambda: consistency.as_chore), "", 5),
    ),
    conclude=lazy(lambda: reasoning.conclude),
    refine=lazy(lambda: surroundings.refresh),
)
