"""Finds the commits of files, and the files of commits, in the graph alone."""

from collections.abc import Collection

from loregraph.areas.code import TOUCHES
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction


def files_of(tx: Transaction, commits: Collection[str]) -> dict[str, list[str]]:
    """For the id of each commit that has any, the ids of the living files that it changed."""
    found: dict[str, list[str]] = {}
    for edge in tx.edges.of(commits, "out", relations=[TOUCHES], origin="inferred"):
        found.setdefault(edge.from_id, []).append(edge.to_id)
    return found


def commits_of(tx: Transaction, files: Collection[str]) -> list[Node]:
    """The commits that changed one of the files with these ids, the newest first, without archived ones."""
    edges = tx.edges.of(files, "in", relations=[TOUCHES], origin="inferred")
    ids = tx.nodes.ids(Filter(ids=tuple({edge.from_id for edge in edges})))
    nodes = tx.nodes.get(ids)
    return sorted((nodes[id] for id in ids), key=lambda commit: commit.date, reverse=True)
