"""Brings in a person's own past conversations, and learns their profile from them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from loregraph.areas.memory.cancelling import correct_profile
from loregraph.areas.memory.results import Imported
from loregraph.areas.memory.traits import learn
from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.ingest.run import ingest
from loregraph.engine.sources import roots
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Node, Source
from loregraph.model.results import IngestResult
from loregraph.system.worktrees import in_main_worktree


def catch_up(engine: Engine, transcript: object) -> IngestResult:
    result = ingest(engine, transcript, embed=False, restore=False, report=None, asked=False, own=True)
    correct_profile(engine)
    return result


def import_files(engine: Engine, paths: Sequence[Path], embed: bool, report: Report | None) -> Imported:
    with engine.store.read() as tx:
        before = Counter(tx.totals().kinds)
    results = [
        ingest(engine, path, embed=embed and path == paths[-1], restore=False, report=report, own=True)
        for path in paths
    ]
    learned = sum(len(learn(engine, turns)) for turns in _turns_under(engine, paths))
    correct_profile(engine)
    with engine.store.read() as tx:
        added = Counter(tx.totals().kinds) - before + Counter(trait=learned)
    skipped = [one for result in results for one in result.skipped]
    return Imported(dict(added), skipped, [warning for result in results for warning in result.warnings])


def _turns_under(engine: Engine, paths: Sequence[Path]) -> Iterator[list[Node]]:
    """Every turn that these files gave, also at an earlier import that was interrupted."""
    with engine.store.read() as tx:
        folders = {root.name: root.folder for root in roots.registered(engine, tx)}
    places = list(map(in_main_worktree, paths))  # where the roots of a linked worktree's files are
    verdicts: dict[Source | None, bool] = {None: False}
    for page in engine.pages(Filter(authors=("user",), lifecycles=LIVING)):
        for source in {node.source for node in page if node.source} - verdicts.keys():
            file = folders.get(source.root, Path()) / source.path
            verdicts[source] = not {file, *file.parents}.isdisjoint(places)
        yield [node for node in page if node.kind == "turn" and verdicts[node.source]]
