"""A wiki of know-how, and what those who used it have reported."""

from typing import TYPE_CHECKING, Literal

from loregraph.engine.manifest import Handlers, Job, Manifest, Reader
from loregraph.model.ids import digest_of
from loregraph.model.lazy import lazy
from loregraph.model.nodes import Node, Source
from loregraph.model.schema import ANY_STATUS, Kind, Relation, Retrieval

if TYPE_CHECKING:
    from loregraph.areas.skills import folders, following, pages, verification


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


def _is_nameless(node: Node) -> bool:
    """Many skills have a `run.sh`, and the title of a promoted trace finds its skill."""
    return node.kind == "asset" or (node.kind == "trace" and "promoted_to" in node.props)


def skill_id(source: Source) -> str:
    return digest_of("skill", source.root, source.path)


MANIFEST = Manifest(
    is_nameless=_is_nameless,
    kinds=(
        Kind(
            "skill",
            "A page of know-how, of any type.",
            handlers=Handlers(derive=lazy(lambda: pages.derive)),
            retrieval=Retrieval(
                trust=lazy(lambda: verification.as_signal),
                asked_for="how (?:do|should|can) (?:i|we)|how to|should (?:i|we)|(?:way|steps) to",
                accompanies=ANY_STATUS,
                brings=("constraint_on",),
            ),
            cited=("type",),
            cautions=("bugged", "deprecated"),
            retired=("deprecated",),
        ),
        Kind(
            "trace", "Something that an agent noted in passing, or submitted to the inbox.", markdown=False, fades=True
        ),
        Kind("asset", "A script or other text file that belongs to a skill.", markdown=False, secondary=True),
        Kind("feedback", "A report of how it went with a skill.", markdown=False, secondary=True, append_only=True),
    ),
    relations=(
        Relation("decomposes_to", "The target is one of its steps.", managed=True),
        Relation("heuristic_for", "It is advice on using the target.", managed=True),
        Relation("constraint_on", "It is a limit or a known failure of the target.", managed=True),
        Relation(
            "feedback_on",
            "It reports on the target, and is forgotten with it.",
            forgotten_with_target=True,
            reserved_props=True,
        ),
        Relation("adapted_from", "It was adapted from the target, and outlives it."),
        Relation("alternative_to", "It can take the target's place."),
        Relation("cited_by", "The target cites it."),
        Relation("compatibility", "It says what the target works with."),
        Relation("compatible_with", "It works with the target."),
        Relation("documents", "It describes the target."),
        Relation("execution_pathway", "The target is a way to carry it out."),
        Relation("implements", "It carries out the target."),
        Relation("memory_of", "The trace is about the target."),
        Relation("prerequisite", "One must be in place before the other."),
        Relation("provenance", "The target is where it comes from."),
        Relation("refinement_of", "It is a more exact form of the target."),
        Relation("related_memory", "The two traces bear on each other."),
        Relation("related_workflow", "The two workflows bear on each other."),
        Relation("replacement", "One replaces the other."),
        Relation("transformation", "It turns into the target."),
        Relation("warning_about", "It warns of something in the target."),
    ),
    file_id=skill_id,
    readers=(Reader("skill", "a skill", lazy(lambda: folders.read), (), names=r"SKILL\.md"),),
    jobs=(Job("followed-pages", lazy(lambda: following.refresh_due), every=10, needed=lazy(lambda: following.due)),),
)
