"""Probes the servers of a host's configuration, or fetches an agent's card, and stores what they offer."""

import json
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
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
from loregraph.engine.ingest.merging import Merger
from loregraph.engine.ingest.settling import settle
from loregraph.engine.ingest.syncing import embed_new
from loregraph.engine.project import local_path, project_folder
from loregraph.engine.write.entries import vetted
from loregraph.language.decoding import clean, decode
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, InvalidInput, NotFound, Unavailable, quoted
from loregraph.model.filters import Filter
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
    known, merger, warnings = _known(engine), Merger(engine, restore=restore), list[str]()
    probed = _probe(engine, merger, entries.values(), known, timeout, warnings)
    ours = (name for name, node in known.items() if node.props.get("configuration") == clean(str(file)))
    for name in (removed := sorted(set(ours) - set(map(clean, entries)))):
        merger.finish(Source(SYNCED, name), None, changed=True)
    merger.flush()
    grants = {
        clean(name): Grant(str(file), str(project), entry.digest, entry.program, []) for name, entry in entries.items()
    }
    warnings += [
        f"{name} now runs something else, so allow its tools again" for name in Grants(engine).renew(grants, removed)
    ]
    warnings += merger.warnings("sync")
    warnings += _finish(engine, merger, embed)
    return Synced(probed + [Probed(name, "removed", 0) for name in removed], warnings)


def refresh(engine: Engine, go_on: Callable[[], None]) -> str:
    """Probes the synced servers again. One whose entry has changed is not started, since nobody has agreed to that."""
    known, merger, entries, notes = _known(engine), Merger(engine, restore=False), [], []
    for name, grant in Grants(engine).all().items():
        try:
            entries += [grant.entry(name)] if name in known else []
        except (Denied, InvalidInput, NotFound) as error:
            notes.append(str(error))
    go_on()
    outcomes = Counter(one.outcome for one in _probe(engine, merger, entries, known, _REFRESH_SECONDS, notes))
    notes += _finish(engine, merger, embed=False)
    return "; ".join([*(f"{count} {outcome}" for outcome, count in outcomes.items()), *notes]) or "no server is synced"


def remove(engine: Engine, name: str) -> None:
    if not _held(engine, source := Source(SYNCED, name)):
        raise NotFound(f"no synced server {quoted(name)}")
    (merger := Merger(engine, restore=False)).finish(source, None, changed=True)
    merger.flush()
    Grants(engine).renew({}, [name])
    _finish(engine, merger, embed=False)


def _known(engine: Engine) -> dict[str, Node]:
    with engine.store.write() as tx:  # a graph that cannot be written refuses before anything is started
        servers = tx.nodes.get(tx.nodes.ids(Filter(kinds=(SERVER,), lifecycles=LIVING))).values()
    return {node.source.path: node for node in servers if node.source and node.source.root == SYNCED}


def _probe(
    engine: Engine,
    merger: Merger,
    entries: Collection[Entry],
    known: Collection[str],
    timeout: float,
    warnings: list[str],
) -> list[Probed]:
    with start_blocking_portal() as portal:  # on a thread, as the caller may have an event loop of its own
        answers = portal.call(_probe_all, entries, timeout)
    return [_store(engine, merger, one, answers[one.name], clean(one.name) in known, warnings) for one in entries]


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
            line = Line(launch)
            try:
                with line.explaining(timeout), anyio.fail_after(timeout):
                    async with line.connected() as client:
                        answers[entry.name] = launch.transport, await listing_of(client, launch)
            except Unavailable as error:  # one that fails only as it is left has answered
                answers.setdefault(entry.name, (launch.transport, str(error)))
            finally:
                line.close()

    async with anyio.create_task_group() as probes:
        for entry in entries:
            probes.start_soon(probe, entry)
    return answers


def _store(engine: Engine, merger: Merger, entry: Entry, said: _Answer, known: bool, warnings: list[str]) -> Probed:
    transport, answer = said
    source, props = (
        Source(SYNCED, name := clean(entry.name)),
        {"configuration": str(entry.file), "transport": transport},
    )
    server = describing.server_node(source, name, props | {"reachable": True})
    parts = [] if isinstance(answer, str) else list(describing.parts_of(server, answer, warnings))
    error_said = answer if isinstance(answer, str) else None
    if error_said:
        server = replace(server, props={**server.props, "reachable": False, "error": error_said})
    before = _held(engine, source)
    merger.add([vetted(server), *parts], exact_positions=True)
    merger.finish(source, None, changed=not error_said)  # so that one which is away keeps its tools
    merger.flush()
    after = _held(engine, source)
    tools = sum(node.kind == "tool" for node in after.values())
    if error_said:
        return Probed(name, "unreachable", tools, error_said)
    return Probed(name, "added" if not known else "unchanged" if before == after else "updated", tools)


def _held(engine: Engine, source: Source) -> dict[str, Node]:
    with engine.store.read() as tx:
        return tx.nodes.get(tx.nodes.ids(Filter(origin="extracted", source=source, lifecycles=LIVING)))


def _finish(engine: Engine, merger: Merger, embed: bool) -> list[str]:
    warnings = settle(engine, merger.markers, merger.started).warnings
    return warnings + (embed_new(engine, None)[1] if embed else [])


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
    merger, agent = Merger(engine, restore=True), vetted(describing.agent_node(source := Source("A2A", name), card))
    merger.add([agent], exact_positions=True)
    merger.finish(source, None, changed=True)
    merger.flush()
    Grants(engine).renew({str(source): Grant(parts.geturl(), "", "", "", [])}, [])
    _finish(engine, merger, embed=False)
    return _held(engine, source)[agent.id]
