"""What a team of agents has learned: found before the work is repeated, and closed when it is done."""

from typing import TYPE_CHECKING, Literal

from loregraph.engine.manifest import Handlers, Job, Manifest
from loregraph.model.frozen import replace
from loregraph.model.lazy import lazy
from loregraph.model.schema import OUR_PAST, Kind, Relation, Retrieval

if TYPE_CHECKING:
    from loregraph.areas.findings import rollups, rules


FindingType = Literal[
    "architectural_decision",
    "learning",
    "pattern",
    "bug_fix",
    "refactoring",
    "documentation",
    "experiment",
    "question",
    "note",
    "rule",
    "insight",
    "bug_found",
    "bug",
    "improvement",
    "exploration",
    "observation",
]
Severity = Literal["low", "medium", "high", "critical"]
Status = Literal["open", "disputed", "resolved", "closed", "wont_fix", "superseded", "archived", "cold"]
"""The last two are stored as the node's lifecycle, beside the status that it had."""
Closure = Literal["fix_verified", "unobserved", "not_reproducible", "obsolete", "duplicate"]
Stance = Literal[
    "extend", "question", "disagree", "support", "answer", "follow_up", "correction", "elaboration", "supersedes"
]

ROLLUP = "topic_rollup"
NATIVE, IMPORTED, CHANNEL, GOVERNED = KINDS = ("finding", "imported_context", "channel_message", "governed_claim")
"""A finding's kind is its tier of authority."""
UNSETTLED = ("open", "disputed")
CLOSED = ("resolved", "closed", "wont_fix", "superseded")
PUT_AWAY = ("archived", "cold")

_FINDING = Kind(
    NATIVE,
    "Something that an agent has learned, for the whole team.",
    aliases="bug issue",
    alias_props=(("type", "bug_found"),),
    cited=("type", "severity"),
    retrieval=Retrieval(
        asked_for=f"{OUR_PAST}|bugs?|findings?|known (?:issue|problem)s?|(?:a|any) known",
        listed_by="bugs|findings|issues|problems",
        accompanies=UNSETTLED,
    ),
    cautions=("disputed", *CLOSED),
    handlers=Handlers(rules=lazy(lambda: rules)),
)


def _tier(name: str, description: str, authority: float) -> Kind:
    accompanies = UNSETTLED if authority > 0 else ()
    return replace(
        _FINDING,
        name=name,
        description=description,
        parent=NATIVE,
        retrieval=replace(_FINDING.retrieval, authority=authority, accompanies=accompanies, listed_by=""),
        aliases="",
    )


MANIFEST = Manifest(
    kinds=(
        _FINDING,
        _tier(IMPORTED, "A piece of an agent's memory files, which nobody has reviewed.", -1.0),
        _tier(CHANNEL, "A message from one agent to another.", -1.0),
        _tier(GOVERNED, "Imported memory that was promoted, with evidence and a receipt.", 0.3),
    ),
    relations=(Relation("replies_to", "It is a reply to the target, with its `stance`.", managed=True),),
    jobs=(
        Job("rollups", lazy(lambda: rollups.apply), every=300, needed=lazy(lambda: rollups.is_applying)),
        Job("rollup-previews", lazy(lambda: rollups.shadow), every=300, needed=lazy(lambda: rollups.is_shadowing)),
    ),
)
