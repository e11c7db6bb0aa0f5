import gc
import os
import shutil
import signal
import sys
import uuid
from pathlib import Path

import pytest
from databases import Falkor, cypher
from documents import Site
from hypothesis import HealthCheck, settings
from models import ScriptedModel
from support import REPOSITORY, SERVERS, FakeEndpoint, build_model, write

import loregraph

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would our children


ON_BOTH_STORES = (
    "areas",
    "engine",
    "workflows/test_tending.py",
    "workflows/test_queue.py",
    "hosts/test_claude_code_events.py",
    "hosts/test_codex_rollouts.py",
    "hosts/test_copilot.py",
    "hosts/test_cursor.py",
    "hosts/test_gemini.py",
    "hosts/test_opencode_database.py",
    "hosts/test_recorded_transcripts.py",
    "store/test_contract.py",
    "surfaces/test_scenario.py",
    "surfaces/test_know_do_graph.py",
)
NO_SERVER = 'no PostgreSQL server; start one with: eval "$(scripts/postgres start)"'


def pytest_generate_tests(metafunc):
    within = metafunc.definition.path.relative_to(REPOSITORY / "tests").as_posix()
    if within.startswith(ON_BOTH_STORES) and not metafunc.definition.get_closest_marker("one_store"):
        metafunc.parametrize("location", ["sqlite", "postgres"], indirect=True)


def pytest_collection_modifyitems(items):
    """A single case of a test can have the mark too."""
    items[:] = [item for item in items if not (item.get_closest_marker("one_store") and _is_repeated(item))]


def pytest_collection_finish():
    """The collector would otherwise walk all modules and tests again and again, and stall every thread meanwhile."""
    gc.freeze()
    gc.set_threshold(50_000)  # as in the command line


def _is_repeated(item):
    return hasattr(item, "callspec") and item.callspec.params.get("location") == "postgres"


def pytest_terminal_summary(terminalreporter):
    if count := sum(NO_SERVER in str(report.longrepr) for report in terminalreporter.stats.get("skipped", ())):
        terminalreporter.write_line(f"{count} tests were skipped: {NO_SERVER}", yellow=True)


@pytest.fixture(scope="session")
def database():
    """The URL of the PostgreSQL that the tests share."""
    if not os.environ.get("TEST_POSTGRES_URL"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_SERVER)
    return os.environ["TEST_POSTGRES_URL"]


@pytest.fixture
def url(database):
    """That of a new graph."""
    return f"{database}?graph={uuid.uuid4().hex}"


@pytest.fixture
def falkor(tmp_path_factory):
    if not os.environ.get("TEST_FALKORDB_FOLDER"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)('no FalkorDB; run: eval "$(scripts/falkordb FOLDER)"')
    yield (server := Falkor(tmp_path_factory.mktemp("falkor")))
    server.kill()


@pytest.fixture
def address(type, request, tmp_path):
    """That of an empty database of the test's `type`. One that a variable names is emptied, so use -n0 with it."""
    if type in ("neo4j", "age"):
        if not (url := os.environ.get(f"TEST_{type.upper()}_URL")):
            pytest.skip(f"TEST_{type.upper()}_URL is not set")
        cypher(type, url, "MATCH (n) DETACH DELETE n")
        return url
    if type == "ladybug":
        return str(tmp_path / "it's.lbug")
    if type == "falkordb":
        return request.getfixturevalue("falkor").url + "/lore"
    return f"{request.getfixturevalue('database')}?graph=m{uuid.uuid4().hex}"


@pytest.fixture
def location(request):
    """Where the test's graph is, if not in the project's file."""
    return request.getfixturevalue("url") if getattr(request, "param", "") == "postgres" else None


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, location):
    """An empty project as the current folder, with a home of its own and no model."""
    for name in [name for name in os.environ if name.startswith("LOREGRAPH_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("LOREGRAPH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("HOME", f"{tmp_path}-person")  # whose settings an install edits, and doctor reads
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "OPENCODE_DB"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LOREGRAPH_EMBEDDING_MODEL", "none")
    monkeypatch.setenv("LOREGRAPH_AUTHOR", "tester")
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    if location:
        monkeypatch.setenv("LOREGRAPH_GRAPH", location)
        (folder / ".loregraph").mkdir()  # which turns the hooks on
    return folder


@pytest.fixture
def graph():
    with loregraph.open() as opened:
        yield opened


@pytest.fixture
def tiny_model(tmp_path, monkeypatch):
    folder = build_model(tmp_path / "tiny-model", seed=1)
    monkeypatch.setenv("LOREGRAPH_EMBEDDING_MODEL", str(folder))
    return folder


@pytest.fixture
def endpoint(monkeypatch):
    with FakeEndpoint() as server:
        monkeypatch.setenv("LOREGRAPH_EMBEDDING_URL", server.url)
        monkeypatch.setenv("LOREGRAPH_EMBEDDING_MODEL", "fake")
        yield server


@pytest.fixture
def model(monkeypatch):
    """The language model of every graph that is opened afterwards."""
    with ScriptedModel() as server:
        monkeypatch.setenv("LOREGRAPH_LANGUAGE_URL", server.url)
        monkeypatch.setenv("LOREGRAPH_LANGUAGE_MODEL", "scripted")
        yield server


@pytest.fixture(scope="session")
def downloaded_models(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOREGRAPH_HOME", str(home))
        patch.setenv("HF_HOME", str(home / "hub"))
        try:
            with loregraph.open(":memory:", embedding_model="Xenova/all-MiniLM-L6-v2") as graph:
                graph.embed()
        except loregraph.Unavailable as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(str(error))
    return home / "models"


@pytest.fixture
def real_model(downloaded_models, tmp_path, monkeypatch):
    """The default model, downloaded once. Outside CI, its tests are skipped when it cannot be had."""
    shutil.copytree(downloaded_models, tmp_path / "home" / "models", copy_function=os.link)
    monkeypatch.delenv("LOREGRAPH_EMBEDDING_MODEL")


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def fake(tmp_path):
    """Gives the entry of a configuration for one of the servers above."""

    def entry(name, tools=None, **fields):
        listed = write(tmp_path / f"{name}.tools", tools or SERVERS[name])
        return {
            "command": sys.executable,
            "args": [str(Path(__file__).with_name("fake_server.py")), str(listed)],
            **fields,
        }

    return entry
