"""`graph.evaluation`."""

import time
from collections.abc import Callable, Mapping, Sequence
from statistics import mean, median
from typing import Any

from loregraph.areas.evaluation import QUERIES
from loregraph.areas.evaluation.capturing import Capture, file_of, opened
from loregraph.engine.core import Engine
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, NotFound, quoted
from loregraph.model.frozen import frozen
from loregraph.model.operations import Operation

Ask = Callable[[str, str, Mapping[str, Any]], Sequence[str]]
"""Takes a verb, a query and arguments, and gives ids without capturing them."""


@frozen
class Replayed:
    verb: str
    query: str
    jaccard: float
    same_first: bool
    lost: list[str]
    gained: list[str]
    error: str | None


@frozen
class Replay:
    queries: int
    jaccard: float
    top_1_stability: float
    latency_change_ms: float
    """The median, of each query's time now less its time then."""
    regressions: list[Replayed]
    """The worst first."""


class Evaluation:
    def __init__(self, engine: Engine, ask: Ask) -> None:
        self._engine, self._ask = engine, ask

    @Operation("admin", "writes")  # it reads, but what it shows is other people's queries
    def replay(self, k: int = 10, threshold: float = 0.5) -> Replay:
        """Asks the captured queries again, and compares their first results with those that were captured.

        Args:
            k: How many results to compare.
            threshold: The Jaccard overlap below which a query has regressed.
        """
        checks.whole("k", k, 1, limits.HITS)
        if checks.positive("threshold", threshold) > 1:
            raise InvalidInput(f"threshold must be at most 1, not {quoted(threshold)}")
        if not (captures := self._captures()):
            raise NotFound(f'no query is captured in {quoted(file_of(self._engine))}; set LOREGRAPH_CAPTURE to "on"')
        self._again(captures[0], k)  # loads the model
        found, changes = zip(*(self._again(capture, k) for capture in captures), strict=True)
        return Replay(
            len(found),
            mean(one.jaccard for one in found),
            mean(float(one.same_first) for one in found),
            1000 * median(changes),
            sorted((one for one in found if one.jaccard < threshold), key=lambda one: one.jaccard),
        )

    @Operation("admin", "destroys")
    def clear(self) -> int:
        """Erases the captured queries, and counts them."""
        if count := len(self._captures()):
            with opened(self._engine) as store:
                with store.write() as tx:
                    tx.records.delete(QUERIES, tx.records.all(QUERIES))
                store.erase()
        return count

    def _captures(self) -> list[Capture]:
        if not file_of(self._engine).exists():
            return []
        with opened(self._engine) as store, store.read() as tx:
            return [Capture(*record.value) for record in tx.records.all(QUERIES).values()]

    def _again(self, capture: Capture, k: int) -> tuple[Replayed, float]:
        then, start, cause = capture.ids[:k], time.perf_counter(), None
        try:
            now = self._ask(capture.verb, capture.query, capture.arguments)[:k]
        except InvalidInput as error:
            now, cause = [], str(error)
        change, both = time.perf_counter() - start - capture.seconds, {*then, *now}
        overlap = 0.0 if cause else len({*then} & {*now}) / len(both) if both else 1.0
        lost, gained = [id for id in then if id not in now], [id for id in now if id not in then]
        return Replayed(capture.verb, capture.query, overlap, [*then[:1]] == [*now[:1]], lost, gained, cause), change
