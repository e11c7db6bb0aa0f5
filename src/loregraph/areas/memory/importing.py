"""Brings in a person's own past conversations, and learns their profile from them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from loregraph.areas.memory.results import Imported
from loregraph.areas.memory.traits import learn
from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.ingest.run import ingest
from loregraph.engine.project import local_path, project_folder
from loregraph.engine.sources import roots
from loregraph.hosts.registry import HOSTS
from loregraph.model import checks
from loregraph.model.errors import NotFound, quoted
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Node, Source
from loregraph.model.results import IngestResult
from loregraph.system.worktrees import linked_folders, worktree_around


def catch_up(engine: Engine, transcript: object) -> IngestResult:
    return ingest(engine, transcript, embed=False, restore=False, report=None, asked=False, own=True)


def import_files(engine: Engine, paths: Sequence[Path], embed: bool, report: Report | None) -> Imported:
    with engine.store.read() as tx:
        before = Counter(tx.totals().kinds)
    results = [
        ingest(engine, path, embed=embed and path == paths[-1], restore=False, report=report, own=True)
        for path in paths
    ]
    learned = sum(len(learn(engine, turns)) for turns in _turns_under(engine, paths))
    with engine.store.read() as tx:
        added = Counter(tx.totals().kinds) - before + Counter(trait=learned)
    skipped = [one for result in results for one in result.skipped]
    return Imported(dict(added), skipped, [warning for result in results for warning in result.warnings])


def _turns_under(engine: Engine, paths: Sequence[Path]) -> Iterator[list[Node]]:
    """Every turn that these files gave, also at an earlier import that was interrupted."""
    with engine.store.read() as tx:
        folders = {root.name: root.folder for root in roots.registered(engine, tx)}
    verdicts: dict[Source | None, bool] = {None: False}
    for page in engine.pages(Filter(authors=("user",), lifecycles=LIVING)):
        for source in {node.source for node in page if node.source} - verdicts.keys():
            file = folders.get(source.root, Path()) / source.path
            verdicts[source] = not {file, *file.parents}.isdisjoint(paths)
        yield [node for node in page if node.kind == "turn" and verdicts[node.source]]


def project_folders(engine: Engine, project: object) -> list[Path]:
    """The top of a project, and then its other worktrees."""
    here = local_path("the project's folder", "." if project is None else project)
    top = project_folder(here, engine.settings.home) if project is None else here
    worktree = worktree_around(here)
    if worktree is None or top not in (worktree.folder, worktree.main):
        return [top]
    return list(dict.fromkeys([top, worktree.main, *linked_folders(worktree.git).values()]))


def import_host(engine: Engine, name: str, project: object, embed: bool, report: Report | None) -> Imported:
    """Takes the conversations that began in a project, in its subfolders or in its worktrees."""
    host = HOSTS[checks.one_of("the host", name, [name for name, host in HOSTS.items() if host.transcript])]
    folders = project_folders(engine, project)
    found = sorted((file.resolve() for file in host.transcripts(folders)), key=lambda file: file.stat().st_mtime)
    if not found:
        raise NotFound(f"{quoted(host.folder)} has no conversation that began in {quoted(folders[0])}")
    return import_files(engine, found, embed, report)
