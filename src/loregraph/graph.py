"""`Graph`: the verbs of an open graph. The docstrings are also what an agent reads as its tools' descriptions.

Verbs import their part of the engine when called, so that a short command loads little.
"""

import math
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from datetime import datetime
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeVar, cast

from loregraph import workflows
from loregraph.areas import (
    access,
    code,
    evaluation,
    exchange,
    experience,
    findings,
    library,
    memory,
    mirrors,
    ontology,
    skills,
    tools,
    upkeep,
    world,
)
from loregraph.engine import spool_files
from loregraph.engine.caller import Caller
from loregraph.engine.configuration import load_settings
from loregraph.engine.core import Engine
from loregraph.engine.project import locate, other_spools
from loregraph.engine.upgrading import upgrade
from loregraph.engine.write.refs import resolve
from loregraph.engine.write.scrubbing import erase_owed
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, Unavailable
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.lazy import load
from loregraph.model.nodes import Edge, Node, Ref
from loregraph.model.operations import Operation
from loregraph.model.results import (
    Anchor,
    Anchored,
    Backup,
    Context,
    Copied,
    CypherSchema,
    Diagnosis,
    EmbedResult,
    Forgotten,
    IngestResult,
    JobState,
    Progress,
    Related,
    SearchResult,
    Stats,
    Table,
)

if TYPE_CHECKING:
    from threading import Event

    from pydantic_ai.models import Model

    import loregraph.areas.access.tokens
    import loregraph.areas.code.operations
    import loregraph.areas.exchange.connectors
    import loregraph.areas.exchange.sharing
    import loregraph.areas.exchange.snapshots
    import loregraph.areas.experience.operations
    import loregraph.areas.explorer.operations
    import loregraph.areas.findings.operations
    import loregraph.areas.library.operations
    import loregraph.areas.memory.operations
    import loregraph.areas.mirrors.operations
    import loregraph.areas.ontology.operations
    import loregraph.areas.skills.operations
    import loregraph.areas.tools.operations
    import loregraph.areas.upkeep.operations
    import loregraph.areas.world.packs
    import loregraph.workflows.operations
    from loregraph.areas.evaluation.replaying import Evaluation

MANIFESTS = (
    access.MANIFEST,
    code.MANIFEST,
    memory.MANIFEST,
    skills.MANIFEST,
    findings.MANIFEST,
    experience.MANIFEST,
    world.MANIFEST,
    tools.MANIFEST,
    library.MANIFEST,
    ontology.MANIFEST,
    upkeep.MANIFEST,
    mirrors.MANIFEST,
    exchange.MANIFEST,
    evaluation.MANIFEST,
    workflows.MANIFEST,
)
"""Readers are tried in this order, so that which takes any text comes last."""
Answer = TypeVar("Answer", SearchResult, Context)
Operations = TypeVar("Operations")


def open(
    location: str | os.PathLike[str] | None = None,
    read_only: bool = False,
    *,
    create: bool = True,
    author: str | None = None,
    embedding_model: str | None = None,
    language_model: "str | Model | None" = None,
    timeout: float = 60,
) -> "Graph":
    """Opens a graph. Close it, or use it in a `with` block.

    Args:
        location: A file, a postgresql:// URL, or ":memory:". By default, the project's graph.
        read_only: Refuse every write. The graph must exist.
        create: Whether a missing graph is created, rather than an error.
        author: Who the writes are by. By default, the login name.
        embedding_model: A model, or "none". By default, that of the person's settings.
        language_model: A name such as "anthropic:claude-sonnet-4-5", or a model of pydantic-ai. Likewise.
        timeout: How many seconds a write waits for another writer.
    """
    if author is not None:
        checks.text("author", author, limits.NAME_CHARACTERS)
    if embedding_model is not None:
        checks.text("embedding_model", embedding_model, limits.REF_CHARACTERS)
    given = language_model if hasattr(language_model, "model_name") else None
    named = None
    if language_model is not None and not given:
        named = checks.text("language_model", language_model, limits.REF_CHARACTERS)
    settings = load_settings(
        checks.positive("timeout", timeout), author=author, embedding_model=embedding_model, language_model=named
    )
    place = locate(location, settings, create=create and not read_only)
    engine = Engine(place, settings, MANIFESTS, read_only=read_only, create=create)
    engine.given_model = given
    if engine.spool:
        spool_files.gather(engine.spool, other_spools(place, settings.home))
    if not read_only:
        with suppress(Denied, Unavailable):  # the next process or ingest tries again
            upgrade(engine)
    if not read_only and spool_files.paths_in(engine.spool, spool_files.TURN):
        with suppress(Denied, Unavailable):  # the turns stay in the spool until the graph can take them
            store_spooled(engine, wait=False)
    if not read_only:
        with suppress(Denied, Unavailable):  # the next process tries again
            erase_owed(engine)
    return Graph(engine)


def store_spooled(engine: Engine, replied: str = "", *, wait: bool = True) -> None:
    """Stores the turns and the uses of tools that hooks have left. `replied` has just had a reply."""
    from loregraph.areas.memory.exchanges import record_journal
    from loregraph.areas.memory.recording import drain

    drain(engine, wait=wait)
    record_journal(engine, replied)


class _Area(Generic[Operations]):
    """An attribute of a graph that gives an area's operations, and imports them when it is first read."""

    def __init__(self, reference: Callable[[], Callable[[Engine], Operations]]) -> None:
        self._reference = reference

    def __get__(self, graph: "Graph | None", owner: type) -> Operations:
        operations = load(self._reference)
        return cast(Operations, operations if graph is None else operations(graph._engine))


class Graph:
    """An open graph, from `loregraph.open`. Threads may share it, and processes may share its file."""

    code = _Area(lambda: loregraph.areas.code.operations.Code)
    workspace = _Area(lambda: loregraph.areas.code.operations.Workspace)
    skills = _Area(lambda: loregraph.areas.skills.operations.Skills)
    findings = _Area(lambda: loregraph.areas.findings.operations.Findings)
    tools = _Area(lambda: loregraph.areas.tools.operations.Tools)
    library = _Area(lambda: loregraph.areas.library.operations.Library)
    experience = _Area(lambda: loregraph.areas.experience.operations.Experience)
    explorer = _Area(lambda: loregraph.areas.explorer.operations.Explorer)
    ontology = _Area(lambda: loregraph.areas.ontology.operations.Ontology)
    upkeep = _Area(lambda: loregraph.areas.upkeep.operations.Upkeep)
    packs = _Area(lambda: loregraph.areas.world.packs.Packs)
    tokens = _Area(lambda: loregraph.areas.access.tokens.Tokens)
    memory = _Area(lambda: loregraph.areas.memory.operations.Memory)
    profile = _Area(lambda: loregraph.areas.memory.operations.Profile)
    agents = _Area(lambda: loregraph.workflows.operations.Agents)
    mirrors = _Area(lambda: loregraph.areas.mirrors.operations.Mirrors)
    connectors = _Area(lambda: loregraph.areas.exchange.connectors.Connectors)
    sharing = _Area(lambda: loregraph.areas.exchange.sharing.Sharing)
    snapshots = _Area(lambda: loregraph.areas.exchange.snapshots.Snapshots)

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Graph {self._engine.location}>"

    def close(self) -> None:
        self._engine.close()

    @property
    def evaluation(self) -> "Evaluation":
        from loregraph.areas.evaluation.replaying import Evaluation

        quiet = Graph(copy(self._engine))
        quiet._engine.settings = self._engine.settings._replace(capture="")
        verbs: dict[str, Callable[..., SearchResult | Context]] = {"search": quiet.search, "context": quiet.context}
        return Evaluation(self._engine, lambda verb, query, arguments: _ids(verbs[verb](query, **arguments)))

    @Operation("core", "reads")
    def context(
        self,
        query: str,
        budget: int = 2000,
        *,
        kinds: Sequence[str] | None = None,
        tags: Sequence[str] = (),
        author: str | None = None,
        after: str | datetime | None = None,
        before: str | datetime | None = None,
        recipe: str = "hybrid",
    ) -> Context:
        """Answers a question with cited passages from all that the project knows. Start here.

        Args:
            query: A question, in plain words.
            budget: The most tokens to return.
            kinds: Only these kinds, such as note, turn or article.
            tags: Only nodes with all of these tags.
            author: Only what this person or agent said or wrote.
            after: Only what is later than this ISO date.
            before: Only what is earlier than this ISO date.
            recipe: As in search.
        """
        from loregraph.engine.retrieval.context import context

        start = time.perf_counter()
        filters = {"kinds": kinds, "tags": tags, "author": author, "after": after, "before": before}
        found = context(self._engine, query, budget, self._filter(*filters.values(), False), recipe)
        return self._answered(found, "context", query, {**filters, "budget": budget, "recipe": recipe}, start)

    @Operation("core", "reads")
    def search(
        self,
        query: str,
        kinds: Sequence[str] | None = None,
        limit: int = 10,
        *,
        tags: Sequence[str] = (),
        author: str | None = None,
        after: str | datetime | None = None,
        before: str | datetime | None = None,
        archived: bool = False,
        order: Literal["relevance", "newest"] = "relevance",
        half_life: float | None = None,
        recipe: str = "hybrid",
    ) -> SearchResult:
        """Ranks nodes by keywords, meaning and links. Each hit has its best passage and why it ranked there.

        Args:
            query: Plain words; there is no query syntax.
            kinds: Only these kinds. The other filters are as in context.
            archived: Include archived and cold nodes.
            half_life: Halve a score for each this many days of age.
            recipe: hybrid, keyword, vector, or a view: semantic, temporal, causal, entity or epistemic.
        """
        from loregraph.engine.retrieval.request import request_for
        from loregraph.engine.retrieval.search import search

        start = time.perf_counter()
        filters = {"kinds": kinds, "tags": tags, "author": author, "after": after, "before": before}
        where = self._filter(*filters.values(), archived)
        found = search(self._engine, request_for(self._engine, query, where, limit, recipe, order, half_life))
        others = {"limit": limit, "archived": archived, "order": order, "half_life": half_life, "recipe": recipe}
        return self._answered(found, "search", query, {**filters, **others}, start)

    @Operation("core", "reads")
    def get(self, ref: Ref) -> Node:
        """Returns one node, whole.

        Args:
            ref: An id or its start, a title, an alias, a file's path, or a symbol as path::name.
        """
        with self._engine.store.read() as tx:
            node = resolve(tx, ref)
        self._engine.uses.note([node.id])
        return node

    @Operation("core", "writes", idempotent=False)
    def add(
        self,
        body: str,
        kind: str = "note",
        title: str | None = None,
        tags: Sequence[str] = (),
        about: Sequence[Ref] = (),
        *,
        aliases: Sequence[str] = (),
        props: Mapping[str, Any] | None = None,
        occurred_at: str | datetime | None = None,
        supersedes: Ref | Sequence[Ref] = (),
        idempotency_key: str | None = None,
    ) -> Node:
        """Remembers something. Secrets in it are masked. Its warnings name the notes that it may replace.

        Args:
            body: The text, in Markdown. A [[Title]] links to that node, and a `symbol` anchors to that code.
            kind: Such as note, fact, decision, task, finding (for a bug), event, concept, person or system.
            title: By default, the start of the body.
            about: Refs of what it concerns. It is flagged when one of them changes.
            occurred_at: When it happened, if not now.
            supersedes: Refs of the notes that it replaces. If the same text is stored already, that note does.
            idempotency_key: A retry with the same key stores nothing new.
        """
        from loregraph.engine.retrieval.replaceable import with_replaceable
        from loregraph.engine.write.editing import add

        fields = {"body": body, "title": title, "tags": tags, "aliases": aliases, "props": props}
        node = add(
            self._engine, kind, fields | {"occurred_at": occurred_at}, about, idempotency_key, supersedes=supersedes
        )
        return with_replaceable(self._engine, node)

    @Operation("core", "writes")
    def update(
        self,
        ref: Ref,
        body: str | None = None,
        *,
        title: str | None = None,
        tags: Sequence[str] | None = None,
        about: Sequence[Ref] | None = None,
        aliases: Sequence[str] | None = None,
        props: Mapping[str, Any] | None = None,
        status: str | None = None,
        lifecycle: Literal["pending", "active", "archived", "cold"] | None = None,
        permanent: bool | None = None,
        occurred_at: str | datetime | None = None,
        expected_revision: int | None = None,
    ) -> Node:
        """Changes the fields that are given, and keeps the earlier revision.

        Args:
            about: Refs of what it concerns now, in place of the earlier ones.
            props: Merged into the node's; null removes one.
            lifecycle: Only active nodes, and archived turns, show in search and context.
            expected_revision: Fail if the node is no longer at this revision.
        """
        from loregraph.engine.write.editing import update

        fields = {"body": body, "title": title, "tags": tags, "aliases": aliases, "props": props, "status": status}
        more = {"lifecycle": lifecycle, "permanent": permanent, "occurred_at": occurred_at}
        return update(self._engine, ref, fields | more, expected_revision, about)

    @Operation("inspect", "reads")
    def history(self, ref: Ref) -> list[Node]:
        """Returns a node's revisions, from the first to the present one."""
        from loregraph.engine.write.editing import history

        return history(self._engine, ref)

    @Operation("core", "destroys")
    def forget(self, ref: Ref) -> Forgotten:
        """Erases a node for good, with its history, its turns and all that is derived from it.

        To hide a node but keep it, update its lifecycle to cold.
        """
        from loregraph.engine.write.forgetting import forget

        if not self._engine.caller.meter:  # a model's run answers for all that it writes
            store_spooled(self._engine)  # so that what the hooks have left can be named, and goes too
        return forget(self._engine, ref)

    @Operation("core", "writes")
    def link(
        self, ref: Ref, relation: str, other: Ref, *, confidence: float = 1.0, props: Mapping[str, Any] | None = None
    ) -> Edge:
        """States a relation from one node to another.

        Args:
            relation: Such as depends_on, supersedes, related_to or about. Stating about again confirms it.
        """
        from loregraph.engine.write.links import link

        return link(self._engine, ref, relation, other, confidence, props or {})

    @Operation("core", "writes")
    def unlink(self, ref: Ref, relation: str, other: Ref) -> Edge:
        """Ends a stated relation."""
        from loregraph.engine.write.links import unlink

        return unlink(self._engine, ref, relation, other)

    @Operation("core", "reads")
    def related(
        self, ref: Ref, depth: int = 1, *, relations: Sequence[str] | None = None, limit: int = 1000
    ) -> Related:
        """Returns a node, the nodes within some edges of it in either direction, and those edges."""
        from loregraph.engine.traversal import related

        return related(self._engine, ref, depth, relations, limit)

    @Operation("inspect", "reads")
    def paths(self, ref: Ref, other: Ref, depth: int = 6, limit: int = 20) -> list[list[Edge]]:
        """Returns the ways along edges from one node to another, the shortest first, each of at most `depth` edges."""
        from loregraph.engine.traversal import paths

        return paths(self._engine, ref, other, depth, limit)

    @Operation("code", "reads")
    def anchors(self, ref: Ref) -> list[Anchor]:
        """Returns what a node is about, each target as fresh, changed, moved or gone."""
        from loregraph.engine.write.anchors import anchors_of

        with self._engine.store.read() as tx:
            id = resolve(tx, ref).id
            return anchors_of(tx, [id], diffs=True)[id]

    @Operation("code", "reads")
    def stale(self, kinds: Sequence[str] | None = None, *, tags: Sequence[str] = ()) -> list[Anchored]:
        """Lists the knowledge about code or files that have since changed or gone. Turns are listed only by kind."""
        from loregraph.engine.write.staleness import stale

        return stale(self._engine, self._filter(kinds, tags, None, None, None, False))

    @Operation("code", "writes")
    def confirm(self, ref: Ref, *, expected_revision: int | None = None) -> list[Anchor]:
        """Says that a node still holds: its anchors become fresh. Those returned as gone have been dropped."""
        from loregraph.engine.write.links import confirm

        return confirm(self._engine, ref, expected_revision)

    @Operation("inspect", "reads")
    def nodes(
        self,
        kinds: Sequence[str] | None = None,
        *,
        tags: Sequence[str] = (),
        author: str | None = None,
        after: str | datetime | None = None,
        before: str | datetime | None = None,
        archived: bool = False,
    ) -> Iterator[Node]:
        """Lists nodes in the order in which they were stored. The filters are those of search.

        Commits are listed only when their kind is named.
        """
        hidden = () if kinds else self._engine.schema.background_kinds
        where = replace(self._filter(kinds, tags, author, after, before, archived), without_kinds=hidden)
        return (node for page in self._engine.pages(where) for node in page)

    @Operation("inspect", "reads")
    def edges(self, relations: Sequence[str] | None = None) -> Iterator[Edge]:
        """Lists the edges that hold between active nodes, in the order in which their starts were stored."""
        from loregraph.engine.traversal import edges

        return edges(self._engine, relations)

    @Operation("inspect", "reads")
    def cypher(
        self, query: str, parameters: Mapping[str, Any] | None = None, limit: int = 1000, *, timeout: float = 10
    ) -> Table:
        """Answers a Cypher query that only reads. Kinds are labels such as Note, and relations are such as CALLS.

        Args:
            parameters: The value of each $name in the query.
            limit: The most rows.
            timeout: The most seconds.
        """
        from loregraph.areas.mirrors.cypher import table

        return table(self._engine, query, parameters, limit, timeout)

    @Operation("inspect", "reads")
    def cypher_schema(self) -> CypherSchema:
        """Lists the labels, relations and properties that a Cypher query can name."""
        from loregraph.areas.mirrors.cypher import schema_of

        return schema_of(self._engine)

    @Operation("ontology", "reads")
    def sparql(self, query: str, limit: int = 1000, *, timeout: float = 10) -> Table:
        """Answers a SPARQL SELECT, ASK or CONSTRUCT. Kinds and relations are lg:name, and a title is an rdfs:label.

        Args:
            limit: The most rows.
            timeout: The most seconds.
        """
        from loregraph.areas.ontology.sparql import table

        return table(self._engine, query, limit, timeout)

    @Operation("core", "writes", files="path", for_admins=("restore",))
    def ingest(
        self,
        path: str | os.PathLike[str],
        embed: bool = True,
        *,
        restore: bool = False,
        progress: Callable[[Progress], object] | None = None,
    ) -> IngestResult:
        """Reads a file or folder of code, Markdown, text and conversations. Run it again to follow edits and deletions.

        Args:
            embed: Whether to compute the missing vectors before returning.
            restore: Read every file again, and bring back what was forgotten.
            progress: Called as the work goes on.
        """
        from loregraph.engine.ingest.run import ingest
        from loregraph.engine.reach import refuse_ignored

        refuse_ignored(self._engine, path)
        return ingest(
            self._engine, path, embed=embed, restore=restore, report=progress, keep=not self._engine.caller.remote
        )

    def watch(
        self,
        path: str | os.PathLike[str],
        embed: bool = True,
        *,
        stop: "Event | None" = None,
        progress: Callable[[Progress], object] | None = None,
    ) -> Iterator[IngestResult]:
        """Ingests a path, and again after each change in it, for as long as it is iterated or until `stop` is set."""
        from loregraph.engine.ingest.watching import watch

        return watch(self._engine, path, lambda: self.ingest(path, embed, progress=progress), stop)

    @Operation("admin", "writes")
    def embed(self, *, progress: Callable[[Progress], object] | None = None) -> EmbedResult:
        """Downloads the embedding model if need be, gives a vector to each passage without one, and counts them."""
        from loregraph.engine.jobs.runner import embed_in_turn

        made = embed_in_turn(self._engine, progress or (lambda _: None), math.inf)
        return EmbedResult(made + self._engine.embed(progress))

    @Operation("admin", "reads")
    def stats(self) -> Stats:
        """Counts what the graph holds."""
        from loregraph.engine.health import stats

        return stats(self._engine)

    @Operation("admin", "reads")
    def jobs(self) -> list[JobState]:
        """Lists the work that servers do in the background, and how each job last went."""
        from loregraph.engine.jobs.runner import states

        return states(self._engine)

    @Operation("admin", "writes")
    def doctor(self, *, repair: bool = False) -> Diagnosis:
        """Checks the graph's file, the embedding model and the ingested folders.

        Args:
            repair: First rebuild the indexes and compute the missing vectors.
        """
        from loregraph.engine.health import doctor

        return doctor(self._engine, repair)

    @Operation("admin", "writes", idempotent=False, files="path")
    def backup(self, path: str | os.PathLike[str]) -> Backup:
        """Writes a consistent copy of the graph to a new file, or into a folder, while others go on using it."""
        from loregraph.engine.health import backup

        return backup(self._engine, path)

    def copy(
        self,
        location: str | os.PathLike[str],
        *,
        replace: bool = False,
        progress: Callable[[Progress], object] | None = None,
    ) -> Copied:
        """Copies all of the graph to a file or a postgresql:// URL, and verifies the copy before it commits.

        Args:
            replace: Whether to erase what is there. Otherwise it must be empty.
        """
        from loregraph.engine.copying import copy

        return copy(self._engine, location, replace=replace is True, report=progress)

    def wipe(self, *, confirm: bool = False) -> Forgotten:
        """Erases everything in the graph, if `confirm` is true. The person's profile stays."""
        from loregraph.engine.write.forgetting import wipe

        checks.confirmed(confirm)
        return wipe(self._engine)

    def _filter(self, *filters: Any) -> Filter:
        from loregraph.engine.retrieval.request import filter_for

        return filter_for(self._engine.current_schema(), *filters)

    def _answered(self, found: Answer, verb: str, query: str, arguments: Mapping[str, Any], start: float) -> Answer:
        from loregraph.engine.worktrees.stand_ins import caution

        if elsewhere := caution(self._engine):
            found.warnings.insert(0, elsewhere)
        if self._engine.settings.capture:
            from loregraph.areas.evaluation.capturing import Capture, capture, is_on

            made = Capture(verb, query, arguments, _ids(found), time.perf_counter() - start)
            found.warnings.extend(capture(self._engine, made) if is_on(self._engine) else ())
        return found


def _ids(found: SearchResult | Context) -> list[str]:
    return found.sources if isinstance(found, Context) else [hit.node.id for hit in found.hits]


def engine_of(graph: Graph) -> Engine:
    """For the servers, which run its jobs and follow its change log. It is no part of the public interface."""
    return graph._engine


def areas() -> dict[str, type]:
    """The class of each area's operations, by its attribute on a graph."""
    from loregraph.areas.evaluation.replaying import Evaluation

    plain = {name: getattr(Graph, name) for name, member in vars(Graph).items() if isinstance(member, _Area)}
    return plain | {"evaluation": Evaluation}


def for_remote(graph: Graph, author: str) -> Graph:
    """The same open graph, for a caller over the network. Without an `author`, its owner is presumed."""
    engine = graph._engine
    caller = Caller(author or engine.settings.author, by_person=False, remote=True, identified=bool(author))
    return Graph(engine.acting_for(caller))
