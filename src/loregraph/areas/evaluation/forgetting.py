"""Takes out of the capture file the queries that tell of forgotten nodes."""

from collections.abc import Collection, Mapping
from contextlib import closing
from pathlib import Path

from loregraph.areas.evaluation import FORGOTTEN_TERMS, QUERIES
from loregraph.areas.evaluation.capturing import Capture, existing_files
from loregraph.engine.core import Engine
from loregraph.language.terms import index_terms
from loregraph.model.errors import Denied, Unavailable
from loregraph.model.ids import digest_of, random_id
from loregraph.model.nodes import Node
from loregraph.store import open_store
from loregraph.store.protocol import Transaction


def on_forget(engine: Engine, tx: Transaction, nodes: Collection[Node], *, asked: bool) -> None:
    """Notes hashes of the nodes' terms, for `after_forget`, which may run in another process."""
    if asked and existing_files(engine):
        texts = (" ".join((node.title, node.body, *node.tags, *node.aliases)) for node in nodes)
        terms = {term for text in texts for term in index_terms(text)[0]}
        tx.records.put(FORGOTTEN_TERMS, {random_id(): sorted(map(digest_of, terms))})


def after_forget(engine: Engine, ids: Mapping[str, list[str]]) -> list[str]:
    """Erases each query that found one of the nodes, or has a word that only they had. Names the unreached files."""
    with engine.store.read() as tx:
        noted = tx.records.all(FORGOTTEN_TERMS)
    hashes = {hashed for record in noted.values() for hashed in record.value}
    forgotten = {id for of_kind in ids.values() for id in of_kind}
    unreached = []
    for file in existing_files(engine):
        try:
            _erase(engine, file, forgotten, hashes)
        except (Denied, Unavailable) as error:
            unreached.append(f"the captured queries in {file} ({error})")
    if noted:
        with engine.store.write() as tx:
            tx.records.delete(FORGOTTEN_TERMS, noted)
    return unreached


def _erase(engine: Engine, file: Path, ids: set[str], hashes: set[str]) -> None:
    with closing(open_store(file, read_only=False, timeout=engine.settings.timeout)) as store:
        with store.read() as tx:
            captures = {key: Capture(*record.value) for key, record in tx.records.all(QUERIES).items()}
        terms = {key: index_terms(f"{made.query} {made.arguments}")[0] for key, made in captures.items()}
        shared = sorted({term for found in terms.values() for term in found if digest_of(term) in hashes})
        with engine.store.read() as tx:
            frequencies = tx.passages.frequencies(shared, tx.passages.lanes())
        lost = {term for term in shared if not any(counts[term] for counts in frequencies.values())}
        with store.write() as tx:
            tx.records.delete(
                QUERIES, [key for key, made in captures.items() if ids.intersection(made.ids) or lost & {*terms[key]}]
            )
        store.erase()
