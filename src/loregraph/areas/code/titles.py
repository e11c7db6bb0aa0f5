"""Names the tests that have a title in place of a name, as `it("adds tax")` has, and knows them by it."""

import re
import zlib
from functools import cached_property
from typing import TYPE_CHECKING

from loregraph.language.patterns import lazy_pattern

if TYPE_CHECKING:
    from loregraph.engine.retrieval.question import Question
    from loregraph.store.values import Candidate

_LONGEST = 120
_MAY_BE_SECRET = lazy_pattern(r"(?<!\S)(?=\S*\d)\S{12,}")  # which would not be known again without its punctuation
_APART = "__"
_HAS_TITLED_TESTS = lazy_pattern(r"\.(?:[cm]?[jt]sx?|rb|php|scala)$")
_QUOTED = lazy_pattern(r"""(?<!\w)(?:(["'`])|[\u201c\u2018])(.{3,300}?)(?(1)\1|[\u201d\u2019])(?!\w)""")


def name_from_title(verb: str, title: str) -> str:
    """Returns `it_adds_tax`. Where the words are not the whole title, a checksum of the title follows them.

    It does so whether or not another test has those words, so that a new test renames no other.
    """
    words = _title_words(title)
    if words.replace("_", " ") == title:
        return f"{verb}_{words}"
    return f"{verb}_{words}{_APART}{zlib.crc32(title.casefold().encode(errors='replace')) % 10_000:04}"


def numbered(name: str, count: int) -> str:
    """Tells apart the tests of one group that have the same title."""
    return name if count == 1 else f"{name}{_APART}{count}"


class AskedTitles:
    """The titles of tests that a question may name."""

    def __init__(self, question: "Question") -> None:
        self._question = question

    def of(self, passage: "Candidate") -> str | None:
        """Returns the title by which the question names this test case, if it does."""
        if passage.lane != "test" or passage.kind != "function" or not _HAS_TITLED_TESTS.search(passage.path):
            return None
        words = _words_in(passage.heading.rpartition(".")[2])
        return self._by_words.get(words.casefold()) if words else None

    @cached_property
    def _by_words(self) -> dict[str, str]:
        """Two words without quotes are more likely a question about code."""
        question, text = self._question, self._question.text.strip()
        quoted = [] if question.is_report else [found[2] for found in _QUOTED.finditer(question.headline)]
        titles = [title for title in quoted if len(title.split()) > 1]
        if len(text.split()) > 2 and "\n" not in text:
            titles.insert(0, text)
        return {_title_words(title).casefold(): title for title in titles}


def _title_words(title: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", _MAY_BE_SECRET.sub("", title)))[:_LONGEST].rstrip("_")


def _words_in(name: str) -> str:
    """Returns the `_title_words` that a test's name was made from."""
    return name.partition("_")[2].partition(_APART)[0]
