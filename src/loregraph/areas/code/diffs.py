"""The impact of what has changed in a git worktree.

Files are compared here and not by `git diff`, which would run the filters that a repository's settings name. They
are compared by their fingerprints, so a change of comments or layout affects nothing.
"""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from loregraph.areas.code import LANGUAGES
from loregraph.areas.code.facts import FILE, MODULE
from loregraph.areas.code.identity import code_id, file_key
from loregraph.areas.code.impact import Named, spread
from loregraph.areas.code.parsing.parse import Parsed
from loregraph.areas.code.reading import parsed
from loregraph.areas.code.resolving.run import edges_of, outdated, stored_project, what_was_seen
from loregraph.areas.code.resolving.view import View
from loregraph.areas.code.results import Impact
from loregraph.engine.core import Engine
from loregraph.engine.ingest.ignoring import Rules, rules_down_to
from loregraph.engine.ingest.reading import ending
from loregraph.engine.sources import ledger, roots
from loregraph.engine.worktrees.registry import folder_in_worktree
from loregraph.engine.write.anchors import difference
from loregraph.engine.write.refs import ref_of
from loregraph.language.decoding import clean, decode
from loregraph.model import limits
from loregraph.model.errors import InvalidInput, NotFound, quoted
from loregraph.model.nodes import Edge, Source
from loregraph.model.results import Change, Happening
from loregraph.store.protocol import Transaction
from loregraph.system.git import GitFailed, git
from loregraph.system.git_files import PathSet, list_files
from loregraph.system.worktrees import worktree_around, worktree_at


class _Edit(NamedTuple):
    source: Source
    location: Path
    before: Parsed | None
    after: Parsed | None


def of_diff(engine: Engine, base: str | None, depth: int, limit: int) -> Impact:
    edits = [edit for root, folder in _repositories(engine) for edit in _edits(root, folder, base)]
    rooted = len({edit.source.root for edit in edits}) > 1
    changes, changed, removed, old_facts = [], list[Named](), set(), {}
    for edit in edits:
        found = dict(_changes(edit))
        changes += [Change(ref_of(edit.source, name, rooted=rooted), change) for name, change in found.items()]
        changed += [(edit.source, name) for name in _with_parts(edit, found)]
        if edit.before and (names := [name for name, change in found.items() if change == "removed"]):
            removed |= {code_id(file_key(edit.source), name) for name in names}
            old_facts[file_key(edit.source)] = edit.before.facts
    with engine.store.read() as tx:
        lost: list[Edge] = []
        if removed:  # what still calls them has lost its edges, if the graph is current
            project = stored_project(tx, old_facts)
            views = (View(project, file) for file in outdated(project, what_was_seen(tx)))
            lost = [edge for view in views for edge in edges_of(view) if edge.to_id in removed]
        impact = spread(tx, changed, removed, lost, depth, limit)
        behind = [edit.source.path for edit in edits if _is_behind(tx, edit)]
    if behind:
        files = f"{behind[0]} and others" if len(behind) > 1 else behind[0]
        impact.warnings.append(f"{files} changed after the last ingest, so new calls are missing")
    return replace(impact, changes=changes)


def _repositories(engine: Engine) -> list[tuple[str, Path]]:
    """The one around the current folder, or else all that have been ingested."""
    with engine.store.read() as tx:
        folders = {root.name: folder_in_worktree(engine, root) for root in roots.registered(engine, tx)}
    known = [(name, folder) for name, folder in folders.items() if folder and worktree_at(folder)]
    if not known:
        raise NotFound("no git repository has been ingested, so there is no diff; name a symbol or a file")
    here = worktree_around(Path.cwd())
    return [(name, folder) for name, folder in known if here and here.folder == folder] or known


def _edits(root: str, folder: Path, base: str | None) -> Iterator[_Edit]:
    blobs = _blobs(folder, base)
    listing = list_files(folder)
    rules = Rules(PathSet(folder, [*blobs, *listing.tracked.paths]), listing.untracked)
    for path in sorted({*blobs, *listing.tracked.paths, *listing.untracked.paths}):
        if ending(path) not in LANGUAGES:
            continue
        now, blob = _content(folder / path), blobs.get(path)
        changed = now is None or blob is None or _blob_id(now, blob) != blob
        if changed and rules_down_to(folder, folder / path, rules):
            before = _parsed(path, git(folder, "cat-file", "blob", blob)) if blob else None
            yield _Edit(Source(root, clean(path)), folder / path, before, None if now is None else _parsed(path, now))


def _blobs(folder: Path, base: str | None) -> dict[str, str]:
    """The ids of the files in the commit to compare with. Before the first commit there are none."""
    if base is None and not git(folder, "rev-list", "--ignore-missing", "-n1", "HEAD", "--"):
        return {}
    try:
        commit = git(folder, "merge-base", "--end-of-options", clean(base or "HEAD"), "HEAD").decode().strip()
    except GitFailed:
        raise NotFound(f"{quoted(base)} is no branch or commit that shares history with HEAD in {folder}") from None
    entries = (entry.partition(b"\t") for entry in git(folder, "ls-tree", "-rz", commit).split(b"\0"))
    return {os.fsdecode(path): about.split()[2].decode() for about, _, path in entries if about.startswith(b"100")}


def _content(location: Path) -> bytes | None:
    with suppress(OSError):
        if location.is_file() and not location.is_symlink():
            return location.read_bytes()
    return None


def _blob_id(content: bytes, like: str) -> str:
    return hashlib.new("sha1" if len(like) == 40 else "sha256", b"blob %d\0%s" % (len(content), content)).hexdigest()


def _parsed(path: str, content: bytes) -> Parsed | None:
    """None for a file that ingest skips."""
    with suppress(InvalidInput):
        return parsed(path, decode(content), own_code=True) if len(content) <= limits.CODE_BYTES else None
    return None


def _changes(edit: _Edit) -> Iterator[tuple[str, Happening]]:
    before, after = ({symbol.qualname: symbol for symbol in side.symbols} if side else {} for side in edit[2:])
    for name in after | before:
        old, new = before.get(name), after.get(name)
        if old is None or new is None:
            yield name, "added" if new else "removed"
        elif structural := difference(old._asdict(), new._asdict()):
            yield name, structural
        elif name == FILE and _imports_differ(edit):
            yield name, "body"
        elif old.body != new.body and "⋯" not in new.body:
            yield name, "cosmetic"


def _imports_differ(edit: _Edit) -> bool:
    """Whether a name is now imported from elsewhere, or no more. A new one matters only to the code that uses it."""
    if not edit.before or not edit.after:
        return False
    before, after = (side.facts.scopes[FILE].names for side in (edit.before, edit.after))
    words = set(re.findall(r"\w+", " ".join(symbol.body for symbol in edit.after.symbols)))
    return any(
        chain[0] == MODULE and chain not in after.get(name, ()) and (name in words or not name.isidentifier())
        for name, chains in before.items()
        for chain in chains
    )


def _with_parts(edit: _Edit, changes: Mapping[str, Happening]) -> list[str]:
    """What has really changed. A variable or field may be read by any symbol beside it, so those count too."""
    changed = dict.fromkeys(name for name, change in changes.items() if change != "cosmetic")
    for symbol in edit.after.symbols if edit.after else ():
        if symbol.parent in changed:
            changed[symbol.qualname] = None
    return list(changed)


def _is_behind(tx: Transaction, edit: _Edit) -> bool:
    reading = ledger.readings(tx, edit.source.root, edit.source.path).get(edit.source)
    now = ledger.digest_of_file(edit.location) if _content(edit.location) is not None else None
    return now != (reading and reading.digest)
