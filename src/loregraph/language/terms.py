"""The terms under which text is indexed and asked for.

A term is any string without white space, so a query never reaches a database as syntax. Terms are
stored: a change to what they are is a new stored format, whose upgrade must index every passage again.
"""

import re
import threading
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from typing import AnyStr, NamedTuple, TypeVar

import Stemmer

from loregraph.language.english import BASE_FORMS, STOP_WORDS
from loregraph.language.patterns import lazy_pattern

Analysis = TypeVar("Analysis")

_LONGEST_TERM = 64
_MOST_CACHED = 100_000
# Scripts without spaces between words (Thai, Lao, Myanmar, Khmer, kana, Han), and Hangul, whose
# particles join the word. They are indexed by single characters and by pairs.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0003134f"
)
# Indic vowel signs are parts of words that \w leaves out.
_WORD = r"[\w\u0900-\u0963\u0966-\u0dff]+"
_PIECE = lazy_pattern(rf"({_WORD}(?:(?:::|['.@/-]){_WORD})*(?:(?:\+\+|#)(?!\w))?)|(\S)")
_JOINT = lazy_pattern(r"::|[.@/-]")
_HUMP = lazy_pattern(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_PLAIN_LETTERS = str.maketrans({"’": "'", "‘": "'", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "ı": "i"})
_MARKS = (*range(0x300, 0x370), *range(0x591, 0x5C8), *range(0x64B, 0x653), 0xAD, 0x200C, 0x200D, 0xFE0F)
"""Accents, the vowel points of Hebrew and Arabic, and characters that do not show."""
_UNMARKED = dict.fromkeys(_MARKS, "") | {0xFFFD: " "}

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


class _Terms(NamedTuple):
    words: tuple[str, ...]
    fillers: tuple[str, ...]  # stop words, and single characters of a longer unspaced run
    symbols: tuple[str, ...]


def fold(text: str) -> str:
    """The text without accents and with full-width forms, ligatures and curly apostrophes made plain."""
    if text.isascii():
        return text
    apart = unicodedata.normalize("NFKD", text.translate(_PLAIN_LETTERS))
    if apart.isascii():
        return apart
    return unicodedata.normalize("NFC", apart.translate(_UNMARKED))


def index_terms(text: str) -> tuple[list[str], list[str]]:
    """The text's telling terms, repeats included, and once each the rest: stop words and punctuation."""
    pieces = text.split()
    if not pieces:
        return [], []
    words, fillers, symbols = zip(*map(_chunk, pieces), strict=True)
    return list(chain.from_iterable(words)), list(dict.fromkeys(chain(*fillers, *symbols)))


def word_terms(word: str) -> str:
    """All the terms of one word, joined by spaces, for a caller that keeps its own cache."""
    return " ".join(chain(*_analyse(word)))


def humps(name: str) -> list[str]:
    """`getUser` and `get_user` have two each."""
    return list(filter(None, name.split("_") if name.islower() else _HUMP.split(name)))


def query_terms(text: str) -> list[str]:
    """The distinct terms to look for: the telling ones, else the stop words, else the punctuation."""
    for tier in zip(*map(_chunk, text.split()), strict=True):
        if terms := list(dict.fromkeys(chain.from_iterable(tier))):
            return terms
    return []


def _analyse(chunk: str) -> _Terms:
    words: list[str] = []
    fillers: list[str] = []
    symbols: list[str] = []
    if chunk.isascii() and chunk.replace("_", "a").isalpha():  # most are, and need none of what follows
        pieces = humps(chunk) or [chunk]
        for piece in ["".join(pieces), *pieces] if len(pieces) > 1 else pieces:
            word = piece.lower()[:_LONGEST_TERM]
            (fillers if word in STOP_WORDS else words).append(_stem(word))
        return _Terms(tuple(words), tuple(fillers), ())
    runs = _split_unspaced(fold(chunk))
    for run in runs[1::2]:
        words += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
        fillers += run if len(run) > 1 else ""
    for compound, symbol in _PIECE.findall(" ".join(runs[::2])):
        if symbol and unicodedata.category(symbol) == "So":  # an emoji says as much as a word
            words.append(symbol)
        elif symbol.isprintable() and symbol:
            symbols.append(symbol)
        if numbered := re.fullmatch(r"([A-Za-z]{3,})(\d{1,4})", compound):  # "oauth" finds OAuth2; "oauth1" does not
            fillers += (_stem(numbered[1].lower()), numbered[2])
        for word in _spellings(compound):
            (fillers if word in STOP_WORDS else words).append(_stem(word))
    return _Terms(tuple(words), tuple(fillers), tuple(symbols))


def _split_unspaced(text: str) -> list[str]:
    """Every second part is in a script without spaces. Their pattern is slow to compile, and a dash needs none."""
    if text.isascii() or all(character < "\u0e00" or "\u1800" <= character < "\u3005" for character in text):
        return [text]
    return re.split(f"([{_UNSPACED}]+)", text)


class WordCache(dict[AnyStr, Analysis]):
    """A cache that every word of every text passes through. It starts over when full, unlike a slower LRU."""

    def __init__(self, analyse: Callable[[AnyStr], Analysis]) -> None:
        self._analyse: Callable[[AnyStr], Analysis] = analyse

    def __missing__(self, chunk: AnyStr) -> Analysis:
        terms = self._analyse(chunk)
        if len(self) >= _MOST_CACHED:
            self.clear()
        if len(chunk) <= _LONGEST_TERM:
            self[chunk] = terms
        return terms


_chunk = WordCache(_analyse).__getitem__


def _spellings(compound: str) -> list[str]:
    """`std::getUser` gives itself, `std`, `getuser`, `get` and `user`."""
    parts = _JOINT.split(compound)
    found = [compound] if len(parts) > 1 else []
    if len(parts) > 1 and (version := re.fullmatch(r"[vV]?((\d+\.\d+)(?:\.\d+)?)", compound)):
        found = list(dict.fromkeys([compound, *version.groups()]))  # 2.12 finds v2.12.0
    for part in filter(None, parts):
        pieces = humps(part) or [part]
        found += ["".join(pieces), *pieces] if len(pieces) > 1 else pieces
    return [word.casefold().removesuffix("'s")[:_LONGEST_TERM] or word for word in found]


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    if word in STOP_WORDS or not word.isalpha():
        return word[:-1] if word.endswith("s") and word[:-1].isdigit() and len(word) > 3 else word  # as in "502s"
    with _stemmer_lock:
        stem: str = _stemmer.stemWord(BASE_FORMS.get(word, word))
    return stem
