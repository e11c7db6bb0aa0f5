"""The views of linked worktrees."""

import json
from collections.abc import Callable, Collection
from typing import Any

import apsw

from loregraph.store.protocol import MAIN_VIEW, Transaction
from loregraph.store.rows import record_json
from loregraph.store.sqlite import compaction
from loregraph.store.sqlite.passages import SqlitePassages
from loregraph.store.sqlite.sight import MAIN_BIT, Sight

_WITH_CONTENT = ("edges", "records", "nodes")


class SqliteViews:
    def __init__(self, db: apsw.Connection, transaction: Callable[[Sight], Transaction]) -> None:
        self._db = db
        self._transaction = transaction

    def all(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in self._db.execute("SELECT name, value FROM views")}

    def put(self, name: str, value: Any) -> None:
        bits = self._bits()
        if name not in bits:
            bits[name] = bit = next(1 << n for n in range(63) if 1 << n not in bits.values())
            for table in (*_WITH_CONTENT, "changes"):
                self._db.execute(f"UPDATE {table} SET hidden = hidden | {bit} WHERE hidden & {MAIN_BIT}")
        self._db.execute("INSERT OR REPLACE INTO views VALUES (?, ?, ?)", (name, bits[name], record_json(value)))

    def delete(self, name: str) -> None:
        bits = self._bits()
        bit = bits.pop(name)
        others = sum(bits.values())
        unseen = f"hidden & {others} = {others}"
        keys = [key for (key,) in self._db.execute(f"SELECT key FROM nodes WHERE {unseen}")]
        SqlitePassages(self._db).replace(keys, {})
        for table in _WITH_CONTENT:
            self._db.execute(f"DELETE FROM {table} WHERE {unseen}")
        for table in (*_WITH_CONTENT, "changes"):  # the log keeps its rows, by which mirrors know their place
            self._db.execute(f"UPDATE {table} SET hidden = hidden - {bit} WHERE hidden & {bit}")
        self._db.execute("DELETE FROM views WHERE name = ?", (name,))
        compaction.expect_less(self._db)

    def select(self, name: str, reaching: Collection[str] | None = None) -> Transaction:
        bits = self._bits()
        inside = sum(bits[view] for view in (bits if reaching is None else reaching))
        return self._transaction(Sight(bits.get(name, MAIN_BIT), inside, sum(bits.values()) - inside))

    def _bits(self) -> dict[str, int]:
        return {MAIN_VIEW: MAIN_BIT, **dict(self._db.execute("SELECT name, bit FROM views"))}
