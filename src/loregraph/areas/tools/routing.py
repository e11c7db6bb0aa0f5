"""The ladder: each tier decides if it can, and the next costs more."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from loregraph.areas.tools import LANE, structure
from loregraph.areas.tools.catalogue import ref_of
from loregraph.areas.tools.index import Index, Latest
from loregraph.areas.tools.meanings import Closeness
from loregraph.areas.tools.naming import Named
from loregraph.areas.tools.results import Route, Tier
from loregraph.engine.core import Engine
from loregraph.language.embeddings import Vectors
from loregraph.language.models import Meter
from loregraph.language.terms import index_terms
from loregraph.model.errors import ModelFailure, Unavailable, quoted

_WORDS, _WORDS_OF_USES = 0.13, 0.06  # beside closeness in meaning
_NAMED_TOOL, _NAMED_SERVER, _COMMANDED = 0.3, 0.6, 100.0
_FITS = 0.335  # the fit from which a tool is needed
_WITH_USES = 0.1  # more, for a tool that is known by its uses too, since it lies nearer to every request
_MERE_WORD = 0.14  # about what a name adds to the fit of any sentence that happens to have it
_OF_A_PLACE = 0.15
_UNCLEAR = 0.05
_AS_BEFORE = 0.85  # the closeness to a recorded request from which it is all but the same one
_FEW_WORDS = 4
_MOST_TERMS = 200
_EMBEDDED_ON_THE_WAY = 2000
_SHOWN_TO_MODEL = 8
_SECONDS_FOR_MODEL = 20


@dataclass(frozen=True)
class _Verdict:
    needs_tools: bool
    best: str | None
    reason: str


def route(engine: Engine, request: str, limit: int, kinds: Sequence[str]) -> Route:
    with engine.store.read() as tx:
        index = engine.kept(Latest).index(tx)
    return _Ladder(engine, index, request, limit, kinds).climb()


class _Ladder:
    def __init__(self, engine: Engine, index: Index, request: str, limit: int, kinds: Sequence[str]) -> None:
        self._engine, self._index, self._catalogue = engine, index, index.catalogue
        self._request, self._limit = request, limit
        self._offered = np.logical_or.reduce([self._catalogue.of_kind[kind] for kind in kinds])
        self._terms = list(dict.fromkeys(index_terms(request)[0]))[:_MOST_TERMS]
        self._by_words = _WORDS * self._catalogue.keywords.scores(self._terms)
        self._scores = self._by_words + _WORDS_OF_USES * index.keywords.scores(self._terms)
        self._warnings: list[str] = []

    def climb(self) -> Route:
        request, catalogue = self._request, self._catalogue
        if command := structure.command_in(request):
            self._scores[places := catalogue.names.called(command)] += _COMMANDED
            self._offered[places] = True
            return self._answer(True, "structural", f"it is the command {quoted('/' + command)}")
        if structure.is_small_talk(request):
            return self._answer(False, "structural", "it is a greeting or an acknowledgement")
        if not self._offered.any():
            return self._answer(False, "structural", "the catalogue is empty")
        meant, passing = catalogue.names.in_request(request)
        if named := [one for one in meant if self._offered[one.places].any()]:
            return self._by_name(named)
        if structure.is_slight(request) and not (self._scores * self._offered).any():
            return self._answer(False, "structural", "it is short, and has no word of the catalogue")
        return self._by_meaning(passing)

    def _by_name(self, named: Sequence[Named]) -> Route:
        for of_server, lift in ((False, _NAMED_TOOL), (True, _NAMED_SERVER)):
            lifted = np.zeros(len(self._scores), np.float32)
            for one in named:
                lifted[one.places] += lift * (one.of_server == of_server)
            self._scores += np.minimum(lifted, lift)
        names = {term for one in named for term in index_terms(one.name)[0]}
        rest = structure.telling(self._request) - names
        # Only a server is named, and no word says which of its tools is meant.
        undecided = (
            all(one.of_server for one in named) and rest and rest.isdisjoint(self._catalogue.terms[self._best(1)[0]])
        )
        if undecided and (closeness := self._closeness()):
            self._scores += closeness.ranking
        return self._answer(True, "lexical", f"it names {', '.join(dict.fromkeys(quoted(one.name) for one in named))}")

    def _by_meaning(self, passing: Sequence[Named]) -> Route:
        if not (closeness := self._closeness()):
            return self._by_words_alone()
        again = np.where(closeness.to_a_use >= _AS_BEFORE, closeness.to_a_use, 0)
        self._scores += np.maximum(closeness.ranking, again)
        used = self._index.times_used
        fits = closeness.plain + self._by_words - _WITH_USES * used / (used + 1)
        fits[[place for one in passing if " " not in one.name for place in one.places]] -= _MERE_WORD
        fits += _OF_A_PLACE * structure.names_a_place(self._request)
        fit = float(np.maximum(fits, again)[self._offered].max())
        if abs(fit - _FITS) < _UNCLEAR and (judged := self._by_model()):
            return judged
        reason = f"the closest tool fits by {fit:.2f}, {'and' if fit >= _FITS else 'but'} {_FITS} is needed"
        return self._answer(fit >= _FITS, "semantic", reason)

    def _by_words_alone(self) -> Route:
        if judged := self._by_model():
            return judged
        words = structure.telling(self._request) or set(self._terms)
        best = self._best(1)[0]
        shared = len(words & (self._catalogue.terms[best].keys() | self._index.words.get(best, {}).keys()))
        enough = shared > 0 and (shared > 1 or len(words) <= _FEW_WORDS)
        return self._answer(enough, "lexical", f"the closest tool has {shared} of its {len(words)} telling words")

    def _by_model(self) -> Route | None:
        if not (model := self._engine.language_model):
            return None
        shown = {ref_of(self._catalogue.nodes[place]): place for place in self._best(_SHOWN_TO_MODEL)}
        tools = [{"ref": ref, "does": self._catalogue.nodes[place].body[:300]} for ref, place in shown.items()]
        try:
            verdict = model.ask(
                "Say whether answering the request needs one of these tools, and if so which is best.",
                {"request": self._request, "tools": tools},
                _Verdict,
                self._engine.caller.meter or Meter.of(self._engine.settings, {"seconds": _SECONDS_FOR_MODEL}),
            )
        except Unavailable as error:
            self._warnings.append(f"the language model was not heard: {error}")
            return None
        if verdict.best in shown:
            self._scores[shown[verdict.best]] += _COMMANDED
        return self._answer(verdict.needs_tools, "model", verdict.reason)

    def _closeness(self) -> Closeness | None:
        embedding = self._engine.embedding
        ready = embedding.ready(_EMBEDDED_ON_THE_WAY, [LANE])
        spaces, self._warnings = ready.spaces, ready.warnings
        space = spaces.get(LANE)
        known = any(term in self._catalogue.keywords for term in self._terms)
        try:
            meaning = space and embedding.meaning(space, self._request, known_words=known)
        except ModelFailure as error:
            meaning, self._warnings = None, [f"keyword search only: {error}"]
        if not meaning:
            return None
        with self._engine.store.read() as tx:
            return self._index.meanings.closeness(tx, meaning)

    def _best(self, count: int) -> list[int]:
        """Of equals, the more used comes first, and then the older."""
        places = np.flatnonzero(self._offered)
        scores: Vectors = self._scores[places] + 1e-5 * self._index.times_used[places]
        if len(places) > count:
            least = np.partition(scores, -count)[-count]
            kept = np.concatenate([np.flatnonzero(scores > least), np.flatnonzero(scores == least)[:count]])
            places, scores = places[kept], scores[kept]
        best: list[int] = places[np.lexsort((places, -scores))[:count]].tolist()
        return best

    def _answer(self, needs_tools: bool, tier: Tier, reason: str) -> Route:
        tools = [self._catalogue.nodes[place] for place in self._best(self._limit)]
        return Route(needs_tools, tier, reason, tools, structure.has_several_steps(self._request), self._warnings)
