"""Captured queries are in a file of their own, never in the graph."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from loregraph.areas.evaluation import QUERIES
from loregraph.engine.core import Engine
from loregraph.engine.project import lasting_name, local_path, locate
from loregraph.engine.write.entries import safe, safe_value
from loregraph.model.errors import InvalidInput, LoregraphError
from loregraph.model.ids import digest_of
from loregraph.model.plain import plain
from loregraph.store import open_store
from loregraph.store.protocol import Store


class Capture(NamedTuple):
    verb: str
    query: str
    arguments: Mapping[str, Any]
    ids: Sequence[str]
    seconds: float


def is_on(engine: Engine) -> bool:
    return engine.settings.capture.lower() not in ("", "off", "false", "0")


def default_file_of(engine: Engine) -> Path:
    return engine.settings.home / "captures" / f"{digest_of(lasting_name(engine.path or engine.location))}.db"


def file_of(engine: Engine) -> Path:
    if not is_on(engine) or engine.settings.capture.lower() in ("on", "true", "1"):
        return default_file_of(engine)
    if (path := local_path("the setting capture", engine.settings.capture)) == engine.path:
        raise InvalidInput("the setting capture names the graph's own file")
    return path


def existing_files(engine: Engine) -> list[Path]:
    """Queries may have been captured while the setting was another."""
    return [file for file in {default_file_of(engine), file_of(engine)} if file.exists()]


@contextmanager
def opened(engine: Engine) -> Iterator[Store]:
    with closing(
        open_store(locate(file_of(engine), engine.settings, create=True), read_only=False, timeout=2)
    ) as store:
        yield store


def capture(engine: Engine, made: Capture) -> list[str]:
    """A query that is asked again keeps its latest result. Returns warnings, since the answer is good regardless."""
    made = made._replace(query=safe(made.query), arguments=safe_value(plain(made.arguments)))
    try:
        key = digest_of(made.verb, made.query, json.dumps(made.arguments, sort_keys=True))
        with opened(engine) as store, store.write() as tx:
            tx.records.put(QUERIES, {key: made})
    except (LoregraphError, TypeError) as error:
        return [f"the query was not captured: {error}"]
    return []
