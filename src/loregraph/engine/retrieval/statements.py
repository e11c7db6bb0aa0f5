"""Finds the other statements about the same thing as one: those that came later, and the notes that it may replace."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from loregraph.engine.lookups import successions
from loregraph.engine.retrieval.quoter import Weights, worth
from loregraph.language.overlap import MOST_CONTRAST, Overlap, Subject, excerpts, has_contrast, rarity
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import EPOCH
from loregraph.model.schema import Schema, Voice
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

# Evidence, where 1 is a rare name. benchmarks/reversals.py shows what these find, and what they add in vain.
_ENOUGH, _PLAIN, _PLENTY = 0.75, 1.3, 1.5
_FAIR_SHARE = 0.2  # of two notes' words; any two of a project have one of its terms in common
_USUAL_BODY = 300  # bytes
_MOST_TERMS, _MOST_POSTINGS = 8, 600
_LONGEST_EXCHANGE = 30  # turns
_LONGEST_WORD = 40  # characters
_LAST_SECOND = 250_000_000_000  # in the year 9892


class _Effort(NamedTuple):
    needed: float
    """The evidence."""
    best: int
    """How many of the best matches are read, in each voice."""
    newest: int


_FOR_AN_ANSWER, _FOR_A_GUESS, _FOR_A_WRITE = _Effort(_ENOUGH, 16, 200), _Effort(_PLAIN, 8, 8), _Effort(_ENOUGH, 5, 3)


class Related(NamedTuple):
    passage: Candidate
    overlap: Overlap
    evidence: float
    is_firm: bool
    """Whether it is more than a mention: it has a word of contrast, shares much, or was written down as a note."""

    @property
    def is_contrary(self) -> bool:
        return self.is_firm and self.overlap.contrast > 1

    @property
    def excerpt(self) -> str:
        return self.overlap.text.removeprefix(f"{self.passage.heading}\n")

    @property
    def tie(self) -> str:
        """What its citation says of it."""
        return f"later, on {self.overlap.word[:_LONGEST_WORD]}" if self.overlap.word else "later"


class _Scope(NamedTuple):
    """Where the statements of one voice are."""

    lane: str
    where: Filter
    voice: Voice


class Statements:
    """The statements of a graph that pass a filter."""

    def __init__(self, tx: Transaction, schema: Schema, where: Filter, asked: Weights) -> None:
        """`asked` has the terms of the question, if there is one, which say what in a statement matters."""
        self.tx, self._asked = tx, asked
        sizes = {lane: passages for lane, (passages, _) in tx.passages.lanes().items()}
        self._notes = schema.with_subkinds(["note"])
        self._recorded_lanes = {kind.recorded.lane for kind in schema.kinds.values() if kind.recorded}
        self._scopes: list[_Scope] = []
        self.kinds = set[str]()
        for kind in (kind for kind in schema.kinds.values() if kind.voices):
            kinds = schema.with_subkinds([kind.name])
            self.kinds.update(kinds)
            wanted = tuple(name for name in kinds if where.kinds is None or name in where.kinds)
            for voice in kind.voices:
                if wanted and voice.weight and kind.lane in sizes:
                    narrowed = replace(where, kinds=wanted, props=voice.props, without_prop=voice.without_prop)
                    self._scopes.append(_Scope(kind.lane, narrowed, voice))
        self._lanes = {scope.lane for scope in self._scopes}
        self._passages = sum(sizes[lane] for lane in self._lanes)
        self._counts: dict[str, Counter[str]] = {}

    def is_note(self, passage: Candidate) -> bool:
        return passage.kind in self._notes

    def coverage(self, terms: Collection[str]) -> float:
        """Returns how much of the question the terms hold, from 0 to 1."""
        return sum(weight for term, weight in self._asked.items() if term in terms) / (sum(self._asked.values()) or 1.0)

    def gist(self, passage: Candidate) -> str:
        """Returns the sentences of it that hold most of the question."""
        return max(excerpts(passage.text), key=lambda text: worth(text, self._asked))

    def later(self, passage: Candidate, without: Collection[str] = (), *, plain: bool = False) -> list[Related]:
        """Returns the later ones about the same thing, the newest first.

        Args:
            without: The terms that do not count.
            plain: Whether to return only those that plainly contrast with it.
        """
        start = EPOCH + timedelta(seconds=min(passage.seconds, _LAST_SECOND), milliseconds=-1)
        scopes = [one._replace(where=_after(one.where, start)) for one in self._scopes]
        related = self._related(passage, scopes, without, _FOR_A_GUESS if plain else _FOR_AN_ANSWER)
        found = {one.passage.node_id: one for one in (*self._correction(passage), *related)}
        later = [one for one in found.values() if is_later(one.passage, passage)]
        if later and passage.lane in self._recorded_lanes:
            ends = self._ends_of_record(passage)
            later = [one for one in later if (one.passage.position or 0) > ends.get(one.passage.whole, -1)]
        return sorted(later, key=lambda one: time_of(one.passage), reverse=True)

    def _ends_of_record(self, passage: Candidate) -> dict[str, int]:
        """Returns how far a recorded node and its parts tell of each sequence. Nothing up to there is news."""
        parts = [edge.from_id for edge in self.tx.edges.of([passage.node_id], "in", origin="inferred")]
        recorded = [
            one.node_id
            for one in self.tx.passages.opening(parts, Filter())
            if one.kind != passage.kind and one.lane == passage.lane
        ]
        edges = self.tx.edges.of([passage.node_id, *recorded], "out", relations=["derived_from"])
        sources = sorted(
            self.tx.nodes.get({edge.to_id for edge in edges}).values(), key=lambda node: node.position or 0
        )
        return {node.parent: node.position or 0 for node in sources if node.parent}

    def replaceable(self, note: Candidate) -> list[Related]:
        """Returns the earlier ones about the same thing that nothing has superseded, the closest first."""
        related = self._related(note, self._scopes, (), _FOR_A_WRITE)
        found = [one for one in related if is_later(note, one.passage)]
        superseded = {edge.to_id for edge in successions(self.tx, [one.passage.node_id for one in found])}
        current = (one for one in found if one.passage.node_id not in superseded)
        return sorted(current, key=lambda one: (one.evidence, time_of(one.passage)), reverse=True)

    def _related(
        self, passage: Candidate, scopes: list[_Scope], without: Collection[str], effort: _Effort
    ) -> list[Related]:
        """Returns the best passage of each node that has the evidence which is `needed`."""
        text = f"{_heading(passage)} {self.gist(passage)}"
        terms = [term for term in dict.fromkeys(index_terms(text)[0]) if term not in without]
        counts = self._frequencies(terms)
        subject = Subject(text, {term: rarity(counts[term].total(), self._passages) for term in terms})
        found, needed = [], effort.needed
        for scope in scopes:
            others = {term: counts[term][scope.lane] - (scope.lane == passage.lane) for term in subject.weights}
            most = partial(self._most_evidence, passage, subject, scope)
            for other in self._candidates(_essential(subject, others, most, needed), scope, effort):
                held = subject.weights.keys() & other.terms.split(" ")
                if other.node_id != passage.node_id and most(held) * self._directness(other) >= needed:
                    found.append(self._compared(passage, subject, other, scope.voice, needed))
        return list({one.passage.node_id: one for one in sorted(filter(None, found), key=_evidence_of)}.values())

    def _frequencies(self, terms: list[str]) -> dict[str, Counter[str]]:
        """Returns, for at least these terms, how many passages hold each, by lane."""
        if unknown := [term for term in terms if term not in self._counts]:
            found = self.tx.passages.frequencies(unknown, self._lanes)
            self._counts |= {term: Counter({lane: found[lane][term] for lane in found}) for term in unknown}
        return self._counts

    def _candidates(self, terms: list[str], scope: _Scope, effort: _Effort) -> list[Candidate]:
        """Returns the best matches of the terms, and if they are many, the newest that hold the very heaviest."""
        if not terms:
            return []
        ids = self.tx.passages.matching(terms, scope.where, effort.best, scope.lane)
        if len(ids) >= effort.best and not scope.voice.is_commentary:
            ids += self.tx.passages.matching(terms[:1], scope.where, effort.newest, scope.lane, newest=True)
        return sorted(self.tx.passages.get(set(ids)))

    def _compared(
        self, passage: Candidate, subject: Subject, other: Candidate, voice: Voice, needed: float
    ) -> Related | None:
        text = f"{_heading(other)}\n{other.text}".strip()
        needs_contrast = voice.is_commentary or needed >= _PLAIN
        overlap = None if needs_contrast and not has_contrast(text) else subject.overlap(text)
        if overlap is None or (needs_contrast and overlap.contrast == 1):
            return None
        evidence = overlap.weight + self._share_asked(overlap.terms)
        if self.is_note(passage) and self.is_note(other):
            share = subject.share_of(overlap.text)
            evidence += share
            if not overlap.is_on_a_name and overlap.contrast < MOST_CONTRAST:
                evidence *= min(1.0, (share + self._share_asked(overlap.terms)) / _FAIR_SHARE)
        evidence *= voice.weight * self._directness(passage) * self._directness(other)
        evidence *= overlap.contrast
        if evidence < needed or (voice.is_narration and voice.is_narration(self.tx, other)):
            return None
        is_firm = not voice.is_commentary and (overlap.contrast > 1 or evidence >= _PLENTY or self.is_note(other))
        return Related(other, overlap, evidence, is_firm)

    def _most_evidence(self, passage: Candidate, subject: Subject, scope: _Scope, terms: Collection[str]) -> float:
        """Returns a bound for the passages that hold only these terms, which rules most out before they are read."""
        shared = subject.weight_of(terms) + self._share_asked(terms)
        if self.is_note(passage) and scope.lane == passage.lane:
            shared += subject.most_share(terms)
        return shared * scope.voice.weight * self._directness(passage) * MOST_CONTRAST

    def _directness(self, passage: Candidate) -> float:
        """A sentence out of a long report or a paste is less surely a statement than one that stands alone."""
        return 1.0 if self.is_note(passage) else math.pow(_USUAL_BODY / max(passage.size, _USUAL_BODY), 0.25)

    def _correction(self, passage: Candidate) -> list[Related]:
        """Returns the next statement of its sequence if that corrects it, as "no, argon2" does without naming it."""
        for _, where, voice in self._scopes:
            if voice.correction and passage.position is not None:
                places = [(passage.whole, passage.position + step) for step in range(1, _LONGEST_EXCHANGE)]
                corrections = self.tx.passages.at(places, replace(where, props=voice.props + voice.correction))
                following = min(self.tx.passages.at(places, where), key=time_of) if corrections else None
                if following and following in corrections:
                    overlap = Overlap(0.0, frozenset(), "", excerpts(following.text)[0], MOST_CONTRAST)
                    return [Related(following, overlap, _ENOUGH, is_firm=True)]
        return []

    def _share_asked(self, terms: Collection[str]) -> float:
        """Squared, since one word of a question says little."""
        return self.coverage(terms) ** 2 / 2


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


def _essential(
    subject: Subject, counts: Mapping[str, int], most: Callable[[Collection[str]], float], needed: float
) -> list[str]:
    """Returns the heaviest terms, without those that cannot give enough evidence together, as MaxScore does.

    It also passes over those for which the index would have to rank too many passages.
    """
    terms = sorted((term for term in counts if counts[term] > 0), key=lambda term: -subject.weights[term])
    essential, postings = list[str](), 0
    for place, term in enumerate(terms[:_MOST_TERMS]):
        if most(set(terms[place:])) < needed:
            break
        if not essential or postings + counts[term] <= _MOST_POSTINGS:
            essential.append(term)
            postings += counts[term]
    return essential


def _after(where: Filter, start: datetime) -> Filter:
    return replace(where, after=max(start, where.after or start))


def _evidence_of(related: Related) -> float:
    return related.evidence
