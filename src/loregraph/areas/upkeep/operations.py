"""`graph.upkeep`."""

from collections.abc import Sequence

from loregraph.areas.upkeep.results import Proposal, Report, Validation
from loregraph.engine.core import Area
from loregraph.engine.importance import importance_of
from loregraph.engine.manifest import Orders
from loregraph.engine.write.refs import resolve
from loregraph.model import checks, limits
from loregraph.model.nodes import Node, Ref
from loregraph.model.operations import Operation


class Upkeep(Area):
    """What keeps a graph healthy. It deletes nothing unless it is told to."""

    @Operation("admin", "destroys")
    def run(self, jobs: Sequence[str] = (), *, dry_run: bool = False, delete: bool = False) -> Report:
        """Runs the jobs of upkeep, and reports on each.

        Args:
            jobs: By default, all.
            delete: Delete the faded episodes, traces and logs, in place of archiving them.
        """
        from loregraph.areas.upkeep.running import run

        return run(self._engine, checks.several("jobs", jobs), Orders(bool(dry_run), delete is True, lambda: None))

    @Operation("admin", "writes")
    def validate(self, *, dry_run: bool = False) -> Validation:
        """Checks the graph in four tiers, fixes what the first finds, and adds the figures to its trend."""
        from loregraph.areas.upkeep.validating import validate

        return validate(self._engine, dry_run=dry_run)

    @Operation("upkeep", "reads")
    def importance(self, ref: Ref) -> float:
        """Returns from 0 to 1 how much a node matters now: its score, less 5% a day since it was edited or used."""
        self._engine.uses.save()
        with self._engine.store.read() as tx:
            return round(importance_of(tx, [node := resolve(tx, ref)])[node.id], 4)

    @Operation("upkeep", "reads")
    def proposals(self, limit: int = 50) -> list[Proposal]:
        """Lists the concepts and entities that may be the same as another."""
        from loregraph.areas.upkeep.proposing import proposals

        return proposals(self._engine, checks.whole("limit", limit, 1, limits.HITS))

    @Operation("upkeep", "writes")
    def merge(self, ref: Ref, into: Ref) -> Node:
        """Gives a concept's, entity's or skill's names and edges to another, and archives it. Returns the other."""
        from loregraph.areas.upkeep.merging import merge

        return merge(self._engine, ref, into)

    @Operation("upkeep", "writes")
    def unmerge(self, ref: Ref) -> Node:
        """Brings back a node that was merged, with its names and edges."""
        from loregraph.areas.upkeep.merging import unmerge

        return unmerge(self._engine, ref)
