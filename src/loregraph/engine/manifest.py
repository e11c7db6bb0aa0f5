"""What an area adds to the whole. A manifest is light: reading it loads none of the area's code."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple

from loregraph.language.decoding import decode
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Node, Source
from loregraph.model.schema import Kind, Relation, Schema
from loregraph.store.protocol import Store, Transaction


@cache
def hook(name: str) -> Callable[..., Any]:
    """The function that a manifest gives as `module:name`."""
    function: Callable[..., Any] = resolve_name(name)
    return function


@dataclass
class File:
    """A file as a reader gets it. The `state`, `records` and `facts` that it leaves are stored with its last nodes."""

    source: Source
    location: str
    state: Any = None
    """The reader's own JSON value, as it left it at the last reading of this file."""
    again: bool = False
    """Whether to read all of it, whatever has been read before."""
    own: bool = False
    """Whether it holds the person's own conversations. Otherwise its stated nodes are marked as ingested."""
    grows: bool = False
    """Set by a reader that goes on from where it ended, and whose positions count from the file's very start."""
    share_read: float = 0.0
    records: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Values by key, by namespace."""
    facts: Any = None
    """A JSON value for an area's `resolve`, which is kept for as long as the file is."""
    warnings: list[str] = field(default_factory=list)
    store: Store = field(init=False, repr=False)
    """Not set for a reader that works alone."""
    flush: Callable[[], None] = field(init=False, repr=False)
    """Stores what has been read so far, so that the reader finds it in the store. Likewise not set."""

    def text(self, most_bytes: int) -> str:
        with open(self.location, "rb") as file:
            if (size := os.fstat(file.fileno()).st_size) > most_bytes:
                raise InvalidInput(f"it has {size:,} bytes; the limit is {most_bytes:,}")
            return decode(file.read())


Parts = Iterable[Sequence[Node]]
"""A file's nodes, a few at a time, so that a large file need not fit in memory."""


class Reader(NamedTuple):
    """Turns a file into nodes.

    The function returns None for a file that is not of its format, and raises `InvalidInput` for one that
    is but cannot be read. Its ids follow from the file, so that reading twice stores once.
    """

    format: str
    """What it reads, to follow "not" in a message."""
    function: str
    """`module:name`, imported when first needed."""
    endings: tuple[str, ...]
    """Lower-case suffixes such as `.md`, or whole names of files that have none."""
    version: int = 1
    """Raised when the same file would give other nodes, which makes `ingest` read it again."""
    alone: bool = False
    """Whether it needs only the file, and holds all of its nodes at once. Many files are then read in parallel."""
    names: str = ""
    """A pattern for the names of files that are this reader's, whatever their endings."""

    def read(self, file: File) -> Parts | None:
        parts: Parts | None = hook(self.function)(file)
        return parts


class Derived(NamedTuple):
    """What a kind's `derive` function finds in a node."""

    props: Mapping[str, Any]
    """Set among the node's own. None removes one."""
    mentions: Sequence[tuple[str, str]]
    """The kind and title of each thing that it names."""
    effect: Callable[[Transaction, Node], None] | None
    status: str | None = None
    """In place of the node's own, if it is given."""


Belonging = Literal["file", "person", "unknown"]
"""Whose a stated node is that was read from a file. Only the file's may go with it."""
Write = Callable[[Transaction], None]
Resolution = Iterable[tuple[Write, int, int]]
"""Short writes, each with how many files of how many it completes. They are prepared outside any transaction."""


class Job(NamedTuple):
    """Work that a running server does in the background."""

    name: str
    function: str
    """`module:name`. It gets the engine and a function to call between its steps, and says in a line what it did."""
    every: float
    """The fewest seconds from the end of one run to the start of the next."""
    needed: str = ""
    """`module:name` of a quick look at the engine, which says whether there is anything to do."""
    lane: str = ""
    """The jobs of a lane take turns. One that waits for another machine has a lane of its own."""


class Orders(NamedTuple):
    """How upkeep is to go about its chores."""

    dry_run: bool
    delete: bool
    go_on: Callable[[], None]
    """To be called between steps. It raises when a server is stopping."""


class Outcome(NamedTuple):
    changed: int = 0
    """Or what would be, in a dry run."""
    protected: int = 0
    notes: Sequence[str] = ()
    """What a person should look at."""


class Chore(NamedTuple):
    """A part of upkeep. Done twice, it changes nothing the second time."""

    name: str
    function: str
    """`module:name` of a function from the engine and the `Orders` to an `Outcome`."""
    unit: str
    """What its changes are counted in."""
    stage: int
    """The earlier stages go first, since later ones read what they write."""


class Manifest(NamedTuple):
    kinds: tuple[Kind, ...] = ()
    relations: tuple[Relation, ...] = ()
    readers: tuple[Reader, ...] = ()
    jobs: tuple[Job, ...] = ()
    chores: tuple[Chore, ...] = ()
    conclude: str = ""
    """`module:name` of a function for `Engine.conclude`, which is told whether edges have only been taken away."""
    enrich: str = ""
    """`module:name` of a function for `Engine.enrich`."""
    refine: str = ""
    """`module:name` of a function for `Engine.embed`."""
    resolve: str = ""
    """`module:name` of a function that returns a `Resolution` after facts have changed.

    It gets a transaction to read from, whether to distrust what earlier resolutions have left, and a function that
    takes warnings.
    """
    upgrade: str = ""
    """`module:name` of a function of the engine, which mends what a graph of format 1 holds. It may run again."""
    belonging: str = ""
    """`module:name` of a function of a transaction and stated nodes that were read from files.

    It returns the `Belonging` of those that the area knows, by id.
    """
    on_forget: str = ""
    """`module:name` of a function of the engine, the transaction and the nodes that are about to be erased.

    Its keyword `asked` is false when they only go with their file. Nothing of the person's may then be lost.
    """
    after_forget: str = ""
    """`module:name` of a function of the engine and the erased nodes' ids by kind, which erases outside the graph.

    It runs after the commit, and again if that process was killed. It returns the places that may hold the text.
    """
    redact: str = ""
    """`module:name` of a function of a file's facts, its kept nodes and its forgotten ones.

    It returns the facts without the forgotten nodes, and those of the kept nodes whose text must change.
    """
    bookmarks: str = ""
    """`module:name` of a function of a transaction. It lists places in the change log that trimming must keep apart."""
    other_graphs: str = ""
    """`module:name` of a function of the engine. It lists the files in which the area keeps graphs of its own."""
    text_records: tuple[str, ...] = ()
    """The namespaces that hold what people or models have written, in which `doctor` looks for secrets."""
    lasting_records: tuple[str, ...] = ()
    """The namespaces that a wipe leaves, which hold no text. An import only adds to them."""
    worktree_records: tuple[str, ...] = ()
    """The namespaces that follow from the files, of which each worktree has its own."""
    local_records: tuple[str, ...] = ()
    """The namespaces that belong to this installation, which an export leaves out and an import leaves alone."""


def schema_of(manifests: Sequence[Manifest]) -> Schema:
    return Schema(
        [kind for manifest in manifests for kind in manifest.kinds],
        [relation for manifest in manifests for relation in manifest.relations],
    )
