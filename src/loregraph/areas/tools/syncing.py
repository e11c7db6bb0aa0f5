"""Probes the servers of a host's configuration, or fetches an agent's card, and stores what they offer."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import anyio
from anyio.from_thread import start_blocking_portal

from loregraph.areas.tools import SERVER, describing
from loregraph.areas.tools.clients import Line, listing_of
from loregraph.areas.tools.configuration import Entry, entries_in, launch_of
from loregraph.areas.tools.describing import Listing
from loregraph.areas.tools.grants import Grant, Grants
from loregraph.areas.tools.results import Probed, Synced
from loregraph.engine.core import Engine
from loregraph.engine.fetching import checked_url, fetch
from loregraph.engine.ingest import importing
from loregraph.engine.ingest.syncing import embed_new
from loregraph.engine.lookups import nodes_in
from loregraph.engine.project import local_path, project_folder
from loregraph.language.decoding import clean, decode
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, InvalidInput, NotFound, Unavailable, quoted
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import LIVING, Node, Source

SYNCED = "MCP server"
"""The root of the sources of synced servers."""
_AT_ONCE = 16
_REFRESH_SECONDS = 30
_CARD = "/.well-known/agent-card.json"
_Answer = tuple[str | None, Listing | str]
"""A server's transport, and its listing or what went wrong."""


def sync(engine: Engine, path: object, timeout: float, *, embed: bool, restore: bool) -> Synced:
    file, project = local_path("the configuration's path", path), project_folder(Path.cwd(), engine.settings.home)
    entries = entries_in(file, project)
    for name in entries:
        checks.text(f"a server's name in {quoted(file)}", name, limits.NAME_CHARACTERS)
    known, warnings = _known(engine), list[str]()
    ours = (name for name, node in known.items() if node.props.get("configuration") == clean(str(file)))
    removed = sorted(set(ours) - set(map(clean, entries)))
    probed = _store(engine, _probe(entries.values(), timeout), known, warnings, removed, restore=restore)
    grants = {
        clean(name): Grant(str(file), str(project), entry.digest, entry.program, []) for name, entry in entries.items()
    }
    warnings += [
        f"{name} now runs something else, so allow its tools again" for name in Grants(engine).renew(grants, removed)
    ]
    if embed:
        warnings += embed_new(engine, None)[1]
    return Synced(probed + [Probed(name, "removed", 0) for name in removed], warnings)


def refresh(engine: Engine, go_on: Callable[[], None]) -> str:
    """Probes the synced servers again. One whose entry has changed is not started, since nobody has agreed to that."""
    known, entries, notes = _known(engine), [], []
    for name, grant in Grants(engine).all().items():
        try:
            entries += [grant.entry(name)] if name in known else []
        except (Denied, InvalidInput, NotFound) as error:
            notes.append(str(error))
    go_on()
    outcomes = Counter(one.outcome for one in _store(engine, _probe(entries, _REFRESH_SECONDS), known, notes))
    return "; ".join([*(f"{count} {outcome}" for outcome, count in outcomes.items()), *notes]) or "no server is synced"


def remove(engine: Engine, name: str) -> None:
    if not _held(engine, source := Source(SYNCED, name)):
        raise NotFound(f"no synced server {quoted(name)}")
    importing.sync(engine, {source: ()})
    Grants(engine).renew({}, [name])


def _known(engine: Engine) -> dict[str, Node]:
    with engine.store.write() as tx:  # a graph that cannot be written refuses before anything is started
        servers = nodes_in(tx, Filter(kinds=(SERVER,), lifecycles=LIVING))
    return {node.source.path: node for node in servers if node.source and node.source.root == SYNCED}


def _probe(entries: Collection[Entry], timeout: float) -> list[tuple[Entry, _Answer]]:
    with start_blocking_portal() as portal:  # on a thread, as the caller may have an event loop of its own
        answers = portal.call(_probe_all, entries, timeout)
    return [(entry, answers[entry.name]) for entry in entries]


async def _probe_all(entries: Collection[Entry], timeout: float) -> dict[str, _Answer]:
    answers: dict[str, _Answer] = {}
    room = anyio.Semaphore(_AT_ONCE)

    async def probe(entry: Entry) -> None:
        try:
            launch = launch_of(entry)
        except InvalidInput as error:
            answers[entry.name] = None, str(error)
            return
        async with room:
            try:
                with closing(Line(launch)) as line, line.explaining(timeout), anyio.fail_after(timeout):
                    async with line.connected() as client:
                        answers[entry.name] = launch.transport, await listing_of(client, launch)
            except Unavailable as error:  # one that fails only as it is left has answered
                answers.setdefault(entry.name, (launch.transport, str(error)))

    async with anyio.create_task_group() as probes:
        for entry in entries:
            probes.start_soon(probe, entry)
    return answers


def _store(
    engine: Engine,
    answers: Sequence[tuple[Entry, _Answer]],
    known: Collection[str],
    warnings: list[str],
    removed: Collection[str] = (),
    *,
    restore: bool = False,
) -> list[Probed]:
    """A server that is away keeps its tools."""
    listed: dict[Source, list[Node]] = {Source(SYNCED, name): [] for name in removed}
    away, before = list[Node](), dict[Source, dict[str, Node]]()
    for entry, (transport, answer) in answers:
        source = Source(SYNCED, clean(entry.name))
        before[source] = _held(engine, source)
        props = {"configuration": str(entry.file), "transport": transport, "reachable": not isinstance(answer, str)}
        server = describing.server_node(source, source.path, props)
        if isinstance(answer, str):
            away.append(replace(server, props={**server.props, "error": answer}))
        else:
            listed[source] = [server, *describing.parts_of(server, answer, warnings)]
    warnings += importing.sync(engine, listed, partial=away, restore=restore, verb="sync").warnings
    errors, probed = {server.source: server.props["error"] for server in away}, []
    for source, held in before.items():
        after, name = _held(engine, source), source.path
        tools = sum(node.kind == "tool" for node in after.values())
        if source in errors:
            probed.append(Probed(name, "unreachable", tools, errors[source]))
        else:
            probed.append(
                Probed(name, "added" if name not in known else "unchanged" if held == after else "updated", tools)
            )
    return probed


def _held(engine: Engine, source: Source) -> dict[str, Node]:
    with engine.store.read() as tx:
        return tx.nodes.get(tx.nodes.ids(Filter(origin="extracted", source=source, lifecycles=LIVING)))


def fetch_card(engine: Engine, url: str, timeout: float) -> Node:
    parts = urlsplit(checked_url(url))
    parts = parts if parts.path.endswith(".json") else parts._replace(path=parts.path.rstrip("/") + _CARD)
    name = parts._replace(query="").geturl()
    try:
        card = json.loads(decode(fetch(engine, parts.geturl(), seconds=timeout).content or b""))
    except (ValueError, RecursionError):
        raise InvalidInput(f"{quoted(name)} is not JSON") from None
    if not describing.is_card(card):
        raise InvalidInput(f"{quoted(name)} is not an agent's card, with a name, a url and skills")
    source = Source("A2A", name)
    agent = describing.agent_node(source, card)
    importing.sync(engine, {source: [agent]}, restore=True)
    Grants(engine).renew({str(source): Grant(parts.geturl(), "", "", "", [])}, [])
    return _held(engine, source)[agent.id]
