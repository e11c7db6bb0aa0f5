"""`graph.library`. The docstrings are also the tools' descriptions."""

import builtins
import os
from collections.abc import Sequence

from loregraph.areas.library import archiving, bases, exporting, removing, surveying
from loregraph.areas.library.compiling import compile_articles
from loregraph.areas.library.results import Base, Health, Index, Reading, Updated
from loregraph.areas.library.updating import Update
from loregraph.engine.core import Area
from loregraph.engine.embedding import Report
from loregraph.engine.project import local_path
from loregraph.engine.retrieval.request import request_for
from loregraph.engine.retrieval.search import search
from loregraph.engine.write.refs import resolve
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, quoted
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of
from loregraph.model.nodes import Node, Ref
from loregraph.model.operations import Operation
from loregraph.model.results import SearchResult
from loregraph.store.protocol import Transaction

Path = str | os.PathLike[str]


class Library(Area):
    """Named bases of documents. What plain `ingest` has read is in the base `project`."""

    @Operation("library", "writes", files="path")
    def ingest(self, name: str, path: Path, embed: bool = True, *, progress: Report | None = None) -> Updated:
        """Adds a file or folder of PDF, DOCX, EPUB, HTML, Markdown and text to a base, which is made if need be."""
        (update := Update(self._engine, bases.name_of(name), progress)).add_path(path)
        return update.finished(embed=embed)

    @Operation("library", "writes", open_world=True)
    def fetch(self, name: str, url: str, embed: bool = True, *, progress: Report | None = None) -> Updated:
        """Adds the document at a URL to a base, which is made if need be."""
        (update := Update(self._engine, bases.name_of(name), progress)).add_url(url)
        return update.finished(embed=embed)

    @Operation("library", "writes")
    def update(self, name: str, embed: bool = True, *, progress: Report | None = None) -> Updated:
        """Reads again what has changed in a base's files and URLs, and compiles its concepts and claims."""
        with self._engine.store.read() as tx:
            shelf = bases.shelf_of(tx, name)
        (update := Update(self._engine, shelf.name, progress)).follow(shelf.places)
        return update.finished(embed=embed)

    @Operation("library", "reads")
    def index(self, name: str) -> Index:
        """Lists a base's articles, with their authors, dates, DOIs and concepts."""
        with self._engine.store.read() as tx:
            shelf = bases.shelf_of(tx, name)
            return Index(surveying.described(tx)[shelf.name], surveying.listed(tx, shelf.articles))

    @Operation("library", "reads")
    def search(self, query: str, name: str | None = None, limit: int = 10) -> SearchResult:
        """Finds the articles of one base, or of all, each with its best passage and that one's page or heading."""
        where = Filter(kinds=("article", "abstract"))
        if name is not None:
            with self._engine.store.read() as tx:
                ids = bases.shelf_of(tx, name).ids
            where = replace(where, ids=(*ids, *(digest_of("abstract", id) for id in ids)))
        return search(self._engine, request_for(self._engine, query, where, limit))

    @Operation("library", "reads")
    def read(self, ref: Ref, *, page: int | None = None, offset: int = 0, length: int = 8000) -> Reading:
        """Returns some of an article's text, as Markdown.

        Args:
            page: Of a PDF: where to start, in place of an offset.
        """
        checks.whole("offset", offset, 0, limits.BODY_CHARACTERS)
        end = checks.whole("length", length, 1, limits.BODY_CHARACTERS)
        with self._engine.store.read() as tx:
            article = _article(tx, ref)
            (entry,) = surveying.listed(tx, tx.nodes.labels(Filter(ids=(article.id,), lifecycles=None)))
        if page is not None:
            if not (starts := article.props.get("page_lines")):
                raise InvalidInput(f"{quoted(entry.ref)} has no pages")
            line = starts[checks.whole("page", page, 1, len(starts)) - 1]
            offset = sum(len(text) + 1 for text in article.body.split("\n", line)[: line - 1])
        end += offset
        return Reading(entry, article.body[offset:end], end if end < len(article.body) else None)

    @Operation("library", "reads")
    def health(self, name: str) -> Health:
        """Finds a base's contradictions, orphans and gaps."""
        with self._engine.store.read() as tx:
            return surveying.health(tx, bases.shelf_of(tx, name))

    @Operation("library", "writes")
    def archive(self, name: str, articles: Sequence[Ref] = (), *, restore: bool = False) -> builtins.list[str]:
        """Takes articles out of search and leaves an abstract of each. Returns their ids.

        Args:
            articles: By default all of the base's that are not permanent.
            restore: Bring them back instead.
        """
        with self._engine.store.read() as tx:
            held = bases.shelf_of(tx, name).ids
            chosen = [_article(tx, ref) for ref in checks.several("articles", articles)]
        if stranger := next((article for article in chosen if article.id not in held), None):
            raise InvalidInput(f"{quoted(stranger.title)} is not in the base {quoted(name)}")
        done = (archiving.restore if restore else archiving.archive)(self._engine, [a.id for a in chosen] or held)
        compile_articles(self._engine, done)  # those that were edited while they were away
        return done

    @Operation("admin", "writes", files="path", idempotent=False)
    def export(self, name: str, path: Path) -> builtins.list[str]:
        """Writes a base as Markdown files into a new folder, and names them."""
        with self._engine.store.read() as tx:
            shelf = bases.shelf_of(tx, name)
        return exporting.export(self._engine, shelf, local_path("the folder to export to", path))

    @Operation("library", "destroys")
    def remove(self, name: str, place: str | None = None) -> builtins.list[str]:
        """Removes a base with all that was read for it, and returns the articles' ids. Its files stay.

        Args:
            place: Only this one of its places, as they are listed.
        """
        return removing.remove(self._engine, name, place)

    @Operation("library", "reads")
    def list(self) -> builtins.list[Base]:
        """Lists the knowledge bases, with their concepts and questions to ask them."""
        with self._engine.store.read() as tx:
            return list(surveying.described(tx).values())


def _article(tx: Transaction, ref: Ref) -> Node:
    node = resolve(tx, ref, kind="article")
    if node.kind != "article" or node.lifecycle == "gone":
        raise InvalidInput(f"{quoted(node.title or node.id)} is {'gone' if node.kind == 'article' else 'no article'}")
    return node
