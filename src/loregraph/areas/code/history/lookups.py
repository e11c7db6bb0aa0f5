"""Finds the commits of files, and the files of commits, in the graph alone."""

from collections.abc import Collection

from loregraph.areas.code import TOUCHES
from loregraph.language.names import exact_key
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction


def files_at(tx: Transaction, paths: Collection[str]) -> list[str]:
    """The ids of the source and text files that have these paths, in any root."""
    named = tx.nodes.named([exact_key(path) for path in paths])
    return sorted(label.id for labels in named.values() for label in labels if label.kind == "file")


def files_of(tx: Transaction, commits: Collection[str]) -> dict[str, list[str]]:
    """For the id of each commit that has any, the ids of the living files that it changed."""
    found: dict[str, list[str]] = {}
    for edge in tx.edges.of(commits, "out", relations=[TOUCHES], origin="inferred"):
        found.setdefault(edge.from_id, []).append(edge.to_id)
    return found


def commit_ids_of(tx: Transaction, files: Collection[str]) -> set[str]:
    """The ids of the commits that changed one of the files with these ids."""
    return {edge.from_id for edge in tx.edges.of(files, "in", relations=[TOUCHES], origin="inferred")}


def commits_of(tx: Transaction, files: Collection[str]) -> list[Node]:
    """The commits that changed one of the files with these ids, the newest first, without archived ones."""
    ids = tx.nodes.ids(Filter(ids=tuple(commit_ids_of(tx, files))))
    nodes = tx.nodes.get(ids)
    return sorted((nodes[id] for id in ids), key=lambda commit: commit.date, reverse=True)
