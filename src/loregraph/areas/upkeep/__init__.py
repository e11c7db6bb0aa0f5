"""What keeps a graph healthy: importance, archiving, merging and validation."""

from typing import TYPE_CHECKING

from loregraph.engine.manifest import Chore, Job, Manifest
from loregraph.model.lazy import lazy
from loregraph.model.nodes import Node
from loregraph.model.schema import Kind

if TYPE_CHECKING:
    from loregraph.areas.upkeep import fading, merging, proposing, running, scoring, validating


def _is_merged(node: Node) -> bool:
    """Its names then find the node that it went into."""
    return "merged_into" in node.props and node.lifecycle != "active"


MANIFEST = Manifest(
    is_nameless=_is_merged,
    kinds=(Kind("log", "A record of routine work.", markdown=False, fades=True, cautions=("failed",)),),
    jobs=(Job("upkeep", lazy(lambda: running.as_job), every=24 * 3600, needed=lazy(lambda: running.is_wanted)),),
    after_forget=lazy(lambda: merging.after_forget),
    chores=(
        Chore("logs", lazy(lambda: fading.old_logs), "old logs put away", 1),
        Chore("importance", lazy(lambda: scoring.score), "scores changed", 2),
        Chore("decay", lazy(lambda: fading.faded), "faded nodes put away", 3),
        Chore("validation", lazy(lambda: validating.as_chore), "nodes fixed", 5),
        Chore("vectors", lazy(lambda: running.vectors), "vectors made", 6),
        Chore("merges", lazy(lambda: proposing.as_chore), "", 7),
    ),
)
