"""What the engine asks of a store. tests/store holds every store to it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

from loregraph.model.filters import Filter
from loregraph.model.nodes import Edge, Lifecycle, Node, Origin
from loregraph.store.rows import Row
from loregraph.store.values import Candidate, Change, Entry, Label, Record, Tie, Totals

if TYPE_CHECKING:
    from loregraph.language.embeddings import Vectors

Direction = Literal["out", "in", "both"]
Table = Literal["nodes", "labels", "revisions", "edges", "passages", "vectors", "records", "changes"]
"""A row names only rows of the tables before its own."""
MAIN_VIEW = ""
MOST_VIEWS = 62
A_MOMENT = 0.5  # seconds; enough for a short write, as of the lease of the job that the last write woke


class Nodes(Protocol):
    def get(self, ids: Collection[str]) -> dict[str, Node]:
        """Those that exist, by id."""

    def page(self, where: Filter, after: int, limit: int) -> dict[int, Node]:
        """Nodes in the order of their creation, each under the cursor that continues after it."""

    def ids(self, where: Filter, limit: int | None = None) -> list[str]:
        """The newest first."""

    def labels(self, where: Filter, limit: int | None = None) -> list[Label]:
        """The newest first."""

    def tags(self, where: Filter) -> dict[str, int]:
        """How many nodes have each tag, in lower case, the most first."""

    def last_position(self, parent: str) -> int | None: ...

    def authors_of_parts(self) -> list[str]:
        """The distinct authors of the nodes that have a parent."""

    def starting_with(self, prefix: str, limit: int) -> list[Label]: ...

    def named(self, keys: Collection[str]) -> dict[str, list[Label]]:
        """The nodes that have each key, the oldest first."""

    def keys_from(self, prefix: str, limit: int) -> list[str]:
        """The keys of names that start so."""

    def names(self, ids: Collection[str]) -> dict[str, set[str]]: ...

    def referrers(self, keys: Collection[str]) -> set[str]:
        """The ids of the nodes whose text links to one of the keys."""

    def references(self, ids: Collection[str]) -> dict[Label, list[str]]: ...

    def revisions(self, id: str) -> list[Node]:
        """The earlier states that were kept, the oldest first."""

    def put(self, entries: Sequence[Entry]) -> None:
        """Adds or replaces nodes, whose ids differ. A passage that did not change keeps its vector."""

    def set_lifecycle(self, ids: Collection[str], lifecycle: Lifecycle) -> None:
        """Moves nodes between the living lifecycles in bulk, which is no edit of them."""

    def move_to_lane(self, ids: Collection[str], lane: str) -> None:
        """Moves the passages of these nodes in bulk. They keep their vectors."""

    def add_prop(self, ids: Collection[str], name: str, value: str) -> None:
        """Gives a prop to those of the nodes that lack it, in bulk, which is no edit of them."""

    def keep_revisions(self, nodes: Sequence[Node]) -> None: ...

    def replace_revisions(self, id: str, nodes: Sequence[Node]) -> None:
        """Puts these in place of all the earlier states of a node."""

    def delete(self, ids: Collection[str]) -> None:
        """Removes nodes with their passages, vectors, names, revisions and edges."""


class Edges(Protocol):
    def of(
        self,
        ids: Collection[str],
        direction: Direction = "both",
        *,
        relations: Collection[str] | None = None,
        origin: Origin | None = None,
        limit: int | None = None,
        ended: bool = False,
    ) -> list[Edge]:
        """The edges at these nodes that still hold, or else those that have `ended`."""

    def having(self, relations: Collection[str], origin: Origin | None = None) -> list[Edge]:
        """Every edge of these relations that still holds."""

    def ties(
        self, relations: Collection[str] | None = None, origin: Origin | None = None, author: str | None = None
    ) -> list[Tie]:
        """The edges that still hold, at a fraction of the cost of whole edges."""

    def busiest(self, relation: str, where: Filter, limit: int | None = None) -> dict[str, int]:
        """How many edges of a relation lead to each node that passes the filter, the most first."""

    def put(self, edges: Sequence[Edge]) -> None:
        """Adds or replaces edges, whose ends exist. One with `valid_to` is kept as history."""

    def delete(self, edges: Sequence[Edge]) -> None: ...


class Passages(Protocol):
    def lanes(self) -> dict[str, tuple[int, int]]:
        """For each lane that has passages, how many it has and the sum of their lengths. It counts every view."""

    def count(self) -> int:
        """Of all lanes together."""

    def frequencies(self, terms: Sequence[str], lanes: Collection[str]) -> dict[str, dict[str, int]]:
        """For each lane, how many of its passages hold each term. For a very common term it may be slightly behind."""

    def matching(
        self,
        terms: Sequence[str],
        where: Filter,
        limit: int,
        lane: str,
        *,
        every: bool = False,
        newest: bool = False,
        at_most: int | None = None,
    ) -> list[int]:
        """Passages of one lane that hold one of the terms, or `every` one.

        They are the best by BM25 (or the newest) of `limit` nodes, and up to `limit` more of the same nodes, so that
        one long node cannot crowd out the others. With many thousands of matches, a store ranks by the rarest terms,
        and turns to the others only if those find too little. Of the matches of one very common term, or of `every`
        term, it may rank only the latest. `at_most` is how many can match, if the caller knows.
        """

    def newest(self, where: Filter, limit: int) -> list[int]:
        """The first passages of the nodes with the latest dates. Of two with one date, the later stored is newer."""

    def get(self, ids: Collection[int]) -> list[Candidate]:
        """Of whichever view."""

    def opening(self, node_ids: Collection[str], where: Filter) -> list[Candidate]:
        """The first passage of each node."""

    def at(self, places: Collection[tuple[str, int]], where: Filter) -> list[Candidate]:
        """The first passage of the nodes at each (parent, position)."""


class VectorIndex(Protocol):
    """A passage has one vector at most. A call that names a model sees only that model's vectors."""

    def counts(self) -> dict[tuple[str, str], int]:
        """How many vectors there are, by model and lane."""

    def pending(self, model: str, lanes: Collection[str], before: int | None, limit: int) -> list[int]:
        """The ids of these lanes' passages without a vector, the highest first."""

    def nearest(self, model: str, query: "Vectors", where: Filter, limit: int, lane: str) -> dict[int, float]:
        """The lane's closest passages, with their cosines."""

    def similarity(self, model: str, query: "Vectors", ids: Collection[int]) -> dict[int, float]: ...

    def of(self, model: str, node_ids: Collection[str]) -> dict[str, "Vectors"]:
        """For each node that has them all, the vectors of its passages in their order, each of length 1 or 0."""

    def put(self, model: str, ids: Sequence[int], vectors: "Vectors") -> None:
        """A passage that has been deleted meanwhile is passed over."""


class Records(Protocol):
    def get(self, namespace: str, keys: Collection[str]) -> dict[str, Record]:
        """Those that exist and have not expired."""

    def all(self, namespace: str, prefix: str = "") -> dict[str, Record]: ...

    def put(self, namespace: str, values: Mapping[str, Any], expires_at: datetime | None = None) -> None: ...

    def delete(self, namespace: str, keys: Collection[str]) -> None: ...

    def clear(self, keep: Collection[str]) -> None:
        """Empties every namespace but these."""


class Archive(Protocol):
    """All that a graph holds, in rows that are the same, and in the same order, in every store."""

    def rows(self, table: Table) -> Iterator[Row]: ...

    def add(self, table: Table, rows: Sequence[Row]) -> None:
        """Logs no change."""

    def clear(self) -> None: ...


class Views(Protocol):
    """States of the graph beside the main one, which share with it all that they have not changed."""

    def all(self) -> dict[str, Any]:
        """The value of each by its name."""

    def put(self, name: str, value: Any) -> None:
        """A new one starts as the main view is. There is room for `MOST_VIEWS`."""

    def delete(self, name: str) -> None:
        """With all that no other view has."""

    def select(self, name: str, reaching: Collection[str] | None = None) -> "Transaction":
        """The same transaction, reading that view, or the main one if there is no such view.

        Its writes reach the given views or else all, which must have the same state of whatever it writes.
        """


class Transaction(Protocol):
    """One consistent view of the graph. In a write, all of its changes commit or none do."""

    @property
    def nodes(self) -> Nodes: ...
    @property
    def edges(self) -> Edges: ...
    @property
    def passages(self) -> Passages: ...
    @property
    def vectors(self) -> VectorIndex: ...
    @property
    def records(self) -> Records: ...
    @property
    def archive(self) -> Archive: ...
    @property
    def views(self) -> Views | None:
        """None in a store that has one state for everybody."""

    def changes(self, after: int, limit: int, *, own: bool = False) -> list[Change]:
        """In the order of their commits, so that a reader which goes on from the last one misses none.

        They are those of every view, or with `own`, of the one that is read.
        """

    def last_change(self) -> int: ...

    def squash_changes(self, after: int, through: int) -> None:
        """Of these changes, keeps each node's last, unless that deletes a node which no earlier change names."""

    def totals(self) -> Totals: ...


class Store(Protocol):
    """Safe to share between threads. Its failures are `Unavailable`, or `Denied` when it is read-only."""

    def read(self, *, wait: bool = True) -> AbstractContextManager[Transaction]:
        """Never waits for a writer, and sees every write that has returned. With `wait`, it waits for a restart."""

    def write(self, *, wait: bool = True) -> AbstractContextManager[Transaction]:
        """Holds the graph's write lock, so nothing slow may run inside. Without `wait`, it gives up after a moment."""

    def erase(self) -> list[str]:
        """Wipes the traces of deleted text, and names the places where some may remain."""

    def compact(self) -> None:
        """Gives back the space that deleted rows have left, once it is much. It waits for nobody."""

    def damage(self) -> list[str]:
        """What a full check of the store finds wrong."""

    def shortcomings(self) -> list[str]:
        """What makes it slower than it should be."""

    def rebuild(self) -> None:
        """Makes the store's own indexes and counts anew from its rows."""

    def backup(self, path: Path) -> None:
        """Writes a consistent copy, as a SQLite graph, into an empty file while others go on writing."""

    def close(self) -> None: ...
