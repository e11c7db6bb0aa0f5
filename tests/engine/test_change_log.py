"""Switching branches does not make a graph grow, and what follows its change log goes on working."""

import json
import os
import random
from pathlib import Path

import pytest
from support import Served, git, sql, write

import loregraph
from loregraph import Conflict

one_store = pytest.mark.one_store


def module(name, functions, seed):
    chance = random.Random(seed)
    words = (" ".join(f"word{chance.randrange(3000)}" for _ in range(20)) for _ in range(functions))
    return "".join(
        f'def {name}_{n}():\n    """{text}"""\n    return {name}_{chance.randrange(functions)}()\n\n\n'
        for n, text in enumerate(words)
    )


@pytest.fixture
def switch(graph):
    """Checks out a branch and ingests it. Between `main` and `other`, files differ, come, go and move."""
    git("init", "--initial-branch", "main")
    write(".gitignore", ".loregraph\n")
    for branch in ("main", "other"):
        git("checkout", "-B", branch)
        for old in Path().glob("*_main.py"):
            old.unlink()
        write("edited.py", module("edited", 30, branch))
        write(f"only_{branch}.py", module(branch, 30, f"only {branch}"))
        write(f"moved_{branch}.py", module("moved", 10, 0))
        write("greeting.prompt", f"Greet the visitors of {branch}. " * 200)
        git("add", "--all")
        git("commit", "--message", branch)

    def switch(*branches):
        for branch in branches:
            git("checkout", branch)
            graph.ingest(".")

    switch("main")
    return switch


def size(graph):
    """Bytes of a file and its write-ahead log, or rows of a database, whose server reclaims the space by itself."""
    if not (url := os.environ.get("LOREGRAPH_GRAPH")):
        return sum(Path(graph.stats().location + ending).stat().st_size for ending in ("", "-wal"))
    tables = ("nodes", "labels", "revisions", "edges", "passages", "vectors", "terms", "records", "changes")
    return sum(sql(url, f"SELECT count(*) FROM loregraph.{table} WHERE graph = $graph")[0][0] for table in tables)


def names(nodes):
    return {node.title for node in nodes}


def test_a_graph_stays_near_its_settled_size(tiny_model, graph, switch):
    for name in ("edited", "main", "moved"):
        for n in range(10):
            graph.add(f"`{name}_{n}` must stay quick.")
    graph.snapshots.take("start")
    switch("other", "main")
    settled = size(graph)
    for branch in ("other", "main") * 6:
        switch(branch)
        assert size(graph) <= 1.5 * settled
    assert graph.doctor().ok
    assert graph.stale() == []
    assert len(graph.history("edited_0")) == 2
    assert len(graph.history("greeting")) == 3
    switch("other")
    assert all(note.anchors[0].diff for note in graph.stale() if "edited" in note.node.title)


@one_store
def test_the_space_of_a_file_that_has_grown_is_given_back(graph, switch, monkeypatch):
    settled = size(graph)
    with monkeypatch.context() as patch:
        patch.setattr("loregraph.engine.change_log._FEWEST_KEPT", 10**9)
        patch.setattr("loregraph.store.sqlite.compaction._MOST_GROWTH", 10**9)
        switch(*("other", "main") * 12)
    assert size(graph) > 2 * settled
    switch("other")
    assert size(graph) <= 1.5 * settled


def test_a_diff_is_the_same_after_the_log_is_trimmed(graph, switch):
    kept, edited, forgotten = (graph.add(body) for body in ("Kept.", "Edited.", "Forgotten."))
    switch("other", "main", "other", "main")
    graph.snapshots.take("first")
    graph.update(edited, "Edited again.")
    graph.forget(forgotten)
    graph.forget(graph.add("Came and went."))
    added = graph.add("Added.")
    gone = graph.get("main_0")
    switch("other")
    graph.snapshots.take("second")
    before = graph.snapshots.diff("first", "second")
    switch(*("main", "other") * 3)

    def ids(diff):
        return {node.id for node in diff.added}, {node.id for node in diff.changed}, set(diff.removed)

    new, changed, removed = ids(graph.snapshots.diff("first", "second"))
    assert (new, changed, removed) == ids(before) == ids(graph.snapshots.diff("first"))
    assert {added.id, graph.get("other_0").id} <= new
    assert edited.id in changed
    assert kept.id not in changed
    assert {forgotten.id, gone.id} <= removed
    since = graph.snapshots.diff("second")
    assert (since.added, since.removed, since.kinds) == ([], [], {})


def test_a_notice_outlasts_trimming(graph, switch):
    with loregraph.open(author="ann") as ann:
        finding = ann.findings.store("`edited_0` is slow.").node
        switch("other", "main", "other", "main", "other")
        assert [(notice.id, notice.reason) for notice in ann.findings.notices().notices] == [(finding.id, "code")]


def test_the_tools_index_misses_no_change_that_was_trimmed_away(graph, switch):
    write("weather.json", {"server": "weather", "tools": [{"name": "forecast", "description": "Tell the weather."}]})
    graph.ingest(".")
    assert "forecast" in names(graph.tools.route("/forecast Oslo").tools)
    graph.forget("forecast")
    switch("other", "main", "other")
    assert "forecast" not in names(graph.tools.route("/forecast Oslo").tools)


@one_store
@pytest.mark.parametrize("type", ["ladybug", "falkordb", "postgres"])
def test_a_mirror_that_is_far_behind_catches_up_and_another_graphs_is_refused(
    graph, switch, type, address, monkeypatch
):
    monkeypatch.setenv("LOREGRAPH_MIRROR_BI", address)
    doomed = graph.add("Doomed.")
    graph.mirrors.add("bi", type)
    graph.forget(doomed)
    switch("other", "main", "other")
    assert graph.mirrors.status()[0].lag > 0
    assert graph.mirrors.verify("bi").same

    with loregraph.open(":memory:") as stranger:
        for branch in ("main", "other") * 5:
            git("checkout", branch)
            stranger.ingest(".")
        with pytest.raises(Conflict, match="another graph"):
            stranger.mirrors.add("bi", type)

    graph.wipe(confirm=True)
    assert graph.mirrors.verify("bi").same


def test_cypher_sees_the_present_after_trimming(graph, switch):
    query = "MATCH (n) WHERE n.title IN ['main_0', 'other_0'] RETURN n.title"
    assert graph.cypher(query).rows == [["main_0"]]
    switch("other", "main", "other")
    assert graph.cypher(query).rows == [["other_0"]]


def test_a_stream_gets_all_of_the_last_ingest_and_a_reset_for_what_was_trimmed(graph, switch):
    def lines(after):
        with server.client.stream("GET", "/events", params={"after": after}) as response:
            yield from response.iter_lines()

    early = graph.snapshots.take().sequence
    switch("other", "main", "other")
    late, gone = graph.snapshots.take().sequence, graph.get("other_0").id
    switch("main")
    with Served() as server:
        assert next(line for line in lines(early) if line.startswith(("event:", "data:"))) == "event: reset"
        for line in lines(late):
            assert not line.startswith("event:")
            if line.startswith("data:") and json.loads(line[5:])["id"] == gone:
                break
