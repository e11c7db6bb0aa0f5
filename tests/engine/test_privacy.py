"""Only their owner may read the files that hold a graph's text."""

import os
from pathlib import Path

import pytest
from support import git, hook, run, write

import loregraph

pytestmark = pytest.mark.one_store


@pytest.fixture(autouse=True)
def generous_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def open_to_others(*folders):
    files = [file for folder in folders for file in Path(folder).rglob("*") if file.is_file()]
    assert files
    return [str(file) for file in files if file.stat().st_mode & 0o077 and file.name != ".gitignore"]


def use_everything(graph):
    graph.skills.add("Deploy", "Run make.")
    graph.ingest(write("a.md", "# Title\n\ntext"))
    graph.search("deploy")
    graph.profile.set("preference", "Short answers")
    graph.tools.servers()


@pytest.mark.parametrize("folder", [".git/loregraph", ".loregraph"])
def test_all_that_is_written_is_private(tmp_path, monkeypatch, folder):
    monkeypatch.setenv("LOREGRAPH_CAPTURE", "on")
    if folder.startswith(".git"):
        git("init")
    with loregraph.open() as graph:
        use_everything(graph)
        hook("UserPromptSubmit", prompt=7)
        graph.copy("out/copy.db")
        graph.backup("out/backup.db")
        graph.sharing.export("out/all.jsonl")
        graph.skills.export("out/skills")
        graph.library.export("project", "out/library")
        run("viz", "Deploy", "--html", "out/page.html")
        assert {"graph.db-wal", "graph.db-shm", "hook.log"} <= set(os.listdir(folder))
        assert open_to_others(folder, "out", tmp_path / "home") == []


def test_existing_files_become_private(tmp_path, monkeypatch):
    monkeypatch.setenv("LOREGRAPH_CAPTURE", "on")
    folders = (".loregraph", "out", tmp_path / "home")
    with loregraph.open() as graph:
        use_everything(graph)
        graph.copy("out/copy.db")
        for path in (path for folder in folders for path in (Path(folder), *Path(folder).rglob("*"))):
            path.chmod(0o755 if path.is_dir() else 0o644)
        run("stats")
        run("--graph", "out/copy.db", "stats")
        assert open_to_others(*folders) == []


def test_a_file_that_is_no_graph_keeps_its_mode():
    write("notes.txt", "not a database " * 100).chmod(0o644)
    run("--graph", "notes.txt", "stats", status=1)
    assert Path("notes.txt").stat().st_mode & 0o777 == 0o644
