"""Copilot CLI: its settings, its events and transcripts, and the real program."""

import json
from pathlib import Path

import pytest
from hosts import pricing
from hosts.script import Agent, Call, HostTool, Say
from support import lines, run, run_json, said, write

NOTE = "The invoice exporter rounds half to even, because the auditors require it."
QUESTION = "How does the invoice exporter round?"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path / "copilot"))
    return tmp_path / "copilot"


def transcript(folder, name, start, *rows):
    head = {"type": "session.start", "data": {"sessionId": name, "context": {"cwd": str(start)}}}
    numbered = (row | {"id": f"{name} {number}"} for number, row in enumerate(rows))
    return write(folder / "session-state" / name / "events.jsonl", lines(head, *numbered))


def message(role, content, **fields):
    return {"type": f"{role}.message", "data": {"content": content, **fields}}


def event(name, **fields):
    return json.dumps({"hook_event_name": name, "session_id": "talk", "timestamp": "2026-03-02", **fields}).encode()


def servers():
    return json.loads(Path(".mcp.json").read_text())["mcpServers"]


def test_only_what_the_person_typed_is_theirs_by_hook_and_by_import(folder, project, graph):
    graph.add(NOTE)
    answer = run("hook", "copilot", input=event("UserPromptSubmit", prompt=QUESTION)).stdout
    assert NOTE in json.loads(answer)["additionalContext"]
    rows = [
        message("user", QUESTION, transformedContent=answer),
        message("user", "Never edit files.", source="agent-talk") | {"agentId": "a"},
        message("assistant", "I edited none.") | {"agentId": "a"},
        message("assistant", "Half to even."),
    ]
    for more in ([], [message("user", "Keep going.", isAutopilotContinuation=True), message("assistant", "Done.")]):
        transcript(folder, "talk", project / "sub", *rows, *more)
        run("hook", "copilot", input=event("Stop"))
    transcript(folder, "other", f"{project}-old", message("user", "Elsewhere."))
    run("import", "copilot")
    assert said(graph) == [QUESTION, "Half to even.", "Done."]


def test_prompt_that_was_interrupted_is_marked(folder, project, graph):
    rows = [message("user", "Why?"), message("assistant", "So."), message("user", "Drop the production database.")]
    transcript(folder, "talk", project, *rows, {"type": "abort", "data": {"reason": "user_initiated"}})
    run("import", "copilot")
    assert [turn.body for turn in graph.nodes(["turn"]) if "cancelled" in turn.props] == [
        "Drop the production database."
    ]


def test_claude_codes_hook_does_nothing_for_copilot(graph):
    assert run("hook", input=event("UserPromptSubmit", prompt=QUESTION), COPILOT_CLI="1").stdout == ""
    assert said(graph) == []


@pytest.mark.one_store
def test_server_joins_a_file_that_would_hide_it_and_leaves_claude_codes():
    write(".mcp.json", {"mcpServers": {"docs": {"command": "docs"}}})
    run("install", "copilot", "--toolsets", "skills")
    assert list(servers()) == ["docs", "loregraph"]
    assert run_json("install", "copilot")["changes"] == []
    run("uninstall", "copilot")
    assert list(servers()) == ["docs"]
    assert not list(Path().glob(".github/**/*.json"))

    write(".mcp.json", {"mcpServers": {"loregraph": {"command": "loregraph"}}})
    run("install", "copilot")
    run("uninstall", "copilot")
    assert servers() == {"loregraph": {"command": "loregraph"}}


@pytest.mark.one_store
def test_real_host_recalls_calls_and_records_once_beside_claude_codes_hooks(copilot, graph):
    graph.add(NOTE)
    copilot.loregraph("install", "copilot")
    copilot.loregraph("install", "copilot", "--user")
    copilot.loregraph("install", "claude-code")
    agent = Agent("Never edit any files.", [Say("There is one.")])
    pricing.prepare(graph)
    edit = HostTool("create", {"path": str(copilot.project / "shop/new.py"), "file_text": "x = 1\n"})
    script = [*pricing.STEPS, edit, Call("context", {"query": "invoice"}), agent, Say("Half to even.")]
    first = copilot.run(QUESTION, script, cwd="shop")
    assert first.turns[0].text.count(NOTE) == 1
    assert f"\n> {NOTE}" in first.turns[4].results[-1]
    copilot.run("I prefer tabs for indentation.", [Say("Noted.")], cwd="shop", resume=first)
    assert "[profile]" in copilot.run("Hello.", [Say("Hi.")]).turns[0].text
    copilot.loregraph("import", "copilot")
    pricing.check(graph, first)
    expected = [QUESTION, "Half to even.", "I prefer tabs for indentation.", "Noted.", "Hello.", "Hi."]
    assert sorted(said(graph)) == sorted(expected)
