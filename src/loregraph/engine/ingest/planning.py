"""Compares the files at a path with those that the graph knows."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.ingest.host_stores import of_other_projects
from loregraph.engine.ingest.scanning import Found, Scan, scan
from loregraph.engine.ingest.screening import Chosen, Screen
from loregraph.engine.sources import ledger, roots
from loregraph.engine.sources.coverage import inner_path
from loregraph.engine.sources.ledger import Reading
from loregraph.engine.sources.roots import Placement
from loregraph.engine.worktrees import registry
from loregraph.engine.write.erasure import is_blank
from loregraph.model.filters import Filter
from loregraph.model.ids import digest_of
from loregraph.model.nodes import LIVING, Source
from loregraph.model.results import Skipped

_NESTED = "nested roots"
OUTLIVED = "outlived files"
"""For a departed file, which of its stated parts were reported to stay, and whether it was ignored."""


class Plan(NamedTuple):
    placement: Placement
    files: Chosen
    known: dict[Source, Reading]
    gone: dict[Source, Reading]
    skipped: list[Skipped]
    repositories: list[Path]
    ignored: set[Source]
    """The files that are there and ignored, and of which the graph still has text."""
    ignored_paths: set[str]
    """All that the walk passed over."""
    removed: int
    """How many of the files that are `gone` had been read, and do not just pass to this root."""
    warnings: list[str]
    rules: str | None
    """A fingerprint of the ignore rules that the walk met. None if git did not say which files there are."""


def plan_for(engine: Engine, target: Path, *, asked: bool = True, own: bool = False) -> Plan:
    """A file that nobody has `asked` for is a host's transcript. It counts as named, and git is not started for it.

    With `own`, the target was given as the person's conversations.
    """
    root, top, absorbed = placement = roots.place(engine, target)
    with engine.store.read() as tx:
        known = ledger.readings(tx, root.name, inner_path(top, target))
        inner = {other: ledger.readings(tx, other.name) for other in absorbed}
    if asked or os.path.isdir(target):
        found = scan(top, target, [source.path for source, last in known.items() if last.tracked])
    else:
        found = Scan([Found(inner_path(top, target), str(target), named=True)])
    others = of_other_projects(engine, found.files) if os.path.isdir(target) else set()
    if others:
        found.files = [file for file in found.files if file not in others]
        found.unlisted += [file.path for file in others if Source(root.name, file.path) in known]
        found.warnings.append(f"files of an agent host that are not this project's were left out: {len(others):,}")
    screen = Screen(engine, placement, target, known, only_chats=(own or not asked) and not os.path.isdir(target))
    files = screen.choose([*_still_named(placement, known), *found.files])
    unlisted = tuple(found.unlisted)
    gone = {
        source: last for source, last in known.items() if source not in files and not source.path.startswith(unlisted)
    }
    ignored = {source for source, last in gone.items() if not last.named and _is_under(source.path, found.ignored)}
    if asked and found.ignored:
        earlier = _dropped_earlier(engine, root.name) - known.keys()
        ignored |= {one for one in earlier if _is_under(one.path, found.ignored) and os.path.isfile(top / one.path)}
    for readings in _in_ignored_repositories(engine, root.folder, found.ignored):
        gone |= readings
        ignored |= readings.keys()
    for readings in _in_removed_submodules(engine, placement, target):
        gone |= readings
    removed = sum(not last.reason for last in gone.values())
    for other, readings in inner.items():  # a reader's state goes with its file to the outer root
        for source, last in readings.items():
            outer = Source(root.name, inner_path(top, other.folder / source.path))
            known.setdefault(outer, Reading("", "", "", state=last.state))
            if source not in gone and not last.reason and not os.path.isfile(other.folder / source.path):
                removed += 1
        gone |= readings
    return Plan(
        placement,
        files,
        known,
        gone,
        found.skipped + screen.skipped,
        found.repositories,
        ignored,
        found.ignored,
        removed,
        found.warnings,
        digest_of(*found.rules) if found.has_git else None,
    )


def note_nested(engine: Engine, name: str, *, nested: bool) -> None:
    """Notes whether a root was last reached by the walk of a folder around it, whose rules then hold for it."""
    with engine.store.read() as tx:
        if bool(tx.records.get(_NESTED, [name])) == nested:
            return
    with engine.store.write() as tx:
        if nested:
            tx.records.put(_NESTED, {name: None})
        else:
            tx.records.delete(_NESTED, [name])


def _dropped_earlier(engine: Engine, root: str) -> set[Source]:
    """The files that may have left the ledger and not the graph: their parts stayed, or a tombstone has their text."""
    containers = tuple(kind.name for kind in engine.schema.kinds.values() if not kind.searchable)
    with engine.store.read() as tx:
        wholes = tx.nodes.labels(Filter(kinds=containers, origin="stated", lifecycles=LIVING))
        wholes = [label for label in wholes if label.source and label.source.root == root]
        listed = tx.records.get(ledger.FILES, [str(label.source) for label in wholes])
        parents = tuple(label.id for label in wholes if str(label.source) not in listed)
        parts = tx.nodes.labels(Filter(parents=parents, lifecycles=LIVING))
        tombstones = tx.nodes.get(tx.nodes.ids(Filter(origin="extracted", lifecycles=("gone",)))).values()
        reported = {key for key, record in tx.records.all(OUTLIVED, f"{root}:").items() if record.value["ignored"]}
    sources = {label.source for label in parts if str(label.source) not in reported}
    sources |= {node.source for node in tombstones if not is_blank(node)}
    return {source for source in sources if source and source.root == root}


def _in_ignored_repositories(engine: Engine, folder: Path, ignored: set[str]) -> list[dict[Source, Reading]]:
    with engine.store.read() as tx:
        nested = tx.records.all(_NESTED)
        inside = [r for r in roots.registered(engine, tx) if r.name in nested and r.folder.is_relative_to(folder)]
        return [ledger.readings(tx, r.name) for r in inside if _is_under(inner_path(folder, r.folder), ignored)]


def _in_removed_submodules(engine: Engine, placement: Placement, target: Path) -> list[dict[Source, Reading]]:
    """Those that a linked worktree has read, and has no more. In the main one, the root around takes them over."""
    if placement.top == placement.root.folder:
        return []
    folder = placement.root.folder / inner_path(placement.top, target)
    with engine.store.read() as tx:
        inside = [root for root in roots.registered(engine, tx) if root.folder.is_relative_to(folder)]
        removed = [root for root in inside if registry.folder_in_worktree(engine, root) is None]
        return [ledger.readings(tx, root.name) for root in removed if registry.is_own(engine, tx, root.name)]


def _is_under(path: str, paths: set[str]) -> bool:
    return not paths.isdisjoint([path, *map(str, PurePosixPath(path).parents)])


def _still_named(placement: Placement, known: dict[Source, Reading]) -> Iterator[Found]:
    """Git copies no ignored file into a linked worktree, which therefore gets the main one's."""
    for source in (source for source, last in known.items() if last.named):
        locations = (str(top / source.path) for top in (placement.top, placement.root.folder))
        location = next(filter(os.path.isfile, locations), None)
        if location and os.path.realpath(location) == location:
            yield Found(source.path, location, named=True)
