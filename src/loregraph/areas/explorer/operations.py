"""`graph.explorer`."""

from collections.abc import Sequence

from loregraph.areas.explorer.naming import named, named_by_id
from loregraph.areas.explorer.results import Match, Matches, Named, Picture, Sheet
from loregraph.engine.core import Area
from loregraph.engine.symbols import symbol_key
from loregraph.engine.write.refs import resolve
from loregraph.language.names import name_key
from loregraph.model import checks, limits
from loregraph.model.nodes import Ref
from loregraph.model.operations import Operation
from loregraph.store.protocol import Transaction

_COMPLETED = 5
_EXCERPT = 240


class Explorer(Area):
    """What `loregraph ui` draws, for any program that wants to draw the same."""

    @Operation("explorer", "reads")
    def picture(
        self, opened: Sequence[str] = (), *, without: Sequence[str] = (), folded: bool = True, limit: int = 1000
    ) -> Picture:
        """Returns the whole graph as dots and lines. A large one is folded into its communities.

        Args:
            opened: The ids of the dots to unfold.
            without: Kinds to leave out.
            folded: If false, the most important nodes are given one by one.
            limit: The most dots.
        """
        from loregraph.areas.explorer.pictures import whole

        ids = [checks.text("opened", id, limits.REF_CHARACTERS) for id in checks.several("opened", opened)]
        checks.whole("limit", limit, 1, limits.RELATED_NODES)
        return whole(self._engine, ids, self._kinds(without), folded, limit)

    @Operation("explorer", "reads")
    def around(self, ref: Ref, depth: int = 1, *, without: Sequence[str] = (), limit: int = 200) -> Picture:
        """Returns a node, which comes first, and those within some edges of it, as dots and lines."""
        from loregraph.areas.explorer.pictures import around

        checks.whole("limit", limit, 1, limits.RELATED_NODES)
        checks.whole("depth", depth, 0, limits.DEPTH)
        return around(self._engine, ref, depth, self._kinds(without), limit)

    @Operation("explorer", "reads")
    def sheet(self, ref: Ref, limit: int = 300) -> Sheet:
        """Returns a node with its edges, the state of its anchors, and where the links in its text lead."""
        from loregraph.areas.explorer.sheets import sheet

        checks.whole("limit", limit, 1, limits.RELATED_NODES)
        with self._engine.store.read() as tx:
            return sheet(self._engine, tx, resolve(tx, ref), limit)

    @Operation("explorer", "reads")
    def suggest(self, text: str, limit: int = 8) -> Matches:
        """Returns the names that start with what has been typed so far, and a search's hits without their bodies."""
        from loregraph.engine.retrieval.request import filter_for, request_for
        from loregraph.engine.retrieval.search import search

        where = filter_for(self._engine.current_schema(), None, (), None, None, None, False)
        found = search(self._engine, request_for(self._engine, text, where, limit, "hybrid", "relevance", None))
        with self._engine.store.read() as tx:
            names = named_by_id(tx, [hit.node.id for hit in found.hits])
            hits = [
                Match(
                    names[hit.node.id], hit.passage.text[:_EXCERPT], hit.passage.line, hit.score, hit.why, hit.cautions
                )
                for hit in found.hits
                if hit.node.id in names
            ]
            return Matches(_completions(tx, text.strip()), hits, found.warnings)

    def _kinds(self, names: Sequence[str]) -> frozenset[str]:
        schema = self._engine.current_schema()
        return frozenset(schema.kind(name).name for name in checks.several("without", names))


def _completions(tx: Transaction, text: str) -> list[Named]:
    """The shortest names first. `Query.fil` finds the methods of `Query` that start so."""
    if not (start := name_key(text[: limits.NAME_CHARACTERS])):
        return []
    starts = (start, symbol_key(text[: limits.NAME_CHARACTERS]))
    keys = sorted((key for start in starts for key in tx.nodes.keys_from(start, 100)), key=len)[:50]
    found = tx.nodes.named(keys)
    labels = {
        label.id: label
        for key in keys
        for label in found[key]
        if label.lifecycle == "active" and (key.startswith(start) or text.casefold() in label.title.casefold())
    }
    real = {label.title for label in labels.values() if label.origin != "inferred"}
    others = (label for label in labels.values() if label.origin != "inferred" or label.title not in real)
    best = sorted(others, key=lambda label: len(label.title.rpartition("/")[2]))[:_COMPLETED]
    return list(named(tx, best).values())
