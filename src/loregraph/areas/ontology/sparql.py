"""Read-only SPARQL, over a copy of the graph that a worker holds until the graph changes."""

import json
import re
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from loregraph.areas.ontology import triples
from loregraph.areas.ontology.vocabulary import PREFIXES, Vocabulary
from loregraph.engine.core import Engine
from loregraph.language.decoding import clean
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, InvalidInput, LoregraphError, Unavailable, needs_extra
from loregraph.model.results import Table

_NOT_KEYWORDS = re.compile(r"""(?s)"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|<[^\s<>]*>|#[^\n]*|[?$]\w+|[\w-]*:[\w-]*""")
_REFUSED = re.compile(r"(?i)\b(?:service|insert|delete|load|clear|drop|create|copy|move|add)\b")


def table(engine: Engine, query: str, limit: int, timeout: float) -> Table:
    return Table(**ask(engine, query, limit, timeout))


def ask(engine: Engine, query: str, limit: int, timeout: float, accept: Sequence[str] = ()) -> dict[str, Any]:
    """With media types to `accept`, a whole answer comes as `text` of a `type`."""
    text = clean(checks.text("query", query, limits.QUERY_CHARACTERS))
    checks.whole("limit", limit, 1, limits.QUERY_ROWS)
    if checks.positive("timeout", timeout) > limits.QUERY_SECONDS:
        raise InvalidInput(f"timeout must be at most {limits.QUERY_SECONDS} seconds")
    if not find_spec("pyoxigraph"):
        raise needs_extra("SPARQL", "ontology")
    asked = {"query": text, "limit": limit, "accept": accept, "prefixes": PREFIXES, "timeout": timeout}
    answer = engine.kept(_Worker).answer(engine, asked)
    if "error" in answer:
        raise _failure(text, answer["error"])
    return answer


def _failure(query: str, said: str) -> LoregraphError:
    """This only words the error. It is the worker's parser that refuses."""
    if word := _REFUSED.search(_NOT_KEYWORDS.sub(" ", query)):
        return Denied(f"{word[0].upper()} is refused: a query may only read this graph")
    if not (place := re.match(r"(?s)error at (\d+):(\d+): (.*)", said)):
        return InvalidInput(f"the query cannot be answered: {' '.join(said.split())[:300]}")
    expected = " ".join(place[3].split())
    cause = (
        "a prefix is not declared"
        if "Prefix not found" in expected
        else expected
        if len(expected) < 100
        else "this is not valid here"
    )
    return InvalidInput(f"the query is malformed at line {place[1]}, column {place[2]}: {cause}")


class _Worker:
    """Queries take turns."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._holds: object = None

    def answer(self, engine: Engine, asked: dict[str, Any]) -> dict[str, Any]:
        with self._lock:
            process, late = self._current(engine), threading.Event()
            timer = threading.Timer(asked["timeout"], lambda: (late.set(), process.kill()))  # type: ignore[func-returns-value]
            timer.start()
            try:
                line = _exchange(process, json.dumps(asked))
            except BaseException:
                self.close()
                raise
            finally:
                timer.cancel()
            if line.endswith(b"\n"):
                answer: dict[str, Any] = json.loads(line)
                return answer
            self.close()
        why = (
            f"took more than {asked['timeout']:g} seconds"
            if late.is_set()
            else "needs too much memory, or is nested too deeply"
        )
        raise InvalidInput(f"the query {why}; narrow it")

    def close(self) -> None:
        process, self._process, self._holds = self._process, None, None
        if process:
            process.kill()
            with suppress(OSError), process:  # what it was sent last may be unread
                pass

    def _current(self, engine: Engine) -> subprocess.Popen[bytes]:
        words = Vocabulary(engine.current_schema(at_once=True))
        with engine.store.read() as tx:
            state = (tx.last_change(), ontology := triples.of_ontology(tx, words))
            if self._process and self._holds == state and self._process.poll() is None:
                return self._process
            self.close()
            command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))]
            process = self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
            assert process.stdin
            with suppress(OSError):  # it is found dead below
                process.stdin.writelines(map(str.encode, ontology))
                process.stdin.writelines(map(str.encode, triples.of_graph(tx, words, "query", conclusions=True)))
        if not _exchange(process, ""):
            raise Unavailable("the process that answers SPARQL could not take in the graph")
        self._holds = state
        return process


def _exchange(process: subprocess.Popen[bytes], line: str) -> bytes:
    assert process.stdin
    assert process.stdout
    with suppress(OSError):
        process.stdin.write(f"{line}\n".encode())
        process.stdin.flush()
    return process.stdout.readline()
