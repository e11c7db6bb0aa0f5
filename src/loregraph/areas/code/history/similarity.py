"""Finds the commits that are like a request, since their files are often where it belongs."""

from collections import Counter
from collections.abc import Collection

from loregraph.areas.code import COMMIT, HISTORY
from loregraph.areas.code.history.lookups import files_of
from loregraph.engine.retrieval.lane_search import LaneSearch, likeness
from loregraph.engine.retrieval.retriever import Features
from loregraph.model.filters import Filter
from loregraph.store.protocol import Transaction

_SIMILAR = 20  # commits
_MOST_FILES = 10
_ENOUGH_VOTES = 0.3  # so that the best of some poor matches does not pass for a good one
_FEWEST_VOTES = 0.02


class SimilarCommits:
    """The files that were changed by the commits whose messages are most like a text."""

    def __init__(self, tx: Transaction, text: str) -> None:
        similar = LaneSearch(tx, text, HISTORY, COMMIT).best(tx, _SIMILAR)
        best = {match.passage.node_id: likeness(match) for match in reversed(similar)}
        self._votes = Counter[str]()
        for commit, paths in sorted(paths_by_commit(tx, best).items() if best else ()):
            for path in paths:
                self._votes[path] += best[commit] / len(paths) ** 0.5  # a commit of many files says less about each
        self._most_votes = max([_ENOUGH_VOTES, *self._votes.values()])

    def features(self, path: str) -> Features:
        """The other files lose as much as these gain, so that code as a whole gains nothing over manuals."""
        if path not in self._votes:
            return {"history.any": -0.5} if self._votes else {}
        return {"history": self._votes[path] / self._most_votes, "history.any": 0.5}

    def likeliest(self) -> list[str]:
        """Returns the paths of those that are worth offering even if nothing in them matches."""
        return [path for path, votes in self._votes.most_common(_MOST_FILES) if votes >= _FEWEST_VOTES]


def paths_by_commit(tx: Transaction, commits: Collection[str]) -> dict[str, list[str]]:
    files = files_of(tx, commits)
    labels = tx.nodes.labels(Filter(ids=tuple({id for ids in files.values() for id in ids})))
    paths = {label.id: label.source.path for label in labels if label.source}
    return {commit: sorted(paths[id] for id in ids if id in paths) for commit, ids in files.items()}
