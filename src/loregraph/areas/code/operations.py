"""`graph.code` and `graph.workspace`. The docstrings are also the tools' descriptions."""

import os
from collections.abc import Sequence

from loregraph.areas.code import navigation
from loregraph.areas.code.results import Call, CodeMap, Hierarchy, History, Impact, Synced
from loregraph.engine.core import Area
from loregraph.engine.embedding import Report
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Node, Ref
from loregraph.model.operations import Operation


class Code(Area):
    """The structure of the source code that has been ingested."""

    @Operation("code", "reads")
    def find(self, name: str, kinds: Sequence[str] | None = None, limit: int = 20) -> list[Node]:
        """Finds functions, methods, classes and constants by name: whole names first, then those that hold it.

        Args:
            name: Such as total, Cart.total or cart.py::total.
            kinds: Only these of function, method, class and constant.
        """
        wanted = self._engine.schema.with_subkinds(checks.several("kinds", kinds) or ["symbol"])
        name = checks.text("name", name, limits.REF_CHARACTERS)
        with self._engine.store.read() as tx:
            return navigation.find(tx, name, wanted, checks.whole("limit", limit, 1, limits.HITS))

    @Operation("code", "reads")
    def outline(self, ref: Ref) -> list[Node]:
        """Lists the symbols in a file or class, in the order of their lines.

        Args:
            ref: A path, or a symbol as name, Class.method, path::name or path:line.
        """
        with self._engine.store.read() as tx:
            return navigation.outline(tx, navigation.code_at(tx, ref))

    @Operation("code", "reads")
    def callers(self, ref: Ref) -> list[Call]:
        """Lists what calls or refers to a symbol. Having none does not prove it unused: some calls cannot be seen."""
        with self._engine.store.read() as tx:
            return navigation.callers(tx, navigation.code_at(tx, ref))

    @Operation("code", "reads")
    def callees(self, ref: Ref) -> list[Call]:
        """Lists what a symbol, or the top of a file, calls or refers to."""
        with self._engine.store.read() as tx:
            return navigation.callees(tx, navigation.code_at(tx, ref))

    def calls(self) -> list[Call]:
        """Lists every call in the graph."""
        with self._engine.store.read() as tx:
            return navigation.as_calls(tx, tx.edges.having(["calls"]))

    @Operation("code", "reads")
    def hierarchy(self, ref: Ref) -> Hierarchy:
        """Returns a class's bases and subclasses, or what a method overrides and is overridden by."""
        with self._engine.store.read() as tx:
            return navigation.hierarchy(tx, navigation.code_at(tx, ref))

    @Operation("code", "reads")
    def impact(
        self, ref: Ref | None = None, *, base: str | None = None, depth: int = limits.DEPTH, limit: int = 500
    ) -> Impact:
        """Returns what a change can affect and by which path, the tests to run, and the notes on all of it.

        Args:
            ref: A symbol or file. Without one, the change is the current git diff.
            base: Take the diff from where the branch left this one, not from HEAD.
            depth: How many edges away to look.
            limit: The most affected symbols to look at.
        """
        from loregraph.areas.code import impact

        reach = checks.whole("depth", depth, 1, limits.DEPTH), checks.whole("limit", limit, 1, limits.RELATED_NODES)
        if ref is None:
            from loregraph.areas.code.diffs import of_diff

            return of_diff(self._engine, None if base is None else checks.text("base", base, 1000), *reach)
        if base is not None:
            raise InvalidInput("base is for the impact of a diff; give either it or a ref")
        with self._engine.store.read() as tx:
            return impact.of_node(tx, navigation.code_at(tx, ref), *reach)

    @Operation("code", "reads")
    def history(self, ref: Ref, limit: int = 20) -> History:
        """Lists the commits that changed a file, folder or symbol, who knows it, and what often changes with it.

        Args:
            ref: A path, a symbol, or some lines as path:10-20.
            limit: The most commits to list.
        """
        from loregraph.areas.code.history.listing import history

        with self._engine.store.read() as tx:
            return history(self._engine, tx, ref, checks.whole("limit", limit, 1, limits.RELATED_NODES))

    @Operation("code", "reads")
    def map(self, root: str | None = None, limit: int = 10) -> CodeMap:
        """Returns an overview of the code: its communities of files, central symbols and import cycles.

        Args:
            root: Only the root of this name.
            limit: The most entries in each list.
        """
        from loregraph.areas.code.mapping import code_map

        return code_map(self._engine, root, checks.whole("limit", limit, 1, limits.RELATED_NODES))


class Workspace(Area):
    """Several repositories in one graph."""

    @Operation("admin", "writes", files="path")
    def sync(self, path: str | os.PathLike[str], embed: bool = True, *, progress: Report | None = None) -> Synced:
        """Clones or updates the git repositories that a workspace.yml lists, and ingests them."""
        from loregraph.areas.code.workspaces import sync

        return sync(self._engine, path, embed, progress)
