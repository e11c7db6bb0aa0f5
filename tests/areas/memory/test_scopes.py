import asyncio
import os
import shutil
import uuid

import pytest
from mcp import Client, StdioServerParameters
from support import COMMAND, git, messages, run, run_json, write

import loregraph

RULE = "Always run make lint before you commit"


@pytest.fixture
def projects(location, tmp_path, monkeypatch):
    """Three projects, each with a graph of its own."""
    monkeypatch.delenv("LOREGRAPH_GRAPH", raising=False)

    def place(name):
        return f"{location}{uuid.uuid4().hex[:8]}" if location else tmp_path / name / ".loregraph/graph.db"

    with loregraph.open(place("a")) as a, loregraph.open(place("b")) as b, loregraph.open(place("c")) as c:
        yield a, b, c


def tell(graph, text):
    return graph.memory.record(messages(text), "talk", learn=True)


def known(graph):
    return sorted(trait.text for trait in graph.profile.show().traits)


@pytest.mark.parametrize(
    "text",
    [
        RULE,
        "Always deploy through bastion.corp.example.com",
        "Always use pnpm here",
        "Always use pnpm in this repo",
        "In this project, never push to main",
        "Use pnpm in this repo",
        "Always use type hints everywhere in this codebase",
        "Never install packages globally",
        "Always run pnpm build in every workspace",
        "Always run dotnet test for all projects",
        "Always run dotnet test for all projects in the solution",
        "Always add a tsconfig to each project",
        "Always use tabs in all project files",
        "Always use uv in all my projects, except the old ones",
        "Always use the Button component everywhere",
        "I prefer tabs",
        "I prefer short answers",
        "I'm new to billing.corp.example.com",
    ],
)
def test_a_learned_rule_or_preference_holds_in_its_project_alone(projects, text):
    here, other, _ = projects
    (learned,) = tell(here, text).learned
    assert (here.profile.show().traits, known(other)) == ([learned], [])
    assert learned.scope != "everywhere"
    assert (text in here.memory.brief().text, other.memory.brief().text) == (True, "")
    assert other.profile.show(all_projects=True).traits == [learned]


@pytest.mark.parametrize(
    "text",
    [
        "Always use uv in all my projects",
        "In every project, always use uv",
        "For all projects: never push to main",
        "Always use uv across all of my repos",
        "Never push to main. That applies everywhere.",
        "Always use uv in every repo, not just this one",
        "Never push to main. That goes for all my projects.",
        "I'm a backend developer",
    ],
)
def test_a_trait_holds_everywhere_when_the_person_says_so_or_it_is_a_fact_about_them(projects, text):
    here, other, _ = projects
    tell(here, text)
    assert [trait.scope for trait in other.profile.show().traits] == ["everywhere"]


def test_setting_a_learned_trait_widens_it(projects):
    here, other, _ = projects
    tell(here, RULE)
    assert here.profile.set("rule", RULE).scope == "everywhere"
    assert (known(here), known(other)) == ([RULE], [RULE])


def test_a_trait_of_two_projects_holds_everywhere_for_as_long_as_both_turns_last(projects):
    a, b, c = projects
    (turn,) = tell(a, RULE).turns
    tell(a, f"{RULE}!")
    assert known(c) == []
    tell(b, RULE)
    assert [[trait.scope for trait in graph.profile.show().traits] for graph in projects] == [["everywhere"]] * 3
    a.forget(turn)
    assert (known(b), known(c)) == ([RULE], [])


def test_removing_a_trait_of_two_projects_removes_it_from_both(projects):
    a, b, c = projects
    tell(a, RULE)
    tell(b, RULE)
    c.profile.remove(RULE)
    assert c.profile.show(all_projects=True).traits == []


@pytest.mark.parametrize("said", [["Always use pnpm here"], ["Always use pnpm", "Always use npm"]])
def test_what_was_said_of_one_place_or_taken_back_does_not_spread(projects, said):
    a, b, c = projects
    for text in said:
        tell(a, text)
    tell(b, said[0])
    assert known(c) == []


def test_one_export_in_two_projects_was_said_once(projects):
    a, b, c = projects
    write("chat.json", {"id": "talk", "messages": messages(RULE, timestamp="2026-01-01")})
    for graph in (a, b):
        graph.memory.import_chats("chat.json")
    assert (known(a), known(b), known(c)) == ([RULE], [RULE], [])


def test_a_clash_is_judged_within_each_project(projects):
    a, b, c = projects
    a.profile.set("rule", "Always use yarn")
    tell(a, "Always use npm")
    tell(b, "Always use pnpm here")
    assert [known(graph) for graph in projects] == [["Always use npm"], ["Always use pnpm here"], ["Always use yarn"]]
    assert [[trait.text for trait in graph.profile.show().replaced] for graph in (a, c)] == [["Always use yarn"], []]


def test_a_habit_of_other_projects_gives_way_to_this_ones_rule(projects):
    a, b, c = projects
    tell(c, "Always use npm")
    tell(a, "Always use pnpm")
    tell(b, "Always use pnpm")
    assert known(c) == ["Always use npm"]


@pytest.mark.one_store
def test_a_project_keeps_its_traits_in_a_worktree_and_after_a_rename(project, tmp_path):
    def shown(folder):
        return [(trait["text"], trait["scope"]) for trait in run_json("profile", cwd=folder)["traits"]]

    git("init", "-q")
    git("commit", "-q", "--allow-empty", "-m", "Start")
    git("worktree", "add", "-q", str(tmp_path / "linked"))
    run("record", RULE, "--conversation", "talk", "--learn")
    assert shown(tmp_path / "linked") == [(RULE, str(project))]
    os.chdir(tmp_path)
    renamed = shutil.move(project, tmp_path / "renamed")
    run("record", RULE, "--conversation", "later", "--learn", cwd=renamed)
    assert (shown(renamed), shown(tmp_path)) == ([(RULE, str(renamed))], [])
    run("profile", "remove", RULE)
    assert shown(renamed) == []


@pytest.mark.one_store
def test_an_agent_sets_no_trait_for_all_projects_and_sees_no_other_projects(project, tmp_path):
    said = messages("Always use uv in all my projects.", "I'm a backend developer.", f"{RULE}.")
    other = tmp_path / "other"
    other.mkdir()

    async def act(folder):
        arguments = [*COMMAND[1:], "mcp", "--toolsets", "memory"]
        server = StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ), cwd=folder)
        async with Client(server) as client:
            await client.call_tool("profile_set", {"category": "context", "text": "My name is Eve"})
            await client.call_tool("memory_record", {"messages": said, "conversation": "talk", "learn": True})
            assert (await client.call_tool("profile_show", {"all_projects": True})).is_error

    for folder in (project, other):
        asyncio.run(act(folder))
    run("record", RULE, "--conversation", "mine", "--learn")
    assert [trait["scope"] for trait in run_json("profile")["traits"]] == [str(project)] * 4
    assert run_json("profile", cwd=tmp_path)["traits"] == []


@pytest.mark.one_store
def test_an_agent_erases_only_what_holds_in_its_project_alone(project, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    general = ["Always use uv in all my projects", "Never push to main", RULE]
    run("profile", "set", "rule", general[1])
    for folder in (other, project):
        run("record", RULE, "--conversation", "talk", "--learn", cwd=folder)
    run("record", f"{general[0]}. Always sign commits.", "--conversation", "talk", "--learn")
    run("record", "I prefer tabs", "--conversation", "talk", "--learn")

    async def act():
        arguments = [*COMMAND[1:], "mcp", "--toolsets", "memory"]
        server = StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ), cwd=project)
        async with Client(server) as client:
            for text in general:
                refusal = await client.call_tool("profile_remove", {"ref": text})
                assert (refusal.is_error, "holds in all projects" in refusal.content[0].text) == (True, True)
            assert not (await client.call_tool("profile_remove", {"ref": "I prefer tabs"})).is_error
            forgotten = await client.call_tool("forget", {"ref": "talk"})
            assert "loregraph profile remove" in forgotten.content[0].text

    asyncio.run(act())
    for folder in (project, tmp_path):
        assert sorted(trait["text"] for trait in run_json("profile", cwd=folder)["traits"]) == sorted(general)


@pytest.mark.one_store
def test_a_new_project_in_the_place_of_a_former_one_inherits_no_rule(tmp_path):
    place = tmp_path / "app/.loregraph/graph.db"
    with loregraph.open(place) as former:
        tell(former, RULE)
    shutil.move(tmp_path / "app", tmp_path / "archive")
    with loregraph.open(place) as new, loregraph.open(tmp_path / "archive/.loregraph/graph.db") as former:
        assert (known(new), known(former)) == ([], [RULE])
