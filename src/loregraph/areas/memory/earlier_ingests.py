"""Marks the chats that `ingest` read into a graph of format 1, which does not say how a turn came in.

A chat counts as ingested if a walk of an ingested folder reaches its file, unless a hook or the profile shows it to be
the person's. That is a presumption, so nothing is deleted, now or with the file, and an import restores what it did.
"""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from loregraph.areas.memory import OCCURRENCES, PRESUMED, tasks, traits
from loregraph.areas.memory.turns import Message, turn_id
from loregraph.engine.core import Engine
from loregraph.engine.ingest import folders
from loregraph.engine.lookups import nodes_in
from loregraph.engine.sources import coverage, ledger, roots
from loregraph.engine.write.writer import Writer, replace_derived
from loregraph.model.batches import batches
from loregraph.model.errors import LoregraphError, Unavailable
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import SYSTEM
from loregraph.model.nodes import INGESTED, LIVING, Node, Source, as_ingested
from loregraph.store.protocol import Transaction
from loregraph.system.git_files import excluded
from loregraph.system.worktrees import worktree_at

_BATCH = 500


def mark(engine: Engine) -> None:
    with engine.store.read() as tx:
        conversations = tx.nodes.get(tx.nodes.ids(Filter(kinds=("conversation",), lifecycles=LIVING))).values()
        sources = _ingested(engine, tx, {node.source for node in conversations if node.source})
        sources -= _read_by_name(tx, sources)
        tops = {root.name: root.folder for root in roots.registered(engine, tx)}
    if sources:
        sources -= _imported(engine) | _ignored_by_git(tops, sources)
    for conversation in conversations:
        if conversation.source in sources:
            _mark_conversation(engine, conversation)


def _ingested(engine: Engine, tx: Transaction, chats: set[Source]) -> set[Source]:
    """A team's graph keeps no list of ingested folders. There, a root with code or documents was ingested."""
    if not engine.shared:
        places = [(folder.root, folder.inner) for folder in folders.ingested(engine, tx)]
    else:
        places, with_chats = [], {chat.root for chat in chats}
        for root in (root for root in roots.registered(engine, tx) if root.whole and root.name in with_chats):
            if named := coverage.named_in(tx, root.name):  # it was copied from a file, and is judged as that would be
                places += [(root.name, inner) for inner in named if root.folder.is_dir()]
            elif _is_in_use(tx, root) and _has_extracted_nodes(tx, root.name):
                places.append((root.name, ""))
    return {
        chat
        for chat in chats
        if any(chat.root == root and PurePosixPath(chat.path).is_relative_to(inner) for root, inner in places)
    }


def _is_in_use(tx: Transaction, root: roots.Root) -> bool:
    """A folder that is not there counts in no graph. But a team's repository may be cloned on other machines only."""
    return bool(root.repository) or any(os.path.isfile(root.folder / s.path) for s in ledger.readings(tx, root.name))


def _has_extracted_nodes(tx: Transaction, root: str) -> bool:
    return any(tx.nodes.ids(Filter(origin="extracted", source=source), 1) for source in ledger.readings(tx, root))


def _read_by_name(tx: Transaction, chats: set[Source]) -> set[Source]:
    readings = {chat: ledger.readings(tx, chat.root, chat.path).get(chat) for chat in chats}
    return {chat for chat, reading in readings.items() if reading and (reading.named or reading.own)}


def _ignored_by_git(tops: Mapping[str, Path], chats: set[Source]) -> set[Source]:
    """They came with no clone. The ledger no longer says how such a file was read, if it has been deleted since."""
    found = set()
    for root in {chat.root for chat in chats}:
        with suppress(Unavailable):
            if worktree_at(tops[root]):
                paths = excluded(tops[root], [chat.path for chat in chats if chat.root == root])
                found |= {Source(root, path) for path in paths}
    return found


def _imported(engine: Engine) -> set[Source | None]:
    """The files that the profile has learned from."""
    try:
        taught = traits.teaching_turns(engine)
    except LoregraphError:  # the brief says that the profile cannot be read
        return set()
    with engine.store.read() as tx:
        return {turn.source for turn in tx.nodes.get(taught).values()}


def _mark_conversation(engine: Engine, conversation: Node) -> None:
    with engine.store.read() as tx:
        ids = tx.nodes.ids(Filter(parents=(conversation.id,), lifecycles=LIVING, without_prop=INGESTED))
        turns = list(tx.nodes.get(ids).values())
        live = _live(tx, conversation.id, turns)
        hooked = {source for source in {turn.source for turn in live} if source and _is_a_transcript(tx, source)}
    own = {turn.id for turn in live} | {turn.id for turn in turns if turn.source is None or turn.source in hooked}
    nodes = [turn for turn in turns if turn.id not in own]
    if not own and INGESTED not in conversation.props:
        nodes.append(conversation)
    writer = Writer(engine, automatic=True)
    for batch in batches(nodes, _BATCH):
        drafts = [writer.edit(node, as_ingested(node), minor=True) for node in batch]
        with engine.store.write() as tx:
            writer.save(tx, drafts)
            present = tx.nodes.get([node.id for node in batch])
            tx.records.put(PRESUMED, dict.fromkeys(present))
            _undo(writer, tx, present.keys(), {node.id for node in nodes})


def _live(tx: Transaction, conversation: str, turns: Sequence[Node]) -> list[Node]:
    keys = [turn_id(conversation, Message(turn.props.get("role", ""), turn.body)) for turn in turns]
    counts = tx.records.get(OCCURRENCES, keys)
    return [turn for turn, key in zip(turns, keys, strict=True) if key in counts and "live" in counts[key].value]


def _is_a_transcript(tx: Transaction, source: Source) -> bool:
    return any(reading.grows for reading in ledger.readings(tx, source.root, source.path).values())


def _undo(writer: Writer, tx: Transaction, turns: Collection[str], whole: set[str]) -> None:
    """Takes back what these turns did outside their conversation, `whole`, and sets aside the tasks they opened."""
    superseding = [edge for edge in tx.edges.of(turns, "out", relations=["supersedes"]) if edge.author == SYSTEM]
    replace_derived(tx, [edge for edge in superseding if edge.to_id not in whole], ())
    for edge in tx.edges.of(turns, "out", relations=["resolves"], origin="inferred"):
        task = tx.nodes.get([edge.to_id])[edge.to_id]
        openers = {made.to_id for made in tx.edges.of([task.id], "out", relations=["derived_from"])}
        if task.updated_by == SYSTEM and openers.isdisjoint(whole):
            tasks.set_status(writer, tx, task, "open", task.updated_at)
    made = tuple(edge.from_id for edge in tx.edges.of(turns, "in", relations=["derived_from"]))
    if made:
        opened = nodes_in(tx, replace(tasks.OPEN, ids=made))
        writer.set_lifecycle(tx, [task.id for task in opened if task.updated_by == SYSTEM], "archived")
