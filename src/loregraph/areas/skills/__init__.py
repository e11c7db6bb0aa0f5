"""A wiki of know-how, and what those who used it have reported."""

from typing import Literal

from loregraph.engine.manifest import Manifest
from loregraph.model.schema import Kind, Relation

_HERE = "loregraph.areas.skills"

SkillType = Literal[
    "capability",
    "workflow",
    "procedure",
    "heuristic",
    "constraint",
    "tool",
    "repository",
    "environment",
    "dependency",
    "data",
    "analytical",
    "memory",
    "generic",
]
Status = Literal["unverified", "self_tested", "peer_reviewed", "community_tested", "bugged", "deprecated"]
Verdict = Literal["works", "peer_works", "bugged", "deprecated", "unclear"]

MANIFEST = Manifest(
    kinds=(
        Kind(
            "skill",
            "A page of know-how, of any type.",
            derive=f"{_HERE}.pages:derive",
            trust=f"{_HERE}.verification:as_signal",
            brings=("constraint_on",),
        ),
        Kind("asset", "A script or other text file that belongs to a skill.", markdown=False, secondary=True),
        Kind("feedback", "A report of how it went with a skill.", markdown=False, secondary=True, append_only=True),
    ),
    relations=(
        Relation("decomposes_to", "The target is one of its steps."),
        Relation("heuristic_for", "It is advice on using the target."),
        Relation("constraint_on", "It is a limit or a known failure of the target."),
        Relation("feedback_on", "It reports on the target, and is forgotten with it.", forgotten_with_target=True),
    ),
)
