"""What follows when a file is ignored or deleted, beyond the loss of its extracted nodes.

An ignored file leaves no text behind. The stated parts of a deleted file, such as a chat's turns, go only if git can
bring them back, and those that may be the person's never go. Each departure is noted before the ledger forgets its
file, and dealt with once the other files are read: one may have its parts now.
"""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from posixpath import basename
from typing import Any, Literal

from loregraph.engine.core import Engine
from loregraph.engine.ingest import moves, removing
from loregraph.engine.ingest.planning import OUTLIVED
from loregraph.engine.ingest.screening import readers_for
from loregraph.engine.manifest import Belonging, Write
from loregraph.engine.sources import ledger
from loregraph.engine.sources.ledger import DEPARTED, Reading
from loregraph.engine.sources.roots import Placement
from loregraph.engine.worktrees import following_files, main_view
from loregraph.engine.write import erasure, scrubbing
from loregraph.engine.write.storage import spoken_of
from loregraph.model.errors import Unavailable
from loregraph.model.filters import Filter
from loregraph.model.ids import digest_of
from loregraph.model.nodes import LIVING, Source
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label
from loregraph.system.git_files import stored_versions
from loregraph.system.worktrees import worktree_at

_OVERLAPS = "overlaps"
"""For a file, the other files that have some of the parts which count as its own."""
Cause = Literal["ignored", "moved", "in git", "deleted"]
"""A file is `moved` if it was deleted, and an ignored one has its text."""
_HIDDEN = ("ignored", "moved")
_MOST_COMPARED = 200  # nodes of a file
_WHY = {"person": "yours", "unknown": "from an older graph, and may be yours"}


def note_overlaps(tx: Transaction, pairs: Collection[tuple[Source, Source]]) -> None:
    """Each pair is a file, and the one that it has taken over parts from."""
    for new, old in pairs:
        known = tx.records.get(_OVERLAPS, [str(new), str(old)]).values()
        others = {str(old), *(other for record in known for other in record.value)} - {str(new)}
        tx.records.put(_OVERLAPS, {str(new): sorted(others)})


def note(
    engine: Engine,
    guard: Write,
    placement: Placement,
    gone: Mapping[Source, Reading],
    ignored: Collection[Source] = (),
    ignored_paths: Collection[str] = (),
) -> dict[Source, Reading]:
    """Notes the departure of files from a root. Returns new readings for the files that may have their parts too."""
    causes: dict[Source, Cause] = dict.fromkeys(ignored, "ignored")
    deleted = {source: last for source, last in gone.items() if source not in causes}
    holders = [source for source in deleted if _may_have_stated_parts(engine, placement, source)]
    parts: dict[str, Source] = {}
    if holders:
        with engine.store.read() as tx:
            parts = _stated_parts(tx, holders)
    for source in set(parts.values()):
        in_git = source.root == placement.root.name and _git_has(placement.top, source.path, gone[source])
        causes[source] = "in git" if in_git else "deleted"
    if deleted and ignored_paths:
        causes.update(dict.fromkeys(_moved(engine, placement, deleted, parts, ignored_paths), "moved"))
    if not causes:
        return {}
    with engine.store.write() as tx:
        guard(tx)
        hidden: list[str] = []
        for source, cause in causes.items():  # the edges that lead to what was derived go with the extracted nodes
            own = tx.nodes.ids(Filter(origin="extracted", source=source, lifecycles=None))
            derived = erasure.with_dependants(engine, tx, own, "inferred")[len(own) :]
            tx.records.put(DEPARTED, {str(source): {"cause": cause, "derived": derived}})
            if cause in _HIDDEN:
                hidden += own
        if hidden:  # most of them are dropped before the departure is dealt with
            erasure.tell_areas(engine, tx, tx.nodes.get(hidden).values(), asked=False)
        return _distrust_overlapping(tx, [source for source, cause in causes.items() if cause != "deleted"])


def finish(engine: Engine, guard: Write, *, settled: bool) -> list[str]:
    """Deals with the noted departures, also those of an ingest that was killed. Returns warnings.

    A moved file waits until the ingest has `settled`: it may have been renamed, and the ignored one be a mere copy.
    """
    with engine.store.read() as tx:
        if not _due(tx, settled):
            return []
    with engine.store.write() as tx, following_files(tx):
        guard(tx)
        due = _due(tx, settled)
        still_read = tx.records.get(ledger.FILES, due)
        notes = {_source(key): noted for key, noted in due.items() if key not in still_read}
        in_main = main_view(tx).records.get(ledger.FILES, due)  # parts are shared, and stay while it has the file
        parts = _stated_parts(tx, [source for source in notes if str(source) not in in_main])
        belongings = removing.belongings(engine, tx, parts)
        going = {
            id: source
            for id, source in parts.items()
            if belongings[id] == "file" and notes[source]["cause"] != "deleted"
        }
        hidden = {source for source, noted in notes.items() if noted["cause"] in _HIDDEN}
        ids = [id for id, source in going.items() if source in hidden]
        for source in hidden:
            ids += tx.nodes.ids(Filter(origin="extracted", source=source, lifecycles=None))
            ids += notes[source]["derived"]
        erased = [_erased_warning(source, labels, hidden) for source, labels in _by_file(tx, going).items()]
        spared = removing.remove(engine, tx, ids, "(ignored)")
        removing.remove(engine, tx, [id for id, source in going.items() if source not in hidden], "(deleted)")
        if hidden or going:
            scrubbing.note_owed(engine, tx, [])  # for the graph's own file: nothing outside it is to go with them
        tx.records.delete(DEPARTED, due)
        tx.records.delete(_OVERLAPS, [str(source) for source in notes])
        staying = {id: belonging for id, belonging in belongings.items() if id not in going}
        return [
            *erased,
            *_staying_warnings(tx, staying, hidden),
            *(
                f"{node.kind} {node.id} was made from an ignored file, and stays because it was edited; "
                f'to erase it, run "loregraph forget {node.id}"'
                for node in spared
            ),
        ]


def _due(tx: Transaction, settled: bool) -> dict[str, Any]:
    notes = {key: record.value for key, record in tx.records.all(DEPARTED).items()}
    return {key: noted for key, noted in notes.items() if settled or noted["cause"] != "moved"}


def _may_have_stated_parts(engine: Engine, placement: Placement, source: Source) -> bool:
    """A file that only a linked worktree lacks has not departed, since all worktrees share the parts.

    Nor has one that is still there, in a root that this one takes over.
    """
    root, top, absorbed = placement
    if source.root == root.name:
        remains = top != root.folder and os.path.isfile(root.folder / source.path)
    else:
        remains = all(os.path.isfile(other.folder / source.path) for other in absorbed if other.name == source.root)
    return not remains and not all(reader.alone for reader in readers_for(engine, basename(source.path)))


def _moved(
    engine: Engine,
    placement: Placement,
    deleted: Mapping[Source, Reading],
    parts: Mapping[str, Source],
    ignored_paths: Collection[str],
) -> list[Source]:
    """Ignored folders are searched only for the files that would leave text behind."""
    ids: dict[Source, list[str]] = {}
    for id, source in parts.items():
        ids.setdefault(source, []).append(id)
    with engine.store.read() as tx:
        for source in deleted:
            own = tx.nodes.ids(Filter(origin="extracted", source=source, lifecycles=None))
            if own and spoken_of(tx, tx.nodes.get(own).values()):
                ids[source] = own
        sought = {source: deleted[source] for source in ids if source.root == placement.root.name}
        sought = {source: last for source, last in sought.items() if not last.named}
        texts = {
            source: "\n".join(node.body for node in tx.nodes.get(ids[source][:_MOST_COMPARED]).values())
            for source in sought
        }
    found = moves.into_ignored(placement.top, ignored_paths, sought, texts) if sought else {}
    return [source for source, file in found.items() if not _is_a_copy(placement.top, source, sought[source], file)]


def _is_a_copy(top: Path, source: Source, last: Reading, file: Path) -> bool:
    """Such as a build leaves of a file that another branch has. A move keeps the inode."""
    with suppress(OSError):
        return last.inode not in (None, file.stat().st_ino) and _git_has(top, source.path, last)
    return False


def _stated_parts(tx: Transaction, sources: Collection[Source]) -> dict[str, Source]:
    """The file of each stated part that was last read from one of these."""
    wanted = set(sources)
    labels = tx.nodes.labels(Filter(origin="stated", lifecycles=LIVING))
    return {label.id: label.source for label in labels if label.parent and label.source and label.source in wanted}


def _git_has(top: Path, path: str, last: Reading) -> bool:
    """Whether git has the file as it was last read. An older version would not bring all of its parts back."""
    with suppress(Unavailable):
        for content in stored_versions(top, path) if worktree_at(top) else ():
            if last.was_of(content) or last.was_of(content.replace(b"\n", b"\r\n")):  # as a checkout may convert it
                return True
    return False


def _distrust_overlapping(tx: Transaction, sources: Collection[Source]) -> dict[Source, Reading]:
    others = {other for record in tx.records.get(_OVERLAPS, list(map(str, sources))).values() for other in record.value}
    readings = {_source(key): Reading(**record.value) for key, record in tx.records.get(ledger.FILES, others).items()}
    distrusted = {
        source: reading.distrusted()._replace(state=None if reading.grows else reading.state)
        for source, reading in readings.items()
    }
    ledger.note(tx, distrusted)
    return distrusted


def _by_file(tx: Transaction, ids: Collection[str]) -> dict[Source, list[Label]]:
    found: dict[Source, list[Label]] = {}
    for label in tx.nodes.labels(Filter(ids=tuple(ids), lifecycles=LIVING)):
        if label.source:
            found.setdefault(label.source, []).append(label)
    return {source: found[source] for source in sorted(found, key=str)}


def _erased_warning(source: Source, parts: Sequence[Label], hidden: Collection[Source]) -> str:
    kind = parts[0].kind
    erased = f"1 ingested {kind} was" if len(parts) == 1 else f"{len(parts):,} ingested {kind}s were"
    return f"{source.path} {'is ignored' if source in hidden else 'is gone but still in git'}, so {erased} erased"


def _staying_warnings(tx: Transaction, staying: Mapping[str, Belonging], hidden: Collection[Source]) -> list[str]:
    """The same parts are reported once, however often their file comes and goes."""
    by_file = _by_file(tx, staying)
    reported = tx.records.get(OUTLIVED, list(map(str, by_file)))
    warnings = []
    for source, parts in by_file.items():
        key, kind = str(source), parts[0].kind
        report = {"parts": digest_of(*sorted(part.id for part in parts)), "ignored": source in hidden}
        if key in reported and reported[key].value == report:
            continue
        tx.records.put(OUTLIVED, {key: report})
        stay = f"its {kind} stays" if len(parts) == 1 else f"its {len(parts):,} {kind}s stay"
        owners = {staying[part.id] for part in parts}
        why = "" if "file" in owners else f" ({_WHY[max(owners)]})"
        first, *others = tx.nodes.get({part.parent for part in parts if part.parent}).values()
        warnings.append(
            f"{source.path} is {'ignored' if source in hidden else 'gone'}, and {stay} in the graph{why}; "
            f'to erase them, run "loregraph forget {first.kind.upper() if others else first.id}"'
        )
    return warnings


def _source(key: str) -> Source:
    return Source(*key.split(":", 1))
