"""Parses one file."""

from itertools import accumulate
from typing import NamedTuple

from loregraph.areas.code.facts import Facts
from loregraph.areas.code.languages import Language
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.matching import matches
from loregraph.areas.code.parsing.scopes import Scopes
from loregraph.areas.code.parsing.symbols import Symbol, Symbols
from loregraph.areas.code.parsing.uses import Uses


class Parsed(NamedTuple):
    symbols: list[Symbol]
    """The file first."""
    facts: Facts
    error_line: int | None


def parse(language: Language, text: str, digest: str, *, is_test: bool, own_code: bool = False) -> Parsed:
    """What can be made out of the text, whatever errors it has. `own_code` is as in `Symbols.read`."""
    source = text.encode()
    line_starts = list(accumulate(map(len, source.splitlines(keepends=True))))
    found, error = matches(language, language.code(source))
    scopes = Scopes(language, found, is_test=is_test)
    if scopes.names.contested:
        scopes = Scopes(language, found, is_test=is_test, reserved=scopes.names.contested)
    bindings = Bindings(language, scopes)
    language.prepare(scopes)
    bindings.read(found)
    language.finish(scopes, bindings, found)
    scopes.define_constants(found)
    uses = Uses(language, scopes, bindings, line_starts)
    uses.read(found)
    facts = Facts(language.name, scopes.by_key, uses.written(), digest)
    line = None if error is None else source.count(b"\n", 0, error) + 1
    return Parsed(Symbols(language, source, found, scopes, line_starts).read(own_code), facts, line)
