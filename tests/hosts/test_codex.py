"""Loregraph in the real Codex."""

import pytest
from hosts import pricing
from hosts.script import FULL, Agent, Call, HostTool, Say, Shell, Summary
from support import git, write

NOTE = "The walrus ledger is closed on Fridays."


def spoken(graph, run):
    return [(turn.author, turn.body) for turn in graph.memory.turns(run.conversation)]


@pytest.fixture
def codex(codex, graph):
    graph.add(NOTE)
    codex.loregraph("install", "codex", cwd=codex.project / "shop")
    return codex


def test_a_note_reaches_the_model_and_the_tools_read_and_write_in_the_strictest_sandbox(codex, graph):
    script = [Call("context", {"query": "walrus"}), Call("add", {"body": "Otters audit it."}), Say("On Fridays.")]
    run = codex.run("When is the walrus ledger closed?", script, cwd="shop", arguments=["--sandbox", "read-only"])
    assert NOTE in run.turns[0].text
    assert "mcp__loregraph" in run.turns[0].text
    assert run.turns[1].results[-1].count(NOTE) == 1
    assert "structuredContent" not in run.turns[1].results[-1]
    assert "Otters audit it." in [note.body for note in graph.nodes(["note"])]
    assert spoken(graph, run) == [("user", "When is the walrus ledger closed?"), ("assistant", "On Fridays.")]


def test_each_turn_and_call_is_stored_once_across_an_agent_a_resume_a_compaction_and_a_fork(codex, graph):
    graph.profile.set("rule", "Name every constant")
    pricing.prepare(graph)
    edit = HostTool("apply_patch", "*** Begin Patch\n*** Add File: new.py\n+x = 1\n*** End Patch")
    agent = Agent("Count the files. Never edit any files.", [edit, Say("There is one.")])
    first = codex.run("Go on.", [*pricing.STEPS, agent, Say("Done.")], cwd="shop")
    assert "Name every constant" in first.turns[0].text
    assert "Name every constant" in first.of_kind("agent")[0].text

    second = codex.run("Go on.", [Shell("true", tokens=FULL), Summary("We counted."), Say("Done.")], resume=first)
    assert [turn.text.count("Name every constant") for turn in second.turns] == [1, 1]
    fork = codex.run("And the tests?", [Say("None.")], arguments=["fork", first.conversation])

    assert codex.loregraph("import", "codex").stdout == "nothing new\n"
    assert spoken(graph, first) == [
        ("user", "Go on."),
        ("subagent", "There is one."),
        ("assistant", "Done."),
        ("user", "Go on."),
        ("host", "We counted."),
        ("assistant", "Done."),
    ]
    assert spoken(graph, fork) == [("user", "And the tests?"), ("assistant", "None.")]
    assert len(list(graph.nodes(["turn"]))) == 8
    pricing.check(graph, first)
    assert [trait.text for trait in graph.profile.show().traits] == ["Name every constant"]


def test_a_worktree_that_is_made_later_works_and_another_project_is_left_alone(codex, graph, tmp_path):
    git("init", "-q", tmp_path / "other")
    codex.loregraph("init", cwd=tmp_path / "other")
    elsewhere = codex.run("Hello.", [Say("Hi.")], cwd=tmp_path / "other")
    assert "mcp__loregraph" not in elsewhere.turns[0].text
    assert codex.loregraph("conversations", "--json", cwd=tmp_path / "other").stdout.strip() == "[]"

    git("worktree", "add", "-q", tmp_path / "linked")
    run = codex.run("Is the walrus ledger open?", [Say("Not on Fridays.")], cwd=tmp_path / "linked")
    assert NOTE in run.turns[0].text
    assert "mcp__loregraph" in run.turns[0].text
    assert spoken(graph, run) == [("user", "Is the walrus ledger open?"), ("assistant", "Not on Fridays.")]


def test_an_install_for_the_user_reaches_its_own_worktrees_and_doubles_nothing(codex, graph):
    codex.loregraph("install", "codex", "--user")
    for arguments in ([], ["--worktree"]):
        run = codex.run("Is the walrus ledger open?", [Say("No.")], arguments=arguments)
        assert NOTE in run.turns[0].text
        assert spoken(graph, run) == [("user", "Is the walrus ledger open?"), ("assistant", "No.")]


def test_it_waits_for_a_slow_server_and_starts_without_a_missing_one(codex):
    program = codex.programs / "loregraph"
    real = program.resolve()
    program.unlink()
    assert "Fine." in codex.run("Hello.", [Say("Fine.")]).output
    write(program, f'#!/bin/sh\n[ "$1" = mcp ] && sleep 2\nexec {real} "$@"\n').chmod(0o755)
    assert "mcp__loregraph" in codex.run("Hello.", [Say("Fine.")]).turns[0].text


def test_a_hook_that_names_no_host_stores_each_turn_once(codex, graph):
    hooks = codex.home / ".codex" / "hooks.json"
    write(hooks, hooks.read_text().replace("hook codex --where-installed", "hook"))
    run = codex.run("# Files mentioned by the user:\n\n## My request for Codex:\nHello.", [Say("Fine.")])
    assert spoken(graph, run) == [("user", "Hello."), ("assistant", "Fine.")]
