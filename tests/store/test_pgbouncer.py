"""Through a real PgBouncer in transaction mode, everything works and nothing is left in the shared sessions."""

import os
import shutil
import socket
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest
from databases import free_port
from psycopg.conninfo import conninfo_to_dict
from support import bodies, eventually, messages, sql, write

import loregraph
from loregraph import Unavailable

SESSIONS = 2
STATE = """
SELECT 'setting', name || ' = ' || setting FROM pg_settings
    WHERE source = 'session' AND setting != reset_val
UNION ALL SELECT 'lock', objid::text FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
UNION ALL SELECT 'statement', statement FROM pg_prepared_statements
UNION ALL SELECT 'cursor', name FROM pg_cursors WHERE name != ''
"""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def left_behind(url):
    """What another application finds in each of the pooler's sessions."""
    with ExitStack() as stack:  # a transaction that stays open keeps its session from the next
        others = [stack.enter_context(psycopg.connect(url)) for _ in range(SESSIONS)]
        return [row for other in others for row in other.execute(STATE)]


@pytest.fixture
def pooled(database, tmp_path):
    """The URL of a new database behind a pooler, whose sessions take turns and must be clean afterwards."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PgBouncer is not installed")
    name = f"t{uuid.uuid4().hex}"
    server = " ".join(f"{key}={value}" for key, value in (conninfo_to_dict(database) | {"dbname": name}).items())
    port = free_port()
    settings = write(
        tmp_path / "pgbouncer.ini",
        f"[databases]\nshared = {server}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n"
        "unix_socket_dir =\nauth_type = any\npool_mode = transaction\nserver_round_robin = 1\n"
        f"default_pool_size = {SESSIONS}\nquery_wait_timeout = 30\n",
    )
    as_user = ["--user", "nobody"] if os.getuid() == 0 else []  # it refuses to run as root
    url = f"postgresql://anyone@127.0.0.1:{port}/shared"
    with ExitStack() as stack:
        sql(database, f"CREATE DATABASE {name}")
        stack.callback(sql, database, f"DROP DATABASE {name} WITH (FORCE)")
        process = stack.enter_context(subprocess.Popen([program, "--quiet", *as_user, settings]))
        stack.callback(process.kill)
        eventually(lambda: process.poll() is not None or is_listening(port))
        assert left_behind(url) == []
        yield url
        assert left_behind(url) == []


def test_a_new_graph_takes_many_writers_and_readers(tiny_model, pooled):
    def work(number):
        with loregraph.open(pooled) as graph:  # each finds the database without tables
            for n in range(8):
                graph.add(f"Writer {number} has a zebra{number}x{n}.")
                assert f"zebra{number}x{n}" in bodies(graph.search(f"zebra{number}x{n}"))[0]

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))
    with loregraph.open(pooled) as graph:
        graph.ingest(write("tax.py", "def rate():\n    return base()\n\n\ndef base():\n    return 1\n"))
        graph.forget(graph.add("A mistake."))
        assert (graph.stats().kinds["note"], len(graph.code.calls())) == (32, 1)
        assert graph.doctor().ok


def test_a_graph_is_copied_in_indexed_and_backed_up(tiny_model, graph, pooled):
    graph.memory.record(messages(*(f"Turn {n}." for n in range(2000)), "My automobile."), "talk")
    graph.embed()
    graph.copy(pooled)
    assert sql(pooled, "SELECT count(*) FROM pg_indexes WHERE indexdef LIKE '%hnsw%'") == [(1,)]
    with loregraph.open(pooled) as copy:
        assert bodies(copy.search("automobile"))[0] == "My automobile."
        with loregraph.open(copy.backup("backup.db").path) as backup:
            assert backup.stats().kinds == graph.stats().kinds


def test_a_mirror_is_fed(pooled, monkeypatch):
    monkeypatch.setenv("LOREGRAPH_MIRROR_BI", f"{pooled}?graph=bi")
    with loregraph.open(pooled) as graph:
        shop = graph.add("Shop", kind="system")
        graph.mirrors.add("bi", "postgres")
        graph.link(shop, "depends_on", graph.add("Books", kind="system"))
        assert graph.mirrors.verify("bi").same
    assert sql(pooled, "SELECT title FROM bi.nodes ORDER BY 1") == [("Books",), ("Shop",)]


def test_a_connector_reads_another_graph(graph, pooled, monkeypatch):
    with loregraph.open(pooled) as theirs:
        theirs.add("The pool leaks.")
    monkeypatch.setenv("LOREGRAPH_CONNECTOR_CMDB", pooled)
    graph.connectors.add("cmdb", "loregraph")
    graph.connectors.approve("cmdb", graph.connectors.propose("cmdb").digest)
    graph.connectors.ingest("cmdb")
    assert bodies(graph.search("pool"))[0].startswith("The pool leaks.")


def test_a_connector_to_age_cannot_write_and_leaves_others_free_to(graph, pooled, monkeypatch):
    """A function stands in for the extension. It is found only on the connector's search path."""
    sql(
        pooled,
        "CREATE SCHEMA ag_catalog; CREATE DOMAIN ag_catalog.agtype AS text; CREATE TABLE public.log (line text);"
        "CREATE FUNCTION ag_catalog.cypher(text, text) RETURNS SETOF record LANGUAGE plpgsql "
        "AS 'BEGIN INSERT INTO public.log VALUES ($2); END'",
    )
    monkeypatch.setenv("LOREGRAPH_CONNECTOR_CMDB", pooled)
    graph.connectors.add("cmdb", "age")
    with pytest.raises(Unavailable, match="cannot execute INSERT in a read-only transaction"):
        graph.connectors.propose("cmdb")
