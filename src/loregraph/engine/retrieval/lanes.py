"""The lanes of one search: which there are, who retrieves from each, and how many candidates each may gather."""

from collections.abc import Mapping

from loregraph.engine.core import Engine
from loregraph.engine.retrieval.question import Question
from loregraph.engine.retrieval.request import Request
from loregraph.engine.retrieval.retriever import Retriever
from loregraph.model.filters import Filter
from loregraph.model.schema import DEFAULT_LANE

_QUOTA = 40


def lanes_within(engine: Engine, where: Filter) -> set[str] | None:
    """Returns the lanes that hold the filter's kinds, or None if it names no kind."""
    if where.kinds is None:
        return None
    kinds = [engine.schema.kinds[name] for name in where.kinds]
    with engine.store.read() as tx:  # a graph that cannot be written, and so not upgraded, has only the default lane
        present = tx.passages.lanes().keys()
    return present & {lane for kind in kinds for lane in (kind.lane, *kind.role_lanes)} or {DEFAULT_LANE}


class SearchedLanes:
    def __init__(
        self, engine: Engine, request: Request, question: Question, totals: Mapping[str, tuple[int, int]]
    ) -> None:
        """`totals` has the number of each lane's passages, and the sum of their lengths."""
        self._classes = {lane.name: lane.retriever for lane in engine.lanes}
        self._arguments = engine.schema, question, request.where
        self._made: dict[object, Retriever] = {}
        self.sizes = {lane: passages for lane, (passages, _) in totals.items()}
        self.average_lengths = {lane: max(1.0, length / passages) for lane, (passages, length) in totals.items()}
        self.quotas = {
            lane: max(request.limit, round(_QUOTA * self.retriever_of(lane).quota(lane)))
            for lane in sorted(question.frequencies)
        }
        """How many candidates each arm gathers from each lane that the filter lets through."""
        self.retrievers = list(self._made.values())

    def is_dated(self, lane: str) -> bool:
        return lane not in self.sizes or self.retriever_of(lane).is_dated

    def retriever_of(self, lane: str) -> Retriever:
        """Lanes that name one class share one retriever."""
        make = self._classes.get(lane) or Retriever
        if make not in self._made:
            self._made[make] = make(*self._arguments)
        return self._made[make]
