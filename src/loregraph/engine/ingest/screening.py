"""Chooses each file's readers, and leaves out the files that tools wrote or that belong to other projects."""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from loregraph.engine.core import Engine
from loregraph.engine.ingest.reading import ending
from loregraph.engine.ingest.scanning import Found
from loregraph.engine.manifest import Reader
from loregraph.engine.sources.coverage import inner_path
from loregraph.engine.sources.ledger import Reading
from loregraph.engine.sources.roots import Placement
from loregraph.language import exclusions
from loregraph.language.secrets import is_secret_file
from loregraph.model.errors import Unavailable
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Source
from loregraph.model.results import Skipped
from loregraph.system.git_files import attributes
from loregraph.system.worktrees import worktree_at

_GENERATED, _VENDORED = "linguist-generated", "linguist-vendored"
_NAMED, _ATTRIBUTE, _ANCHORED = "named", "attribute", "anchored"

Chosen = dict[Source, tuple[Found, tuple[Reader, ...]]]


def readers_for(engine: Engine, name: str) -> tuple[Reader, ...]:
    """In the order in which they are tried."""
    if named := tuple(reader for reader in engine.readers if reader.names and re.fullmatch(reader.names, name)):
        return named
    suffix = ending(name)
    found = sorted((one for one in engine.readers if suffix in one.endings), key=lambda one: one.fallback)
    return tuple(found or (reader for reader in engine.readers if reader.fallback))


def may_be_read(engine: Engine, name: str) -> bool:
    """Whether a file of this name could be read at all."""
    last = readers_for(engine, name)[-1]
    return not last.declines or last.declines(name, True, True) != exclusions.BINARY


class Screen:
    """For the files at one target.

    Args:
        known: What the ledger has of them.
        only_chats: Whether the target is a file that was given as a conversation, and so is no fallback's.
    """

    def __init__(
        self, engine: Engine, placement: Placement, target: Path, known: Mapping[Source, Reading], *, only_chats: bool
    ) -> None:
        self._engine, self._target, self._known, self._only_chats = engine, target, known, only_chats
        self._root, self._top = placement.root.name, placement.top
        self._in_repository = worktree_at(self._top) is not None
        self._attributes: dict[str, dict[str, bool]] = {}
        self.skipped: list[Skipped] = []

    def choose(self, files: Sequence[Found]) -> Chosen:
        """Returns the files to read with their readers, and notes the others in `skipped`."""
        inside = posixpath.join(inner_path(self._top, self._target), "any")
        if self._in_repository and not self._only_chats:
            with suppress(Unavailable):  # the scan has warned of it
                self._attributes = attributes(self._top, [inside, *(f.path for f in files)], (_GENERATED, _VENDORED))
        is_named = not os.path.isdir(self._target) or (self._target != self._top and bool(self._by_path(inside)))
        chosen: Chosen = {}
        for file in files:
            if file.location.removesuffix("-wal").removesuffix("-shm") == self._engine.location:
                continue  # to open and close the graph's own files would drop this process's locks on them
            source = Source(self._root, file.path)
            waiver = "" if self._only_chats else self._waiver(source, is_named and self._engine.caller.by_person)
            choice = self._choice(file, waiver)
            if not isinstance(choice, str):
                chosen[source] = choice
            elif choice != exclusions.HIDDEN or file.location == str(self._target):
                self.skipped.append(Skipped(file.path, choice, failed=False))
        return chosen

    def _choice(self, file: Found, waiver: str) -> tuple[Found, tuple[Reader, ...]] | str:
        """Returns the file with its readers, or the reason to leave it out."""
        name = posixpath.basename(file.path)
        if is_secret_file(f"{self._top.name}/{file.path}"):
            return exclusions.SECRETS
        readers = readers_for(self._engine, name)
        if self._only_chats:
            readers = tuple(reader for reader in readers if not reader.fallback)
            return (file, readers) if readers else f"no reader for {ending(name)} files"
        last = readers[-1]
        declined = last.declines(file.path, file.tracked, self._in_repository) if last.declines else ""
        if declined == exclusions.BINARY:
            return declined
        # Outside a repository, a folder named "vendor" is likelier to hold contracts than code.
        reason = self._by_path(file.path) if self._in_repository or last.for_projects else ""
        if waiver:
            return file._replace(waiver=waiver, waived=bool(reason or declined)), readers
        if declined:
            file, readers = file._replace(declined=declined), readers[:-1]
        return (file, readers) if readers and not reason else reason or declined

    def _by_path(self, path: str) -> str:
        said = self._attributes.get(path, {})
        is_an_app = path.startswith("vendor/") and os.path.exists(self._top / "vendor/models.py")  # about vendors
        if said.get(_VENDORED, exclusions.is_vendored(path) and not is_an_app):
            return exclusions.VENDORED
        if _GENERATED in said:
            return exclusions.GENERATED if said[_GENERATED] else ""
        return exclusions.made_by_tool(path)

    def _waiver(self, source: Source, is_named: bool) -> str:
        """Returns why the file is to be read whatever its sort, or nothing."""
        last = self._known.get(source)
        if is_named or (last and last.waived == _NAMED):
            return _NAMED
        if self._attributes.get(source.path, {}).get(_GENERATED) is False and not self._by_path(source.path):
            return _ATTRIBUTE
        return _ANCHORED if last and source in self._anchored else ""

    @cached_property
    def _anchored(self) -> set[Source | None]:
        """The files that notes are about. They go on being read, or the notes would be told that they are gone."""
        with self._engine.store.read() as tx:
            targets = tuple({edge.to_id for edge in tx.edges.having(["about"], "stated")})
            labels = tx.nodes.labels(Filter(ids=targets, origin="extracted", lifecycles=LIVING)) if targets else []
        return {label.source for label in labels}
