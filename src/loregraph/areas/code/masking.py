"""Takes secrets out of what was parsed from a file.

The file is parsed as it is written, so that a mask cannot break its syntax and a changed secret changes a fingerprint.
"""

import re

from ahocorasick_rs import AhoCorasick, MatchKind

from loregraph.areas.code.facts import Facts, Scope
from loregraph.areas.code.parsing.parse import Parsed
from loregraph.areas.code.parsing.symbols import Symbol
from loregraph.language.secrets import MASK, mask, masked
from loregraph.language.secrets.values import Look, look_of
from loregraph.model.masking import note


def without_secrets(parsed: Parsed, text: str) -> Parsed:
    """A piece of the file may hold a secret without the name that gives it away, so the whole is searched first."""
    secrets = masked(text).secrets
    if not secrets:
        return parsed
    note(secrets)
    masks = _Masks([value for value, _ in secrets])
    return parsed._replace(symbols=list(map(masks.symbol, parsed.symbols)), facts=masks.facts(parsed.facts))


class _Masks:
    def __init__(self, values: list[str]) -> None:
        # A plain word, or one with a digit, may also be the name of something in the code.
        self._values = [value for value in values if look_of(value) >= Look.RANDOM and "\n" not in value]
        self._finder = AhoCorasick(self._values, MatchKind.LeftmostLongest)

    def symbol(self, symbol: Symbol) -> Symbol:
        return symbol._replace(
            qualname=self._name(symbol.qualname),
            parent=self._name(symbol.parent),
            body=self._text(symbol.body),
            signature=self._text(symbol.signature),
            summary=self._text(symbol.summary),
            decorators=list(map(self._text, symbol.decorators)),
        )

    def facts(self, facts: Facts) -> Facts:
        scopes = {
            self._name(key): Scope(
                scope.kind,
                self._name(scope.parent),
                self._name(scope.symbol),
                {self._name(name): list(map(self._name, chains)) for name, chains in scope.names.items()},
            )
            for key, scope in facts.scopes.items()
        }
        return facts._replace(scopes=scopes, uses=self._name(facts.uses))

    def _text(self, text: str) -> str:
        return self._without_values(mask(text), numbered=False)

    def _without_values(self, text: str, *, numbered: bool) -> str:
        pieces, done = [], 0
        for number, start, end in self._finder.find_matches_as_indexes(text):
            pieces += [text[done:start], MASK, str(number + 1) if numbered and number else ""]
            done = end
        return "".join([*pieces, text[done:]])

    def _name(self, text: str) -> str:
        """Names stay apart from each other. A step of a chain is masked alone, since its neighbours are no context."""
        return re.sub(r"(?<!\S)(?=\S*[:=%])\S{10,}", _step, self._without_values(text, numbered=True)) if text else text


def _step(found: re.Match[str]) -> str:
    written = found[0].replace("%20", " ")
    return found[0] if mask(written) == written else mask(written).replace(" ", "%20")
