"""Looking after a graph: its figures, its checks and its backups."""

import json
import os
import time
from collections.abc import Callable

from loregraph.engine import copies, journal, spool_files
from loregraph.engine.core import Engine
from loregraph.engine.other_graphs import all_notices
from loregraph.engine.project import local_path, new_file
from loregraph.engine.sources import roots
from loregraph.engine.spaces import readmit_tables
from loregraph.language import embeddings
from loregraph.language.decoding import clean
from loregraph.model.errors import Unavailable
from loregraph.model.results import Backup, Check, Diagnosis, Stats
from loregraph.store.protocol import Table
from loregraph.store.rows import Row, to_node, to_revision

_MOST_NAMED = 3
_READINGS: dict[Table, Callable[[Row], object]] = {
    "nodes": lambda row: to_node(row[:-2]),
    "revisions": lambda row: to_revision(row[-1]),
    "edges": lambda row: json.loads(row[-1]),
    "records": lambda row: json.loads(row[-1]),
    "passages": tuple,
    "labels": tuple,
}


def stats(engine: Engine) -> Stats:
    with engine.store.read() as tx:
        totals, passages = tx.totals(), tx.passages.count()
        folders = {root.name: clean(str(root.folder)) for root in roots.registered(engine, tx)}
    return Stats(
        location=clean(engine.location),
        format=totals.format,
        bytes=totals.bytes,
        nodes=sum(totals.kinds.values()),
        edges=sum(totals.relations.values()),
        kinds=totals.kinds,
        relations=totals.relations,
        passages=passages,
        pending_vectors=engine.embedding.pending(),
        embedding_model=engine.settings.embedding_model,
        roots=folders,
    )


def doctor(engine: Engine, repair: bool) -> Diagnosis:
    from loregraph.engine.ingest.host_stores import is_in_a_store
    from loregraph.engine.write.remasking import secrets_check

    if repair:
        engine.store.rebuild()
        engine.store.erase()
    if damage := engine.store.damage() or _unreadable(engine):
        advice = "restore a backup" if repair else 'try "loregraph doctor --repair", or restore a backup'
        return Diagnosis(
            False, [Check("graph", "failed", f"{engine.location} is damaged: {'; '.join(damage)}; {advice}")]
        )
    checks = [Check("graph", "ok", f"{engine.location} is sound"), _file_check(engine, repair)]
    checks += [secrets_check(engine, repair), *_model_checks(engine, repair)]
    checks += _spool_checks(engine)
    checks += [Check("store", "warning", detail) for detail in engine.store.shortcomings()]
    checks += [Check("other graph", "warning", notice.text) for notice in all_notices(engine, everywhere=True)]
    with engine.store.read() as tx:
        for root in roots.registered(engine, tx):
            if is_in_a_store(root.folder):
                continue
            there = engine.shared or os.path.isdir(root.folder)  # a team's may be on another machine
            detail = str(root.folder) if there else f"{root.folder} is missing; ingest it at its new place"
            checks.append(Check(f"root {root.name}", "ok" if there else "warning", detail))
    return Diagnosis(all(check.state != "failed" for check in checks), checks)


def _file_check(engine: Engine, repair: bool) -> Check:
    from loregraph.engine.ingest import verifying

    if repair:
        verifying.repair(engine)
    wrong = sorted(source.path for source in verifying.wrong_files(engine))
    if not wrong:
        return Check("files", "ok", "the graph agrees with the files that it has read")
    named = ", ".join(wrong[:_MOST_NAMED]) + (f" and {len(wrong) - _MOST_NAMED:,} more" if wrong[_MOST_NAMED:] else "")
    return Check("files", "failed", f'the graph is wrong about {named}; run "loregraph doctor --repair"')


def _spool_checks(engine: Engine) -> list[Check]:
    """Opening the graph stores the turns that it can, so any that are left are stuck."""
    turns, calls = len(spool_files.paths_in(engine.spool, spool_files.TURN)), journal.size(engine.spool)
    checks = []
    if turns:
        checks.append(Check("spool", "warning", f"turns that could not be stored wait in {engine.spool}: {turns:,}"))
    if calls:
        checks.append(Check("journal", "ok", f"calls of tools that wait for the next prompt or reply: {calls:,}"))
    return checks


def _unreadable(engine: Engine) -> list[str]:
    """A file's pages can be in order while the text in them is not. A server checks text itself."""
    found = []
    for table, read in () if engine.shared else _READINGS.items():
        with engine.store.read() as tx:
            try:
                for row in tx.archive.rows(table):
                    read(row)
            except (OverflowError, TypeError, ValueError):
                found.append(f"a row of {table} cannot be read")
    return found


def _model_checks(engine: Engine, repair: bool) -> list[Check]:
    if not engine.embedding.enabled:
        return [Check("model", "ok", "none is set, so search uses keywords only")]
    if not repair and embeddings.needs_download(engine.settings):
        return [Check("model", "warning", f"search uses keywords only: {embeddings.NOT_DOWNLOADED}")]
    try:
        if repair:
            readmit_tables(engine.store)
            engine.embedding.embed()
        engine.embedding.verify()
    except Unavailable as error:
        return [Check("model", "warning", f"search uses keywords only: {error}")]
    pending = engine.embedding.pending()
    detail = f'{pending:,} passages have none yet; run "loregraph embed"' if pending else "every passage has one"
    return [
        Check("model", "ok", f"{engine.settings.embedding_model} runs"),
        Check("vectors", "warning" if pending else "ok", detail),
    ]


def backup(engine: Engine, destination: object) -> Backup:
    path = local_path("the backup's path", destination)
    if os.path.isdir(path):
        path /= time.strftime("graph-%Y%m%d-%H%M%S.db", time.gmtime())
    with new_file(path, "backup") as partial:
        engine.store.backup(partial)
    copies.note(engine, "backup", path)
    return Backup(str(path), path.stat().st_size)
