"""However processes interleave or die, the graph ends as a fresh ingest would leave it."""

import random
import signal
import time
from pathlib import Path

import pytest
from support import git, python, run, write

import loregraph
from loregraph.graph import engine_of
from loregraph.model.frozen import replace

FOLLOWING = """
import loregraph, random, sys, time
chance = random.Random(sys.argv[1])
with loregraph.open() as graph:
    print("ready", flush=True)
    while True:
        graph.ingest(".", progress=lambda _: time.sleep(chance.choice([0, 0, 0, 0.02])))
"""
PAUSING = """
import loregraph, sys
from loregraph.engine.jobs import leases
from loregraph.engine.ingest import merging
leases.SECONDS, merging._BATCH = float(sys.argv[1]), int(sys.argv[2])
stops = iter(range(int(sys.argv[3]), -1, -1))
def pause(progress):
    if next(stops, None) == 0:
        print("paused", flush=True)
        input()
with loregraph.open() as graph:
    print(graph.ingest(".", progress=pause).read)
"""


def contents(graph):
    nodes = {node.id: (node.title, node.body, node.props, node.digest) for node in graph.nodes(["code", "article"])}
    return nodes, [(edge.id, edge.props) for edge in sorted(graph.edges(), key=lambda edge: edge.id)]


def assert_as_if_fresh(graph):
    with loregraph.open(":memory:") as fresh:
        fresh.ingest(".")
        assert contents(graph) == contents(fresh)


def write_version(version, files=6):
    for n in range(files):
        callee = f"m{(n + version) % files}"
        write(f"m{n}.py", f"import {callee}\ndef shared(): return {callee}.shared()\ndef only_{version}(): shared()\n")
    write("README.md", f"# Version {version}\n\nSee [[m{version}]].\n")


def paused(lease=30, batch=4000, after=1):
    process = python(PAUSING, lease, batch, after)
    assert process.stdout.readline() == "paused\n"
    return process


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.one_store) for n in (1, 2))])
def test_any_schedule_of_edits_branches_and_kills_ends_as_a_fresh_ingest(graph, seed):
    git("init", "-b", "old"), write_version(1, files=4), git("add", "."), git("commit", "-m", "Old")
    git("checkout", "-b", "new"), write_version(2), git("add", "."), git("commit", "-m", "New")
    graph.ingest(".")
    chance, followers = random.Random(seed), [python(FOLLOWING, f"{seed} {n}") for n in range(3)]
    try:
        assert [follower.stdout.readline() for follower in followers] == ["ready\n"] * 3
        for step in range(30):
            match chance.randrange(3):
                case 0:
                    write(f"m{chance.randrange(4)}.py", f"def edited_{step}(): ...\n")
                case 1:
                    git("stash")
                case 2:
                    git("checkout", "--force", chance.choice(["old", "new"]))
            time.sleep(chance.random() / 10)
            if step == 20:
                followers[0].kill(), followers[0].wait()
        git("checkout", "--force", "new")
        assert [follower.poll() for follower in followers[1:]] == [None, None]
        graph.ingest(".")
    finally:
        for follower in followers:
            follower.kill(), follower.communicate()
    graph.ingest(".")
    assert_as_if_fresh(graph)
    assert graph.doctor().ok


def test_those_who_wait_for_an_ingest_find_its_work_done(graph):
    write_version(1), graph.ingest(".")
    write_version(2)
    first, others = paused(), [python(PAUSING, 30, 4000, -1) for _ in range(3)]
    assert first.communicate("\n")[0] == "7\n"
    assert [other.communicate()[0] for other in others] == ["0\n"] * 3


def test_an_ingest_that_stood_still_does_not_write_over_a_later_one(graph):
    write_version(1), graph.ingest(".")
    write_version(2)
    sleeper = paused(lease=1, after=3)
    sleeper.send_signal(signal.SIGSTOP)
    try:
        write_version(3), graph.ingest(".")
    finally:
        sleeper.send_signal(signal.SIGCONT)
    assert sleeper.communicate("\n") == ("0\n", "")
    assert_as_if_fresh(graph)


@pytest.mark.parametrize("after", [1, 3])
def test_a_file_that_was_half_stored_is_read_again_although_it_is_back_as_it_was(graph, after):
    write_version(1, files=2), graph.ingest(".")
    write_version(2)
    killed = paused(batch=3, after=after)
    killed.kill(), killed.communicate()
    for n in range(2, 6):
        Path(f"m{n}.py").unlink()
    write_version(1, files=2), graph.ingest(".")
    assert_as_if_fresh(graph)


def test_a_file_that_changes_while_it_is_read_is_read_again(graph, monkeypatch):
    from loregraph.engine.manifest import File

    def text_after_an_edit(file, most):
        write("a.py", "def passing_through(): ...\n")
        return text(file, most)

    text = File.text
    write("a.py", "def lasting(): ...\n")
    with monkeypatch.context() as patch:
        patch.setattr(File, "text", text_after_an_edit)
        graph.ingest(".")
    write("a.py", "def lasting(): ...\n")
    graph.ingest(".")
    assert_as_if_fresh(graph)


def spoil(graph, how):
    """Leaves what earlier releases could: a ledger that says "unchanged" of a graph that is not."""
    with engine_of(graph).store.write() as tx:
        ledger = {key: record.value for key, record in tx.records.all("files").items()}
        if how == "edges":
            tx.edges.delete(tx.edges.having(["calls"])[:2])
        elif how == "lines":
            tx.edges.put([replace(edge, props={"lines": [99]}) for edge in tx.edges.having(["calls"])])
    if how == "nodes":
        before = {path: path.read_bytes() for path in Path().glob("*.*") if path.is_file()}
        write_version(2), write("extra.py", "def stray(): ...\n"), graph.ingest(".")
        Path("extra.py").unlink()
        for path, content in before.items():
            path.write_bytes(content)
        with engine_of(graph).store.write() as tx:
            tx.records.delete("files", tx.records.all("files"))
            tx.records.put("files", ledger)


@pytest.mark.parametrize("how", ["nodes", "edges", "lines"])
def test_doctor_finds_a_wrong_graph_and_mends_it_without_undoing_a_forget(graph, how):
    write_version(1), write("private.py", "def salary_of_ann(): return 1\ndef public(): return 2\n")
    graph.ingest(".")
    graph.forget("salary_of_ann")
    right = contents(graph)
    assert graph.doctor().ok
    spoil(graph, how)
    assert graph.ingest(".").read == 0
    assert "the graph is wrong about" in run("doctor", status=1).stdout
    assert contents(graph) != right
    assert graph.doctor(repair=True).ok
    assert contents(graph) == right


@pytest.mark.parametrize("wrong", [False, True])
def test_doctor_checks_what_an_earlier_release_has_read(graph, wrong):
    write_version(1), graph.ingest(".")
    if wrong:
        spoil(graph, "nodes")
    with engine_of(graph).store.write() as tx:
        files = tx.records.all("files")
        tx.records.put("files", {key: record.value | {"readers": "earlier"} for key, record in files.items()})
    assert graph.doctor().ok is not wrong
    assert graph.doctor(repair=True).ok
    assert_as_if_fresh(graph)


def test_an_ingest_says_that_it_waits(graph):
    write_version(1)
    first, stages = paused(), []

    def release(progress):
        if not stages:
            first.communicate("\n")
        stages.append(progress.stage)

    assert (graph.ingest(".", progress=release).read, stages[0]) == (0, "waiting")


def test_doctor_does_not_take_an_edit_for_a_fault(graph):
    write_version(1), graph.ingest(".")
    write_version(2), Path("m3.py").unlink()
    assert graph.doctor().ok
    assert graph.doctor(repair=True).ok
    assert graph.ingest(".").read == 6
