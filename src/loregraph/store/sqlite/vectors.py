"""Vectors, kept as bytes, and the search among them."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import apsw

from loregraph.model.filters import Filter
from loregraph.store.rows import listed, to_vector_counts
from loregraph.store.sqlite import sql
from loregraph.store.sqlite.sight import MAIN_SIGHT, Sight
from loregraph.store.sqlite.sql import LISTED

if TYPE_CHECKING:
    from loregraph.language.embeddings import Vectors
    from loregraph.store.sqlite.sketches import Sketches

_FEWEST_RESCORED = 120
_SKETCHED_PER_RESCORED = 8
_MOST_DEAD = 250


class SqliteVectors:
    """`sketches`, and with it numpy, is imported only by the calls that compute."""

    def __init__(self, db: apsw.Connection, cache: dict[str, "Sketches"], sight: Sight = MAIN_SIGHT) -> None:
        self._db = db
        self._sight = sight
        self._cache = cache

    def counts(self) -> dict[tuple[str, str], int]:
        return to_vector_counts(self._db.execute("SELECT name, value FROM counts"))

    def pending(self, model: str, lanes: Collection[str], before: int | None, limit: int) -> list[int]:
        found = self._db.execute(
            f"SELECT id FROM passages p WHERE id < ? AND +lane IN {LISTED} "
            "AND NOT EXISTS (SELECT 1 FROM vectors WHERE passage = p.id AND +model = ?) ORDER BY id DESC LIMIT ?",
            (before or 2**63 - 1, listed(lanes), model, limit),
        )
        return [id for (id,) in found]

    def nearest(self, model: str, query: "Vectors", where: Filter, limit: int, lane: str) -> dict[int, float]:
        """The sketches pick a shortlist, and the stored vectors order it."""
        condition, values = sql.condition(self._sight, where, leading=False)
        sketches, wanted = self._sketches(model, lane, len(query)), max(_FEWEST_RESCORED, 2 * limit)
        sketched = _SKETCHED_PER_RESCORED * wanted
        closest, shortlist = sketches.closest(query, sketched), dict[int, bytes]()
        for ids in (closest[:wanted], closest[wanted:]):  # most filters let the first through
            if ids and len(shortlist) < wanted:
                shortlist.update(
                    self._db.execute(
                        "SELECT p.id, (SELECT vector FROM vectors WHERE passage = p.id AND +model = ?) AS vector "
                        "FROM json_each(?) j CROSS JOIN passages p ON p.id = j.value "
                        f"CROSS JOIN nodes n ON n.key = p.node WHERE +p.lane = ? AND {condition} LIMIT ?",
                        (model, listed(ids), lane, *values, wanted - len(shortlist)),
                    )
                )
        if len(shortlist) < limit and len(sketches) > sketched:  # a narrow filter: start from what it lets through
            condition, values = sql.condition(self._sight, where)
            passing = f"SELECT p.id FROM nodes n CROSS JOIN passages p ON p.node = n.key WHERE {condition}"
            allowed = [id for (id,) in self._db.execute(f"{passing} AND +p.lane = ?", (*values, lane))]
            found = self.similarity(model, query, sketches.closest(query, sketched, among=allowed)[:wanted])
        else:
            found = _cosines(query, {id: vector for id, vector in shortlist.items() if vector})
        return dict(sorted(found.items(), key=lambda pair: -pair[1])[:limit])

    def similarity(self, model: str, query: "Vectors", ids: Collection[int]) -> dict[int, float]:
        stored = f"SELECT passage, vector FROM vectors WHERE passage IN {LISTED} AND +model = ?"
        return _cosines(query, dict(self._db.execute(stored, (listed(ids), model)))) if ids else {}

    def of(self, model: str, node_ids: Collection[str]) -> dict[str, "Vectors"]:
        from loregraph.store.quantizing import by_node

        found = self._db.execute(
            "SELECT n.id, (SELECT vector FROM vectors WHERE passage = p.id AND +model = ?) "
            f"FROM nodes n CROSS JOIN passages p ON p.node = n.key WHERE n.id IN {LISTED} "
            f"AND {self._sight.sees('n')} ORDER BY n.id, p.ordinal",
            (model, listed(node_ids)),
        )
        return by_node(list(found), "i1")

    def put(self, model: str, ids: Sequence[int], vectors: "Vectors") -> None:
        from loregraph.store.sqlite.sketches import pack

        self._db.execute(f"DELETE FROM vectors WHERE passage IN {LISTED}", (listed(ids),))
        sequence = self._next_sequence()
        self._db.executemany(
            "INSERT INTO vectors SELECT id, ?, ?, ?, ?, lane FROM passages WHERE id = ?",
            ((sequence, model, *packed, id) for id, packed in zip(ids, pack(ids, vectors), strict=True)),
        )

    def copy(self, pairs: Sequence[tuple[Any, ...]]) -> None:
        """Gives the second passage of each pair the vector of the first, if that has one."""
        sequence = self._next_sequence()
        self._db.executemany(  # a sketch starts with its passage's id
            "INSERT INTO vectors SELECT ?, ?, model, CAST(? || substr(sketch, 9) AS BLOB), vector, lane "
            "FROM vectors WHERE passage = ?",
            ((new, sequence, new.to_bytes(8, "little"), old) for old, new in pairs),
        )

    def move(self, ids: Collection[int], lane: str) -> None:
        """Follows these passages to another lane. They are inserted again, so that the triggers count them."""
        self._db.executemany(
            "INSERT INTO vectors VALUES (?, ?, ?, ?, ?, ?)",
            self._db.execute(
                f"DELETE FROM vectors WHERE passage IN {LISTED} RETURNING passage, ?, model, sketch, vector, ?",
                (listed(ids), self._next_sequence(), lane),
            ).fetchall(),
        )

    def _next_sequence(self) -> int:
        raised = "INSERT INTO counts VALUES ('sequence', 1) ON CONFLICT DO UPDATE SET value = value + 1 RETURNING value"
        return int(self._db.execute(raised).get)

    def _sketches(self, model: str, lane: str, dimensions: int) -> "Sketches":
        """The cached sketches, brought up to date. Those of deleted vectors do no harm until they are many."""
        from loregraph.store.sqlite.sketches import Sketches

        name = f"vectors {lane} {model}"
        known = self._cache.get(name) or Sketches.empty(dimensions)
        if len(known) - sql.counted(self._db, name) > _MOST_DEAD:
            known = Sketches.empty(dimensions)
        last, joined = self._db.execute(  # one blob for all rows is ten times as fast as a row each
            "SELECT max(sequence), CAST(group_concat(sketch, '') AS BLOB) "
            "FROM vectors WHERE model = ? AND lane = ? AND sequence > ?",
            (model, lane, known.sequence),
        ).get
        self._cache[name] = known = known.extended(last, joined) if last else known
        return known


def _cosines(query: "Vectors", stored: dict[int, bytes]) -> dict[int, float]:
    from loregraph.store.sqlite.sketches import cosines

    return dict(zip(stored, cosines(query, b"".join(stored.values())), strict=True))
