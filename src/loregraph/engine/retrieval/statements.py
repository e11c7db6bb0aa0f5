"""Finds the other statements about the same thing as one: those that came later, and the notes that it may replace."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from loregraph.engine.lookups import successions
from loregraph.engine.retrieval.quoter import Weights, worth
from loregraph.language.overlap import Overlap, Subject, excerpts, rarity
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.model.nodes import EPOCH, LIVING
from loregraph.model.schema import Schema, Voice
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

# Evidence, where 1 is a rare name. benchmarks/reversals.py shows what these find, and what they add in vain.
_ENOUGH, _PLENTY = 0.75, 1.5
_CONTRAST = 1.5  # a factor
_USUAL_BODY = 300  # bytes
_MOST_TERMS, _MOST_POSTINGS, _MOST_CANDIDATES = 8, 600, 16
_LONGEST_EXCHANGE = 30  # turns
_LAST_SECOND = 250_000_000_000  # in the year 9892


class Related(NamedTuple):
    passage: Candidate
    overlap: Overlap
    evidence: float
    is_firm: bool
    """Whether it is more than a mention: it has a word of contrast, shares much, or was written down as a note."""


class Statements:
    """The statements of a graph that pass a filter."""

    def __init__(self, tx: Transaction, schema: Schema, where: Filter, asked: Weights) -> None:
        """`asked` has the terms of the question, if there is one, which say what in a statement matters."""
        self._tx, self._asked = tx, asked
        self._sizes = {lane: passages for lane, (passages, _) in tx.passages.lanes().items()}
        self._notes = schema.with_subkinds(["note"])
        self._voices: list[tuple[str, Filter, Voice]] = []
        self.kinds = set[str]()
        for kind in schema.kinds.values():
            for voice in kind.voices:
                kinds = schema.with_subkinds([kind.name])
                self.kinds.update(kinds)
                wanted = tuple(name for name in kinds if where.kinds is None or name in where.kinds)
                if wanted and voice.weight and kind.lane in self._sizes:
                    narrowed = replace(where, kinds=wanted, props=voice.props, without_prop=voice.without_prop)
                    self._voices.append((kind.lane, narrowed, voice))

    def is_note(self, passage: Candidate) -> bool:
        return passage.kind in self._notes

    def gist(self, passage: Candidate) -> str:
        """Returns the sentences of it that hold most of the question."""
        return max(excerpts(passage.text), key=lambda text: worth(text, self._asked))

    def later(self, passage: Candidate, without: Collection[str] = ()) -> list[Related]:
        """Returns the later ones about the same thing, the newest first. The terms `without` do not count."""
        start = EPOCH + timedelta(seconds=min(passage.seconds, _LAST_SECOND), milliseconds=-1)
        voices = [(lane, replace(w, after=max(start, w.after or start)), voice) for lane, w, voice in self._voices]
        found = [one for one in self._related(passage, voices, without) if is_later(one.passage, passage)]
        ids = {one.passage.node_id for one in found}
        found += [one for one in self._correction(passage) if one.passage.node_id not in ids]
        return sorted(found, key=lambda one: time_of(one.passage), reverse=True)

    def replaceable(self, note: Candidate) -> list[Related]:
        """Returns the earlier notes about the same thing that nothing has superseded, the closest first."""
        voices = [(lane, where, voice) for lane, where, voice in self._voices if note.kind in (where.kinds or ())]
        found = [one for one in self._related(note, voices, ()) if is_later(note, one.passage)]
        superseded = {edge.to_id for edge in successions(self._tx, [one.passage.node_id for one in found])}
        current = (one for one in found if one.passage.node_id not in superseded)
        return sorted(current, key=lambda one: (one.evidence, time_of(one.passage)), reverse=True)

    def _related(
        self, passage: Candidate, voices: list[tuple[str, Filter, Voice]], without: Collection[str]
    ) -> list[Related]:
        text = f"{_heading(passage)} {self.gist(passage)}"
        terms = [term for term in dict.fromkeys(index_terms(text)[0]) if term not in without]
        counts = self._tx.passages.frequencies(terms, {lane for lane, _, _ in voices}) if terms else {}
        passages = sum(self._sizes[lane] for lane in counts)
        subject = Subject(text, {term: rarity(sum(one[term] for one in counts.values()), passages) for term in terms})
        best: dict[str, Related] = {}
        for lane, where, voice in voices if counts else ():
            others = {term: count - (lane == passage.lane) for term, count in counts[lane].items()}
            if self._most_evidence(passage, subject, {t for t in terms if others[t] > 0}, voice, lane) < _ENOUGH:
                continue
            for other in self._candidates(subject, others, lane, where):
                related = self._compared(passage, subject, other, voice)
                if related and (other.node_id not in best or related.evidence > best[other.node_id].evidence):
                    best[other.node_id] = related
        return list(best.values())

    def _candidates(self, subject: Subject, counts: Mapping[str, int], lane: str, where: Filter) -> list[Candidate]:
        """Those that hold most of its heaviest terms, and if they are many, the newest that hold the very heaviest."""
        terms = list(_affordable(sorted(subject.weights, key=lambda term: -subject.weights[term]), counts))
        if not terms:
            return []
        ids = self._tx.passages.matching(terms, where, _MOST_CANDIDATES, lane)
        if len(ids) >= _MOST_CANDIDATES:
            ids += self._tx.passages.matching(terms[:2], where, _MOST_CANDIDATES // 2, lane, newest=True)
        return sorted(self._tx.passages.get(set(ids)))

    def _compared(self, passage: Candidate, subject: Subject, other: Candidate, voice: Voice) -> Related | None:
        held = subject.weights.keys() & other.terms.split(" ")
        most = self._most_evidence(passage, subject, held, voice, other.lane) * self._directness(other)
        if other.node_id == passage.node_id or most < _ENOUGH:  # most are ruled out without being read
            return None
        overlap = subject.overlap(f"{_heading(other)}\n{other.text}".strip())
        if overlap is None or (voice.is_commentary and not overlap.has_contrast):
            return None
        evidence = overlap.weight + self._share_asked(overlap.terms)
        if self.is_note(passage) and self.is_note(other):
            evidence += subject.share_of(overlap.text)
        evidence *= voice.weight * self._directness(passage) * self._directness(other)
        evidence *= _CONTRAST if overlap.has_contrast else 1.0
        if evidence < _ENOUGH or (voice.is_commentary and self._is_narration(other)):
            return None
        is_firm = not voice.is_commentary and (overlap.has_contrast or evidence >= _PLENTY or self.is_note(other))
        return Related(other, overlap, evidence, is_firm)

    def _most_evidence(self, passage: Candidate, subject: Subject, terms: set[str], voice: Voice, lane: str) -> float:
        share = 1.0 if self.is_note(passage) and lane == passage.lane else 0.0
        shared = subject.weight_of(terms) + self._share_asked(terms) + share
        return shared * voice.weight * self._directness(passage) * _CONTRAST

    def _directness(self, passage: Candidate) -> float:
        """A sentence out of a long report or a paste is less surely a statement than one that stands alone."""
        return 1.0 if self.is_note(passage) else math.pow(_USUAL_BODY / max(passage.size, _USUAL_BODY), 0.25)

    def _is_narration(self, passage: Candidate) -> bool:
        """Whether its author went on speaking, so that it was not their last word."""
        following = self._tx.passages.at([(passage.whole, (passage.position or 0) + 1)], Filter(lifecycles=LIVING))
        return any(one.author == passage.author for one in following)

    def _correction(self, passage: Candidate) -> list[Related]:
        """Returns the next statement of its sequence if that corrects it, as "no, argon2" does without naming it."""
        for _, where, voice in self._voices:
            if voice.correction and passage.position is not None:
                places = [(passage.whole, passage.position + step) for step in range(1, _LONGEST_EXCHANGE)]
                following = min(self._tx.passages.at(places, where), key=time_of, default=None)
                if following and self._tx.nodes.ids(replace(where, ids=(following.node_id,), props=voice.correction)):
                    overlap = Overlap(0.0, frozenset(), "", excerpts(following.text)[0], has_contrast=True)
                    return [Related(following, overlap, _ENOUGH, is_firm=True)]
        return []

    def _share_asked(self, terms: Collection[str]) -> float:
        """Squared, since one word of a question says little."""
        return (sum(self._asked.get(term, 0.0) for term in sorted(terms)) / (sum(self._asked.values()) or 1.0)) ** 2 / 2


def time_of(passage: Candidate) -> tuple[float, int, int]:
    """Of two with one date, the later stored is newer."""
    return passage.seconds, passage.position or 0, passage.id


def is_later(one: Candidate, other: Candidate) -> bool:
    if one.whole == other.whole:
        return (one.position or 0) > (other.position or 0)
    return (one.seconds, one.id) > (other.seconds, other.id)


def _heading(passage: Candidate) -> str:
    """A title that was taken from the text adds nothing."""
    return "" if passage.heading.rstrip("…") in passage.text else passage.heading


def _affordable(terms: list[str], counts: Mapping[str, int]) -> Iterator[str]:
    """The first that occur, as long as the index need not rank too many passages for them."""
    postings = 0
    for term in [term for term in terms if counts[term] > 0][:_MOST_TERMS]:
        if not postings or postings + counts[term] <= _MOST_POSTINGS:
            postings += counts[term]
            yield term
