"""Brings a base in step with its places."""

import hashlib
import os
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from loregraph.areas.library import PROJECT, TEXT_ENDINGS, articles, bases, formats
from loregraph.areas.library.bases import FETCHED, WEB
from loregraph.areas.library.compiling import compile_articles
from loregraph.areas.library.results import Updated
from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.entries import safe, vetted
from loregraph.engine.ingest import ledger
from loregraph.engine.ingest.merging import Merger
from loregraph.engine.ingest.run import embed_new
from loregraph.engine.ingest.run import ingest as ingest_path
from loregraph.engine.ingest.settling import settle
from loregraph.engine.manifest import File, Parts
from loregraph.engine.project import local_path
from loregraph.model.errors import Denied, InvalidInput, Unavailable, quoted
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Source
from loregraph.model.results import Skipped


class Update:
    def __init__(self, engine: Engine, name: str, report: Report | None) -> None:
        self._engine, self._name, self._report = engine, name, report
        self._counts = Counter[str]()
        self._skipped: list[Skipped] = []
        self._warnings: list[str] = []

    def add_path(self, path: object) -> None:
        self._ingest(target := local_path("the path to ingest", path))
        bases.add_places(self._engine, self._name, bases.places_at(self._engine, target))

    def add_url(self, url: str) -> None:
        from loregraph.engine.fetching import checked_url

        if safe(url := checked_url(url)) != url:
            raise InvalidInput("the URL seems to hold a secret, and would be stored; download the file and ingest that")
        self._fetch(url)
        bases.add_places(self._engine, self._name, [Source(WEB, url)])

    def follow(self, places: Sequence[Source]) -> None:
        """One that fails keeps what was read from it."""
        for place in places:
            try:
                if place.root == WEB:
                    self._fetch(place.path)
                elif os.path.exists(target := bases.folder_of(self._engine, place)):
                    self._ingest(target)
                else:
                    self.drop([place])
            except (Denied, InvalidInput, Unavailable) as error:
                self._skipped.append(Skipped(bases.shown(place), str(error)))

    def drop(self, places: Sequence[Source]) -> None:
        with self._engine.store.read() as tx:
            gone = [source for place in places for source in ledger.readings(tx, place.root, place.path)]
        merger = Merger(self._engine, restore=False)
        for source in gone:
            merger.finish(source, None, changed=True)
        self._settle(merger)
        self._counts["removed"] += len(gone)

    def finished(self, *, embed: bool) -> Updated:
        with self._engine.store.read() as tx:
            shelf = bases.shelf_of(tx, self._name)
        compiled = compile_articles(self._engine, shelf.ids)
        self._warnings += embed_new(self._engine, self._report)[1] if embed else []
        self._warnings += ["it holds no document"] * (not shelf.articles and self._name != PROJECT)
        counts = self._counts
        return Updated(
            self._name, counts["read"], counts["unchanged"], counts["removed"], compiled, self._skipped, self._warnings
        )

    def _ingest(self, target: Path) -> None:
        done = ingest_path(self._engine, target, embed=False, restore=False, report=self._report)
        self._counts.update(read=done.read, unchanged=done.unchanged, removed=done.removed)
        self._skipped += done.skipped
        self._warnings += done.warnings

    def _fetch(self, url: str) -> None:
        from loregraph.engine.fetching import fetch

        source = Source(WEB, url)
        with self._engine.store.read() as tx:
            last = next(iter(tx.records.get(FETCHED, [url]).values()), None)
            there = bool(tx.nodes.ids(Filter(origin="extracted", source=source, lifecycles=LIVING), 1))
        etag, digest = last.value if last and there else (None, None)
        content, media_type, charset, etag = fetch(self._engine, url, etag=etag)
        if content is None or digest == (digest := hashlib.sha256(content).hexdigest()):
            self._counts["unchanged"] += 1
            return
        with tempfile.TemporaryDirectory() as folder:
            (copy := Path(folder, "fetched")).write_bytes(content)
            file = File(source, str(copy), records={FETCHED: {url: [etag, digest]}})
            try:
                nodes = [
                    vetted(replace(node, props={**node.props, "url": url}))
                    for part in _read(file, content, media_type, charset)
                    for node in part
                ]
            except (InvalidInput, OSError) as error:
                raise InvalidInput(f"cannot read {quoted(url)}: {getattr(error, 'strerror', error)}") from None
        merger = Merger(self._engine, restore=False)
        merger.add(nodes, exact_positions=True)
        merger.finish(source, None, changed=True, file=file)
        self._settle(merger)
        self._counts["read"] += 1
        self._warnings += [f"{url}: {warning}" for warning in file.warnings]

    def _settle(self, merger: Merger) -> None:
        merger.flush()
        self._warnings += settle(self._engine, merger.markers, merger.started, thorough=False, report=lambda _: None)


def _read(file: File, content: bytes, media_type: str, charset: str | None) -> Parts:
    ending = Path(urlsplit(file.source.path).path).suffix.lower()
    if content.startswith(b"%PDF") or media_type == "application/pdf":
        return formats.read_pdf(file)
    if "epub" in media_type or ending == ".epub":
        return formats.read_epub(file)
    if "wordprocessingml" in media_type or ending == ".docx":
        return formats.read_docx(file)
    if "html" in media_type:
        return formats.read_page(file, content, charset) or _nothing()
    if media_type.startswith("text/") or ending in TEXT_ENDINGS:
        return articles.read(file) or _nothing()
    raise InvalidInput(f"it is {media_type or 'of no stated type'}, and no document")


def _nothing() -> Parts:
    raise InvalidInput("it has no text; a page that a script draws cannot be read")
