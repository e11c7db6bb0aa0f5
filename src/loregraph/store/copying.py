"""Moves all rows of a graph from one store to another."""

import hashlib
from collections.abc import Callable, Iterable
from itertools import islice
from typing import get_args

from loregraph.model.errors import Unavailable
from loregraph.store.protocol import Table, Transaction
from loregraph.store.rows import Row

_BATCH = 1000
_BATCH_CHARACTERS = 4_000_000


def held(tx: Transaction) -> list[Table]:
    """The tables that have any row."""
    return [table for table in get_args(Table) if list(islice(tx.archive.rows(table), 1))]


def transfer(
    source: Transaction, target: Transaction, tell: Callable[[int], object] = lambda _: None
) -> dict[Table, int]:
    """Fills an empty graph, reads it back to compare, and counts the rows. `tell` hears of each batch's size."""
    sent = {table: _send(source, target, table, tell) for table in get_args(Table)}
    for table, (_, digest) in sent.items():
        if _digest(target.archive.rows(table)) != digest:
            raise Unavailable(f"the copy of the {table} differs from the original, so nothing was written")
    return {table: count for table, (count, _) in sent.items()}


def _send(source: Transaction, target: Transaction, table: Table, tell: Callable[[int], object]) -> tuple[int, bytes]:
    digest, batch, count, size = hashlib.blake2b(), list[Row](), 0, 0
    for row in source.archive.rows(table):
        digest.update(written := _written(row))
        batch.append(row)
        count, size = count + 1, size + len(written)
        if len(batch) == _BATCH or size > _BATCH_CHARACTERS:
            target.archive.add(table, batch)
            tell(len(batch))
            batch, size = [], 0
    if batch:
        target.archive.add(table, batch)
    return count, digest.digest()


def _digest(rows: Iterable[Row]) -> bytes:
    digest = hashlib.blake2b()
    for row in rows:
        digest.update(_written(row))
    return digest.digest()


def _written(row: Row) -> bytes:
    return repr(row).encode()
