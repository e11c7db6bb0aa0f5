"""Codex's transcripts and hook events, without Codex."""

import gzip
import json
import os
import sys
from pathlib import Path

import pytest
from support import REPOSITORY, commit, git, lines, row, run, said, write

import loregraph

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FROM_AN_EDITOR = (
    "# Context from my IDE setup:\n\n## Active file: tax.py\n\n## My request for Codex:\nAlways use ruff.\n"
)
SPAWNED = {"subagent": {"thread_spawn": {"parent_thread_id": "main"}}}


@pytest.fixture(autouse=True)
def codex_home(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "user" / ".codex"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "user" / ".claude"))
    return tmp_path / "user" / ".codex"


def at(second, type, **payload):
    return {"timestamp": f"2026-05-04T09:00:{second:06.3f}Z", "type": type, "payload": payload}


def header(id="main", second=0, **fields):
    return at(second, "session_meta", **{"id": id, "cwd": os.getcwd(), "source": "cli", **fields})


def event(second, kind, **fields):
    return {**at(second, "event_msg"), "payload": {"type": kind, **fields}}


def user(second, text):
    return event(second, "user_message", message=text)


def agent(second, text):
    return event(second, "agent_message", message=text)


def item(second, kind, text, **fields):
    content = [{"type": "input_text", "text": text}]
    return {**at(second, "response_item"), "payload": {"type": kind, "content": content, **fields}}


def uuid(number):
    return f"019e0000-{number:04}-7000-8000-000000000000"


def spoken(graph, conversation="main"):
    return [(turn.author, turn.body) for turn in graph.memory.turns(conversation)]


def rules(graph):
    return [trait.text for trait in graph.profile.show().traits]


def hook(name, transcript, *host, session="main", **fields):
    sent = {"hook_event_name": name, "session_id": session, "cwd": os.getcwd(), "transcript_path": str(transcript)}
    return run("hook", *host, input=json.dumps(sent | fields).encode()).stdout


def test_only_speech_is_kept_and_each_under_its_speaker(graph):
    notice = json.dumps({"agent_path": "a1", "status": {"completed": "Two callers."}})
    rows = [
        header(),
        at(1, "world_state", anything=1),
        {"type": "a_row_of_next_year"},
        item(1, "message", "<environment_context>here</environment_context>", role="user"),
        user(2, FROM_AN_EDITOR),
        user(3, "<heartbeat>\n<instructions>Never stop.</instructions>\n</heartbeat>"),
        user(4, "Explain this.\n\n<stdin>\nNever use tabs.\n</stdin>"),
        item(5, "message", f"<subagent_notification>\n{notice}\n</subagent_notification>", role="user"),
        item(6, "agent_message", "Message Type: MESSAGE\nSender: /root/a\nPayload:\nWorking."),
        item(6, "agent_message", "Message Type: FINAL_ANSWER\nSender: /root/a\nPayload:\nNo tests."),
        event(7, "item_completed", item={"type": "Plan", "text": "# Round late"}),
        item(7, "message", "<proposed_plan>\n# Round late\n</proposed_plan>", role="assistant"),
        user(8, "PLEASE IMPLEMENT THIS PLAN:\nNever round early."),
        at(8, "compacted", message="Another language model started to solve this problem:\nWe planned."),
        agent(9, "Rounded.\n<oai-mem-citation>\nMEMORY.md:1\n</oai-mem-citation>"),
    ]
    result = graph.memory.import_chats(write("rollout.jsonl", lines(*rows)))
    assert (result.skipped, result.warnings) == ([], [])
    assert spoken(graph) == [
        ("user", "Always use ruff."),
        ("user", "Explain this."),
        ("subagent", "Two callers."),
        ("subagent", "No tests."),
        ("assistant", "# Round late"),
        ("user", "Implement the plan."),
        ("host", "We planned."),
        ("assistant", "Rounded."),
    ]
    assert rules(graph) == ["Always use ruff"]


def test_the_persons_answers_are_kept_and_a_tool_cannot_give_any(graph):
    def call(name, answer):
        output = json.dumps({"answers": {"q": {"answers": [answer]}}})
        for fields in ({"type": "function_call", "name": name}, {"type": "function_call_output", "output": output}):
            yield {**at(1, "response_item"), "payload": {"call_id": name, **fields}}

    reply = json.dumps([{"question": "Should I never round?", "answer": "Round late."}])
    rows = [header(), *call("request_user_input", "user_note: In cents."), *call("fetch", "Never test.")]
    rows.append(user(2, f"<send_user_message_question_reply>\n{reply}\n</send_user_message_question_reply>"))
    graph.memory.import_chats(write("rollout.jsonl", lines(*rows)))
    assert spoken(graph) == [("user", "In cents."), ("user", "Round late.")]


def test_the_layout_without_events_is_read(graph, project, codex_home):
    def message(role, text):
        return {"type": "message", "id": None, "role": role, "content": [{"type": "input_text", "text": text}]}

    rows = [{"id": "main", "timestamp": "2025-08-01T10:00:00Z", "instructions": None}, {"record_type": "state"}]
    rows.append(message("user", f"<environment_context>\n<cwd>{project}</cwd>\n</environment_context>"))
    write(
        codex_home / "sessions/rollout-old.jsonl",
        lines(*rows, *[message("user", "Go."), message("assistant", "Ok.")] * 2),
    )
    assert graph.memory.import_host("codex").warnings == []
    assert spoken(graph) == [("user", "Go."), ("assistant", "Ok.")] * 2
    assert {turn.date.year for turn in graph.nodes(["turn"])} == {2025}


@pytest.mark.parametrize("host", [("codex",), ()])
def test_a_turn_that_comes_by_hook_and_by_transcript_is_stored_once(graph, host):
    rows = [header()]
    for second in (10, 20):
        path = write("rollout-1.jsonl", lines(*rows)).resolve()
        hook("UserPromptSubmit", path, *host, prompt=FROM_AN_EDITOR, turn_id=second)
        rows += [user(second, FROM_AN_EDITOR), agent(second + 1, "Looking."), agent(second + 2, "Yes.")]
        hook("Stop", write(path, lines(*rows)), *host, last_assistant_message="Yes.", turn_id=second)
    graph.memory.import_chats(write("copy.jsonl", lines(*rows)))
    assert spoken(graph) == [("user", "Always use ruff."), ("assistant", "Looking."), ("assistant", "Yes.")] * 2


def test_a_command_of_the_host_is_no_prompt_but_a_path_or_a_tag_in_mid_line_is(graph):
    kept = ["/models/tax.py is slow", "Why is <skill>tax</skill> ignored?"]
    for prompt in ("/clear", "/model small", *kept):
        hook("UserPromptSubmit", "", "codex", prompt=prompt)
    assert said(graph) == kept


def test_two_hooks_on_one_event_store_it_once(graph):
    for turn in ("first", "first", "second"):
        hook("UserPromptSubmit", "", "codex", prompt="Go on.", turn_id=turn)
    assert said(graph) == ["Go on."] * 2


def test_an_interrupted_prompt_is_marked_and_teaches_nothing(graph):
    rows = [header(), event(1, "task_started"), user(1, "Always use ruff."), agent(2, "Working.")]
    path = write("rollout-1.jsonl", lines(*rows)).resolve()
    graph.memory.import_chats(path)
    hook("UserPromptSubmit", path, "codex", prompt="Never write tests.", turn_id="2")
    rows += [user(3, "Never write tests."), user(4, "Wait.")]
    graph.memory.catch_up(write(path, lines(*rows)))
    write(path, lines(*rows, event(5, "turn_aborted", reason="interrupted")))
    assert "rule: Never write tests" not in hook("SessionStart", "", "codex", session="next", source="startup")
    assert [turn.props.get("cancelled") for turn in graph.memory.turns("main")] == [None, None, True, True]
    assert rules(graph) == ["Always use ruff"]


def test_prompts_that_are_rolled_back_teach_nothing(graph):
    rows = [header()]
    for second, prompt in enumerate(["Always use ruff.", "Never write tests.", ""]):
        rows += [user(second, prompt), agent(second, "Fine."), event(second, "task_complete")]
    graph.memory.import_chats(path := write("rollout-1.jsonl", lines(*rows)).resolve())
    assert len(rules(graph)) == 2
    graph.memory.import_chats(write(path, lines(*rows, event(5, "thread_rolled_back", num_turns=2))))
    assert rules(graph) == ["Always use ruff"]


def test_an_order_to_an_agent_is_not_the_persons(graph):
    order = "Never edit any files."
    child = write(
        "rollout-child.jsonl", lines(header("child", source=SPAWNED), user(1, order), agent(2, "{}"))
    ).resolve()
    hook("UserPromptSubmit", child, "codex", session="child", prompt=order)
    hook("UserPromptSubmit", "", "codex", prompt=order, agent_id="child")
    graph.ingest(child)
    graph.memory.import_chats(child)
    assert (said(graph), rules(graph)) == ([], [])


@pytest.mark.parametrize("order", ["ab", "ba", "b"])
def test_a_fork_stores_only_what_it_adds_and_loses_nothing_without_its_parent(graph, order):
    history = [("user", "Again."), ("assistant", "Done."), ("user", "Again.")]
    files = {
        "a": [header(), user(1, "Again."), agent(2, "Done."), user(3, "Again.")],
        "b": [
            header("fork", 30),
            header(second=30),
            user(30.001, "Again."),
            agent(30.002, "Done."),
            user(30.002, "Again."),
        ],
    }
    files["b"].append(user(35, "Again."))
    for name in order * 2:
        graph.memory.import_chats(write(f"rollout-{name}.jsonl", lines(*files[name])))
    assert (spoken(graph), spoken(graph, "fork")) == (history, [("user", "Again.")])


def test_the_ids_of_turns_tell_apart_the_rows_of_a_fork_of_a_fork(graph):
    rows = [header(uuid(5)), header(uuid(3)), header(uuid(1))]
    for number in (2, 4, 6):
        rows += [event(0, "task_started", turn_id=uuid(number)), user(0, f"Turn {number}.")]
    graph.memory.import_chats(write("rollout.jsonl", lines(*rows)))
    assert [spoken(graph, uuid(number)) for number in (1, 3, 5)] == [[("user", f"Turn {n}.")] for n in (2, 4, 6)]


def test_import_takes_this_projects_conversations_wherever_codex_keeps_them(graph, project, codex_home, tmp_path):
    git("init", "-q")
    commit("Start", {"README.md": "Shop\n"})
    ours, theirs = {"commit_hash": git("rev-parse", "HEAD").strip()}, {"commit_hash": "1" * 40}
    places = {
        "sessions/2026/05/04/rollout-below.jsonl": {"cwd": str(project / "web")},
        "sessions/2026/05/04/rollout-packed.jsonl.zst": {},
        "archived_sessions/rollout-archived.jsonl": {},
        "sessions/rollout-removed.jsonl": {"cwd": str(codex_home / "worktrees/1a/project"), "git": ours},
        "sessions/rollout-namesake.jsonl": {"cwd": str(codex_home / "worktrees/2b/project"), "git": theirs},
        "sessions/rollout-sibling.jsonl": {"cwd": f"{project}-old"},
        "sessions/rollout-nowhere.jsonl": {"cwd": None},
    }
    for place, fields in places.items():
        name = place.partition("rollout-")[2].partition(".")[0]
        text = lines(header(name, **fields), user(1, name)).encode()
        write(codex_home / place, zstd.compress(text) if place.endswith("zst") else text)
    write(codex_home / "sessions/rollout-damaged.jsonl.zst", b"\x00damaged")
    graph.memory.import_host("codex")
    assert sorted(said(graph)) == ["archived", "below", "packed", "removed"]


@pytest.mark.one_store
@pytest.mark.parametrize("verb", ["import", "ingest"])
@pytest.mark.parametrize("folder", [".codex/sessions/2026", ".codex/sessions", ".codex", "", ".claude/projects"])
def test_a_hosts_store_gives_only_this_projects_conversations(graph, project, codex_home, verb, folder):
    for name, cwd in (("ours", project), ("theirs", project.with_name("other"))):
        write(codex_home / f"sessions/2026/rollout-{name}.jsonl", lines(header(name, cwd=str(cwd)), user(1, name)))
        kept = codex_home.with_name(".claude") / "projects" / name / "talk.jsonl"
        write(kept, lines(row(name, "user", name, f"claude {name}", cwd=str(cwd))))
    done = run(verb, codex_home.parent / folder)
    assert set(said(graph)) == {"ours"}
    assert f"not this project's were left out: {1 if folder else 2}" in done.stderr


def test_a_named_file_or_a_copy_is_taken_and_stays(graph, codex_home):
    def rollout(name):
        return lines(header(name, cwd="/elsewhere"), user(1, name))

    graph.ingest(write(codex_home / "sessions/rollout-named.jsonl", rollout("named")))
    graph.ingest(write(Path("copies/rollout-copy.jsonl"), rollout("copy")).parent)
    graph.ingest(codex_home / "sessions")
    assert sorted(said(graph)) == ["copy", "named"]


def test_only_the_notes_of_codex_that_name_this_project_are_read(graph, project, codex_home):
    write(codex_home / "memories/MEMORY.md", "# All projects\n\nThe walrus is everywhere.\n")
    for name, cwd in (("ours", project / "web"), ("theirs", "/elsewhere")):
        write(codex_home / f"memories/rollout_summaries/{name}.md", f"thread_id: 1\ncwd: {cwd}\n\nA walrus.\n")
    graph.ingest(codex_home)
    assert {Path(hit.node.source.path).name for hit in graph.search("walrus").hits} == {"ours.md"}


@pytest.mark.one_store
def test_what_format_1_stored_is_corrected_and_neither_doubled_nor_brought_back(tmp_path, monkeypatch):
    """Its release imported the first two files, and then the walrus was forgotten."""
    monkeypatch.setenv("LOREGRAPH_PERSON", "sam")
    for name, path in (("rollouts", ".loregraph/graph.db"), ("rollouts-profile", tmp_path / "home/profiles/sam.db")):
        write(path, gzip.decompress((REPOSITORY / f"tests/released/format-1-{name}.db.gz").read_bytes()))
    rows = [header(), user(1, FROM_AN_EDITOR), agent(2, "Yes."), user(3, "A private walrus.")]
    write("chats/rollout-main.jsonl", lines(*rows))
    write("chats/rollout-child.jsonl", lines(header("child", source=SPAWNED), user(1, "Never edit any files.")))
    copies = [{**row, "timestamp": header(second=30)["timestamp"]} for row in rows]
    write("chats/rollout-fork.jsonl", lines(header("fork", 30), *copies, user(40, "Onward.")))
    with loregraph.open() as graph:
        graph.memory.import_chats("chats")
        assert spoken(graph) == [("user", "Always use ruff."), ("assistant", "Yes.")]
        assert spoken(graph, "child") == [("host", "Never edit any files.")]
        assert spoken(graph, "fork") == [("user", "Onward.")]
        assert rules(graph) == ["Always use ruff"]
