"""What an area adds to the whole. A manifest refers to its area's code through `lazy`, so reading it loads none."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, cast

from loregraph.language.decoding import read_text
from loregraph.model.errors import LeftOut
from loregraph.model.frozen import field, frozen
from loregraph.model.nodes import Node, Source
from loregraph.model.recipes import Recipe
from loregraph.model.schema import Kind, Relation, Schema
from loregraph.store.protocol import Transaction

if TYPE_CHECKING:
    from datetime import datetime
    from pathlib import Path

    from loregraph.engine.core import Engine
    from loregraph.engine.embedding import Report
    from loregraph.engine.ingest.repositories import Repository
    from loregraph.engine.retrieval.retriever import Retriever
    from loregraph.engine.write.writer import Writer
    from loregraph.model.work import Exchange, FilesUsed
    from loregraph.store.values import Entry


class File:
    """A file as a reader gets it. The `state`, `records` and `facts` that it leaves are stored with its last nodes."""

    engine: "Engine"
    """Not set for a reader that works alone."""
    flush: Callable[[], None]
    """Stores what has been read so far, so that the reader finds it in the store. Likewise not set."""

    def __init__(
        self, source: Source, location: str, state: Any = None, *, again: bool = False, own: bool = False
    ) -> None:
        self.source, self.location = source, location
        self.state = state
        """The reader's own JSON value, as it left it at the last reading of this file."""
        self.again = again
        """Whether to read all of it, whatever has been read before."""
        self.own = own
        """Whether it holds the person's own words. Otherwise its stated nodes are marked as ingested."""
        self.wanted = False
        """Whether it is to be read even if it is of a sort that is left out."""
        self.waived = False
        """Whether `leave_out` has let it pass for that reason."""
        self.grows = False
        """Set by a reader that goes on from where it ended, and whose positions count from the file's very start."""
        self.share_read = 0.0
        self.records: dict[str, dict[str, Any]] = {}
        """Values by key, by namespace."""
        self.facts: Any = None
        """A JSON value for an area's `resolve`, which is kept for as long as the file is."""
        self.warnings: list[str] = []

    def text(self, most_bytes: int) -> str:
        return read_text(self.location, most_bytes)

    def leave_out(self, reason: str) -> None:
        """Ends the reading, unless the file is wanted. The reason is one of `language.exclusions`."""
        if not self.wanted:
            raise LeftOut(reason)
        self.waived = True


Parts = Iterable[Sequence[Node]]
"""A file's nodes, a few at a time, so that a large file need not fit in memory."""


@frozen
class Reader:
    """Turns a file into nodes.

    `read` returns None for a file that is not of its format, and raises `InvalidInput` for one that
    is but cannot be read. The nodes' ids follow from the file, so that reading twice stores once.
    """

    id: str
    """The ledger knows it by this. Changing it makes `ingest` read its files again."""
    format: str
    """What it reads, to follow "not" in a message."""
    read: Callable[[File], Parts | None]
    endings: tuple[str, ...]
    """Lower-case suffixes such as `.md`, or whole names of files that have none."""
    version: int = 1
    """Raised when the same file would give other nodes, which makes `ingest` read it again."""
    alone: bool = False
    """Whether it needs only the file, and holds all of its nodes at once. Many files are then read in parallel."""
    names: str = ""
    """A pattern for the names of files that are this reader's, whatever their endings."""
    fallback: bool = False
    """Whether it is tried last for its endings, and also gets the files that no other reader has."""
    declines: Callable[[str, bool, bool], str] | None = None
    """Gets a path, whether git tracks it and whether it is in a repository. Returns why not to read it, or nothing."""
    for_projects: bool = False
    """Whether its files are a project's also outside a repository, so that the vendored ones are left out there."""


@frozen
class Derived:
    """What a kind's `derive` function finds in a node."""

    props: Mapping[str, Any]
    """Set among the node's own. None removes one."""
    mentions: Sequence[tuple[str, str]]
    """The kind and title of each thing that it names."""
    effect: "Callable[[Writer, Transaction, Node], None] | None"
    """What is to happen when the node is first stored."""
    status: str | None = None
    """In place of the node's own, if it is given."""
    names: Sequence[str] = ()
    """The keys that find it, beside those of its title and aliases."""
    effect_props: Sequence[str] = ()
    """The props whose change makes the effect due again."""


class Rules(Protocol):
    """Each may refuse by raising, and then nothing is written."""

    def checked(self, engine: "Engine", old: Node | None, new: Node, given: Collection[str] | None) -> Node:
        """The node as it is to be stored. `given` names the fields that the caller has set, or is None for a node
        that an area has composed.
        """

    def saved(self, engine: "Engine", tx: Transaction, old: Node | None, new: Node) -> None:
        """Does what follows from an addition or an edit."""

    def linking(self, engine: "Engine", tx: Transaction, start: Node, relation: str, end: Node, holds: bool) -> None:
        """An edge at such a node is about to be stated, or else ended."""

    def forgetting(self, engine: "Engine", tx: Transaction, node: Node) -> None: ...

    def outdated(self, tx: Transaction, node: Node) -> None:
        """An ingest has changed or removed what the node is about."""


class Indexing(Protocol):
    """Indexes a node in place of the engine."""

    def entry(self, node: Node, lane: str) -> "Entry": ...


@frozen
class Handlers:
    """The code of a kind, for `Kind.handlers`. A module with a protocol's functions fulfils it."""

    derive: Callable[[Node], Derived] | None = None
    """Reads more from a node's text at every write."""
    rules: Rules | None = None
    indexing: Indexing | None = None


_NO_HANDLERS = Handlers()


def handlers_of(kind: Kind) -> Handlers:
    return cast(Handlers, kind.handlers or _NO_HANDLERS)


Belonging = Literal["file", "person", "unknown"]
"""Whose a stated node is that was read from a file. Only the file's may go with it."""
Write = Callable[[Transaction], None]
Resolution = Iterable[tuple[Write, int, int]]
"""Short writes, each with how many files of how many it completes. They are prepared outside any transaction."""


@frozen
class Job:
    """Work that a running server does in the background."""

    name: str
    run: Callable[["Engine", Callable[[], None]], str]
    """It gets a function to call between its steps, and says in a line what it did."""
    every: float
    """The fewest seconds from the end of one run to the start of the next."""
    needed: Callable[["Engine"], object] | None = None
    """A quick check of whether there is anything to do."""
    lane: str = ""
    """The jobs of a lane take turns. One that waits for another machine has a lane of its own."""


@frozen
class Orders:
    """How upkeep is to go about its chores."""

    dry_run: bool
    delete: bool
    go_on: Callable[[], None]
    """To be called between steps. It raises when a server is stopping."""


@frozen
class Outcome:
    changed: int = 0
    """Or what would be, in a dry run."""
    protected: int = 0
    notes: Sequence[str] = ()
    """What a person should look at."""


@frozen
class Chore:
    """A part of upkeep. Done twice, it changes nothing the second time."""

    name: str
    run: Callable[["Engine", Orders], Outcome]
    unit: str
    """What its changes are counted in."""
    stage: int
    """The earlier stages go first, since later ones read what they write."""


class OnForget(Protocol):
    def __call__(self, engine: "Engine", tx: Transaction, nodes: Collection[Node], *, asked: bool) -> None:
        """`asked` is false when the nodes only go with their file. Nothing of the person's may then be lost."""


@frozen
class Lane:
    """A part of the index, named by `Kind.lane`. One that no area declares has these defaults."""

    name: str
    static: bool = False
    """Whether the default model's static table embeds it, which is far faster. The model then reranks."""
    provisional: bool = False
    """Whether the table may embed it for the time being, so that an ingest need not wait for the model."""
    gist: Callable[[str, str], str] | None = None
    """Turns a heading and a text into what a local embedding model is to read."""
    retriever: "type[Retriever] | None" = None
    """Gives its candidates their features, and says what a context quotes with them."""
    is_passive: bool = False
    """Whether the other lanes are weighed and scaled as if it were absent, so that it cannot change their order."""
    also_for: tuple[str, ...] = ()
    """The kinds for whose sake its retriever is asked even while the lane is empty."""


@frozen
class Section:
    """A part of the brief, which an agent gets when it starts. One without lines is left out."""

    heading: str
    """Such as `[tasks] Still open`."""
    lines: Sequence[tuple[str, str]]
    """The id of a node, or nothing, and a short line about it. The last ones give way to the budget."""


@frozen
class FileNote:
    """Something that an agent is told when it reads or edits a file."""

    id: str
    """That of the node with the whole of it."""
    date: "datetime"
    citation: str
    """What follows the id."""
    text: str
    conversation: str = ""
    """The id of the one in which it happened, if it tells of something that was done."""


@frozen
class Manifest:
    kinds: tuple[Kind, ...] = ()
    protected_kinds: tuple[str, ...] = ()
    """The kinds that no pack leaves out."""
    lanes: tuple[Lane, ...] = ()
    views: Mapping[str, Recipe] = field(default_factory=dict)
    """Recipes that look at one side of the graph, by name."""
    relations: tuple[Relation, ...] = ()
    readers: tuple[Reader, ...] = ()
    file_id: Callable[[Source], str] | None = None
    """Returns the id of the node that its readers would make of a whole file."""
    jobs: tuple[Job, ...] = ()
    chores: tuple[Chore, ...] = ()
    conclude: Callable[["Engine", bool], Iterable[str]] | None = None
    """Serves `Engine.conclude`. It is told whether edges have only been taken away."""
    enrich: Callable[["Engine", str, Collection[str]], Iterable[str]] | None = None
    """Serves `Engine.enrich`."""
    record_work: Callable[["Engine", Sequence["Exchange"]], None] | None = None
    """Serves `Engine.record_work`."""
    files_used: Callable[[Transaction, str], Sequence["FilesUsed"]] | None = None
    """Returns the latest work that was recorded, and that which is most like a request, the newest first."""
    brief: tuple[Callable[["Engine", str | None], Section], ...] = ()
    """Each gives a section of the brief. It gets the id of the conversation to tell of, or None for the latest."""
    file_notes: Callable[["Engine", "Path"], Iterable[FileNote]] | None = None
    """Returns what the area knows of a file, beside the nodes that are about it."""
    refine: Callable[["Engine", "Report | None"], int] | None = None
    """Serves `Engine.embed`."""
    read_repository: Callable[["Engine", "Repository"], Iterable[str]] | None = None
    """Runs for each root of an ingest, after its files are stored. It returns warnings."""
    after_ingest: Callable[["Engine", Collection[Source] | None], None] | None = None
    """Serves `Engine.after_ingest`."""
    resolve: Callable[[Transaction, bool, Callable[[str], None]], Resolution] | None = None
    """Runs after facts have changed. It is told whether to distrust earlier resolutions, and where warnings go."""
    upgrade: Callable[["Engine"], None] | None = None
    """Mends what a graph of format 1 holds. It may run again."""
    belonging: Callable[[Transaction, Collection[Node]], Mapping[str, Belonging]] | None = None
    """Answers by id for those that the area knows, of stated nodes that were read from files."""
    on_forget: OnForget | None = None
    """Gets the nodes that are about to be erased."""
    after_forget: Callable[["Engine", Mapping[str, list[str]]], list[str]] | None = None
    """Gets the erased nodes' ids by kind, erases outside the graph, and returns the places that may hold the text.

    It runs after the commit, and again if that process was killed.
    """
    redact: Callable[[Any, Sequence[Node], Sequence[Node]], tuple[Any, list[Node]]] | None = None
    """Gets a file's facts, its kept nodes and its forgotten ones.

    It returns the facts without the forgotten nodes, and those of the kept nodes whose text must change.
    """
    bookmarks: Callable[[Transaction], Iterable[int]] | None = None
    """Lists places in the change log that trimming must keep apart."""
    other_graphs: Callable[["Engine"], Iterable["Path"]] | None = None
    """Lists the files in which the area keeps graphs of its own."""
    is_nameless: Callable[[Node], bool] | None = None
    """Whether a node's title and aliases are not to find it. It is asked at every write, so it is not lazy."""
    text_records: tuple[str, ...] = ()
    """The namespaces that hold what people or models have written, in which `doctor` looks for secrets."""
    node_records: tuple[str, ...] = ()
    """The namespaces whose keys are the ids of stated nodes. Each record is deleted and merged with its node."""
    lasting_records: tuple[str, ...] = ()
    """The namespaces that a wipe leaves, which hold no text. An import only adds to them."""
    worktree_records: tuple[str, ...] = ()
    """The namespaces that follow from the files, of which each worktree has its own."""
    root_records: tuple[str, ...] = ()
    """The namespaces whose keys start with `root:`, and which the worktrees that share that root share."""
    local_records: tuple[str, ...] = ()
    """The namespaces that belong to this installation, which an export leaves out and an import leaves alone."""


def schema_of(manifests: Sequence[Manifest]) -> Schema:
    return Schema(
        [kind for manifest in manifests for kind in manifest.kinds],
        [relation for manifest in manifests for relation in manifest.relations],
        [manifest.is_nameless for manifest in manifests if manifest.is_nameless],
        [name for manifest in manifests for name in manifest.protected_kinds],
    )
