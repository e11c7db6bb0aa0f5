"""How sure it is that two statements are about the same thing, by the words that they share."""

import math
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from loregraph.language.english import ASKS, FILLER_WORDS, NOT_ENTITIES
from loregraph.language.patterns import lazy_pattern
from loregraph.language.prompts import is_distinctive, is_question
from loregraph.language.sentence_runs import pieces
from loregraph.language.terms import index_terms

_EVERYDAY = 0.3  # beside a name's 1
_USUAL_WORDS = 8  # a longer text shares more by chance
MOST_CONTRAST = 2.0
_CONTRASTS = ((1, MOST_CONTRAST), (8, 1.5))  # the factor for a word of contrast within so many words
_NEARLY = 0.8  # of the best excerpt's weight
_SHORT = 240  # characters that are read as one statement
_PRIOR_PASSAGES = 1000  # so that a term is not common because all three turns of a new graph have it
_NAME = lazy_pattern(r"(?<=[a-z] )[A-Z][a-z]\w*\b(?! [A-Z])")
_QUANTITY = lazy_pattern(r"(?<![\w.#/-])\d\d+ [a-z]+s\b")
_OPEN_QUESTION = lazy_pattern(rf"(?i)\W*{ASKS}(?:'s| (?:is|are|was|were|do|does|did|can|should)\b|.*\?$|[^,.]*$)")
_CONTRAST = lazy_pattern(
    r"(?i)\b(?:no|not|never|cannot|\w+n['’]t|(?:do|does|wo|ca|is)nt|instead|rather|actually|anymore|back|again"
    r"|too \w+|mov(?:ed|ing) (?:to|off)|swap(?:ped)?|(?:go|going|went) with"
    r"|(?:forget|drop|ditch|scrap|stop|remov|replac|revert|undo|switch|renam)(?:e|e?s|p?ed|p?ing)?)\b"
)


class Overlap(NamedTuple):
    weight: float
    """About 1 for a rare name that two short statements share."""
    terms: frozenset[str]
    word: str
    """The shared word that weighs most, as it was written."""
    text: str
    """The sentences of the other text that share it."""
    contrast: float
    """A factor, which is above 1 if a word such as "not" or "instead" opens them, or stands near that word."""

    @property
    def is_on_a_name(self) -> bool:
        """Whether that word is written as no ordinary word is."""
        is_ordinary = self.word.isalpha() and (self.word.islower() or self.word.lower() in NOT_ENTITIES)
        return not is_ordinary and any(map(is_distinctive, index_terms(self.word)[0]))


def rarity(holding: int, passages: int) -> float:
    """Returns a term's idf, as a share of that of a term which only the two statements have."""
    total = passages + _PRIOR_PASSAGES
    return math.log(total / min(max(holding, 2), total)) / math.log(total / 2)


def has_contrast(text: str) -> bool:
    return _CONTRAST.search(text) is not None


def excerpts(text: str) -> list[str]:
    """Returns a short text whole, and else each of its sentences, with the next if both are short."""
    if len(text) <= _SHORT:
        return [text]
    sentences = pieces(text) or [text]
    pairs = (f"{one} {following}".strip() for one, following in zip(sentences, [*sentences[1:], ""], strict=True))
    return [pair if len(pair) <= _SHORT else one for one, pair in zip(sentences, pairs, strict=True)]


class Subject:
    """The words of one statement, each weighed by how distinctive it is."""

    def __init__(self, text: str, rarities: Mapping[str, float]) -> None:
        """A term that `rarities` lacks does not count."""
        names = set(index_terms(" ".join(_NAME.findall(text)))[0])
        self._words = _words(text)
        self.weights = {
            term: rarities[term] * (_EVERYDAY if _is_everyday(term) and term not in names else 1.0)
            for _, terms in self._words
            for term in terms
            if term in rarities
        }
        quantities = (frozenset(index_terms(one)[0]) for one in _QUANTITY.findall(text))
        self._quantities = {terms for terms in quantities if len(terms) > 1 and terms <= self.weights.keys()}

    def share_of(self, text: str) -> float:
        """Returns how many of their words the two have in common, from 0 to 1."""
        shared = self.shared(set(index_terms(text)[0]))
        return min(1.0, 2 * len(shared) / (len(self._words) + len(_words(text)))) if shared else 0.0

    def most_share(self, terms: Collection[str]) -> float:
        """Returns the most that `share_of` can be for a text with these terms."""
        shared = len(self.shared(terms))
        return 2 * shared / (len(self._words) + shared) if shared else 0.0

    def shared(self, terms: Collection[str]) -> dict[str, str]:
        """Returns the heaviest of these terms in each word, with the word. `getUserById` so counts only once."""
        found = {}
        for word, own in self._words:
            if held := [term for term in own if term in terms and term in self.weights]:
                found[max(held, key=self.weights.__getitem__)] = word
        return found

    def weight_of(self, terms: Collection[str]) -> float:
        """Returns the most that a text with these terms can have in common with it.

        A quantity such as "24 hours" weighs as much as a name, though neither of its words does.
        """
        weights = [self.weights[term] for term in self.shared(terms)]
        for quantity in self._quantities:
            if quantity.issubset(terms):
                weights.append(min(self.weights[term] for term in quantity) / _EVERYDAY)
        return math.hypot(*weights) / _dilution(len(self._words))

    def overlap(self, text: str) -> Overlap | None:
        """Returns what the closest excerpt of the text shares, if it states anything about it."""
        if len(text) <= _SHORT:
            return self._with_excerpt(text)
        weights = {one: self.weight_of(set(index_terms(one)[0])) for one in excerpts(text)}
        least = max(weights.values(), default=0.0) * _NEARLY
        found = filter(None, (self._with_excerpt(one) for one, weight in weights.items() if weight >= least))
        return max(found, key=lambda overlap: (overlap.contrast, overlap.weight), default=None)

    def _with_excerpt(self, text: str) -> Overlap | None:
        """A question states nothing, unless it proposes a change: "can we drop S3?"."""
        said = [sentence for sentence in pieces(text) if not _OPEN_QUESTION.match(sentence)]
        terms = frozenset(self.weights.keys() & index_terms(" ".join(said))[0])
        if not terms:
            return None
        shared, length = self.shared(terms), len(_words(text))
        heaviest = max(shared, key=self.weights.__getitem__)
        contrast = _contrast_with(" ".join(said).split(), heaviest)
        holding = (sentence for sentence in said if heaviest in index_terms(sentence)[0])
        if contrast == 1 and all(sentence.endswith("?") or is_question(sentence) for sentence in holding):
            return None
        return Overlap(self.weight_of(terms) / _dilution(length), terms, shared[heaviest], text, contrast)


def _contrast_with(words: list[str], term: str) -> float:
    places = [place for place, word in enumerate(words) if term in index_terms(word)[0]]
    for reach, factor in _CONTRASTS:
        if any(has_contrast(" ".join(words[max(0, place - reach) : place + reach + 1])) for place in places):
            return factor
    return _CONTRASTS[-1][1] if has_contrast(words[0]) else 1.0


@lru_cache(maxsize=256)  # the statements of one context have many candidates in common
def _words(text: str) -> list[tuple[str, list[str]]]:
    """Returns each telling word with its terms. In a script without spaces, each term stands for a word."""
    words, names = [], _NAME.findall(text)
    for word in text.split():
        bare, terms = word.strip("\"'`*()[],.:;!?"), index_terms(word)[0]
        if any(map(_is_unspaced, terms)):
            words += [(term, [term]) for term in terms]
        elif terms and (bare in names or not _is_filler(bare)):
            words.append((bare, terms))
    return words


def _is_filler(word: str) -> bool:
    return word.lower().removesuffix("'s") in FILLER_WORDS or _CONTRAST.fullmatch(word) is not None


def _is_unspaced(term: str) -> bool:
    return len(term) <= 2 and not term.isascii()


def _is_everyday(term: str) -> bool:
    return not is_distinctive(term) or _is_unspaced(term)


def _dilution(words: int) -> float:
    return math.sqrt(max(1.0, words / _USUAL_WORDS))
