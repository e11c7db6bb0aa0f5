"""A base is a list of places: files, folders and URLs. Its articles are those that were read from them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from loregraph.areas.library import BASE, PROJECT
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in
from loregraph.engine.sources import ledger, roots
from loregraph.engine.sources.coverage import inner_path
from loregraph.engine.write import editing
from loregraph.language.names import slug
from loregraph.model import checks, limits
from loregraph.model.errors import Conflict, InvalidInput, NotFound, did_you_mean, quoted
from loregraph.model.filters import Filter
from loregraph.model.ids import digest_of
from loregraph.model.nodes import LIVING, Node, Source
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label

WEB = "the web"
"""Stands for the root of what was fetched, whose path is its URL."""
FETCHED = "fetched"
"""The records of each URL's ETag and hash."""
OWNED = "read for a base"
"""The records of the files that were not in the graph until a base read them."""


class Shelf(NamedTuple):
    name: str
    places: list[Source]
    articles: list[Label]
    """The oldest first."""

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(article.id for article in self.articles)


def name_of(name: object) -> str:
    return slug(checks.text("a base's name", name, limits.NAME_CHARACTERS))


def base_id(name: str) -> str:
    return digest_of(BASE, name)


def shelves(tx: Transaction) -> dict[str, Shelf]:
    """The project's own base has the articles that no other has."""
    bases = sorted(nodes_in(tx, Filter(kinds=(BASE,))), key=lambda base: base.title)
    found = {base.title: Shelf(base.title, places_of(base), []) for base in bases}
    own = found.setdefault(PROJECT, Shelf(PROJECT, [], []))
    holders: dict[Source, list[Shelf]] = {}
    for shelf in found.values():
        for place in shelf.places:
            holders.setdefault(place, []).append(shelf)
    for article in tx.nodes.labels(Filter(kinds=("article",), lifecycles=LIVING))[::-1]:
        holding = {shelf.name: shelf for place in _around(article.source) for shelf in holders.get(place, ())}
        for shelf in holding.values() or [own]:
            shelf.articles.append(article)
    return found


def shelf_of(tx: Transaction, name: object) -> Shelf:
    found, key = shelves(tx), name_of(name)
    if key not in found:
        raise NotFound(f"no knowledge base {quoted(name)}{did_you_mean(key, found)}")
    return found[key]


def places_of(base: Node) -> list[Source]:
    return [Source(*place) for place in base.props.get("places", ())]


def add_places(engine: Engine, name: str, places: Sequence[Source]) -> None:
    def with_them(base: Node) -> dict[str, object]:
        return {"props": {"places": [[p.root, p.path] for p in dict.fromkeys([*places_of(base), *places])]}}

    try:
        editing.add(engine, BASE, {"id": base_id(name), "title": name, **with_them(Node("", ""))}, (), None)
    except Conflict:
        editing.revise(engine, base_id(name), with_them)


def places_at(engine: Engine, target: Path) -> list[Source]:
    """That of a file or folder which has been ingested, and those of the repositories inside it."""
    root, top, _ = roots.place(engine, target)
    with engine.store.read() as tx:
        inner = [
            other for other in roots.registered(engine, tx) if other != root and other.folder.is_relative_to(target)
        ]
    return [Source(root.name, inner_path(top, target)), *(Source(other.name, "") for other in inner)]


def files_at(tx: Transaction, places: Sequence[Source]) -> set[Source]:
    """Those that have been read. A URL is its own file."""
    files = (source for place in places if place.root != WEB for source in ledger.readings(tx, place.root, place.path))
    return {*files, *(place for place in places if place.root == WEB)}


def folder_of(engine: Engine, place: Source) -> Path:
    with engine.store.read() as tx:
        root = next((root for root in roots.registered(engine, tx) if root.name == place.root), None)
    if root is None or not os.path.isdir(root.folder):
        raise InvalidInput("its folder is not on this machine, so what was read from it stays")
    return root.folder / place.path


def shown(place: Source) -> str:
    return place.path if place.root == WEB else str(place)


def _around(source: Source | None) -> list[Source]:
    if source is None or source.root == WEB:
        return [source] if source else []
    parts = source.path.split("/")
    return [Source(source.root, "/".join(parts[:length])) for length in range(len(parts) + 1)]
