"""An open graph: all that a verb needs."""

import math
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from loregraph.engine.caller import Caller
from loregraph.engine.importance import Uses
from loregraph.engine.manifest import Manifest, schema_of
from loregraph.engine.worktrees import seen_from
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import Node, Source
from loregraph.model.packs import NO_PACK, pack_from
from loregraph.model.schema import Schema
from loregraph.model.settings import Settings
from loregraph.store import open_store
from loregraph.store.address import Address, Place
from loregraph.store.layout import spool_of
from loregraph.store.protocol import MAIN_VIEW
from loregraph.system.worktrees import Worktree, find_again, linked_worktree_around, name_of

if TYPE_CHECKING:
    from loregraph.engine.embedding import Embedding, Report
    from loregraph.language.models import LanguageModel
    from loregraph.model.work import Exchange

SCHEMA, PACK = "schema", "pack"
"""The records of the `kinds` and `relations` that each domain adds, and the key of the pack's among them."""
_PAGE = 500
Kept = TypeVar("Kept")


class Engine:
    def __init__(
        self, place: Place, settings: Settings, manifests: Sequence[Manifest], *, read_only: bool, create: bool = True
    ) -> None:
        self.path = place if isinstance(place, Path) else None
        self.location = str(place or ":memory:")
        self.shared = isinstance(place, Address)
        """Whether other machines use it too."""
        self.spool = spool_of(place, settings.home)
        self.settings = settings
        self._caller = Caller(settings.author)
        self.schema = schema_of(manifests)
        self.manifests = manifests
        self.readers = [reader for manifest in manifests for reader in manifest.readers]
        self._store = open_store(place, read_only=read_only, create=create, timeout=settings.timeout)
        self._look_from(_current_worktree())
        self.lanes = [lane for manifest in manifests for lane in manifest.lanes]
        self._store_as_opened = self.store
        """A copy for another worktree or a model's run has its own `store`, but all share one `embedding`."""
        self.uses = Uses(self.store, enabled=not read_only)
        self.given_model: Any = None
        """A program's own model of pydantic-ai, in place of that of the settings."""
        self._kept: dict[type, Any] = {}
        self._keeping = threading.Lock()
        self._schema_read: list[Any] = [-math.inf, {}]
        """When, and what. It is a list so that the engines for remote callers share it."""

    def _look_from(self, worktree: Worktree | None) -> None:
        self._worktree = worktree
        self.view = name_of(worktree) if worktree else MAIN_VIEW
        self.store = self._store if self.shared else seen_from(self._store, self.view, self.schema, self.manifests)

    @property
    def worktree(self) -> Worktree | None:
        """The linked worktree of whoever asks. Anyone else is answered about the main one."""
        return self._worktree and (find_again(self._worktree, self.view) or self._worktree)

    def seen_from(self, worktree: Worktree | None) -> "Engine":
        """The same open graph, for an asker in another linked worktree, or with None, in the main one."""
        if self.view == (name_of(worktree) if worktree else MAIN_VIEW):
            return self
        engine = copy(self)
        engine._look_from(worktree)
        return engine

    @property
    def caller(self) -> Caller:
        return self._caller

    def acting_for(self, caller: Caller) -> "Engine":
        """The same open graph, for another caller."""
        engine = copy(self)
        engine._caller = caller
        return engine

    def for_model(self) -> "Engine":
        """The same open graph, for an agent on this machine or for work that nobody has asked for."""
        return self.acting_for(replace(self.caller, by_person=False))

    @property
    def embedding(self) -> "Embedding":
        """Made when first needed, since a hook embeds nothing."""
        from loregraph.engine.embedding import Embedding

        return self.kept(Embedding, self._store_as_opened, self.settings, self.lanes, self.shared)

    @property
    def language_model(self) -> "LanguageModel | None":
        if not (self.given_model or self.settings.language_model):
            return None
        from loregraph.language.completions import Completions

        return Completions(self.settings, self.given_model)

    def enrich(self, what: str, ids: Collection[str]) -> list[str]:
        """Lets a language model, if there is one, better what rules have just made. Returns warnings."""
        hooks = [area.enrich for area in self.manifests if area.enrich and ids and self.language_model]
        return [said for enrich in hooks for said in enrich(self, what, ids)]

    def kept(self, kind: type[Kept], *arguments: object) -> Kept:
        """The one instance that this graph has of a class, such as a cache. It is closed with it, if it can be."""
        with self._keeping:
            if kind not in self._kept:
                self._kept[kind] = kind(*arguments)
            one: Kept = self._kept[kind]
            return one

    def close(self) -> None:
        with closing(self.store):
            self.uses.save()
            while self._kept:
                getattr(self._kept.popitem()[1], "close", lambda: None)()

    def current_schema(self, *, at_once: bool = False) -> Schema:
        """With the graph's pack and domains, as of up to a second ago. It must be called outside any transaction."""
        if at_once or time.monotonic() - self._schema_read[0] > 1:
            with self.store.read() as tx:
                stored = {key: record.value for key, record in tx.records.all(SCHEMA).items()}
            if stored != self._schema_read[1]:
                chosen = stored.get(PACK)
                self.schema.adopt(
                    pack_from(chosen["pack"]) if chosen else NO_PACK,
                    *([stored[key][part] for key in sorted(stored)] for part in ("kinds", "relations")),
                )
            self._schema_read[1] = stored
            self._schema_read[0] = time.monotonic()
        return self.schema

    def conclude(self, *, retracting: bool = False) -> list[str]:
        """Lets the areas draw what follows from a change, and returns their warnings."""
        return [said for area in self.manifests if area.conclude for said in area.conclude(self, retracting)]

    def record_work(self, exchanges: Sequence["Exchange"]) -> None:
        """Lets the areas keep what agents did with their tools. It must be called outside any transaction."""
        for area in self.manifests:
            if area.record_work and exchanges:
                area.record_work(self, exchanges)

    def after_ingest(self, sources: Collection[Source] | None) -> None:
        """Lets the areas join their nodes to what has been read from these sources, or with None, from any."""
        for area in self.manifests:
            if area.after_ingest:
                area.after_ingest(self, sources)

    def file_ids(self, source: Source) -> list[str]:
        """Returns the ids that a file may have, whichever area reads it."""
        return [area.file_id(source) for area in self.manifests if area.file_id]

    def embed(self, report: "Report | None" = None, *, hurry: bool = False) -> int:
        """Gives each passage its vector, and then lets the areas refine some. Returns how many it made."""
        made = self.embedding.embed(report, hurry=hurry)
        return made + sum(area.refine(self, report) for area in self.manifests if area.refine)

    def pages(self, where: Filter) -> Iterator[Collection[Node]]:
        """Nodes in the order of their creation. Each page is a read of its own, so the caller may write between."""
        cursor = 0
        while True:
            with self.store.read() as tx:
                page = tx.nodes.page(where, cursor, _PAGE)
            if not page:
                return
            yield page.values()
            cursor = max(page)


class Area:
    """The base of the classes that a graph offers as `graph.skills`, `graph.code` and the like."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine


def _current_worktree() -> Worktree | None:
    with suppress(OSError):  # the current folder may have been deleted
        return linked_worktree_around(Path.cwd())
    return None
