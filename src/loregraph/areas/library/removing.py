"""Takes places out of a base, or the whole base out of the graph."""

from loregraph.areas.library import PROJECT, archiving, bases
from loregraph.areas.library.bases import FETCHED, OWNED, WEB
from loregraph.areas.library.updating import Update
from loregraph.engine.core import Engine
from loregraph.engine.sources import coverage, ledger
from loregraph.engine.write import editing
from loregraph.engine.write.writer import Writer
from loregraph.model import checks
from loregraph.model.errors import InvalidInput


def remove(engine: Engine, name: object, place: str | None) -> list[str]:
    """What was read for it goes, unless another base has it too. What the project had read before stays."""
    with engine.store.read() as tx:
        if (shelf := bases.shelf_of(tx, name)).name == PROJECT:
            raise InvalidInput("the project's own base cannot be removed; delete or ignore its files, and ingest again")
        if place is not None:
            checks.one_of("the place", place, list(map(bases.shown, shelf.places)))
        staying = [one for one in shelf.places if place not in (None, bases.shown(one))]
        held = [
            *staying,
            *(one for other in bases.shelves(tx).values() if other.name != shelf.name for one in other.places),
        ]
        files = bases.files_at(tx, shelf.places) - bases.files_at(tx, held)
        owned = tx.records.get(OWNED, list(map(str, files)))
    gone = {source for source in files if source.root == WEB or str(source) in owned}
    archiving.restore(engine, [article.id for article in shelf.articles if article.source in files])
    Update(engine, shelf.name, None).drop(gone)
    if place is not None:
        editing.update(
            engine, bases.base_id(shelf.name), {"props": {"places": [[p.root, p.path] for p in staying]}}, None
        )
    with engine.store.write() as tx:
        if place is None:
            Writer(engine).delete(tx, [bases.base_id(shelf.name)])
        tx.records.delete(OWNED, owned)
        tx.records.delete(FETCHED, [source.path for source in gone if source.root == WEB])
        unused = {one.root for one in shelf.places} - {one.root for one in held}
        tx.records.delete(coverage.ROOTS, [root for root in unused if not ledger.readings(tx, root)])
    return [article.id for article in shelf.articles if article.source in gone]
