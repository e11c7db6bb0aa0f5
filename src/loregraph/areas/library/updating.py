"""Brings a base in step with its places."""

import hashlib
import os
import tempfile
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from loregraph.areas.library import PROJECT, TEXT_ENDINGS, articles, bases, formats
from loregraph.areas.library.archiving import archive
from loregraph.areas.library.bases import FETCHED, OWNED, WEB
from loregraph.areas.library.compiling import compile_articles
from loregraph.areas.library.results import Updated
from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.ingest.importing import sync
from loregraph.engine.ingest.run import ingest as ingest_path
from loregraph.engine.ingest.syncing import embed_new
from loregraph.engine.lookups import stored_value
from loregraph.engine.manifest import File, Parts
from loregraph.engine.project import local_path
from loregraph.engine.reach import reachable, refuse_ignored
from loregraph.engine.sources import ledger, roots
from loregraph.engine.write.entries import safe
from loregraph.model.errors import Denied, InvalidInput, Unavailable, cause_of, quoted
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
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
        if self._counts["read"] + self._counts["unchanged"] or os.path.isdir(target):
            bases.add_places(self._engine, self._name, bases.places_at(self._engine, target))
        else:
            raise InvalidInput("; ".join(f"cannot read {quoted(one.path)}: {one.reason}" for one in self._skipped))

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
                    self._ingest(reachable(self._engine, "a place of the base", target))
                else:
                    with self._engine.store.read() as tx:
                        gone = list(ledger.readings(tx, place.root, place.path))
                    self.drop(gone)
            except (Denied, InvalidInput, Unavailable) as error:
                self._skipped.append(Skipped(bases.shown(place), str(error)))

    def drop(self, gone: Collection[Source]) -> None:
        """As if the files had been deleted: what someone has spoken of stays as a tombstone."""
        self._warnings += sync(self._engine, dict.fromkeys(gone, ())).warnings
        self._counts["removed"] += len(gone)

    def finished(self, *, embed: bool) -> Updated:
        with self._engine.store.read() as tx:
            shelf = bases.shelf_of(tx, self._name)
        archive(self._engine, [article.id for article in shelf.articles if article.lifecycle == "archived"])
        compiled = compile_articles(self._engine, shelf.ids)
        self._warnings += self._engine.enrich("articles", shelf.ids)
        self._warnings += embed_new(self._engine, self._report)[1] if embed else []
        self._warnings += ["it holds no document"] * (not shelf.articles and self._name != PROJECT)
        counts = self._counts
        if self._name == PROJECT and not counts:
            self._warnings.append('this only compiles; "loregraph ingest" reads the project\'s files again')
        return Updated(
            self._name,
            counts["read"],
            counts["unchanged"],
            counts["removed"],
            compiled,
            self._engine.embedding.pending(),
            self._skipped,
            self._warnings,
        )

    def _ingest(self, target: Path) -> None:
        refuse_ignored(self._engine, target)
        with self._engine.store.read() as tx:
            before = {
                source for root in roots.registered(self._engine, tx) for source in ledger.readings(tx, root.name)
            }
        done = ingest_path(self._engine, target, embed=False, restore=False, report=self._report)
        if done.read or done.skipped:
            places = bases.places_at(self._engine, target)
            with self._engine.store.write() as tx:
                tx.records.put(
                    OWNED, {str(source): None for source in bases.files_at(tx, places) if source not in before}
                )
        self._counts.update(read=done.read, unchanged=done.unchanged, removed=done.removed)
        self._skipped += done.skipped
        self._warnings += done.warnings

    def _fetch(self, url: str) -> None:
        from loregraph.engine.fetching import fetch

        source = Source(WEB, url)
        with self._engine.store.read() as tx:
            last = stored_value(tx, FETCHED, url)
            there = bool(tx.nodes.ids(Filter(origin="extracted", source=source, lifecycles=LIVING), 1))
        etag, digest = last if last and there else (None, None)
        content, media_type, charset, etag = fetch(self._engine, url, etag=etag)
        if content is None and not digest:
            raise Unavailable(f"{quoted(url)} answered 304 Not Modified, though it has not been read before")
        if content is None or digest == (digest := hashlib.sha256(content).hexdigest()):
            self._counts["unchanged"] += 1
            return
        with tempfile.TemporaryDirectory() as folder:
            (copy := Path(folder, "fetched")).write_bytes(content)
            file = File(source, str(copy))
            try:
                nodes = [
                    replace(node, props={**node.props, "url": url})
                    for part in _read(file, content, media_type, charset)
                    for node in part
                ]
                synced = sync(self._engine, {source: nodes}, records={FETCHED: {url: [etag, digest]}})
            except (InvalidInput, OSError) as error:
                raise InvalidInput(f"cannot read {quoted(url)}: {cause_of(error)}") from None
        if synced.forgotten:
            raise Denied(f"{quoted(url)} was forgotten, and so is not read again")
        self._counts["read"] += 1
        self._warnings += synced.warnings + [f"{url}: {warning}" for warning in file.warnings]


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
        with suppress(LookupError, UnicodeError):  # the reader then says what is wrong
            Path(file.location).write_bytes(content.decode(charset or "utf-8").encode())
        return articles.read(file) or _nothing()
    raise InvalidInput(f"it is {media_type or 'of no stated type'}, and no document")


def _nothing() -> Parts:
    raise InvalidInput("it has no text; a page that a script draws cannot be read")
