"""Orders the files of a search by how likely the work that it asks for is to edit them.

The scorer has rated each passage as an answer. This second step weighs the best score in each file against past work.
`weights.json` is written by `benchmarks/fit_past_work.py`.
"""

import json
import math
import posixpath
from collections.abc import Mapping, Sequence
from functools import cache
from heapq import nlargest
from pathlib import Path

from loregraph.areas.code.hints import folder_and_name, names_of_tests, subject_of_test
from loregraph.areas.code.history.lookups import files_at
from loregraph.areas.code.past_work.requests import asks_for_work, is_lookup
from loregraph.areas.code.past_work.signals import signals_by_path
from loregraph.engine.branches import own_branch
from loregraph.engine.core import Engine
from loregraph.engine.retrieval.matching import Match
from loregraph.engine.retrieval.question import Question
from loregraph.engine.retrieval.retriever import Features, Scored
from loregraph.language.names import name_key
from loregraph.store.protocol import Transaction
from loregraph.system.worktrees import USUAL_TRUNKS

WEIGHTS = Path(__file__).with_name("weights.json")
_PROMOTED, _OFFERED, _TESTED = 10, 30, 5  # files
_SURE = 0.2  # the probability from which the best hit stays first
_ANSWERED = 0.5  # of a question, that some code must hold for its words to be trusted
_ALIKE = 0.5
_LEAST_ODDS = 1e-9


class PastWork:
    def __init__(self, signals: Mapping[str, Features]) -> None:
        self.signals = signals

    @classmethod
    def bearing_on(
        cls, engine: Engine, tx: Transaction, question: Question, code: Sequence[Match]
    ) -> "PastWork | None":
        """Returns None unless it asks for work, or no code has its words and an earlier request had them."""
        is_work = asks_for_work(question)
        if not is_work and (is_lookup(question) or any(match.coverage >= _ANSWERED for match in code)):
            return None
        work = [used for area in engine.manifests if area.files_used for used in area.files_used(tx, question.text)]
        if not work or not (is_work or any(used.likeness >= _ALIKE for used in work)):
            return None
        branch = own_branch(engine)
        signals = signals_by_path(work, "" if branch in USUAL_TRUNKS else branch)
        return cls(signals) if signals else None

    def files(self, tx: Transaction, best: Sequence[Match]) -> list[str]:
        """Returns the ids of those to consider even if nothing in them matches: its own, and the tests of the best."""
        paths = nlargest(_OFFERED, self.signals, key=lambda path: sum(self.signals[path].values()))
        sources = list(dict.fromkeys(match.passage.path for match in best if match.passage.lane == "code"))[:_TESTED]
        named = tx.nodes.named([name_key(name) for path in sources for name in names_of_tests(path)])
        tests = [label.id for labels in named.values() for label in labels[:_TESTED] if label.kind == "file"]
        return [*files_at(tx, paths), *tests]

    def promoted(self, hits: Sequence[Scored]) -> list[str]:
        """Returns the id of the best node in each of the likeliest files."""
        features, weights = self.features(hits), fitted_weights()
        scores = {id: sum(weights[name] * value for name, value in own.items()) for id, own in features.items()}
        sure = [hit.match.passage.node_id for hit in hits[:1] if hit.probability >= _SURE]
        return [*sure, *nlargest(_PROMOTED, scores, key=scores.__getitem__)]

    def features(self, hits: Sequence[Scored]) -> dict[str, Features]:
        """Returns those of each file, by the id of its best node. `hits` has the likeliest first."""
        by_path: dict[str, Scored] = {}
        for hit in hits:
            by_path.setdefault(hit.match.passage.path, hit)
        sources: dict[str, dict[str, int]] = {}  # the place of each, by its name and its folder
        for place, path in enumerate((path for path, hit in by_path.items() if hit.match.passage.lane != "test"), 1):
            sources.setdefault(folder_and_name(path)[1], {}).setdefault(posixpath.dirname(path), place)
        features = {}
        for path, (match, shared, probability) in by_path.items():
            odds = max(probability, _LEAST_ODDS) / max(1 - probability, _LEAST_ODDS)
            own = {"match": math.log(odds), "named": shared.get("name.path", 0.0), **self.signals.get(path, {})}
            if match.passage.lane == "test":
                own |= {"test": shared.get("aside", 0.0), "test.source": _lead_of_source(path, sources)}
            features[match.passage.node_id] = own
        return features


def _lead_of_source(test: str, sources: Mapping[str, Mapping[str, int]]) -> float:
    """Returns 1 if the file that it tests is the first of `sources`, and less the later that comes."""
    places = sources.get(subject_of_test(test))
    return 1 / math.sqrt(places.get(posixpath.dirname(test), min(places.values()))) if places else 0.0


@cache
def fitted_weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_bytes())
    return weights
