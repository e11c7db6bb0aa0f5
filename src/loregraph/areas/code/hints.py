"""What the other matches of a search say about a piece of code: its callers, its class and its tests."""

import posixpath
from collections.abc import Sequence
from heapq import nlargest

from loregraph.engine.retrieval.matching import Match, joint_keyword
from loregraph.engine.retrieval.retriever import Features
from loregraph.language.patterns import lazy_pattern
from loregraph.store.protocol import Transaction

_CALLERS, _MOST_CALLS = 20, 500
_TEST_MARK = lazy_pattern(r"^test_|[._](?:test|spec)$|Tests?$")
_TEST_NAMES = ("test_{}", "{}_test", "{}.test", "{}_spec", "{}.spec", "{}Test", "{}Tests")
_STANDS_FOR_ITS_FOLDER = ("__init__", "index", "mod", "tests")


def hints(tx: Transaction, matches: Sequence[Match]) -> list[Features]:
    """Returns the features of each match."""
    by_node = {match.passage.node_id: match for match in sorted(matches, key=lambda match: match.strength)}
    called = _called(tx, [match for match in by_node.values() if match.passage.lane == "code"])
    tested: dict[str, float] = {}
    for match in by_node.values():
        if match.passage.lane == "test":
            name = subject_of_test(match.passage.path)
            tested[name] = max(tested.get(name, 0.0), match.strength)
    return [
        _of_owner(match, by_node.get(match.passage.parent or ""))
        | {
            "linked.caller": called.get(match.passage.node_id, 0.0),
            "path.tested": tested.get(folder_and_name(match.passage.path)[1], 0.0),
        }
        for match in matches
    ]


def folder_and_name(path: str) -> tuple[str, str]:
    """The name has no extension. `cart/index.ts` is named `cart`."""
    folder, _, name = posixpath.splitext(path)[0].rpartition("/")
    if name in _STANDS_FOR_ITS_FOLDER:
        folder, _, name = folder.rpartition("/")
    return folder, name


def subject_of_test(path: str) -> str:
    """Returns the name of the file that it probably tests, as `folder_and_name` gives it."""
    return _TEST_MARK.sub("", folder_and_name(path)[1])


def names_of_tests(path: str) -> list[str]:
    """Returns the names, with their extension, that the file of its tests may have."""
    name, extension = posixpath.splitext(posixpath.basename(path))
    return [pattern.format(name) + extension for pattern in _TEST_NAMES]


def _called(tx: Transaction, matches: Sequence[Match]) -> dict[str, float]:
    """The strength of each symbol's best caller. What matches a question often leaves the work to a helper."""
    callers = {one.passage.node_id: one.strength for one in nlargest(_CALLERS, matches, key=lambda one: one.strength)}
    edges = tx.edges.of(callers, "out", relations=["calls", "references"], limit=_MOST_CALLS)
    return {edge.to_id: callers[edge.from_id] for edge in sorted(edges, key=lambda edge: callers[edge.from_id])}


def _of_owner(match: Match, owner: Match | None) -> Features:
    """A question often describes a method by its class."""
    if not owner or owner.passage.kind == "file":
        return {}
    return {
        "whole.owner": joint_keyword([match, owner]) - match.keyword,
        "prior.nested": float(owner.passage.kind != "class"),
    }
