"""The impact of what has changed in a git worktree.

Files are compared here and not by `git diff`, which would run the filters that a repository's settings name. They
are compared by their fingerprints, so a change of comments or layout affects nothing.
"""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from loregraph.areas.code.facts import FILE, MODULE
from loregraph.areas.code.history import cochange
from loregraph.areas.code.identity import code_id, file_key
from loregraph.areas.code.impact import Named, spread
from loregraph.areas.code.parsing.parse import Parsed
from loregraph.areas.code.reading import language_of, parsed
from loregraph.areas.code.resolving.run import edges_of, outdated, stored_project, what_was_seen
from loregraph.areas.code.resolving.view import View
from loregraph.areas.code.results import Impact
from loregraph.areas.code.texts.reading import fingerprint
from loregraph.engine.core import Engine
from loregraph.engine.ingest.ignoring import Rules, rules_down_to
from loregraph.engine.ingest.scanning import Found
from loregraph.engine.ingest.screening import Screen
from loregraph.engine.sources import ledger, roots
from loregraph.engine.worktrees.registry import folder_in_worktree
from loregraph.engine.write.anchors import difference
from loregraph.engine.write.refs import ref_of
from loregraph.language import exclusions
from loregraph.language.decoding import clean, decode
from loregraph.model import limits
from loregraph.model.errors import InvalidInput, NotFound, quoted
from loregraph.model.frozen import replace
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
    of_text: Happening | None = None
    """What has happened to it, if it is a text file, which is not parsed."""


def of_diff(engine: Engine, base: str | None, depth: int, limit: int) -> Impact:
    differing = [one for root, folder in _repositories(engine) for one in _edits(engine, root, folder, base)]
    edits = [one for one in differing if isinstance(one, _Edit)]
    documents = {one for one in differing if isinstance(one, Source)}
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
        sources = documents | {source for source, _ in changed}
        cochanges = cochange.missing_from(tx, sources, [edit.source for edit in edits])
        behind = [edit.source.path for edit in edits if not edit.of_text and _is_behind(tx, edit)]
    if not differing and base is None:
        impact.warnings.append("there is no uncommitted change to judge; for a branch's commits, give its base")
    if behind:
        files = f"{behind[0]} and others" if len(behind) > 1 else behind[0]
        impact.warnings.append(f"{files} changed after the last ingest, so new calls are missing")
    return replace(impact, changes=changes, cochanges=cochanges)


def _repositories(engine: Engine) -> list[tuple[roots.Root, Path]]:
    """The one around the current folder, or else all that have been ingested."""
    with engine.store.read() as tx:
        folders = {root: folder_in_worktree(engine, root) for root in roots.registered(engine, tx)}
    known = [(root, folder) for root, folder in folders.items() if folder and worktree_at(folder)]
    if not known:
        raise NotFound("no git repository has been ingested, so there is no diff; name a symbol or a file")
    here = worktree_around(Path.cwd())
    return [(root, folder) for root, folder in known if here and here.folder == folder] or known


def _edits(engine: Engine, root: roots.Root, folder: Path, base: str | None) -> Iterator[_Edit | Source]:
    """Of a document that has changed, it gives only the source."""
    blobs = _blobs(folder, base)
    listing = list_files(folder)
    rules = Rules(PathSet(folder, [*blobs, *listing.tracked.paths]), listing.untracked)
    paths = sorted({*blobs, *listing.tracked.paths, *listing.untracked.paths})
    with engine.store.read() as tx:
        known = ledger.readings(tx, root.name)
    screen = Screen(engine, roots.Placement(root, folder, []), folder, known, only_chats=False)
    files = screen.choose([Found(clean(path), str(folder / path), tracked=path in rules.tracked) for path in paths])
    for path in paths:
        source = Source(root.name, clean(path))
        is_left_out = source in known and known[source].reason in exclusions.LABELS
        if source not in files or is_left_out:
            continue
        is_document = not files[source][1][-1].for_projects
        if is_document and not (source in known and known[source].digest):
            continue
        now, blob = _content(folder / path), blobs.get(path)
        changed = now is None or blob is None or not _is_blob(now, blob)
        if changed and is_document:
            yield source
        elif changed and rules_down_to(folder, folder / path, rules):
            contents = (git(folder, "cat-file", "blob", blob) if blob else None, now)
            old, new = (_text(content, is_wanted=bool(files[source][0].waiver)) for content in contents)
            if language_of(path, new or old or ""):
                yield _Edit(source, folder / path, _parsed(path, old), _parsed(path, new))
            elif old != new:
                yield _Edit(source, folder / path, None, None, _change_of_text(path, old, new))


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


def _is_blob(content: bytes, blob: str) -> bool:
    """A checkout may have converted its line ends."""
    return _blob_id(content, blob) == blob or _blob_id(content.replace(b"\r\n", b"\n"), blob) == blob


def _blob_id(content: bytes, like: str) -> str:
    return hashlib.new("sha1" if len(like) == 40 else "sha256", b"blob %d\0%s" % (len(content), content)).hexdigest()


def _text(content: bytes | None, *, is_wanted: bool) -> str | None:
    """None for a file that ingest skips."""
    if content is not None and len(content) <= limits.CODE_BYTES:
        with suppress(InvalidInput):
            text = decode(content)
            return text if is_wanted or not exclusions.says_it_is_generated(text) else None
    return None


def _parsed(path: str, text: str | None) -> Parsed | None:
    with suppress(InvalidInput):
        return parsed(path, text, own_code=True) if text is not None and language_of(path, text) else None
    return None


def _change_of_text(path: str, old: str | None, new: str | None) -> Happening:
    if old is None or new is None:
        return "added" if old is None else "removed"
    return "cosmetic" if fingerprint(path, old) == fingerprint(path, new) else "body"


def _changes(edit: _Edit) -> Iterator[tuple[str, Happening]]:
    if edit.of_text:
        yield FILE, edit.of_text
    before, after = ({one.qualname: one for one in side.symbols} if side else {} for side in (edit.before, edit.after))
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
