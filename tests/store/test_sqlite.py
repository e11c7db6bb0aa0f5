"""One file, many processes, and what can befall it."""

import os
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from support import bodies, python, run, write

import loregraph

WRITER = """
import sys, loregraph
print("ready", flush=True)
sys.stdin.readline()
with loregraph.open() as graph:
    for n in range(10):
        graph.add(f"writer{sys.argv[1]} note{n}")
        graph.search("note1")
"""
HOLDER = """
import sqlite3, sys
db = sqlite3.connect(".loregraph/graph.db", isolation_level=None)
db.execute("BEGIN IMMEDIATE")
print("locked", flush=True)
sys.stdin.readline()
"""
# A later release, whose migration dies half way when asked to.
MIGRATOR = """
import os, sys, apsw, loregraph
from loregraph.store.sqlite import migrations
migrations.MIGRATIONS.append("CREATE TABLE a (x); UPDATE nodes SET title = 'migrated'; SELECT die(); DROP TABLE a")
die = lambda: sys.argv[1] == "die" and os.kill(os.getpid(), 9)
apsw.connection_hooks.append(lambda db: db.create_scalar_function("die", die))
with loregraph.open() as graph:
    print([node.title for node in graph.nodes()], graph.stats().format)
"""
GRAPH = Path(".loregraph/graph.db")


def test_sixteen_processes_open_a_new_graph_at_once_and_lose_nothing():
    writers = [python(WRITER, n) for n in range(16)]
    assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 16
    for writer in writers:
        print(file=writer.stdin, flush=True)
    assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [("", 0)] * 16
    with loregraph.open() as graph:
        assert len({node.body for node in graph.nodes()}) == 160
        assert graph.doctor().ok


@pytest.mark.parametrize("location", [None, ":memory:"])
def test_threads_that_edit_one_node_lose_no_edit(location):
    with loregraph.open(location) as graph, ThreadPoolExecutor(8) as pool:
        node = graph.add("shared")
        list(pool.map(lambda n: graph.update(node, props={str(n): n}), range(40)))
        assert len(graph.get(node).props) == 40
        assert [revision.revision for revision in graph.history(node)] == list(range(1, 42))


def test_a_write_that_returned_survives_a_kill(tiny_model):
    process = python("import os, loregraph; loregraph.open().add('the pool leaks'); os.kill(os.getpid(), 9)")
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    with loregraph.open() as graph:
        assert bodies(graph.search("pool", recipe="keyword")) == ["the pool leaks"]


def test_a_read_does_not_wait_for_a_writer(tiny_model, graph):
    graph.add("the car is red")
    with python(HOLDER) as holder:
        assert holder.stdout.readline() == "locked\n"
        result = graph.search("car")
    assert bodies(result) == ["the car is red"]
    assert "no vector yet" in result.warnings[0]


def test_a_kill_during_a_migration_changes_nothing_and_the_next_open_finishes_it():
    with loregraph.open() as graph:
        graph.add("text", title="original")
    killed = python(MIGRATOR, "die")
    killed.communicate()
    assert killed.returncode == -signal.SIGKILL
    with loregraph.open(read_only=True) as graph:
        assert [node.title for node in graph.nodes()] == ["original"]
    assert python(MIGRATOR, "live").communicate() == ("['migrated'] 3\n", "")


def test_a_newer_format_is_refused_untouched():
    loregraph.open().close()
    python(MIGRATOR, "live").communicate()
    before = GRAPH.read_bytes()
    for read_only in (False, True):
        with pytest.raises(loregraph.Unavailable, match="format 3, written by a newer release"):
            loregraph.open(read_only=read_only)
    assert GRAPH.read_bytes() == before


def test_a_graph_that_a_newer_release_migrates_while_open_takes_no_more_writes(graph):
    python(MIGRATOR, "live").communicate()
    with pytest.raises(loregraph.Unavailable, match="newer release"):
        graph.add("late")


def test_another_programs_file_is_refused_untouched():
    with closing(sqlite3.connect("other.db")) as db:
        db.execute("CREATE TABLE theirs (x)")
    write("text.db", "plain text " * 100)
    for name, cause in (("other.db", "another program's database"), ("text.db", "is not a graph")):
        before = Path(name).read_bytes()
        with pytest.raises(loregraph.Unavailable, match=cause):
            loregraph.open(name)
        assert Path(name).read_bytes() == before
    assert sorted(os.listdir()) == ["other.db", "text.db"]


def test_a_full_disk_is_named_and_loses_nothing():
    script = """
import resource, signal, loregraph
with loregraph.open() as graph:
    graph.add("kept")
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))
    try:
        graph.add("too much " * 200_000)
    except loregraph.Unavailable as error:
        print(error)
"""
    assert "the disk" in python(script).communicate()[0]
    with loregraph.open() as graph:
        assert [node.body for node in graph.nodes()] == ["kept"]
        assert graph.doctor().ok


@pytest.mark.parametrize("location", ["graph.db", ":memory:"])
def test_a_read_only_graph_refuses_writes(location):
    loregraph.open(location).close()
    with loregraph.open(location, read_only=True) as graph, pytest.raises(loregraph.Denied, match="read-only"):
        graph.add("no")


def test_a_closed_graph_says_so(graph):
    graph.close()
    with pytest.raises(loregraph.Unavailable, match="is closed"):
        graph.search("anything")


def test_a_graph_that_was_read_only_names_what_else_must_be_made_writable():
    loregraph.open("graph.db").close()
    for mode, cause in ((0o444, "is read-only$"), (0o644, 'graph.db-shm" writable')):
        os.chmod("graph.db", mode)
        if mode == 0o444 and os.access("graph.db", os.W_OK):
            pytest.skip("root may write to any file")
        with loregraph.open("graph.db") as graph, pytest.raises(loregraph.Denied, match=cause):
            graph.add("no")


def test_a_graph_that_is_deleted_while_it_is_open_takes_no_write(graph):
    shutil.rmtree(".loregraph")
    run("add", "In the new file.")
    with pytest.raises(loregraph.Unavailable, match="deleted or moved while it was open"):
        graph.add("It would be lost.")
    graph.close()
    assert "In the new file." in run("nodes").stdout
