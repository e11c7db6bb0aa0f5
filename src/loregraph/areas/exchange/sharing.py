"""`graph.sharing`."""

import os
from collections.abc import Sequence

from loregraph.areas.exchange.results import Bundle, Exported, Taken
from loregraph.engine import copies
from loregraph.engine.core import Area
from loregraph.engine.project import local_path
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Ref
from loregraph.model.operations import Operation


class Sharing(Area):
    """All of a graph as a file, or a part of it as a bundle."""

    @Operation("admin", "writes", idempotent=False, files="path")
    def export(self, path: str | os.PathLike[str]) -> Exported:
        """Writes the whole graph to a new .jsonl file, or its active nodes and edges to a .graphml file."""
        from loregraph.areas.exchange import exports

        file = local_path("the export's path", path)
        if checks.one_of("the ending of an export", file.suffix.lower(), (".jsonl", ".graphml")) == ".jsonl":
            exported = exports.export(self._engine, file)
        else:
            from loregraph.areas.exchange import graphml

            exported = graphml.export(self._engine, file)
        copies.note(self._engine, "export", file)
        return exported

    @Operation("admin", "writes", idempotent=False, files="path")
    def load(self, path: str | os.PathLike[str]) -> Exported:
        """Fills an empty graph from a .jsonl export: all of it, or nothing."""
        from loregraph.areas.exchange.exports import load

        return load(self._engine, local_path("the export's path", path))

    def merge(self, location: str | os.PathLike[str]) -> Taken:
        """Brings in the notes, conversations and all else that was stated in another graph of yours, which stays."""
        from loregraph.engine.write.graph_merge import merge

        return Taken(*merge(self._engine, location))

    @Operation("sharing", "reads")
    def bundle(
        self,
        refs: Sequence[Ref] = (),
        *,
        query: str | None = None,
        kinds: Sequence[str] | None = None,
        tags: Sequence[str] = (),
        depth: int = 0,
        limit: int = 200,
    ) -> Bundle:
        """Packs some nodes, with the edges between them, for another graph to receive. It never holds a profile.

        Args:
            query: Also the best 20 hits of this search.
            kinds: Also the nodes of these kinds, or with a query only hits of them. Likewise tags.
            depth: Also what lies within this many edges.
            limit: The most nodes.
        """
        from loregraph.areas.exchange.bundles import bundle
        from loregraph.engine.retrieval.request import filter_for

        named = checks.several("refs", refs)
        where = filter_for(self._engine.current_schema(), kinds, tags, None, None, None, False)
        if not (named or query is not None or kinds or where.tags):
            raise InvalidInput("say what to bundle: refs, a query, kinds or tags")
        checks.whole("limit", limit, 1, limits.BUNDLE_NODES)
        return bundle(self._engine, named, query, where, checks.whole("depth", depth, 0, limits.DEPTH), limit)

    @Operation("sharing", "writes")
    def receive(self, text: str) -> Taken:
        """Stores a bundle's nodes as imported context, each with where it came from: all of them, or none."""
        from loregraph.areas.exchange.bundles import receive

        return receive(self._engine, checks.text("the bundle", text, limits.REQUEST_BYTES))
