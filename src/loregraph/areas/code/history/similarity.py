"""What history says about where a request belongs: the files of similar commits, and those that changed lately."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from heapq import nlargest

from loregraph.areas.code import COMMIT, HISTORY
from loregraph.areas.code.history.lookups import files_of
from loregraph.engine.retrieval.gathering import by_keyword
from loregraph.engine.retrieval.matching import Match, Matcher
from loregraph.engine.retrieval.question import parse_question
from loregraph.engine.retrieval.retriever import Features
from loregraph.model.filters import Filter
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_GATHERED, _SIMILAR, _RECENT = 40, 20, 100  # commits
_HALF_LIFE = 30  # commits
_COMMITS = Filter(kinds=(COMMIT,))


class CommitSearch:
    """Matches a text with commits by its words, weighed as they are among commits, where `fix` says little."""

    def __init__(self, tx: Transaction, text: str) -> None:
        passages, length = tx.passages.lanes().get(HISTORY, (0, 0))
        self._tx = tx
        self._question = parse_question(tx, text, {HISTORY: passages})
        self._average_lengths = {HISTORY: max(1.0, length / max(1, passages))}

    def best(self, count: int) -> list[Match]:
        found = self._tx.passages.get(set(by_keyword(self._tx, self._question, HISTORY, _COMMITS, _GATHERED)))
        return nlargest(count, self.matches(found), key=lambda match: (match.keyword, match.passage.seconds))

    def matches(self, passages: Sequence[Candidate]) -> list[Match]:
        matcher = Matcher(self._question, passages, self._average_lengths, {})
        return [matcher.match(passage, None) for passage in passages]


class FileHistory:
    def __init__(self, tx: Transaction, text: str) -> None:
        recent = tx.nodes.ids(_COMMITS, _RECENT)
        best = CommitSearch(tx, text).best(_SIMILAR) if recent else []
        similar = {match.passage.node_id: match.keyword * match.coverage for match in reversed(best)}
        self._paths = paths_by_commit(tx, {*similar, *recent}) if recent else {}
        self._similar = self._by_path({id: strength**2 for id, strength in similar.items()})
        self._relative = self._by_path({match.passage.node_id: match.keyword**2 for match in reversed(best)})
        self._best = Counter[str]()
        for id, strength in similar.items():
            self._best |= self._by_path({id: strength})
        self._recent = self._by_path({id: 0.5 ** (age / _HALF_LIFE) for age, id in enumerate(recent)})

    def features(self, path: str) -> Features:
        return {
            "history": math.log1p(self._similar[path]),
            "history.share": self._similar[path] / max([0.3, *self._similar.values()]),
            "history.relative": math.log1p(self._relative[path]),
            "history.any": float(path in self._similar),
            "history.best": self._best[path],
            "history.recent": math.log1p(self._recent[path]),
            "history.lately": min(1.0, 3 * self._recent[path]),
        }

    def likeliest(self, count: int) -> list[str]:
        """The paths of the files that similar commits changed most."""
        return [path for path, _ in self._similar.most_common(count)]

    def _by_path(self, weights: Mapping[str, float]) -> Counter[str]:
        """Sums the commits' weights. A commit of many files says less about each."""
        sums = Counter[str]()
        for commit, weight in weights.items():
            paths = self._paths.get(commit, ())
            for path in paths:
                sums[path] += weight / len(paths) ** 0.5
        return sums


def paths_by_commit(tx: Transaction, commits: Collection[str]) -> dict[str, list[str]]:
    files = files_of(tx, commits)
    labels = tx.nodes.labels(Filter(ids=tuple({id for ids in files.values() for id in ids})))
    paths = {label.id: label.source.path for label in labels if label.source}
    return {commit: sorted(paths[id] for id in ids if id in paths) for commit, ids in files.items()}
