"""Names the tests that have a title in place of a name, as `it("adds tax")` has."""

import re
import zlib

from loregraph.language.patterns import lazy_pattern

_LONGEST = 120
_MAY_BE_SECRET = lazy_pattern(r"(?<!\S)(?=\S*\d)\S{12,}")  # which would not be known again without its punctuation
_APART = "__"


def name_from_title(verb: str, title: str) -> str:
    """Returns `it_adds_tax`. Where the words are not the whole title, a checksum of the title follows them.

    It does so whether or not another test has those words, so that a new test renames no other.
    """
    words = title_words(title)
    if words.replace("_", " ") == title:
        return f"{verb}_{words}"
    return f"{verb}_{words}{_APART}{zlib.crc32(title.casefold().encode(errors='replace')) % 10_000:04}"


def numbered(name: str, count: int) -> str:
    """Tells apart the tests of one group that have the same title."""
    return name if count == 1 else f"{name}{_APART}{count}"


def title_words(title: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", _MAY_BE_SECRET.sub("", title)))[:_LONGEST].rstrip("_")


def words_in(name: str) -> str:
    """Returns the `title_words` that a test's name was made from."""
    return name.partition("_")[2].partition(_APART)[0]
