"""Whatever statement fails, or kills the process, doing the work again ends as if nothing had happened."""

import os
import random
import shutil

import apsw
import pytest
from support import messages, python, write

import loregraph

WORKS = {
    "ingest": "graph.ingest('.')",
    "forget": "[graph.forget(talk) for talk in graph.nodes(['conversation'])]",
    "upkeep": "assert not [job.error for job in graph.upkeep.run().jobs if job.error]",
    "compact": "graph.memory.compact(keep=1)",
}
DYING = """
import apsw, itertools, os, sys, loregraph
count = itertools.count()
trace = lambda *_: next(count) != int(sys.argv[2]) or os._exit(9)
apsw.connection_hooks.append(lambda db: setattr(db, "exec_trace", trace))
graph = loregraph.open()
exec(sys.argv[1])
"""


@pytest.fixture
def again(tmp_path):
    """Puts the project back as it was: ingested, and then edited."""
    write("a.py", "def one():\n    two()\n\ndef two():\n    pass\n")
    write("talk.json", messages("We chose Redis.", "Please fix `two`.", "The cache is cold."))
    with loregraph.open() as graph:
        graph.ingest(".")
        graph.link(graph.add("Shop", "system"), "depends_on", graph.add("Ledger", "system"))
        graph.link("Ledger", "depends_on", graph.add("Keep `two` small. See [[Guide]]."))
    write("a.py", "from b import two\n\ndef one():\n    two()\n")
    write("b.py", "def two():\n    pass\n")
    write("guide.md", "# Guide\n\nRead it.")
    shutil.copytree(".loregraph", tmp_path / "before")

    def restore():
        shutil.rmtree(".loregraph")
        shutil.copytree(tmp_path / "before", ".loregraph")

    return restore


def finished(work):
    with loregraph.open() as graph:
        assert graph.doctor().ok
        exec(WORKS[work], {"graph": graph})
        names = {node.id: (node.kind, node.title, node.body, node.lifecycle) for node in graph.nodes(archived=True)}
        return sorted(names.values()), sorted((names[e.from_id], e.relation, names[e.to_id]) for e in graph.edges())


def failing_at(monkeypatch, work, doomed):
    """Returns how many statements were run."""
    statements = []

    def trace(cursor, statement, values):
        statements.append(statement)
        if len(statements) - 1 == doomed and statement != "ROLLBACK":
            raise apsw.IOError("disk I/O error")
        return True

    with monkeypatch.context() as patch:
        patch.setattr(apsw, "connection_hooks", [lambda db: setattr(db, "exec_trace", trace)])
        try:
            with loregraph.open() as graph:
                exec(WORKS[work], {"graph": graph})
        except (loregraph.Unavailable, AssertionError) as error:
            assert len(statements) > doomed >= 0, error  # noqa: PT017 (it may also get by without that statement)
    return len(statements)


@pytest.mark.parametrize("work", WORKS)
def test_a_failed_or_fatal_statement_loses_nothing(again, monkeypatch, work):
    count = failing_at(monkeypatch, work, -1)
    again()
    expected, chance = finished(work), random.Random(0)
    for doomed in chance.sample(range(count), min(count, int(os.environ.get("TEST_FAULTS", 25)))):
        again()
        failing_at(monkeypatch, work, doomed)
        assert finished(work) == expected, doomed
    for doomed in chance.sample(range(count // 2), 3):
        again()
        with python(DYING, WORKS[work], doomed) as dying:
            assert dying.wait() == 9
        assert finished(work) == expected, doomed


def test_a_failed_statement_never_passes_for_a_missing_model(tiny_model, monkeypatch):
    left, outcomes = [-1], set()

    def trace(cursor, statement, values):
        left[0] -= 1
        if left[0] == 0 and statement != "ROLLBACK":
            raise apsw.IOError("disk I/O error")
        return True

    monkeypatch.setattr(apsw, "connection_hooks", [lambda db: setattr(db, "exec_trace", trace)])
    with loregraph.open() as graph:
        graph.add("the pool leaks")
        graph.embed()
        for left[0] in range(1, 100):
            try:
                outcomes.add(tuple(graph.search("pool").warnings))
            except loregraph.Unavailable as error:
                outcomes.add(str(error).rpartition(": ")[2])
        left[0] = -1
    assert outcomes == {(), "the disk reported an error"}
