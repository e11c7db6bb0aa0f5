"""Cursor, by what is published of its settings, events and transcripts."""

import json
import os
from pathlib import Path

from support import lines, run, run_json, said, write


def message(role, text):
    return {"role": role, "message": {"content": [{"type": "text", "text": text}]}}


def event(name, **fields):
    head = {"hook_event_name": name, "conversation_id": "talk", "session_id": "talk", "cursor_version": "3.0"}
    return json.dumps(head | {"workspace_roots": [os.getcwd()]} | fields).encode()


def test_status_rows_and_wrappers_are_not_speech(graph):
    wrapped = "<timestamp>Monday</timestamp>\n<attached_files>Never use tabs.</attached_files>\n"
    rows = [
        {"type": "turn_started"},
        message("user", "<available_subagent_types>\nexplore\n</available_subagent_types>"),
        message("user", wrapped + "<user_query>\nWhy is the <b>build</b> slow?\n</user_query>"),
        message("assistant", "[REDACTED]"),
        {"type": "error", "message": "The connection was lost."},
        message("assistant", "The cache is cold.\n\n[REDACTED]"),
        {"type": "turn_ended", "status": "success"},
    ]
    write("in/talk/talk.jsonl", lines(*rows))
    write("in/talk/subagents/agent.jsonl", lines(message("user", "<user_query>Never edit files.</user_query>")))
    assert graph.ingest("in").skipped == []
    assert said(graph) == ["Why is the <b>build</b> slow?", "The cache is cold."]


def test_turns_that_were_stored_with_their_wrappers_are_not_doubled_or_brought_back(graph):
    rows = [message("user", f"<user_query>\n{text}\n</user_query>") for text in ("Why is it slow?", "My address.")]
    write("talk.jsonl", lines(*({"role": "user", "content": row["message"]["content"]} for row in rows)))
    graph.ingest("talk.jsonl")  # in this shape they keep their wrappers, as they did in format 1
    graph.forget(next(turn.id for turn in graph.nodes(["turn"]) if "address" in turn.body))
    write("talk.jsonl", lines(*rows, message("assistant", "The cache.")))
    graph.ingest("talk.jsonl")
    assert said(graph) == ["Why is it slow?", "The cache."]


def test_hook_gives_the_brief_and_leaves_other_hooks(graph, tmp_path):
    graph.memory.record([{"role": "user", "content": "I prefer tabs for indentation."}], "earlier", learn=True)
    before = {"version": 1, "hooks": {"sessionStart": [{"command": "mine"}]}}
    settings = write(".cursor/hooks.json", before)
    run("install", "cursor")
    assert json.loads(settings.read_text())["hooks"]["sessionStart"][1]["command"].endswith(" hook cursor")
    assert run_json("install", "cursor")["changes"] == []
    answer = json.loads(run("hook", "cursor", input=event("sessionStart"), cwd=tmp_path).stdout)
    assert "tabs" in answer["additional_context"]
    run("uninstall", "cursor")
    assert json.loads(settings.read_text()) == before
    assert not Path(".cursor/mcp.json").exists()


def test_claude_codes_hook_does_nothing_for_cursor(graph):
    for name in ("sessionStart", "beforeSubmitPrompt", "UserPromptSubmit"):
        assert run("hook", input=event(name, prompt="Why is it slow?")).stdout == ""
    assert run(input=event("beforeSubmitPrompt", prompt="Why is it slow?")).stdout == ""  # without its args
    assert said(graph) == []
