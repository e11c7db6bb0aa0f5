"""Brings the edges between symbols in step with the facts of every file."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from loregraph.areas.code import RESOLVED, RESOLVED_RELATIONS
from loregraph.areas.code.facts import Facts, facts_from
from loregraph.areas.code.identity import code_id, file_key, source_of
from loregraph.areas.code.resolving.linking import Evidence, Linker
from loregraph.areas.code.resolving.project import Project
from loregraph.areas.code.resolving.view import Seen, View, still_holds
from loregraph.engine.manifest import Resolution, Write
from loregraph.engine.sources.coverage import ROOTS
from loregraph.engine.sources.ledger import all_facts
from loregraph.engine.write.writer import replace_derived
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of
from loregraph.model.nodes import LIVING, Edge
from loregraph.store.protocol import Transaction

_BATCH = 8000  # edges


def resolve(tx: Transaction, thorough: bool, warn: Callable[[str], None]) -> Resolution:
    project, seen = stored_project(tx), {} if thorough else what_was_seen(tx)
    gone = tx.records.all(RESOLVED).keys() - project.files.keys() if thorough else seen.keys() - project.files.keys()
    return _writes(project, seen, gone, warn)


def stored_project(tx: Transaction, instead: Mapping[str, Facts | None] = {}) -> Project:
    """With other facts, or none, in the place of some files'."""
    stored = {file_key(source): value for source, value in all_facts(tx).items()}
    files = {file: facts_from(value["code"]) for file, value in stored.items() if "code" in value} | dict(instead)
    settings = {file: value["settings"] for file, value in stored.items() if "settings" in value}
    folders = {name: record.value["folder"].replace("\\", "/") for name, record in tx.records.all(ROOTS).items()}
    return Project({file: facts for file, facts in files.items() if facts}, settings, folders)


def what_was_seen(tx: Transaction) -> dict[str, Seen]:
    return {file: record.value for file, record in tx.records.all(RESOLVED).items()}


def outdated(project: Project, seen: Mapping[str, Seen]) -> list[str]:
    return [file for file in project.files if file not in seen or not still_holds(project, file, seen[file])]


def edges_of(view: View) -> Iterator[Edge]:
    blank = Edge("", "", "", "", "inferred", source=source_of(view.file))
    for (start, relation, file, end), evidence in Linker(view).links.items():
        a, b, props = code_id(view.file, start), code_id(file, end), _props(evidence)
        id = digest_of(a, relation, b)
        yield replace(blank, id=id, from_id=a, relation=relation, to_id=b, props=props, confidence=evidence.confidence)


def _props(evidence: Evidence) -> dict[str, Any]:
    props: dict[str, Any] = {"lines": sorted(set(map(int, evidence.lines.split())))} if evidence.lines else {}
    if not evidence.at_once:
        props["deferred"] = True
    if evidence.order:
        props["order"] = evidence.order
    if evidence.virtual:
        props["virtual"] = True
    return props


def _writes(project: Project, seen: Mapping[str, Seen], gone: set[str], warn: Callable[[str], None]) -> Resolution:
    files, batch, edges = outdated(project, seen), dict[str, Seen](), list[Edge]()
    for done, file in enumerate(files, 1):
        try:
            edges += list(edges_of(view := View(project, file)))
            batch[file] = view.seen()
        except Exception as error:  # noqa: BLE001 (a fault of ours on one file must not fail every later ingest)
            warn(f"{source_of(file).path}: its calls are missing, through a fault in Loregraph ({error!r})")
            batch[file] = {"digest": ""}
        if len(edges) >= _BATCH or done == len(files):
            yield _replacing(batch, edges), done, len(files)
            batch, edges = {}, []
    if gone:
        yield (lambda tx: tx.records.delete(RESOLVED, gone)), len(files), len(files)


def _replacing(seen: Mapping[str, Seen], edges: list[Edge]) -> Write:
    def write(tx: Transaction) -> None:
        own = [
            id
            for file in seen
            for id in tx.nodes.ids(Filter(origin="extracted", source=source_of(file), lifecycles=LIVING))
        ]
        ends = tuple({edge.to_id for edge in edges}.difference(own))
        living = {*own, *tx.nodes.ids(Filter(ids=ends, lifecycles=LIVING))}  # a symbol may have been forgotten
        wanted = [edge for edge in edges if edge.from_id in living and edge.to_id in living]
        replace_derived(tx, tx.edges.of(own, "out", relations=RESOLVED_RELATIONS, origin="inferred"), wanted)
        tx.records.put(RESOLVED, seen)

    return write
