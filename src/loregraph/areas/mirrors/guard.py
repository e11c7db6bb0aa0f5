"""Splits a Cypher query into tokens, and checks that it only reads."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from loregraph.model.errors import Denied, InvalidInput

_TOKEN = re.compile(
    r"""(?P<gap>\s+|//[^\r\n]*|/\*.*?\*/)|(?P<text>'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+")|(?P<quoted>(?:`[^`]*`)+)"""
    r"""|(?P<parameter>\$\w+)|(?P<number>\d+(?:[eE]\d+)?)|(?P<word>\w+)|(?P<open>['"`]|/\*)|!=|.""",
    re.DOTALL,
)
_REFUSED = re.compile(
    "ALTER|ANALYZE|ATTACH|BEGIN|CALL|CHECKPOINT|COMMIT|COPY|CREATE|DELETE|DETACH|DROP|EXPORT|FOREACH|IMPORT|INSTALL|"
    "LOAD|MERGE|REMOVE|ROLLBACK|SET|UNINSTALL|UPDATE|USE"
)
_FIRST = ("MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "EXPLAIN")


class Token(NamedTuple):
    type: str | None
    text: str
    gap: str = ""
    """The space before it. Comments become space, so that only what was checked is run."""


def checked_tokens(query: str) -> list[Token]:
    tokens, gap = [], ""
    for found in _TOKEN.finditer(query):
        if found.lastgroup == "gap":
            gap += re.sub(r"[^\n]", " ", found[0])
        else:
            tokens.append(Token(found.lastgroup, found[0], gap))
            gap = ""
    while tokens and tokens[-1].text == ";":
        tokens.pop()
    _check(tokens)
    return tokens


def _check(tokens: Sequence[Token]) -> None:
    if any(token.type == "open" for token in tokens):
        raise InvalidInput("the query has a string, name or comment that is never closed")
    for at, (type, text, _) in enumerate(tokens):
        around = [token.text for token in (*tokens[at - 1 : at], *tokens[at + 1 : at + 2])]
        is_name = (
            at > 0 and (around[0] in (".", ":") or around[1:] == [":"]) and tokens[max(0, at - 2)].type != "number"
        )
        if type == "word" and _REFUSED.fullmatch(text.upper()) and not is_name:
            advice = (
                '"loregraph cypher --schema" lists the labels'
                if text.upper() == "CALL"
                else "put such a name in backticks"
            )
            raise Denied(f"{text.upper()} is refused: a query may only read this graph; {advice}")
    if any(token.text == ";" for token in tokens):
        raise InvalidInput("give one query at a time")
    if not tokens or tokens[0].text.upper() not in _FIRST:
        raise InvalidInput(f"a query must start with one of {', '.join(_FIRST)}")
