import os

import pytest
from support import git, run, write

import loregraph


@pytest.fixture
def commit(tmp_path):
    def to(name, path, code):
        origin = tmp_path / "origins" / name
        write(origin / path, code)
        git("init", "-b", "main", str(origin))
        git("-C", str(origin), "add", ".")
        git("-C", str(origin), "commit", "-m", "More")
        return origin

    return to


def states(synced):
    return [(repository.folder, repository.state) for repository in synced.repositories]


def test_a_workspace_is_cloned_updated_and_linked_across_its_roots(graph, commit):
    library = commit("library", "src/money/__init__.py", "def cents(): ...\n")
    app = commit("app", "main.py", "import money\nmoney.cents(), money.euros()\n")
    write(
        "workspace.yml",
        f"path: repos\nrepositories:\n- url: {app.as_uri()}\n  branch: main\n"
        f"subdirectories:\n  libs:\n    repositories:\n    - {library}\n",
    )
    assert states(graph.workspace.sync("workspace.yml")) == [("repos/app", "cloned"), ("repos/libs/library", "cloned")]
    (call,) = graph.code.calls()
    assert (call.caller.props["root"], call.callee.props["root"]) == ("app", "library")
    commit("library", "src/money/__init__.py", "def cents(): ...\ndef euros(): ...\n")
    assert states(graph.workspace.sync("workspace.yml")) == [
        ("repos/app", "current"),
        ("repos/libs/library", "updated"),
    ]
    assert len(graph.code.calls()) == 2
    assert graph.code.map("library").files == 1


def test_a_repository_that_fails_keeps_its_local_work_and_stops_no_other(commit, tmp_path):
    first, second = commit("first", "a.py", "x = 1\n"), commit("second", "b.py", "def f(): ...\n")
    write("workspace.yml", f"repositories: [{first}]")
    run("workspace", "sync", "workspace.yml")
    commit("first", "a.py", "x = 2\n")
    write("first/a.py", "x = 'mine'\n")
    write("workspace.yml", f"repositories: [{first}, {tmp_path}/missing, 'ext::touch ran', {second}]")
    lines = run("workspace", "sync", "workspace.yml", status=1).stdout.splitlines()
    assert [line.split("\t")[0] for line in lines] == ["failed", "failed", "failed", "cloned"]
    assert "local changes" in lines[0]
    with open("first/a.py") as file:
        assert "mine" in file.read()
    assert not os.path.exists("ran")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("repositories: [", "cannot use"),
        ("", "expected names with values"),
        ("name: empty", "lists no"),
        ("repositories: one", "must be a list"),
        ("repositories: [{name: a}]", 'needs a "url"'),
        ("repositories: [--upload-pack=touch]", 'needs a "url"'),
        ("repositories: [{url: a, name: ../out}]", "lies outside"),
        ("path: /elsewhere\nrepositories: [a]", "lies outside"),
        ("repositories: [x/a.git, y/a]", "is taken"),
    ],
)
def test_a_faulty_workspace_file_is_refused_before_anything_is_cloned(graph, content, cause):
    write("workspace.yml", content)
    with pytest.raises(loregraph.InvalidInput, match=cause):
        graph.workspace.sync("workspace.yml")
    assert sorted(os.listdir()) == [".loregraph", "workspace.yml"]
