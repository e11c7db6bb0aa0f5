"""One graph for each project, and one root for each folder, wherever they go."""

import os
import shutil

import pytest
from support import git, messages, run, run_json, write

import loregraph

pytestmark = pytest.mark.one_store


def sources(graph):
    return sorted(str(node.source) for node in graph.nodes(["article", "turn"]))


def test_a_subfolder_and_a_linked_worktree_share_the_projects_graph(project, tmp_path):
    git("init")
    write("docs/deep/a.md", "text")
    git("add", ".")
    git("commit", "-m", "First")
    git("worktree", "add", str(tmp_path / "linked"))
    git("worktree", "add", "trees/inner")
    for folder in (project / "docs/deep", tmp_path / "linked/docs", project / "trees/inner", project):
        run("ingest", ".", cwd=folder)
    assert list(tmp_path.rglob("graph.db")) == [project / ".git/loregraph/graph.db"]
    assert [node["source"] for node in run_json("nodes")] == [{"root": "project", "path": "docs/deep/a.md"}]
    assert ".loregraph" not in git("status", "--short")


def test_outside_git_the_nearest_graph_upward_is_used(graph, project):
    graph.add("from the top")
    assert "from the top" in run("nodes", cwd=write("a/b/c.md", "").parent).stdout


@pytest.mark.parametrize("graph_inside", [True, False])
def test_a_moved_checkout_is_the_same_root(project, tmp_path, monkeypatch, graph_inside):
    location = None if graph_inside else tmp_path / "elsewhere.db"
    write("a.md", "text")
    write("chat.json", messages("hello"))
    with loregraph.open(location) as graph:
        graph.ingest(".")
        before = list(graph.nodes())
    monkeypatch.chdir(shutil.move(project, tmp_path / "renamed"))
    with loregraph.open(location) as graph:
        assert graph.ingest(".").unchanged == 2
        assert list(graph.nodes()) == before
        assert graph.stats().roots == {"project": str(tmp_path / "renamed")}


def test_another_folder_does_not_take_the_place_of_a_vanished_one(graph, tmp_path):
    graph.ingest(write(tmp_path / "one/docs/a.md", "first").parent)
    shutil.rmtree(tmp_path / "one")
    graph.ingest(write(tmp_path / "two/docs/a.md", "second").parent)
    assert sources(graph) == ["docs-2:a.md", "docs:a.md"]
    assert [check.name for check in graph.doctor().checks if check.state == "warning"] == ["root docs"]


def test_a_folder_takes_over_the_root_inside_it_without_storing_twice(graph):
    write("inner/a.md", "text")
    write("inner/chat.json", messages("one"))
    graph.ingest("inner")
    note = graph.add("note", about=["a.md"])
    write("inner/chat.json", messages("one", "two"))
    graph.ingest(".")
    graph.ingest("inner")
    assert sources(graph) == ["project:inner/a.md", "project:inner/chat.json", "project:inner/chat.json"]
    assert list(graph.stats().roots) == ["project"]
    assert [anchor.state for anchor in graph.anchors(note)] == ["moved"]


def test_a_repository_inside_a_folder_is_a_root_of_its_own(graph):
    write("code/app/README.md", "text")
    write("code/app/bad.json", "{")
    git("init", "code/app")
    assert [skipped.path for skipped in graph.ingest(".").skipped] == ["code/app/bad.json"]
    graph.ingest("code/app")
    assert sources(graph) == ["app:README.md"]


def test_reading_creates_nothing():
    with pytest.raises(loregraph.NotFound, match="no graph at"):
        loregraph.open(read_only=True)
    assert "loregraph ingest" in run("search", "anything", status=1).stderr
    assert os.listdir() == []


def test_a_location_that_is_no_file_is_named_without_its_password():
    with pytest.raises(loregraph.InvalidInput, match="is a folder"):
        loregraph.open(".")
    with pytest.raises(loregraph.InvalidInput, match=r"^a graph's URL must start with postgresql://$"):
        loregraph.open("mysql://me:secret@db/graph")


def test_settings_come_from_the_person_and_never_from_the_project(tmp_path, monkeypatch):
    monkeypatch.delenv("LOREGRAPH_AUTHOR")
    write(".loregraph/config.toml", 'author = "project"')
    write(tmp_path / "home/config.toml", 'author = "file"')
    assert run_json("add", "text")["author"] == "file"
    assert run_json("add", "text", LOREGRAPH_AUTHOR="variable")["author"] == "variable"
    write(tmp_path / "home/config.toml", 'auther = "file"')
    assert 'did you mean "author"' in run("add", "text", status=1).stderr
