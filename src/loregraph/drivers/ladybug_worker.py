"""Runs LadybugDB, as a worker."""

import base64
import math
import os
import tempfile
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

import ladybug

from loregraph.drivers.workers import Message

_BUFFERS, _MOST_BYTES = 4 * 1024**3, 64 * 1024**3


class _Database:
    def __init__(self) -> None:
        self._db: Any = None

    def answer(self, verb: str, **arguments: Any) -> Message:
        try:
            return getattr(self, verb)(**arguments) or {}
        except (RuntimeError, OSError, ValueError, OverflowError, TypeError, MemoryError) as error:
            return {"error": str(error)[:2000] or type(error).__name__}

    def open(self, path: str, read_only: bool) -> None:
        os.umask(0o077)  # its files hold all of the graph
        self._db = ladybug.Database(path, read_only=read_only, buffer_pool_size=_BUFFERS, max_db_size=_MOST_BYTES)

    def close(self) -> None:
        self._db.close()

    def run(self, statement: str, csv: str | None = None) -> Message:
        """`$file` in the statement stands for a file with the CSV."""
        with ladybug.Connection(self._db) as connection:
            if csv is None:
                return _table(connection.execute(statement), None)
            with tempfile.TemporaryDirectory(prefix="loregraph-") as folder:
                with open(path := os.path.join(folder, "rows.csv"), "w", encoding="utf-8", newline="") as file:
                    file.write(csv)
                literal = path.replace("\\", "/").replace("'", "\\'")
                return _table(connection.execute(statement.replace("$file", f"'{literal}'")), None)

    def ask(self, query: str, parameters: dict[str, Any], limit: int) -> Message:
        with ladybug.Connection(self._db) as connection:  # one that is used again may keep a query's parameters
            connection.execute("BEGIN TRANSACTION READ ONLY")
            return _table(connection.execute(query, parameters), limit)


def _table(result: Any, limit: int | None) -> Message:
    rows = result.get_all() if limit is None else result.get_n(limit + 1)
    truncated = limit is not None and len(rows) > limit
    return {"columns": result.get_column_names(), "rows": _plain(rows[:limit]), "truncated": truncated}


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {str(name): _plain(inner) for name, inner in value.items()}
    if isinstance(value, float | Decimal):
        whole = isinstance(value, Decimal) and value == value.to_integral_value()
        return int(value) if whole else float(value) if math.isfinite(value) else None
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, date) else str(value)


def start() -> Callable[..., Message]:
    return _Database().answer
