"""Answers SPARQL in a process of its own, which can be ended when a query takes too long.

It reads lines of N-Triples up to an empty one, and then answers each line of JSON with one. It imports nothing of ours.
"""

import json
import math
import re
import signal
import sys
from contextlib import suppress
from itertools import islice
from typing import Any

import pyoxigraph as ox

_MEMORY_FOR_A_QUERY = 2 * 1024**3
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
    else:
        solved = isinstance(found, ox.QuerySolutions)
        columns = (
            [one.value for one in found.variables]
            if isinstance(found, ox.QuerySolutions)
            else ["subject", "predicate", "object"]
        )
        rows = [
            [_value(row[at]) for at in range(len(columns))] if solved else list(map(_value, row))
            for row in islice(found, limit + 1)
        ]
    if not accept or len(rows) > limit:
        return {"columns": columns, "rows": rows[:limit], "truncated": len(rows) > limit}
    again: Any = store.query(query, prefixes=prefixes)
    formats: Any = ox.RdfFormat if isinstance(again, ox.QueryTriples) else ox.QueryResultsFormat
    usual = "text/turtle" if formats is ox.RdfFormat else "application/sparql-results+json"
    format = next(
        filter(
            None,
            map(formats.from_media_type, [*(one for one in accept if "*" not in one and "html" not in one), usual]),
        )
    )
    return {"text": again.serialize(format=format).decode(), "type": format.media_type}


def _confine() -> None:
    """It can then open neither a file nor a socket, and has only so much more memory."""
    with suppress(ImportError, OSError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))
        most = _MEMORY_FOR_A_QUERY + 2048 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def main() -> None:
    store = ox.Store()
    while lines := list(islice(iter(sys.stdin.buffer.readline, b"\n"), 50_000)):
        store.extend(ox.parse(b"".join(lines), ox.RdfFormat.N_TRIPLES, lenient=True))
        if len(lines) < 50_000 or not lines[-1]:
            break
    _confine()
    print("{}", flush=True)
    alarm = getattr(signal, "alarm", lambda seconds: 0)  # which ends it even if its parent has died
    for line in sys.stdin.buffer:
        asked = json.loads(line)
        alarm(math.ceil(asked.pop("timeout")) + 5)
        try:
            answer = _answer(store, **asked)
        except (SyntaxError, OSError, RuntimeError, ValueError) as error:
            answer = {"error": str(error)}
        alarm(0)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
