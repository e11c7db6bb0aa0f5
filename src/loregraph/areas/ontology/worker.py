"""Answers SPARQL, as a worker. It is sent N-Triples, and then queries."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import pyoxigraph as ox

from loregraph.drivers.workers import Message

_XSD = "http://www.w3.org/2001/XMLSchema#"
_NUMBERS = {**dict.fromkeys(("integer", "int", "long"), int), **dict.fromkeys(("decimal", "double", "float"), float)}
_LETTER = re.compile(r"\\\\|\\(?:u00|U000000)([4-7][0-9A-Fa-f])")


def _value(term: Any) -> Any:
    if not isinstance(term, ox.Literal):
        return term.value if isinstance(term, ox.NamedNode) else None if term is None else str(term)
    type = term.datatype.value.removeprefix(_XSD)
    with suppress(KeyError, ValueError, OverflowError):
        if math.isfinite(number := _NUMBERS[type](term.value)):
            return number
    return term.value in ("true", "1") if type == "boolean" else term.value


def _spelled_out(query: str) -> str:
    def letter(found: re.Match[str]) -> str:
        return char if found[1] and (char := chr(int(found[1], 16))).isalpha() else found[0]

    return _LETTER.sub(letter, query)


def _answer(store: ox.Store, query: str, limit: int, accept: list[str], prefixes: dict[str, str]) -> dict[str, Any]:
    """If it still parses with the word misspelled, then no SERVICE in it is the keyword, which would call a server."""
    misspelled = re.sub(r"(?i)(?<=servic)e", lambda e: "x" if e[0] == "e" else "X", query := _spelled_out(query))
    if misspelled != query:
        ox.Store().query(misspelled, prefixes=prefixes)
    found = store.query(query, prefixes=prefixes)
    if isinstance(found, ox.QueryBoolean):
        columns, rows = ["answer"], [[bool(found)]]
    elif isinstance(found, ox.QuerySolutions):
        columns = [one.value for one in found.variables]
        rows = [[_value(row[at]) for at in range(len(columns))] for row in islice(found, limit + 1)]
    else:
        columns = ["subject", "predicate", "object"]
        rows = [list(map(_value, triple)) for triple in islice(found, limit + 1)]
    if not accept or len(rows) > limit:
        return {"columns": columns, "rows": rows[:limit], "truncated": len(rows) > limit}
    again: Any = store.query(query, prefixes=prefixes)
    formats: Any = ox.RdfFormat if isinstance(again, ox.QueryTriples) else ox.QueryResultsFormat
    usual = "text/turtle" if formats is ox.RdfFormat else "application/sparql-results+json"
    wanted = [one for one in accept if "*" not in one and "html" not in one]
    format = next(filter(None, map(formats.from_media_type, [*wanted, usual])))
    return {"text": again.serialize(format=format).decode(), "type": format.media_type}


def _handle(store: ox.Store, triples: str | None = None, **asked: Any) -> Message:
    if triples is not None:
        store.extend(ox.parse(triples, ox.RdfFormat.N_TRIPLES, lenient=True))
        return {}
    try:
        return _answer(store, **asked)
    except (SyntaxError, OSError, RuntimeError, ValueError) as error:
        return {"error": str(error)}


def start() -> Callable[..., Message]:
    return partial(_handle, ox.Store())
