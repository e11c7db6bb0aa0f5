"""Takes a project from nothing to a graph that its agent hosts use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from loregraph.areas.memory.results import Imported
from loregraph.engine.discovery import holds_home
from loregraph.engine.embedding import Report
from loregraph.engine.ingest.host_stores import project_folders
from loregraph.graph import Graph, engine_of
from loregraph.hosts.host import Host
from loregraph.hosts.registry import HOSTS
from loregraph.hosts.settings import Wiring
from loregraph.model.errors import InvalidInput, LoregraphError, quoted
from loregraph.model.results import Check, Context, IngestResult
from loregraph.surfaces.hosts.installation import HostSettings, project_top
from loregraph.surfaces.hosts.settings_files import Change
from loregraph.surfaces.hosts.status import is_on_machine

_BUDGET = 300
_CANDIDATES = 10


class Found(NamedTuple):
    """A host on this machine, and what it has of the project."""

    host: Host
    conversations: int = 0
    memory_files: int = 0
    problem: str = ""


@dataclass(frozen=True, slots=True)
class HostSetup:
    host: str
    changes: list[Change]
    imported: Imported | None
    approvals: list[str]
    """What the person must still do in the host."""
    problems: list[str]


@dataclass(frozen=True, slots=True)
class Setup:
    ingested: IngestResult
    hosts: list[HostSetup]
    checks: list[Check]
    question: str
    answer: Context | None
    warnings: list[str]

    @property
    def ok(self) -> bool:
        return not any(host.problems for host in self.hosts) and all(check.state == "ok" for check in self.checks)


def find_hosts(graph: Graph, names: Sequence[str]) -> list[Found]:
    """Returns the hosts that are named, or else those on this machine."""
    if holds_home(top := project_top()):
        raise InvalidInput(f"{quoted(top)} holds all your files; run setup in a project's folder")
    folders, found = project_folders(engine_of(graph), None), []
    for host in HOSTS.values():
        if host.name in names if names else is_on_machine(host):
            try:
                found.append(Found(host, len(host.transcripts(folders)), len(host.memory_files(folders))))
            except LoregraphError as error:
                found.append(Found(host, problem=str(error)))
    return found


def set_up(
    graph: Graph,
    found: Sequence[Found],
    importing: Sequence[Found],
    wiring: Wiring,
    *,
    report: Report,
    start_embedding: Callable[[], None],
) -> Setup:
    """A host that fails holds up no other. Installing comes first, so that the ingest sees the files as they stay."""
    top, warnings = project_top(), list[str]()
    hosts = [_install(one, wiring, warnings) for one in found]
    ingested = graph.ingest(top, embed=False, progress=report)
    hosts = [_import(graph, done, report) if one in importing else done for one, done in zip(found, hosts, strict=True)]
    warnings += ingested.warnings
    warnings += [warning for host in hosts if host.imported for warning in host.imported.warnings]
    question, answer = _first_answer(graph)
    start_embedding()
    checks = _probe(wiring, top, question) if found else []
    return Setup(ingested, hosts, checks, question, answer, warnings)


def _install(found: Found, wiring: Wiring, warnings: list[str]) -> HostSetup:
    host, problems = found.host, [found.problem] if found.problem else []
    try:
        settings = HostSettings(host)
        if not wiring.graph and settings.names_a_graph():
            raise InvalidInput("its settings name another graph, and were left as they are; give setup that --graph")
        settings.install(wiring)
        done = settings.save()
    except LoregraphError as error:
        return HostSetup(host.name, [], None, [], [*problems, str(error)])
    warnings += done.warnings
    return HostSetup(host.name, done.changes, None, done.approvals, problems)


def _import(graph: Graph, host: HostSetup, report: Report) -> HostSetup:
    try:
        return replace(host, imported=graph.memory.import_host(host.host, embed=False, progress=report))
    except LoregraphError as error:
        return replace(host, problems=[*host.problems, str(error)])


def _first_answer(graph: Graph) -> tuple[str, Context | None]:
    """Asks about the code that most depends on, or else about a document or a conversation."""
    central = [one.node for one in graph.code.map(limit=_CANDIDATES).central]
    questions = [f"how does {node.title} work?" for node in central if node.kind in ("function", "method")]
    others = chain(central, *(islice(graph.nodes([kind]), _CANDIDATES) for kind in ("code", "document", "topic")))
    for question in chain(questions, (f"what is {node.title}?" for node in others)):
        if (answer := graph.context(question, _BUDGET, recipe="keyword")).text:
            return question, answer
    return "", None


def _probe(wiring: Wiring, top: Path, question: str) -> list[Check]:
    from loregraph.surfaces.hosts.probes import probe_hook, probe_server

    return [probe_hook(wiring, top), probe_server(wiring, top, question or top.name)]
