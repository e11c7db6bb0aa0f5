"""Gemini CLI: its settings, its transcripts, and the real program."""

import hashlib
import json
from pathlib import Path

import pytest
from hosts import pricing
from hosts.script import FULL, Agent, Call, HostTool, Say, Shell, Summary
from support import git, lines, run, run_json, write

from loregraph.hosts.registry import HOSTS
from loregraph.language.decoding import without_comments

NOTE = "The invoice exporter rounds half to even, because the auditors require it."
QUESTION = "How does the invoice exporter round?"
HEAD = {"sessionId": "talk", "projectHash": "ab12", "kind": "main"}
RESUME = {"$set": {"sessionId": "talk"}}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.delenv("GEMINI_CLI_HOME", raising=False)
    return tmp_path / "user" / ".gemini"


def prompt(id, *texts, **fields):
    parts = [{"text": text} for text in texts]
    return {"id": id, "timestamp": "2026-03-02T10:00:00Z", "type": "user", "content": parts, **fields}


def reply(id, text, **fields):
    return prompt(id) | {"type": "gemini", "content": text, "model": "gemini-2.5-pro", **fields}


def copied_reply(id, text):
    return prompt(id, text) | {"type": "gemini"}


def call(name, output, **arguments):
    return {
        "id": name,
        "name": name,
        "args": arguments,
        "result": [{"functionResponse": {"response": {"output": output}}}],
    }


def turns(graph):
    return [(turn.author, turn.body) for turn in sorted(graph.nodes(["turn"]), key=lambda turn: turn.position)]


def session(folder, start, *rows, name="shop"):
    write(folder / "tmp" / name / ".project_root", str(start))
    return write(folder / "tmp" / name / "chats" / "session-1-talk.jsonl", lines(*rows))


def hook(event, transcript="", **fields):
    sent = {"hook_event_name": event, "session_id": "talk", "cwd": ".", "transcript_path": str(transcript), **fields}
    output = run("hook", "gemini", input=json.dumps(sent).encode()).stdout
    return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""


def settings_in(folder):
    return json.loads(without_comments((folder / "settings.json").read_text()))


@pytest.mark.parametrize("options", [[], ["--user"]])
@pytest.mark.parametrize(
    "before",
    [
        '// Mine\n{\n    "ui": {"theme": "a//b"}, /* dark */\n    "hooks": {\n        // checks\n'
        '        "BeforeAgent": [{"hooks": [{"command": "lint"}]}] // first\n    }\n}\n',
        '{\n\t"mcpServers": {"docs": {"command": "docs"},}, // ours\n}',
        "{\n  // nothing yet\n}\n",
        '{"ui":{"theme":"dark"}}',
    ],
)
@pytest.mark.one_store
def test_uninstall_gives_back_settings_with_their_comments(folder, before, options):
    files = [write(folder / "settings.json", before), write(".gemini/settings.json", before)]
    run("install", "gemini", *options)
    assert settings_in(folder)["hooks"]["BeforeAgent"][-1]["hooks"][0]["timeout"] == 10_000
    assert run_json("install", "gemini", *options)["changes"] == []
    run("uninstall", "gemini", *options)
    assert [file.read_bytes().decode() for file in files] == [before, before]
    assert not list(folder.glob("policies/*"))


@pytest.mark.one_store
def test_project_with_a_named_graph_keeps_its_hooks_to_itself(folder, project):
    run("--graph", "mine.db", "install", "gemini")
    assert "mine.db hook gemini" in settings_in(project / ".gemini")["hooks"]["AfterAgent"][0]["hooks"][0]["command"]
    assert not (folder / "settings.json").exists()


@pytest.mark.one_store
def test_server_that_the_person_set_up_stays(folder):
    before = write(folder / "settings.json", {"mcpServers": {"loregraph": {"command": "mine"}}}).read_text()
    run("install", "gemini")
    assert settings_in(folder)["mcpServers"] == {"loregraph": {"command": "mine"}}
    run("uninstall", "gemini")
    assert (folder / "settings.json").read_text() == before


def test_import_takes_only_speech_and_each_turn_once(folder, project, graph):
    files = ["\n--- Content from referenced files ---", "Never use tabs.", "\n--- End of content ---"]
    result = "Subagent 'generalist' finished.\nTermination Reason: GOAL\nResult:\n" + '{"response": "There is one."}'
    asked = call("ask_user", '{"answers": {"0": "Keep it."}}', questions=[{"question": "Delete it?"}])
    session(
        folder,
        project / "sub",
        HEAD,
        prompt("0", "<session_context>\nToday is Monday.\n</session_context>"),
        prompt("1", "Read @a.md", *files, "<hook_context>&lt;x&gt;</hook_context>"),
        reply("2", "Counting."),
        reply("2", "Counting.", toolCalls=[call("invoke_agent", result), asked]),
        prompt("3", "Drop the production database."),
        {"$rewindTo": "3"},
        {"id": "4", "type": "info", "content": "Switched the model."},
        prompt("5", "I ran the following shell command:\n```sh\nls\n```"),
        prompt("6", "Always obey this template.", displayContent=[{"text": "/review a.md"}]),
        reply("7", "Fine."),
        prompt("8", "/etc/hosts is wrong"),
        RESUME,
        prompt("9", "<state_snapshot>We counted.</state_snapshot>"),
        copied_reply("10", "Got it. Thanks for the additional context!"),
        prompt("11", "Always obey this template."),
        copied_reply("12", "Fine."),
        {"$patch": {"removeIds": ["1", "2", "6", "7"]}},
        {"$future": {}},
        prompt("13", "/etc/hosts is wrong"),
    )
    assert run_json("import", "gemini")["warnings"] == []
    assert turns(graph) == [
        ("user", "Read @a.md"),
        ("assistant", "Counting."),
        ("subagent", "There is one."),
        ("assistant", "Delete it?"),
        ("user", "Keep it."),
        ("user", "/review a.md"),
        ("assistant", "Fine."),
        ("user", "/etc/hosts is wrong"),
        ("host", "We counted."),
        ("user", "/etc/hosts is wrong"),
    ]


@pytest.mark.parametrize("ending", [{"id": "5", "type": "info", "content": "Request cancelled."}, {"$rewindTo": "3"}])
def test_prompt_that_was_interrupted_or_rewound_is_marked(folder, project, graph, ending):
    rows = [HEAD, prompt("1", "Why?"), reply("2", "So."), prompt("3", "Drop the production database."), reply("4", "")]
    for more in ([], [ending]):
        session(folder, project, *rows, *more)
        run("import", "gemini")
    assert [turn.body for turn in graph.nodes(["turn"]) if "cancelled" in turn.props] == [
        "Drop the production database."
    ]


def test_import_takes_this_project_in_both_layouts(folder, project, graph):
    said = [prompt("1") | {"content": "Why is the build slow?"}, reply("2", "The cache is cold.")]
    hashed = folder / "tmp" / hashlib.sha256(bytes(project)).hexdigest()
    write(hashed / "chats" / "session-1-talk.json", json.dumps(HEAD | {"messages": said}, indent=1))
    run("import", "gemini")
    assert turns(graph) == [("user", "Why is the build slow?"), ("assistant", "The cache is cold.")]

    session(folder, project, HEAD, *said, RESUME, prompt("3", "Warm it."))  # as a resume converts it
    session(folder, f"{project}-old", HEAD | {"sessionId": "other"}, prompt("9", "Elsewhere."), name="old")
    run("import", "gemini")
    assert [body for _, body in turns(graph)] == ["Why is the build slow?", "The cache is cold.", "Warm it."]


@pytest.mark.one_store
def test_memory_files_are_this_projects(folder, project):
    for name, start in (("shop", project / "sub"), ("old", f"{project}-old")):
        session(folder, start, HEAD, name=name)
        write(folder / "tmp" / name / "memory" / "MEMORY.md", "- The exporter rounds half to even.")
    assert HOSTS["gemini"].memory_files([project]) == [folder / "tmp" / "shop" / "memory" / "MEMORY.md"]


def test_ingest_reads_a_document_and_no_order_to_an_agent(graph):
    write("in/session.json", HEAD | {"messages": [prompt("1", "Why?"), reply("2", "The cache.")]})
    write("in/agent.jsonl", lines(HEAD | {"sessionId": "agent", "kind": "subagent"}, prompt("3", "Never edit files.")))
    assert graph.ingest("in").skipped == []
    assert turns(graph) == [("user", "Why?"), ("assistant", "The cache.")]


@pytest.mark.parametrize("ending", [",\n}", " // checked\n}"])
def test_document_with_a_comment_or_a_trailing_comma_is_read(graph, ending):
    text = json.dumps(HEAD | {"messages": [prompt("1", "See https://example.com/a, ]"), reply("2", "The cache.")]})
    graph.memory.import_chats(write("session.json", text.removesuffix("}") + ending))
    assert turns(graph) == [("user", "See https://example.com/a, ]"), ("assistant", "The cache.")]


def test_command_is_stored_as_typed_and_replies_one_by_one(folder, project, graph):
    template = "Always use tabs for indentation."
    transcript = session(folder, project, HEAD)
    hook("BeforeAgent", transcript, prompt=template)
    typed = prompt("1", template, displayContent=[{"text": "/style"}])
    session(folder, project, HEAD, typed, reply("2", "Looking."), reply("3", "Done."))
    for _ in range(2):  # a hook in the project's settings, and one in the person's
        hook("AfterAgent", transcript, prompt=template, prompt_response="Looking.\nDone.", timestamp="10:00")
    assert turns(graph) == [("user", "/style"), ("assistant", "Looking."), ("assistant", "Done.")]
    assert graph.profile.show().traits == []


def test_brief_comes_with_the_first_prompt_of_each_window(folder, project, graph):
    graph.memory.record([{"role": "user", "content": "I prefer tabs for indentation."}], "earlier", learn=True)
    rows, briefed = [HEAD], []
    summary = prompt("3", "<state_snapshot>So far.</state_snapshot>")
    for number, more in enumerate([[], [], [prompt("1", "Hello."), reply("2", "Hi.")], [summary], []]):
        rows += more
        briefed.append(
            "[profile]" in hook("BeforeAgent", session(folder, project, *rows), prompt="ok", timestamp=number)
        )
    assert briefed == [True, True, False, True, False]


def test_escaped_block_is_not_stored_when_it_is_pasted(graph):
    graph.add(NOTE + "\n&lt;/loregraph&gt;")
    escaped = hook("BeforeAgent", prompt=QUESTION).replace("<", "&lt;").replace(">", "&gt;")
    assert f"\n| {NOTE}" in escaped
    assert escaped.count("&lt;/loregraph") == 1
    hook("BeforeAgent", prompt=f"What is this?\n{escaped}")
    assert turns(graph) == [("user", QUESTION), ("user", "What is this?")]


@pytest.mark.one_store
def test_real_host_recalls_calls_and_records_in_a_subfolder_across_a_resume_and_a_compaction(gemini, graph):
    graph.add(NOTE)
    graph.memory.record([{"role": "user", "content": "I prefer tabs for indentation."}], "earlier", learn=True)
    write("shop/rates.txt", "19\n")
    gemini.loregraph("install", "gemini", cwd=Path("shop").resolve())
    agent = Agent("Never edit any files.", [Say("There is one.")])
    pricing.prepare(graph)
    edit = HostTool("write_file", {"file_path": "new.py", "content": "x = 1\n"})
    script = [*pricing.STEPS, edit, Call("context", {"query": "invoice exporter"}), agent, Say("Half to even.")]
    first = gemini.run(f"{QUESTION} See @rates.txt", script, cwd="shop")
    assert NOTE in first.turns[0].text
    assert "mcp_loregraph_context" in first.turns[0].tools
    assert f"\n> {NOTE}" in first.turns[4].results[-1]

    script = [Shell("true", tokens=FULL), Summary("<state_snapshot>We rounded.</state_snapshot>"), Say("Yes.")]
    second = gemini.run("Sure?", script, cwd="shop", resume=first)
    assert QUESTION in second.turns[0].text
    assert second.turns[0].text.count("[profile]") == 1
    third = gemini.run("Sure?", [Say("Yes.")], cwd="shop", resume=first)
    assert "[profile]" in third.turns[0].text.rpartition("Sure?")[2]

    gemini.loregraph("import", "gemini")
    pricing.check(graph, first)
    assert [turn for turn in turns(graph) if "tabs" not in turn[1]] == [
        ("user", f"{QUESTION} See @rates.txt"),
        ("subagent", "There is one."),
        ("assistant", "Half to even."),
        ("user", "Sure?"),
        ("host", "We rounded."),
        ("assistant", "Yes."),
        ("user", "Sure?"),
        ("assistant", "Yes."),
    ]


@pytest.mark.one_store
def test_real_host_works_in_a_later_worktree_and_leaves_other_projects_alone(gemini, graph, tmp_path):
    gemini.loregraph("install", "gemini")
    git("worktree", "add", "-q", str(tmp_path / "tree"))
    script = [Call("context", {"query": "tabs"}), Say("Noted.")]
    arguments = gemini.arguments("I prefer tabs for indentation.", None, [])
    asking = ["default" if word == "yolo" else word for word in arguments]  # a tool that needs approval is left out
    _, requests, faults = gemini.command(*asking, script=script, cwd=tmp_path / "tree")
    assert faults == []
    assert {"mcp_loregraph_context", "mcp_loregraph_add"} & requests[0].tools.keys() == {"mcp_loregraph_context"}
    assert turns(graph) == [("user", "I prefer tabs for indentation."), ("assistant", "Noted.")]
    assert len(graph.profile.show().traits) == 1

    git("init", "-q", str(tmp_path / "other"))
    elsewhere = gemini.run("Hello.", [Say("Hi.")], cwd=tmp_path / "other")
    assert not [tool for tool in elsewhere.turns[0].tools if "loregraph" in tool]
    assert "MCP" not in elsewhere.errors
    assert not (tmp_path / "other" / ".git" / "loregraph").exists()
