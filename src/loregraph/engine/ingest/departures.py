"""What follows when a file is ignored or deleted, beyond the loss of its extracted nodes.

An ignored file leaves no text behind. The turns of a deleted file go only if git can bring them back. Each departure
is noted before the ledger forgets its file, and dealt with once the other files are read: one may have its turns now.
"""

import os
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from posixpath import basename
from typing import Literal

from loregraph.engine import erasing, traces
from loregraph.engine.core import Engine
from loregraph.engine.entries import file_names
from loregraph.engine.ingest import ledger
from loregraph.engine.ingest.ledger import Reading
from loregraph.engine.ingest.planning import readers_for
from loregraph.engine.ingest.roots import Placement
from loregraph.engine.manifest import Write
from loregraph.engine.worktrees import following_files, main_view
from loregraph.engine.writing import stated_lifecycle
from loregraph.model.errors import Unavailable
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, SYSTEM, Edge, Node, Source
from loregraph.store.protocol import Transaction
from loregraph.store.values import Entry
from loregraph.system.git_files import stored_versions
from loregraph.system.worktrees import worktree_at

DEPARTED = "departed"
_OVERLAPS = "overlaps"
"""For a file, the other files that have some of the turns which count as its own."""
Cause = Literal["ignored", "in git", "deleted"]


def note_overlaps(tx: Transaction, pairs: Collection[tuple[Source, Source]]) -> None:
    """Each pair is a file, and the one that it has taken over turns from."""
    for new, old in pairs:
        known = tx.records.get(_OVERLAPS, [str(new), str(old)]).values()
        others = {str(old), *(other for record in known for other in record.value)} - {str(new)}
        tx.records.put(_OVERLAPS, {str(new): sorted(others)})


def note(
    engine: Engine, guard: Write, placement: Placement, gone: Mapping[Source, Reading], ignored: Collection[Source] = ()
) -> dict[Source, Reading]:
    """Notes the departure of files from a root. Returns new readings for the files that may have their turns too."""
    causes: dict[Source, Cause] = dict.fromkeys(ignored, "ignored")
    deleted = [source for source in gone if source not in causes and _may_have_turns(engine, placement, source)]
    if deleted:
        with engine.store.read() as tx:
            spoken = set(_turns_of(tx, deleted).values())
        for source in spoken:
            causes[source] = "in git" if _git_has(placement.top, source.path, gone[source]) else "deleted"
    if not causes:
        return {}
    with engine.store.write() as tx:
        guard(tx)
        for source, cause in causes.items():  # the edges that lead to what was derived go with the extracted nodes
            own = tx.nodes.ids(Filter(origin="extracted", source=source, lifecycles=None))
            derived = erasing.with_dependants(engine, tx, own, "inferred")[len(own) :]
            tx.records.put(DEPARTED, {str(source): {"cause": cause, "derived": derived}})
        return _distrust_overlapping(tx, [source for source, cause in causes.items() if cause != "deleted"])


def finish(engine: Engine, guard: Write) -> list[str]:
    """Deals with the noted departures, also those of an ingest that was killed. Returns warnings."""
    with engine.store.read() as tx:
        if not tx.records.all(DEPARTED):
            return []
    with engine.store.write() as tx, following_files(tx):
        guard(tx)
        records = tx.records.all(DEPARTED)
        still_read = tx.records.get(ledger.FILES, records)
        notes = {_source(key): record.value for key, record in records.items() if key not in still_read}
        causes = {source: noted["cause"] for source, noted in notes.items()}
        in_main = main_view(tx).records.get(ledger.FILES, records)  # turns are shared, and stay while it has the file
        turns = _turns_of(tx, [source for source in causes if str(source) not in in_main])
        if ignored := [source for source in notes if causes[source] == "ignored"]:
            ids = [id for id, source in turns.items() if causes[source] == "ignored"]
            for source in ignored:
                ids += tx.nodes.ids(Filter(origin="extracted", source=source, lifecycles=None))
                ids += notes[source]["derived"]
            traces.note_owed(engine, tx, _remove(engine, tx, ids, "(ignored)"))
        in_git = tx.nodes.get([id for id, source in turns.items() if causes[source] == "in git"]).values()
        if unedited := [turn.id for turn in in_git if turn.revision == 1 or turn.updated_by == SYSTEM]:
            _remove(engine, tx, unedited, "(deleted)")
        tx.records.delete(DEPARTED, records)
        tx.records.delete(_OVERLAPS, [str(source) for source in notes])
        return _warnings(tx, turns)


def _may_have_turns(engine: Engine, placement: Placement, source: Source) -> bool:
    """A file that only a linked worktree lacks has not departed, since all worktrees share the turns."""
    root, top, _ = placement
    if source.root != root.name or (top != root.folder and os.path.isfile(root.folder / source.path)):
        return False
    return not all(reader.alone for reader in readers_for(engine, basename(source.path)))


def _turns_of(tx: Transaction, sources: Collection[Source]) -> dict[str, Source]:
    """The file of each stated part that was last read from one of these."""
    wanted = set(sources)
    labels = tx.nodes.labels(Filter(origin="stated", lifecycles=LIVING))
    return {label.id: label.source for label in labels if label.parent and label.source and label.source in wanted}


def _git_has(top: Path, path: str, last: Reading) -> bool:
    """Whether git has the file as it was last read. An older version would not bring all of its turns back."""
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


def _remove(engine: Engine, tx: Transaction, ids: Collection[str], title: str) -> Collection[Node]:
    """With what the system has derived from them, and the conversations that they leave empty. Returns them all.

    Those that someone has linked, hidden or marked stay as blanks, so that this comes back with them.
    """
    going = set(ids)
    parents = {node.parent for node in tx.nodes.get(ids).values() if node.parent and node.origin == "stated"}
    staying = tx.nodes.labels(Filter(parents=tuple(parents), lifecycles=LIVING))
    empty = parents - {label.parent for label in staying if label.id not in going}
    all_ids = erasing.with_dependants(engine, tx, [*ids, *empty], "inferred")
    erasing.tell_areas(engine, tx, tx.nodes.get(all_ids).values())
    nodes = tx.nodes.get(all_ids).values()  # a turn is no longer archived when its summary goes
    read = {node.id for node in nodes if node.source}
    edges = [edge for edge in tx.edges.of(read, origin="stated") if not _follows_from_text(edge, read)]
    linked = {end for edge in edges for end in (edge.from_id, edge.to_id)}
    kept = [node for node in nodes if node.id in read and (node.id in linked or _is_marked(node))]
    blanks = [Entry(erasing.blank(node, title), names=[] if node.parent else file_names(node)) for node in kept]
    erasing.erase(tx, nodes, blanks, edges)
    return nodes


def _follows_from_text(edge: Edge, going: Collection[str]) -> bool:
    return edge.from_id in going and "named" in edge.props


def _is_marked(node: Node) -> bool:
    return node.lifecycle == "gone" or node.permanent or stated_lifecycle(node) != "active"


def _warnings(tx: Transaction, turns: Mapping[str, Source]) -> list[str]:
    staying = tx.nodes.labels(Filter(ids=tuple(turns), lifecycles=LIVING))
    counts = Counter(turns[label.id] for label in staying)
    conversations: dict[Source, set[str | None]] = {}
    for label in staying:
        conversations.setdefault(turns[label.id], set()).add(label.parent)
    warnings = []
    for source, count in sorted(counts.items()):
        first, *others = conversations[source]
        ref = "CONVERSATION" if others else first
        stay = "its turn stays" if count == 1 else f"its {count:,} turns stay"
        warnings.append(f'{source.path} is gone, and {stay} in the graph; to erase them, run "loregraph forget {ref}"')
    return warnings


def _source(key: str) -> Source:
    return Source(*key.split(":", 1))
