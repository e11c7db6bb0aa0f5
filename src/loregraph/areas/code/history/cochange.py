"""Finds the files that usually change with others. benchmarks/history.py measures the thresholds."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from loregraph.areas.code import FILE_KINDS
from loregraph.areas.code.history import lookups
from loregraph.areas.code.results import CoChange
from loregraph.engine.write.refs import path_ref
from loregraph.language.names import exact_key
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node, Source
from loregraph.store.protocol import Transaction

RECENT = 30
"""How many of a file's latest commits count."""
MOST_FILES = 30
"""A commit with more says little about any two of them."""
_MOST_LISTED = 10
_MOST_CHANGED = 200


class Threshold(NamedTuple):
    support: int
    """The fewest commits that changed both files."""
    confidence: float
    """Their least share of the commits that changed the first."""


USUALLY = Threshold(4, 0.8)
OFTEN = Threshold(3, 0.25)


def partners(commits: Sequence[Collection[str]], threshold: Threshold) -> dict[str, int]:
    """Gets the files of some commits, and returns those that are in enough of them, each with in how many."""
    counts = Counter(file for files in commits for file in files)
    least = max(threshold.support, threshold.confidence * len(commits))
    return {file: count for file, count in counts.items() if count >= least}


def changing_with(
    tx: Transaction, commits: Mapping[str, Sequence[str]], besides: Collection[str], threshold: Threshold
) -> list[CoChange]:
    """The surest first. `commits` has the `telling` commits of each changed thing, by its ref.

    The files with the ids in `besides` are left out.
    """
    files = lookups.files_of(tx, {id for ids in commits.values() for id in ids})
    found = [
        (id, ref, count, len(ids))
        for ref, ids in commits.items()
        for id, count in partners([files.get(commit, ()) for commit in ids], threshold).items()
        if id not in besides
    ]
    paths = {label.id: path_ref(label) for label in tx.nodes.labels(Filter(ids=tuple(one[0] for one in found)))}
    best: dict[str, CoChange] = {}
    for id, ref, count, total in sorted(found, key=lambda one: (-one[2] / (one[3] + 1), paths.get(one[0], ""), one[1])):
        if id in paths:
            best.setdefault(id, CoChange(paths[id], ref, count, total))
    return list(best.values())[:_MOST_LISTED]


def telling(commits: Sequence[Node]) -> list[str]:
    """The ids of the latest of the commits, which come newest first, that are small enough to count."""
    return [commit.id for commit in commits if commit.props["files"] <= MOST_FILES][:RECENT]


def missing_from(tx: Transaction, changed: Collection[Source], cosmetic: Collection[Source] = ()) -> list[CoChange]:
    """The files that usually change with the `changed` ones, and have not changed, not even in a `cosmetic` way."""
    keys = [exact_key(str(source)) for source in (*changed, *cosmetic)]
    files = [label for labels in tx.nodes.named(keys).values() for label in labels if label.kind in FILE_KINDS]
    starts = [file for file in files if file.source in changed][:_MOST_CHANGED]
    commits = {path_ref(file): telling(lookups.commits_of(tx, [file.id])) for file in starts}
    return changing_with(tx, commits, {file.id for file in files}, USUALLY)
