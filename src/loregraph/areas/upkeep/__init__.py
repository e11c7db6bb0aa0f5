"""What keeps a graph healthy: importance, archiving, merging and validation."""

from loregraph.engine.manifest import Chore, Job, Manifest
from loregraph.model.schema import Kind

_HERE = "loregraph.areas.upkeep"

MANIFEST = Manifest(
    kinds=(Kind("log", "A record of routine work.", markdown=False, fades=True, cautions=("failed",)),),
    jobs=(Job("upkeep", f"{_HERE}.running:as_job", every=24 * 3600, needed=f"{_HERE}.running:is_wanted"),),
    after_forget=f"{_HERE}.merging:after_forget",
    chores=(
        Chore("logs", f"{_HERE}.fading:old_logs", "old logs put away", 1),
        Chore("importance", f"{_HERE}.scoring:score", "scores changed", 2),
        Chore("decay", f"{_HERE}.fading:faded", "faded nodes put away", 3),
        Chore("validation", f"{_HERE}.validating:as_chore", "nodes fixed", 5),
        Chore("vectors", f"{_HERE}.running:vectors", "vectors made", 6),
        Chore("merges", f"{_HERE}.proposing:as_chore", "", 7),
    ),
)
