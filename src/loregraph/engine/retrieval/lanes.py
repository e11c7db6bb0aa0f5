"""The lanes of one search: which there are, who retrieves from each, and how many candidates each may gather."""

from collections.abc import Collection, Mapping

from loregraph.engine.core import Engine
from loregraph.engine.retrieval.question import Question
from loregraph.engine.retrieval.request import Request
from loregraph.engine.retrieval.retriever import Retriever
from loregraph.engine.write.entries import lane_of
from loregraph.language.roles import file_role
from loregraph.model.filters import Filter
from loregraph.model.schema import DEFAULT_LANE
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_QUOTA = 40
_UNSORTED = 4  # the share of a lane that holds everything


def lanes_within(engine: Engine, where: Filter) -> set[str] | None:
    """Returns the lanes that hold the filter's kinds, or None if it names no kind."""
    if where.kinds is None:
        return None
    kinds = [engine.schema.kinds[name] for name in where.kinds]
    with engine.store.read() as tx:  # a graph that cannot be written, and so not upgraded, has only the default lane
        present = tx.passages.lanes().keys()
    lanes = {lane for kind in kinds for lane in (kind.lane, *kind.role_lanes)}
    return present & (lanes | {kind.recorded.lane for kind in kinds if kind.recorded}) or {DEFAULT_LANE}


def passive_lanes(engine: Engine, searched: Collection[str]) -> set[str]:
    """A lane is passive only beside another."""
    passive = {lane.name for lane in engine.lanes if lane.is_passive}
    return set() if passive.issuperset(searched) else passive


class SearchedLanes:
    def __init__(
        self,
        engine: Engine,
        tx: Transaction,
        request: Request,
        question: Question,
        totals: Mapping[str, tuple[int, int]],
    ) -> None:
        """`totals` has the number of each lane's passages, and the sum of their lengths."""
        self._kinds = engine.schema.kinds
        self.passive = passive_lanes(engine, question.frequencies)
        self.sizes = {lane: passages for lane, (passages, _) in totals.items()}
        self.average_lengths = {lane: max(1.0, length / passages) for lane, (passages, length) in totals.items()}
        self._is_unsorted = self.sizes.keys() == {DEFAULT_LANE} and self._has_kinds_of_other_lanes(tx)
        classes = {lane.name: lane.retriever or Retriever for lane in engine.lanes}
        present = [*classes, DEFAULT_LANE] if self._is_unsorted else [*self.sizes]
        present += [
            lane.name
            for lane in engine.lanes
            if lane.also_for and lane.name not in present and tx.nodes.ids(Filter(kinds=lane.also_for), 1)
        ]
        self._classes = {lane: classes.get(lane, Retriever) for lane in sorted(present)}
        needed: dict[type[Retriever], None] = dict.fromkeys([Retriever, *self._classes.values()])
        self._made = {make: make(engine, question, request.where) for make in needed}
        self.retrievers = list(self._made.values())
        self.quotas = {
            lane: max(
                request.limit, round(_QUOTA * (_UNSORTED if self._is_unsorted else self.retriever_of(lane).quota(lane)))
            )
            for lane in sorted(question.frequencies)
        }
        """How many candidates each arm gathers from each lane that the filter lets through."""

    def retriever_of(self, lane: str) -> Retriever:
        """Lanes that name one class share one retriever."""
        return self._made[self._classes.get(lane, Retriever)]

    def is_dated(self, lane: str) -> bool:
        return lane not in self._classes or self.retriever_of(lane).is_dated

    def placed(self, passage: Candidate) -> Candidate:
        """Returns it in the lane where it belongs, also if the graph is of format 1 and cannot be upgraded."""
        if not self._is_unsorted:
            return passage
        return passage._replace(lane=lane_of(self._kinds[passage.kind], file_role(passage.path)))

    def _has_kinds_of_other_lanes(self, tx: Transaction) -> bool:
        others = tuple(name for name, kind in self._kinds.items() if kind.lane != DEFAULT_LANE and kind.searchable)
        return bool(tx.nodes.ids(Filter(kinds=others), 1))
