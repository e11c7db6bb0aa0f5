"""What is PostgreSQL's own. The contract, the engine and the areas are tested on both stores."""

import json
import os
import shutil
import socket
import subprocess
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

import numpy as np
import psycopg
import pytest
from support import Served, bodies, eventually, git, hook, python, run, said, sql, write

import loregraph
from loregraph import Denied, InvalidInput, NotFound, Unavailable
from loregraph.graph import engine_of
from loregraph.model.filters import Filter
from loregraph.store.postgres import migrations


@pytest.fixture
def empty_database(database):
    """The URL of a new database, and that of a role which owns it but is no superuser."""
    name = f"t{uuid.uuid4().hex}"
    sql(database, f"CREATE ROLE {name} LOGIN PASSWORD 's3cret'")
    sql(database, f"CREATE DATABASE {name} OWNER {name}")
    admin = f"{database.rpartition('/')[0]}/{name}"
    yield admin, f"postgresql://{name}:s3cret@{admin.partition('@')[2]}"
    sql(database, f"DROP DATABASE {name} WITH (FORCE)")
    sql(database, f"DROP ROLE {name}")


def test_graphs_in_one_database_know_nothing_of_each_other(tiny_model, url):
    with loregraph.open(url) as one, loregraph.open(f"{url}-2") as other:
        for graph in (one, other):
            graph.memory.record([{"role": "user", "content": "My automobile."}], "talk")  # the same ids in both
        note, secret = one.add("A car, and a zebra.", title="Ours", tags=["t"]), one.tokens.create("ana").secret
        assert (bodies(other.search("car zebra ours")), other.tokens.check(secret)) == (["My automobile."], None)
        with pytest.raises(NotFound):
            other.get(note.id)
        with engine_of(one).store.write():
            other.wipe(confirm=True)  # nor does it wait for the first one's lock
        assert (len(one.search("car").hits), one.doctor().ok, other.doctor().ok) == (2, True, True)


def test_every_key_starts_with_the_graph(url):
    loregraph.open(url).close()
    indexes = sql(url, "SELECT indexdef FROM pg_indexes WHERE schemaname = 'loregraph' AND tablename != 'format'")
    assert len(indexes) > 20
    assert [
        text
        for (text,) in indexes
        if "btree (graph" not in text and "(graph ||" not in text and "WHERE ((graph =" not in text
    ] == []


def test_many_may_be_the_first_to_open_a_database(empty_database):
    def add(_):
        with loregraph.open(empty_database[0]) as graph:
            graph.add("Here.")

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(add, range(4)))
    with loregraph.open(empty_database[0]) as graph:
        assert graph.stats().nodes == 4


def test_a_migration_runs_once_and_an_older_release_then_refuses(empty_database, monkeypatch):
    with loregraph.open(url := empty_database[0]) as old:
        old.add("Kept.")
        with monkeypatch.context() as patch:
            patch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, "CREATE TABLE more (); SELECT 1 / 0"])
            with pytest.raises(loregraph.LoregraphError, match="division by zero"):
                loregraph.open(url)
            migrations.MIGRATIONS[-1] = "CREATE TABLE more ()"
            for _ in range(2):
                with loregraph.open(url) as new:
                    assert (new.stats().format, new.stats().nodes) == (3, 1)
        for attempt in (lambda: old.add("Lost."), lambda: loregraph.open(url)):
            with pytest.raises(Unavailable, match="has format 3, written by a newer release"):
                attempt()


def test_each_way_to_fail_is_one_line_without_the_password(empty_database):
    admin, own = empty_database
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for location, cause in [
            (own, 'needs the extension pgvector (permission denied to create extension "vector")'),
            (own.replace("s3cret", "s3cret-not"), "password authentication failed"),
            (own + "x?password=s3cret", "does not exist"),
            (f"postgresql://me:s3cret@127.0.0.1:{unused.getsockname()[1]}/db", "Connection refused"),
            (own.replace("s3cret", "s3cret%zz"), "malformed"),
            (own.replace("s3cret", "a@s3cret"), "%40"),
            (own.replace("s3cret", "s3cret/x"), "%2F"),
            (own + "?grpah=a", 'invalid URI query parameter: "grpah"'),
            (own + "?graph=a'b", "graph in the URL must be"),
            ("host=127.0.0.1 password=s3cret", "starts with postgresql://"),
        ]:
            error = run("--graph", location, "add", "Text.", status=1).stderr
            assert (error.count("\n"), cause in error, "s3cret" in error) == (1, True, False), error
    sql(admin, "CREATE EXTENSION vector")
    assert "no graph at" in run("--graph", own, "stats", status=1).stderr
    shown = "".join(run("--graph", own, command).stdout for command in ("init", "stats", "doctor"))
    assert ("postgresql://" in shown, "s3cret" in shown) == (True, False)
    with loregraph.open(own, read_only=True) as graph, pytest.raises(Denied, match="read-only"):
        graph.add("Text.")
    with pytest.raises(InvalidInput, match="postgresql://"):
        loregraph.open(Path(own))
    for words, status in [
        ([own, "stats"], 2),
        (["stats", own], 2),
        *((["--graph", own, verb, own], 1) for verb in ("backup", "ingest", "get")),
    ]:
        assert "s3cret" not in run(*words, status=status).stderr
    assert [name for name in os.listdir() if name != ".loregraph"] == []


def test_a_write_is_stored_once_wherever_its_connection_is_cut(url, cutter):
    with loregraph.open(cutter.url) as graph, loregraph.open(url) as direct:
        node, stored = graph.findings.store("Counted.").node, 0
        for when in ("before", "after"):
            for point in count():
                messages, cuts = count(), []

                def cut(data, point=point, when=when, messages=messages, cuts=cuts):
                    if data and next(messages) == point:
                        cuts.append(data)
                        return when
                    return None

                cutter.on_message = cut
                graph.findings.update(node, notes="Once.")
                stored += 1
                assert direct.findings.details(node).finding.notes.count == stored, cuts
                if not cuts:
                    break
        assert (stored > 40, direct.doctor().ok, len(direct.history(node))) == (True, True, stored + 1)


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_lost_commit_is_told_from_anothers_that_came_between(url, cutter, when):
    with loregraph.open(cutter.url) as graph, loregraph.open(url) as other:
        steps = iter([b"INSERT INTO changes", b"COMMIT", b"BEGIN"])
        awaited = [next(steps)]

        def cut(data):
            if awaited[-1] is None or awaited[-1] not in data:
                return None
            awaited.append(next(steps, None))
            if awaited[-2] == b"BEGIN":
                other.add("Between.")
            return when if awaited[-2] == b"COMMIT" else None

        cutter.on_message = cut
        graph.add("Ours.")
        assert [node.body for node in other.nodes()] == ["Ours.", "Between."][:: 1 if when == "after" else -1]


def test_a_write_whose_grounds_changed_during_a_cut_is_refused_and_a_read_starts_over(url, cutter):
    with loregraph.open(cutter.url) as graph, loregraph.open(url) as other:
        node = graph.add("First.")

        def interfere(trigger, text):
            def cut(data):
                if trigger in data:
                    cutter.on_message = resumed
                    return "before"
                return None

            def resumed(data):
                cutter.on_message = lambda _: None
                other.update(node, text)

            cutter.on_message = cut

        interfere(b"INSERT INTO revisions", "Theirs.")
        with pytest.raises(Unavailable, match=r"cut off .* and undone"):
            graph.update(node, "Ours.")
        interfere(b"FROM revisions", "Again.")
        assert [old.body for old in graph.history(node)] == ["First.", "Theirs.", "Again."]


def test_a_server_that_hangs_is_given_up_on_and_used_again_once_it_answers(url, cutter):
    with loregraph.open(cutter.url, timeout=2) as graph:
        note, awake = graph.add("Kept."), threading.Event()
        cutter.on_message = lambda _: awake.wait(60) and None
        try:
            with pytest.raises(Unavailable, match="cannot be reached"):
                graph.get(note.id)
        finally:
            awake.set()
        assert graph.get(note.id).body == "Kept."


def test_a_slow_statement_is_awaited_while_its_server_answers_others(empty_database):
    url = empty_database[0]  # in the shared one, the lock would stall the tests that run beside this
    with loregraph.open(url, timeout=2) as graph, psycopg.connect(url) as other:
        note = graph.add("Kept.")
        other.execute("LOCK loregraph.nodes")
        with ThreadPoolExecutor(1) as thread:
            reading = thread.submit(graph.get, note.id)
            other.execute("SELECT pg_sleep(5)")
            other.commit()
            assert reading.result().body == "Kept."


def test_a_deadlock_is_retried(url):
    with loregraph.open(url) as graph, psycopg.connect(url.partition("?")[0]) as rival, ThreadPoolExecutor(1) as thread:
        name, node = url.partition("graph=")[2], graph.add("First.")
        rival.execute("SET deadlock_timeout = '60s'")  # so that ours is the one that is ended
        rival.execute("SELECT FROM loregraph.nodes WHERE graph = %s FOR UPDATE", [name])
        update = thread.submit(graph.update, node, "Second.")
        eventually(
            lambda: sql(
                url, "SELECT 1 FROM pg_stat_activity WHERE %s = ANY (pg_blocking_pids(pid))", rival.info.backend_pid
            )
        )
        rival.execute("SELECT FROM loregraph.graphs WHERE graph = %s FOR UPDATE", [name])
        rival.rollback()
        assert [old.body for old in graph.history(update.result())] == ["First.", "Second."]


def test_waiting_writers_give_up_in_time_and_leave_connections_for_readers(url):
    with loregraph.open(url) as holder, loregraph.open(f"{url}&connections=2", timeout=1) as graph:
        with engine_of(holder).store.write(), ThreadPoolExecutor(5) as threads:
            writes = [threads.submit(graph.add, "Late.") for _ in range(5)]
            assert graph.stats().nodes == 0
            assert all("is locked by another writer" in str(write.exception()) for write in writes)
        assert graph.add("In time.").revision == 1


def test_a_fork_has_connections_of_its_own(url):
    script = """
import os, sys, loregraph
with loregraph.open(sys.argv[1]) as graph:
    graph.add("Before.")
    child = os.fork()
    for _ in range(20):
        graph.add("Both.")
    if child:
        print(os.waitpid(child, 0)[1], graph.stats().nodes)
"""
    assert python(script, url).communicate() == ("0 41\n", "")


def test_the_vector_index_is_made_in_time_and_no_filter_starves_it(empty_database):
    from loregraph.model.nodes import Node, Passage
    from loregraph.store.values import Entry, IndexedPassage

    chance = np.random.default_rng(1)
    vectors = chance.normal(size=(6000, 16)).astype(np.float32) + 2 * np.eye(16)[0]
    vectors[::500] *= -1  # the few that pass lie farthest from the query
    passage = [IndexedPassage(Passage("word"), "word", 1)]
    with loregraph.open(url := empty_database[0]) as graph:
        store = engine_of(graph).store
        with store.write() as tx:
            tx.nodes.put([Entry(Node(f"n{n}", "note", status="a" if n % 500 else "b"), passage) for n in range(6000)])
            tx.vectors.put("m", ids := sorted(tx.vectors.pending("m", ["notes"], None, 6000)), vectors)
        with store.read() as tx:
            assert len(tx.vectors.nearest("m", np.eye(16)[0], Filter(), 500, "notes")) == 500
            assert set(tx.vectors.nearest("m", np.eye(16)[0], Filter(status="b"), 12, "notes")) == set(ids[::500])
    used = "SELECT sum(idx_scan) FROM pg_stat_user_indexes WHERE relname = 'vectors' AND indexrelname != 'vectors_pkey'"
    eventually(lambda: sql(url, used) == [(2,)])


@pytest.mark.parametrize("harm", ["counts", "terms"])
def test_doctor_finds_and_repairs_wrong_counts(url, harm):
    with loregraph.open(url) as graph:
        graph.add("The pool leaks.")
        sql(url, f"DELETE FROM loregraph.{harm} WHERE graph = $graph")
        assert (graph.doctor().ok, graph.doctor(repair=True).ok, len(graph.search("pool").hits)) == (False, True, 1)


def test_a_replica_answers_reads_only_when_it_has_caught_up(start_postgres):
    primary = start_postgres()
    replica = start_postgres("--follow", primary.url)

    def on_replica():
        with engine_of(graph).store.read() as tx:
            return tx._db.value("SELECT pg_is_in_recovery()")

    with loregraph.open(f"{primary.url}?replica={replica.address}") as graph:
        graph.add("First.")
        eventually(on_replica)
        assert bodies(graph.search("first")) == ["First."]
        sql(replica.url, "SELECT pg_wal_replay_pause()")
        eventually(lambda: sql(replica.url, "SELECT pg_get_wal_replay_pause_state()") == [("paused",)])
        graph.add("Second.")
        assert (bodies(graph.search("second")), on_replica()) == (["Second."], False)
        with loregraph.open(replica.url) as standby, pytest.raises(Denied, match="read-only"):
            standby.add("Third.")
        with loregraph.open(primary.url.replace("@", f"@{replica.address},")) as either:
            either.add("Third.")
        replica.do("crash")
        assert (graph.stats().nodes, "replica cannot be reached" in graph.doctor().checks[-1].detail) == (3, True)


def test_servers_share_all_their_state_and_outlast_a_crash_of_the_database(tiny_model, start_postgres, monkeypatch):
    monkeypatch.setenv("LOREGRAPH_GRAPH", (database := start_postgres()).url)
    with loregraph.open() as graph, Served() as one, Served() as two, ThreadPoolExecutor(8) as clients:
        ana, bo = (graph.tokens.create(name).secret for name in ("ana", "bo"))
        id = one.post("findings/store", ana, summary="My automobile leaks.").json()["node"]["id"]
        two.post("findings/reply", bo, ref=id, summary="Mine too.")
        assert [notice["id"] for notice in one.post("findings/notices", ana).json()["notices"]] == [id]
        graph.tokens.revoke("bo")
        assert [server.post("stats", bo).status_code for server in (one, two)] == [401, 401]

        writes = [clients.submit((one, two)[n % 2].post, "add", ana, body=f"Car {n}") for n in range(200)]
        writes[30].result()
        database.do("crash")
        database.do("resume")
        assert [write.result().text for write in writes if write.result().status_code != 200] == []
        assert sorted(node.body for node in graph.nodes(["note"])) == sorted(f"Car {n}" for n in range(200))
        eventually(lambda: graph.stats().pending_vectors == 0)
        assert graph.doctor().ok


def test_a_hook_spools_its_turn_while_the_database_is_away(start_postgres, monkeypatch, tmp_path):
    monkeypatch.setenv("LOREGRAPH_GRAPH", (database := start_postgres()).url)
    run("install", "claude-code")
    hook("UserPromptSubmit", prompt="Before.")
    database.do("crash")
    assert hook("UserPromptSubmit", prompt="Meanwhile.") == ""
    log = Path(".loregraph/hook.log").read_text()
    assert ("waits in the spool" in log, database.url.split(":")[2].split("@")[0] in log) == (True, False)
    database.do("resume")
    hook("UserPromptSubmit", prompt="After.")
    with loregraph.open() as graph:
        assert said(graph) == ["Before.", "Meanwhile.", "After."]
    assert list((tmp_path / "home/spools").glob("*/*")) == []


def test_install_writes_no_password_into_a_hosts_settings(url, monkeypatch):
    assert "no place for a password" in run("--graph", url, "install", "claude-code", status=1).stderr
    password = url.split(":")[2].split("@")[0]
    run("--graph", bare := url.replace(f":{password}", ""), "install", "claude-code", PGPASSWORD=password)
    assert json.loads(Path(".mcp.json").read_text())["mcpServers"]["loregraph"]["args"][:2] == ["--graph", bare]


def test_a_dump_restores_the_graphs_of_a_database(tiny_model, empty_database, start_postgres):
    with loregraph.open(url := empty_database[0]) as graph:
        graph.add("My automobile.")
        graph.embed()
    programs, other = Path(os.environ["TEST_POSTGRES_BIN"]), start_postgres().url
    dump = subprocess.check_output([programs / "pg_dump", "--schema", "loregraph", "--extension", "vector", url])
    subprocess.run([programs / "psql", "--set", "ON_ERROR_STOP=1", other], input=dump, check=True)
    with loregraph.open(other) as graph:
        graph.add("Another car.")
        assert (len(graph.search("car").hits), graph.doctor().ok) == (2, True)


def test_clones_are_one_root_and_repositories_at_one_path_are_two(url, tmp_path):
    def clone(folder, origin, code):
        git("init", str(write(tmp_path / folder / "pay.py", code).parent))
        git("-C", str(tmp_path / folder), "config", "remote.origin.url", origin)
        return graph.ingest(tmp_path / folder)

    with loregraph.open(url) as graph:
        clone("ana/shop", "git@example.com:team/shop.git", "def pay(): ...")
        assert clone("bo/work", "https://bo:pw@example.com/team/shop", "def pay(): ...").nodes == 0
        shutil.rmtree(tmp_path / "bo")
        assert graph.stats().roots == {"shop": str(tmp_path / "ana/shop")}
        assert clone("ana/shop", "git@example.com:team/blog.git", "def post(): ...").removed == 0
        assert sorted(node.title for node in graph.nodes(["function"])) == ["pay", "post"]


def test_a_server_reads_while_writes_wait_and_its_events_outlast_a_restore(url, monkeypatch):
    monkeypatch.setenv("LOREGRAPH_GRAPH", url)
    with loregraph.open() as graph, Served() as server, ThreadPoolExecutor(50) as clients:
        backup = graph.backup("empty.db")
        with engine_of(graph).store.write():
            writes = [clients.submit(server.post, "add", body="Late.") for _ in range(50)]
            eventually(lambda: "loregraph_requests_open 51" in server.client.get("/metrics").text)
            assert (server.post("stats").json()["nodes"], server.client.get("/health").status_code) == (0, 200)
        assert {write.result().status_code for write in writes} == {200}
        with server.client.stream("GET", "/events") as stream:
            run("copy", backup.path, url, "--replace")
            assert "event: reset" in stream.iter_lines()


def test_a_watch_goes_on_after_an_outage(start_postgres):
    write("a.md", "First.")
    with loregraph.open((database := start_postgres()).url, timeout=0.5) as graph, closing(graph.watch(".")) as results:
        next(results)
        database.do("crash")
        write("a.md", "Second.")
        assert "cannot be reached" in next(results).warnings[0]
        database.do("resume")
        assert (next(results).read, graph.get("a.md").body) == (1, "Second.")
