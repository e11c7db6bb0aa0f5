import os

import pytest
from support import bodies, messages, run, run_json, sql, write

import loregraph
from loregraph.store.sqlite.archive import SqliteArchive


@pytest.fixture
def filled(tiny_model, graph):
    write("a.py", "def rate():\n    return total()\ndef total(): ...\n")
    write("chat.json", messages("I prefer my automobile.", "Ünï 漢字 \\ 'quoted'"))
    graph.ingest(".")
    graph.snapshots.take("early")
    note = graph.add("`rate` is a guess, see [[Later]].", tags=["Tax"], props={"b": 1.5, "a": [None]})
    graph.update(note, "`rate` is right.")
    graph.link(note, "uses", "a.py", confidence=0.1)
    graph.unlink(note, "uses", "a.py")
    graph.forget(graph.add("Gone.", idempotency_key="k"))
    graph.embed()
    return note, graph.tokens.create("ana").secret


def state(location, note, secret):
    with loregraph.open(location, create=False) as graph:
        nodes = list(graph.nodes())
        return (
            (nodes, graph.history(note), [set(graph.related(node).edges) for node in nodes]),
            (bodies(graph.search("car", recipe="vector")), bodies(graph.search("漢字 rate")), graph.anchors(note)),
            (graph.tokens.check(secret), graph.snapshots.diff("early"), graph.stats().roots),
            (graph.stats().pending_vectors, graph.doctor().ok, graph.ingest(".").read),
        )


def test_a_graph_comes_back_whole_from_postgres(filled, url, tmp_path):
    before, back = state(None, *filled), tmp_path / "elsewhere/back.db"
    there = run_json("copy", ".loregraph/graph.db", url)
    assert "verified" in run("copy", url, str(back)).stdout
    assert state(url, *filled) == state(back, *filled) == before
    assert (there["revisions"], there["vectors"], before[-1]) == (1, there["passages"], (0, True, 0))
    assert sql(url, "SELECT count(*) FROM loregraph.edges WHERE graph = $graph AND valid_to IS NOT NULL") == [(1,)]


@pytest.mark.parametrize("location", ["sqlite", "postgres"], indirect=True)
def test_a_copy_replaces_a_graph_only_when_told_to(graph, location):
    target = location or ".loregraph/graph.db"
    graph.add("Theirs.")
    run("--graph", "source.db", "add", "Ours.")
    assert "is not empty" in run("copy", "source.db", target, status=1).stderr
    assert "is the graph itself" in run("copy", target, target, "--replace", status=1).stderr
    assert "no graph at" in run("copy", "missing.db", target, "--replace", status=1).stderr
    assert (bodies(graph.search("theirs")), os.path.exists("missing.db")) == (["Theirs."], False)
    run("copy", "source.db", target, "--replace")
    assert ([node.body for node in graph.nodes()], graph.doctor().ok) == (["Ours."], True)


def test_a_copy_that_differs_is_undone(graph, filled, monkeypatch):
    add = SqliteArchive.add
    monkeypatch.setattr(SqliteArchive, "add", lambda self, table, rows: add(self, table, rows[table == "edges" :]))
    with pytest.raises(loregraph.Unavailable, match="the copy of the edges differs"):
        graph.copy("copy.db")
    with loregraph.open("copy.db") as copy:
        assert copy.stats().nodes == 0
