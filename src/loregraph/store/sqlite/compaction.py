"""Keeps the file near the size that its contents need.

Rows that come and go leave free pages, half-empty pages and deleted terms in the text index.
"""

from contextlib import suppress

import apsw

from loregraph.store.sqlite import sql

_SETTLED = "settled pages"
_MOST_GROWTH = 1.25


def compact(db: apsw.Connection) -> None:
    """Rewrites the file when it is a quarter larger than it has ever needed to be, and empties the write-ahead log.

    Space below that mark is kept: the branch that needed it will be checked out again.
    """
    with suppress(apsw.BusyError, apsw.FullError):  # the next call tries again
        recorded = sql.counted(db, _SETTLED)
        settled = recorded or db.pragma("page_count") - db.pragma("freelist_count")
        if db.pragma("page_count") > _MOST_GROWTH * settled:
            _rewrite(db)
            settled = max(recorded, db.pragma("page_count"))
        if settled != recorded:
            db.execute("INSERT OR REPLACE INTO counts VALUES (?, ?)", (_SETTLED, settled))
        db.pragma("wal_checkpoint", "truncate")


def expect_less(db: apsw.Connection) -> None:
    """Notes that the space of some deleted rows will not be needed again."""
    db.execute("DELETE FROM counts WHERE name = ?", (_SETTLED,))


def _rewrite(db: apsw.Connection) -> None:
    db.execute("INSERT INTO words (words) VALUES ('optimize')")
    db.pragma("temp_store", "file")  # or the whole graph is copied into memory
    try:
        db.execute("VACUUM")
    finally:
        db.pragma("temp_store", "memory")
