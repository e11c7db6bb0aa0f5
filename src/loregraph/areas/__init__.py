"""The subjects of the graph, one folder each. A new area is one more line here.

Readers are tried in this order, so that which takes any text comes last.
"""

from loregraph.areas import (
    access,
    code,
    evaluation,
    exchange,
    experience,
    findings,
    library,
    memory,
    mirrors,
    ontology,
    skills,
    tools,
    upkeep,
    world,
)

AREAS = (
    access.MANIFEST,
    code.MANIFEST,
    memory.MANIFEST,
    skills.MANIFEST,
    findings.MANIFEST,
    experience.MANIFEST,
    world.MANIFEST,
    tools.MANIFEST,
    library.MANIFEST,
    ontology.MANIFEST,
    upkeep.MANIFEST,
    mirrors.MANIFEST,
    exchange.MANIFEST,
    evaluation.MANIFEST,
)
