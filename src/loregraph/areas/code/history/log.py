"""What is kept of the commits between ingests, and the edges that follow from it. It has no text and no path."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from loregraph.areas.code import LOGS, REVERTS, TOUCHES
from loregraph.areas.code.history import messages
from loregraph.areas.code.identity import path_key
from loregraph.model import limits
from loregraph.model.ids import digest_of
from loregraph.store.protocol import Transaction
from loregraph.system.git_log import Commit

Link = tuple[str, str]
"""A relation, and the key of a path or the hash of a commit."""


class Entry(NamedTuple):
    """A commit. Each path is given by its key."""

    linked: list[str]
    """The paths that it changed, or of very many, those that it added."""
    others: list[str]
    renames: list[list[str]]
    """Each an old path and a new one."""
    subject: str
    """A digest, by which a revert that quotes it finds it."""
    reverts: str
    """A hash or such a digest."""
    has_unknown_files: bool


@dataclass
class State:
    """Enough to tell that there is nothing to do."""

    head: str = ""
    inputs: str = ""
    """A digest of the settings and files that decide how commits are read."""
    folders: dict[str, str] = field(default_factory=dict)
    """Those that have been ingested, each with the fingerprint of its ignore rules."""


@dataclass
class Log:
    entries: dict[str, Entry] = field(default_factory=dict)
    """By hash, the newest first."""
    ignored: list[str] = field(default_factory=list)
    """The keys of the paths that are ignored or forgotten, unless a living file has them."""
    hidden: list[str] = field(default_factory=list)
    """Those of them that no living file had."""
    outside: list[str] = field(default_factory=list)
    """The keys of the paths in no ingested folder."""
    linked: dict[str, str] = field(default_factory=dict)
    """A digest of each stored commit's edges."""


def load_state(tx: Transaction, root: str) -> State:
    stored = tx.records.get(LOGS, [f"{root}:state"])
    return State(**stored[f"{root}:state"].value) if stored else State()


def load_log(tx: Transaction, root: str) -> Log:
    stored = tx.records.get(LOGS, [f"{root}:log"])
    if not stored:
        return Log()
    value = stored[f"{root}:log"].value
    return Log(**value | {"entries": {hash: Entry(*entry) for hash, *entry in value["entries"]}})


def save(tx: Transaction, root: str, state: State, log: Log) -> None:
    entries = [[hash, *entry] for hash, entry in log.entries.items()]  # a store need not keep the order of keys
    tx.records.put(LOGS, {f"{root}:state": vars(state), f"{root}:log": vars(log) | {"entries": entries}})


def distrust(tx: Transaction, root: str, hidden: Collection[str] = ()) -> None:
    """Makes the next ingest read every commit again. Until then, the paths with these keys are hidden too."""
    log = load_log(tx, root)
    save(tx, root, replace(load_state(tx, root), inputs=""), replace(log, hidden=[*log.hidden, *hidden]))


def delete(tx: Transaction, root: str) -> None:
    tx.records.delete(LOGS, [f"{root}:state", f"{root}:log"])


def entry_of(root: str, commit: Commit, *, is_noise: bool) -> Entry:
    """Noise has no paths, and so no node. Its renames still count."""
    changes = commit.changes or []
    renames = [[path_key(root, change.old_path), path_key(root, change.path)] for change in changes if change.old_path]
    if is_noise:
        return Entry([], [], renames, "", "", False)
    linked, others = list[str](), list[str]()
    for change in changes:
        is_linked = len(changes) <= limits.FILES_OF_A_COMMIT or change.status == "A"
        (linked if is_linked else others).append(path_key(root, change.path))
    reverted = messages.reverted_by(commit.message)
    if reverted.strip("0123456789abcdef"):
        reverted = digest_of(reverted)
    subject = digest_of(messages.subject_of(commit.message))
    return Entry(linked, others, renames, subject, reverted, commit.changes is None)


def links_of(
    entries: Mapping[str, Entry], living: Collection[str], left_out: Collection[str], *, with_unknown: bool
) -> dict[str, list[Link]]:
    """The links of each commit that is to be stored: one that changed a path which is `living` or not `left_out`.

    The entries come newest first. `with_unknown` is whether to store a commit whose files are not known.
    """
    links: dict[str, list[Link]] = {}
    for hash, linked, others in _as_named_today(entries, living):
        if any(key in living or key not in left_out for key in (*linked, *others)) or (
            with_unknown and entries[hash].has_unknown_files
        ):
            links[hash] = [(TOUCHES, key) for key in dict.fromkeys(linked) if key in living]
    hashes = list(links)
    for at, hash in enumerate(hashes):
        if named := entries[hash].reverts:
            earlier = (
                other for other in hashes[at + 1 :] if other.startswith(named) or entries[other].subject == named
            )
            if reverted := next(earlier, None):
                links[hash].append((REVERTS, reverted))
    return links


def _as_named_today(
    entries: Mapping[str, Entry], living: Collection[str]
) -> Iterator[tuple[str, list[str], list[str]]]:
    today: dict[str, str] = {}
    found = []
    for hash, entry in entries.items():
        found.append(
            (hash, [today.get(key, key) for key in entry.linked], [today.get(key, key) for key in entry.others])
        )
        today.update([(old, today.get(new, new)) for old, new in entry.renames])
    for hash, linked, others in found:  # a side branch may have changed a file after the main one renamed it
        yield hash, [key if key in living else today.get(key, key) for key in linked], others
