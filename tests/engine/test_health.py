import os
import sqlite3
from contextlib import closing

import pytest
from support import bodies, messages, run, write

import loregraph


def test_stats_count_what_is_there(graph, project):
    write("a.md", "[[b]]")
    write("b.md", "text")
    write("chat.json", messages("one", "two"))
    graph.ingest(".")
    stats = graph.stats()
    assert (stats.kinds, stats.relations) == (
        {"article": 2, "conversation": 1, "turn": 2},
        {"links_to": 1, "part_of": 2},
    )
    assert (stats.nodes, stats.edges, stats.passages, stats.roots) == (5, 3, 4, {"project": str(project)})


def test_a_backup_is_a_whole_graph_and_overwrites_nothing(tiny_model, graph):
    node = graph.update(graph.add("first"), body="my automobile")
    graph.embed()
    backup = graph.backup("copies/monday ?#%.db")
    graph.add("later")
    with pytest.raises(loregraph.Conflict, match="exists"):
        graph.backup(backup.path)
    assert os.listdir("copies") == ["monday ?#%.db"]
    with loregraph.open(backup.path, read_only=True) as copy:
        assert (list(copy.nodes()), len(copy.history(node))) == ([node], 2)
        assert bodies(copy.search("car")) == ["my automobile"]
        assert os.path.getsize(copy.backup("copies").path) > 0


@pytest.mark.parametrize(
    "harm", ["DELETE FROM words_data WHERE id > 10", "DELETE FROM words_docsize", "DELETE FROM counts"]
)
@pytest.mark.one_store
def test_doctor_finds_and_repairs_a_damaged_index(harm):
    run("add", "the pool leaks")
    with closing(sqlite3.connect(".loregraph/graph.db")) as db, db:
        db.execute(harm)
    assert "is damaged" in run("doctor", status=1).stdout
    run("doctor", "--repair")
    assert "the pool leaks" in run("search", "pool").stdout


@pytest.mark.one_store
def test_a_damaged_file_is_an_error_and_never_an_empty_result():
    run("ingest", write("chat.json", messages(*(f"turn {n}" for n in range(2000)))))
    with open(".loregraph/graph.db", "r+b") as file:
        file.seek(4096 * 3)
        file.write(b"\xff" * 4096 * 150)
    checked = run("doctor", status=1)
    assert "is damaged" in checked.stdout + checked.stderr
    error = run("search", "turn", status=1).stderr
    assert (error.count("\n"), "is damaged" in error) == (1, True)


@pytest.mark.parametrize("harm", ["body = CAST(x'ff' AS TEXT)", "props = '{\"cut'"])
@pytest.mark.one_store
def test_a_row_that_cannot_be_read_is_named_as_damage(harm):
    with loregraph.open() as graph:
        graph.add("the pool leaks")
    with closing(sqlite3.connect(".loregraph/graph.db")) as db, db:
        db.execute(f"UPDATE nodes SET {harm}")
    with loregraph.open() as graph:
        assert "a row of nodes cannot be read" in graph.doctor().checks[0].detail
        with pytest.raises(loregraph.Unavailable, match="damaged"):
            list(graph.nodes())


def test_doctor_does_not_take_anothers_writes_for_damage(graph):
    notes = [graph.add(f"apple {n}") for n in range(5)]
    with loregraph.open() as other:
        for note in notes:
            assert graph.search("apple").hits
            other.forget(note)
            assert graph.doctor().ok
