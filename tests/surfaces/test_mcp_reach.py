"""What an MCP server creates, and which files its tools reach."""

import asyncio
import json
import os
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from support import COMMAND, Served, git, run, run_json, write

from loregraph.surfaces.catalogue import OPERATIONS

WITH_PATHS = [name for name, offered in OPERATIONS.items() if offered.operation.files]


def calls(*made, arguments=("mcp", "--toolsets", "all"), cwd=None):
    """Gives each call's result. A function among them is run in its turn."""

    async def connected():
        server = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], *arguments], env=dict(os.environ), cwd=cwd
        )
        async with Client(server) as client:
            return [call() if callable(call) else (await client.call_tool(*call)).structured_content for call in made]

    return asyncio.run(connected())


def errors(*made, **options):
    return [result.get("error") for result in calls(*made, **options)]


def ingests(*paths):
    return [("ingest", {"path": str(path)}) for path in paths]


def with_path(name, path):
    return name, {"path": str(path)} | ({"name": "base"} if name.startswith("library") else {})


@pytest.fixture
def diary(tmp_path):
    return write(tmp_path / "outside/diary.txt", "The diary names a walrus.")


def test_outside_a_repository_nothing_is_created_until_a_write(diary):
    found = calls(("search", {"query": "x"}), *ingests(diary), os.listdir, ("add", {"body": "kept"}), os.listdir)
    assert (found[0]["hits"], found[2], found[4]) == ([], [], [".loregraph"])
    assert [node["body"] for node in run_json("nodes")] == ["kept"]


def test_a_server_without_a_graph_finds_one_that_is_made_later():
    assert calls(lambda: run("add", "a walrus"), ("search", {"query": "walrus"}))[1]["hits"]


def test_the_first_result_says_where_the_memory_of_a_graph_above_is(project):
    run("add", "above")
    git("init", "app")
    first, second = calls(*[("search", {"query": "above"})] * 2, cwd="app")
    assert str(project / ".loregraph/graph.db") in first["tell_the_user"]
    assert (first["hits"], "tell_the_user" in second) == ([], False)


def test_no_tool_reaches_outside_the_project(diary):
    os.symlink(diary.parent, "link")
    os.symlink(diary.with_name("new.jsonl"), "dangling.jsonl")
    paths = ("../outside/diary.txt", diary.parent, "link/diary.txt", "dangling.jsonl", "~")
    assert set(errors(*(with_path(name, path) for name in WITH_PATHS for path in paths))) == {"denied"}
    assert calls(*ingests("."), ("search", {"query": "walrus"}))[1]["hits"] == []
    assert os.listdir(diary.parent) == ["diary.txt"]


def test_no_tool_reaches_outside_the_folders_of_a_server_over_http(diary):
    os.symlink(diary.parent, "link")
    with Served("--files", ".", "--toolsets", "all") as server:

        async def connected():
            async with Client(f"{server.url}/mcp") as client:
                made = [with_path(name, path) for name in WITH_PATHS for path in (diary, "link/diary.txt")]
                return {(await client.call_tool(*call)).structured_content["error"] for call in made}

        assert asyncio.run(connected()) == {"denied"}


def test_every_argument_that_takes_a_path_is_marked_as_one():
    taking = [name for name, offered in OPERATIONS.items() if "PathLike" in str(offered.method.__annotations__)]
    assert taking == WITH_PATHS


def test_tools_reach_worktrees_what_was_ingested_and_what_the_command_line_names(tmp_path, diary):
    git("init")
    git("commit", "--allow-empty", "-m", "First")
    git("worktree", "add", "../linked")
    git("init", "../lib")
    for path in ("../lib/docs/a.md", "../lib/private.md", "../named/a.md", "../books/a.md", "../outside/other.txt"):
        write(path, "text")
    run("ingest", "../lib/docs")
    run("ingest", str(diary))
    run("library", "ingest", "books", "../books")
    allowed = ingests(".", "../linked", "../lib/docs/a.md", diary, "../named", "../books")
    refused = ingests("../lib/private.md", "../outside/other.txt", "..")
    assert errors(*allowed, *refused, arguments=("mcp", "--files", "../named")) == [None] * 6 + ["denied"] * 3


def test_the_home_folder_is_no_project(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project))
    run("init")
    write("diary.txt", "text")
    write("work/a.md", "text")
    assert errors(*ingests("diary.txt", ".")) == ["denied"] * 2
    assert errors(*ingests("../diary.txt", "."), cwd="work") == ["denied", None]


def test_what_a_file_or_a_node_names_is_out_of_reach_too(tmp_path, diary):
    git("init", str(diary.parent))
    git("-C", str(diary.parent), "add", ".")
    git("-C", str(diary.parent), "commit", "-m", "First")
    run("--graph", "../other.db", "ingest", str(diary.parent))
    run("--graph", "../other.db", "sharing", "export", "all.jsonl")
    write("plain.yml", "repositories: [../outside]")
    write("url.yml", f"repositories: ['file://{diary.parent}']")
    made = [with_path("workspace_sync", "plain.yml"), with_path("workspace_sync", "url.yml")]
    assert errors(with_path("sharing_load", "all.jsonl"), *made, *ingests(diary)) == ["denied"] * 4
    write("papers/a.md", "text")
    run("library", "ingest", "base", "papers")
    Path("papers").rename("were papers")
    os.symlink(diary.parent, "papers")
    assert calls(("library_update", {"name": "base"}), ("search", {"query": "walrus"}))[1]["hits"] == []


@pytest.mark.parametrize("installed", ["now", "by the last release"])
def test_cursors_server_serves_its_workspace_from_the_home_folder(project, tmp_path, monkeypatch, installed):
    monkeypatch.setenv("HOME", str(tmp_path))
    git("init")
    run("install", "cursor", "--toolsets", "core")
    arguments = json.loads(Path(".cursor/mcp.json").read_text())["mcpServers"]["loregraph"]["args"]
    if installed != "now":
        arguments[:2] = ["--graph", "${workspaceFolder}/.loregraph/graph.db"]
    arguments = [argument.replace("${workspaceFolder}", str(project)) for argument in arguments]
    arguments.remove("--agent")  # for the errors' codes
    made = ingests(write(project / "a.md", "text"), write(tmp_path / "diary.txt", "text"))
    assert errors(*made, arguments=arguments, cwd=tmp_path) == [None, "denied"]
    assert [node["source"]["path"] for node in run_json("nodes")] == ["a.md"]


@pytest.mark.parametrize("command", [("ingest",), ("library", "ingest", "base")])
@pytest.mark.parametrize("in_postgresql", [False, True])
def test_naming_two_folders_of_a_repository_opens_no_third(request, monkeypatch, command, in_postgresql):
    if in_postgresql:
        monkeypatch.setenv("LOREGRAPH_GRAPH", request.getfixturevalue("url"))
    git("init", "../other")
    for path in ("docs/a.md", "api/b.md", "hr/salaries.md"):
        write(f"../other/{path}", "text")
    run(*command, "../other/docs")
    run(*command, "../other/api")
    write("../other/docs/new.md", "text")
    made = ingests("../other/hr", "../other", "../other/docs/new.md", "../other/api")
    assert errors(*made) == ["denied", "denied", None, None]


def test_an_agent_updates_a_base_that_the_person_has_named(diary):
    run("library", "ingest", "base", str(diary.parent))
    write(diary.with_name("new.txt"), "A narwhal.")
    assert calls(("library_update", {"name": "base"}), ("search", {"query": "narwhal"}))[1]["hits"]


def test_a_call_that_fails_creates_nothing():
    failing = [("forget", {"ref": "nope"}), ("update", {"ref": "nope", "body": "x"}), *ingests("missing")]
    found = calls(*failing, os.listdir, ("add", {"body": "kept"}), failing[0])
    assert [result["error"] for result in found[:3]] == ["not_found"] * 3
    assert found[3] == []
    assert [node["body"] for node in run_json("nodes")] == ["kept"]


@pytest.mark.parametrize(
    ("in_git", "rules"), [(True, ".gitignore"), (True, ".loregraphignore"), (False, ".loregraphignore")]
)
def test_only_the_person_may_name_an_ignored_path(in_git, rules):
    if in_git:
        git("init")
    write(rules, "private.md\nnotes/\nclone/\nmine/\nown.md\ngiven/\n")
    git("init", "clone")
    ignored = ["private.md", "docs/private.md", "notes/a.md", "clone/a.md"]
    for path in ignored:
        write(path, "A walrus.")
    for path in ("docs/a.md", "mine/a.md", "own.md", "notes/named.md", "given/a.md"):
        write(path, "text")
    refused = [*ingests(*ignored, "notes", "clone"), with_path("library_ingest", "private.md")]
    assert errors(*refused) == ["denied"] * 7
    for path in (".", "mine", "own.md", "notes/named.md", "."):
        run("ingest", path)
    write("mine/new.md", "text")
    allowed = ingests(".", "docs", "docs/a.md", "mine/new.md", "mine", "own.md", "notes/named.md", "given/a.md")
    arguments = ("mcp", "--toolsets", "all", "--files", "given")
    assert errors(*refused, *allowed, arguments=arguments) == ["denied"] * 7 + [None] * 8
    assert run_json("search", "walrus")["hits"] == []


def test_a_folder_that_was_named_and_then_ignored_is_refused():
    git("init")
    write("docs/a.md", "text")
    run("ingest", "docs")
    write(".loregraphignore", "docs/")
    assert "is ignored" in str(calls(*ingests("docs")))


def test_an_agent_reads_its_worktree_in_an_ignored_folder():
    git("init")
    write(".gitignore", ".worktrees/\nprivate.md\n")
    git("add", ".")
    git("commit", "-m", "First")
    git("worktree", "add", ".worktrees/one")
    write(".worktrees/one/private.md", "text")
    assert errors(*ingests(".", "private.md"), cwd=".worktrees/one") == [None, "denied"]
    assert errors(*ingests(".worktrees/one")) == [None]
