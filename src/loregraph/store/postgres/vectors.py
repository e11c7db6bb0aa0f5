"""Vectors, and the search among them."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from psycopg.sql import Literal

from loregraph.language.embeddings import Vectors
from loregraph.model.filters import Filter
from loregraph.model.ids import digest_of
from loregraph.store.postgres import sql
from loregraph.store.postgres.pool import Connection
from loregraph.store.postgres.session import Session
from loregraph.store.postgres.sql import BY_INDEX, BY_KEY, among, each, given, node_at, only
from loregraph.store.rows import Row, listed, to_vector_counts

_INDEXED_FROM = 2000  # up to so many vectors, comparing each is about as fast as an index
_MOST_DIMENSIONS = 4000  # that pgvector can index
_MOST_WALKED = 4000
_BREADTH = 120
_INDEXING = 0x4C4F5246  # a lock
_VALID = "EXISTS (SELECT FROM pg_index WHERE indexrelid = to_regclass(%(name)s) AND indisvalid)"
_DISTANCE = "coalesce(nullif(v.vector <=> %(query)s::halfvec, 'NaN'), 1)"  # a vector of zeros has no direction
_OF_PASSAGE = each("vectors", "v", f"{BY_KEY} AND passage = p.id AND model = %(model)s AND lane = %(lane)s")
_OF_VECTOR = f"{each('passages', 'p', f'{BY_KEY} AND id = v.passage')} {node_at('p.node')}"
_PASSAGES = each("passages", "p", f"{BY_INDEX} AND node = n.key")


class Index(NamedTuple):
    name: str
    definition: str


def make_index(db: Connection, index: Index, settings: str) -> None:
    """One at a time in a database. A try that was cut short has left an invalid index of that name."""
    allowed = "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = 'loregraph.vectors'::regclass"
    if db.execute(allowed).fetchone() != (True,):
        return
    settings += "SET LOCAL lock_timeout = '10s'; SET LOCAL maintenance_work_mem = '256MB'"
    if db.is_pooled:  # CONCURRENTLY cannot run in a transaction, and only that keeps settings and locks from others
        with db.transaction():
            db.execute(f"SET TRANSACTION ISOLATION LEVEL READ COMMITTED; {settings}")
            _build(db, index, "pg_try_advisory_xact_lock", "")
    else:
        with db:  # closing it ends its settings and its lock
            db.execute(settings.replace("SET LOCAL", "SET"), prepare=False)
            _build(db, index, "pg_try_advisory_lock", "CONCURRENTLY")


def _build(db: Connection, index: Index, lock: str, manner: str) -> None:
    turn = db.execute(f"SELECT {lock}({_INDEXING})").fetchone()
    if turn == (True,) and db.execute(f"SELECT {_VALID}", {"name": index.name}).fetchone() == (False,):
        db.execute(f"DROP INDEX {manner} IF EXISTS {index.name}")
        db.execute(f"CREATE INDEX {manner} {index.name} ON vectors {index.definition}")


class PostgresVectors:
    def __init__(self, db: Session) -> None:
        self._db = db

    def counts(self) -> dict[tuple[str, str], int]:
        return to_vector_counts(self._db.rows(f"SELECT name, value FROM counts WHERE {BY_KEY}"))

    def pending(self, model: str, lanes: Collection[str], before: int | None, limit: int) -> list[int]:
        embedded = f"SELECT FROM vectors WHERE {BY_KEY} AND passage = p.id AND model = %(model)s OFFSET 0"
        found = self._db.rows(
            f"SELECT id FROM passages p WHERE {BY_KEY} AND id < %(before)s AND lane = {among('lanes')} "
            f"AND NOT EXISTS ({embedded}) ORDER BY id DESC LIMIT %(limit)s",
            model=model,
            lanes=listed(lanes),
            before=before or 2**63 - 1,
            limit=limit,
        )
        return [id for (id,) in found]

    def nearest(self, model: str, query: Vectors, where: Filter, limit: int, lane: str) -> dict[int, float]:
        """The index is walked until enough have passed. When few pass at all, each of those is compared instead."""
        condition, values = sql.condition(where)
        values |= {"model": model, "query": _written(query), "limit": limit, "lane": lane}
        few = self._are_few(where)
        if not few and self._prepare_index(model, lane, limit):
            distance = f"vector::halfvec({len(query)}) <=> %(query)s::halfvec({len(query)})"
            indexed = _indexed(model, lane).replace("%", "%%")
            walk = f"SELECT passage, {distance} AS distance FROM vectors WHERE {indexed}"
            found = self._db.rows(
                f"SELECT passage, 1 - distance FROM ({walk} ORDER BY 2 LIMIT {_MOST_WALKED}) v "
                f"{_OF_VECTOR} WHERE {condition} LIMIT %(limit)s",
                **values,
            )
            if len(found) == limit:
                return dict(sorted(found, key=lambda row: -row[1]))
        if few or self.counts().get((model, lane), 0) >= _INDEXED_FROM:
            passing = f"(SELECT n.key FROM {sql.passing(where)} WHERE {condition} OFFSET 0) n"
            compared = f"{passing} {_PASSAGES} {_OF_PASSAGE}"
        else:  # a small lane, perhaps in a large graph
            own = only("vectors", "v", f"{BY_INDEX} AND model = %(model)s AND lane = %(lane)s AND passage > 0")
            compared = f"{own} {_OF_VECTOR} WHERE {condition}"
        exact = f"SELECT p.id, 1 - {_DISTANCE} FROM {compared} ORDER BY 2 DESC, 1 LIMIT %(limit)s"
        return dict(self._db.rows(exact, **values))

    def similarity(self, model: str, query: Vectors, ids: Collection[int]) -> dict[int, float]:
        stored = only("vectors", "v", f"{BY_KEY} AND passage = {among('ids', 'bigint')} AND model = %(model)s")
        statement = f"SELECT passage, 1 - {_DISTANCE} FROM {stored}"
        return dict(self._db.rows(statement, query=_written(query), ids=listed(ids), model=model)) if ids else {}

    def of(self, model: str, node_ids: Collection[str]) -> dict[str, Vectors]:
        from loregraph.store.quantizing import by_node

        numbers = "substring(halfvec_send(vector) FROM 5)"  # after its length
        stored = f"SELECT {numbers} FROM vectors WHERE {BY_KEY} AND passage = p.id AND model = %(model)s"
        query = f"SELECT n.id, ({stored}) FROM {sql.NAMED} {_PASSAGES} ORDER BY n.id, p.ordinal"
        return by_node(self._db.rows(query, model=model, ids=listed(node_ids)), ">f2")

    def put(self, model: str, ids: Sequence[int], vectors: Vectors) -> None:
        from loregraph.store.quantizing import quantized

        self.delete(ids)
        passages = f"{given('id bigint', 'model', 'vector halfvec')} {each('passages', 'p', f'{BY_KEY} AND id = g.id')}"
        self.add(passages, [(id, model, row) for id, row in zip(ids, quantized(vectors).tolist(), strict=True)])

    def add(self, passages: str, vectors: Sequence[Row]) -> None:
        """`passages` joins each given row, which ends with its model and its vector, to its passage."""
        insert = f"INSERT INTO vectors SELECT $graph, p.id, model, vector, p.lane FROM {passages} RETURNING model, lane"
        self._count(self._db.write(insert, vectors), 1)
        self._db.embedded.update(row[-2] for row in vectors)

    def missing_indexes(self, models: Collection[str] | None) -> dict[tuple[str, str], Index]:
        """Those that it is time for, of these models or of any."""
        any_one = f"SELECT vector_dims(vector) FROM vectors WHERE {BY_KEY} AND model = %(model)s LIMIT 1"
        found = {}
        for (model, lane), count in self.counts().items():
            if count < _INDEXED_FROM or (models is not None and model not in models):
                continue
            due = not self._prepare_index(model, lane, 0)
            if due and (dimensions := self._db.value(any_one, model=model)) <= _MOST_DIMENSIONS:
                condition = _indexed(model, lane).replace("$graph", f"'{self._db.graph}'")
                definition = f"USING hnsw ((vector::halfvec({dimensions})) halfvec_cosine_ops) WHERE {condition}"
                found[model, lane] = Index(self._index_name(model, lane), definition)
        return found

    def delete(self, ids: Collection[int]) -> None:
        doomed = f"DELETE FROM vectors WHERE {BY_KEY} AND passage = {among('ids', 'bigint')} RETURNING model, lane"
        self._count(self._db.rows(doomed, ids=listed(ids)), -1)

    def move(self, ids: Collection[int], lane: str) -> None:
        """Follows these passages to another lane."""
        theirs = f"WHERE {BY_KEY} AND passage = {among('ids', 'bigint')}"
        self._count(self._db.rows(f"SELECT model, lane FROM vectors {theirs}", ids=listed(ids)), -1)
        update = f"UPDATE vectors SET lane = %(lane)s {theirs} RETURNING model, lane"
        moved = self._db.rows(update, ids=listed(ids), lane=lane)
        self._count(moved, 1)
        self._db.embedded.update(model for model, _ in moved)

    def _count(self, vectors: Sequence[Row], sign: int) -> None:
        """Takes the model and lane of each."""
        shifts = {f"vectors {lane} {model}": sign * n for (model, lane), n in Counter(vectors).items()}
        sql.count(self._db, "counts", shifts)

    def _are_few(self, where: Filter) -> bool:
        if not (nodes := sql.narrowed(where)):
            return False
        counting = f"SELECT count(*) FROM (SELECT FROM {nodes} LIMIT {_INDEXED_FROM}) n"
        return bool(self._db.value(counting, **sql.condition(where)[1]) < _INDEXED_FROM)

    def _prepare_index(self, model: str, lane: str, limit: int) -> bool:
        """Whether there is one."""
        return bool(
            self._db.value(
                f"SELECT {_VALID}, set_config('hnsw.iterative_scan', 'relaxed_order', true), "
                f"set_config('hnsw.max_scan_tuples', '{5 * _MOST_WALKED}', true), "
                "set_config('hnsw.ef_search', %(breadth)s, true)",
                name=self._index_name(model, lane),
                breadth=str(min(1000, max(_BREADTH, 2 * limit))),
            )
        )

    def _index_name(self, model: str, lane: str) -> str:
        return f"vectors_{digest_of(self._db.graph, model, lane)}"


def _indexed(model: str, lane: str) -> str:
    """The index's condition, which a query must spell out to use it."""
    return f"{BY_INDEX} AND model = {Literal(model).as_string()} AND lane = {Literal(lane).as_string()}"


def _written(vector: Vectors) -> str:
    return "[" + ",".join(f"{value:.4g}" for value in vector.tolist()) + "]"
