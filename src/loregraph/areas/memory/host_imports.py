"""Brings in what an agent host keeps of a project: its conversations, and its own notes."""

from collections import Counter
from pathlib import Path

from loregraph.areas.memory.cancelling import correct_profile
from loregraph.areas.memory.formats.transcripts import read_rows
from loregraph.areas.memory.importing import import_files
from loregraph.areas.memory.results import Imported
from loregraph.areas.memory.traits import learn
from loregraph.areas.memory.turns import CANCELLED
from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.ingest.host_stores import project_folders
from loregraph.engine.ingest.importing import sync
from loregraph.engine.ingest.run import ingest
from loregraph.engine.ingest.syncing import embed_new
from loregraph.engine.manifest import File
from loregraph.engine.sources import ledger, roots
from loregraph.engine.sources.coverage import inner_path
from loregraph.hosts.host import Host
from loregraph.hosts.registry import HOSTS
from loregraph.model import checks
from loregraph.model.errors import NotFound, quoted
from loregraph.model.nodes import LIVING, Source
from loregraph.model.results import Progress


def import_host(engine: Engine, name: str, project: object, embed: bool, report: Report | None) -> Imported:
    """Takes the conversations that began in a project, in its subfolders or in its worktrees, and the host's notes."""
    host = HOSTS[checks.one_of("the host", name, [name for name, host in HOSTS.items() if host.transcript])]
    folders = project_folders(engine, project)
    found = [*host.transcripts(folders), *host.memory_files(folders)]
    if not found:
        place = host.stores[0] if host.has_database else host.folder
        raise NotFound(f"{quoted(place)} has no conversation that began in {quoted(folders[0])}")
    if host.has_database:
        return _import_from_database(engine, host, found, embed, report)
    files = sorted((file.resolve() for file in found), key=lambda file: file.stat().st_mtime)
    return import_files(engine, files, embed, report)


def follow_memory_files(engine: Engine, host: Host) -> None:
    """Reads again the folders of a host's notes that have been imported, since the host edits and deletes them."""
    for folder in {file.resolve().parent for file in host.memory_files(project_folders(engine, None))}:
        with engine.store.read() as tx:
            around = (root for root in roots.registered(engine, tx) if folder.is_relative_to(root.folder))
            is_imported = any(ledger.readings(tx, root.name, inner_path(root.folder, folder)) for root in around)
        if is_imported:
            ingest(engine, folder, embed=False, restore=False, report=None, asked=False)


def _import_from_database(
    engine: Engine, host: Host, found: list[Path], embed: bool, report: Report | None
) -> Imported:
    """Reads each conversation whole. What an earlier import has stored of it stays as it is."""
    with engine.store.read() as tx:
        before = Counter(tx.totals().kinds)
    warnings, learned, forgotten = [], 0, 0
    for done, path in enumerate(found):
        if report:
            report(Progress("reading", done, len(found)))
        file = File(Source(f"{host.title}'s database", path.name), str(path.parent), own=True)
        file.engine, file.flush = engine, lambda: None  # each part is stored before the next is read
        rows, ids = host.rows(path), []
        for nodes in read_rows(file, next(rows, {}), rows) or ():
            ids += [node.id for node in nodes]
            with engine.store.read() as tx:
                known = {old.id for old in tx.nodes.get([n.id for n in nodes]).values() if old.source == file.source}
            new = [node for node in nodes if node.id not in known or CANCELLED in node.props]
            forgotten += sync(engine, {}, partial=new).forgotten
        with engine.store.read() as tx:
            stored = tx.nodes.get(ids).values()
        learned += len(learn(engine, [node for node in stored if node.lifecycle in LIVING]))
        warnings += [f"{path.name}: {warning}" for warning in file.warnings]
    correct_profile(engine)
    if forgotten:
        warnings.append(f"left out as forgotten: {forgotten:,}")
    if embed:
        warnings += embed_new(engine, report)[1]
    with engine.store.read() as tx:
        return Imported(dict(Counter(tx.totals().kinds) - before + Counter(trait=learned)), [], warnings)
