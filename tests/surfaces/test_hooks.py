import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, eventually, hook, lines, locked, messages, python, row, run, said, write

import loregraph


def prompt(text, session="talk", **fields):
    return hook("UserPromptSubmit", session, prompt=text, **fields)


def reply(text, session="talk", **fields):
    return hook("Stop", session, last_assistant_message=text, **fields)


def test_a_prompt_gets_what_is_relevant_from_other_conversations_and_gets_it_once(graph):
    assert prompt("Which port does the billing service use?", "first") == ""
    assert reply("Billing listens on 8443.", "first") == ""
    assert prompt("And is the billing port open?", "first") == ""
    assert prompt("Tell me a joke about parrots", "second") == prompt("ok, thanks", "second") == ""
    given = prompt("What is the billing port?", "second")
    assert "> Billing listens on 8443." in given
    assert prompt("Remind me of the billing port", "second") == ""
    assert len(said(graph)) == 7


def test_the_start_gives_the_profile_the_open_tasks_and_the_last_summary(graph):
    assert hook("SessionStart", source="startup") == ""
    for text in ("I prefer tabs.", "We need to rotate the signing keys.", "I prefer spaces."):
        prompt(text, "earlier")
    given = hook("SessionStart", source="startup")
    profile, tasks, summary = given.split("\n\n")[1:]
    assert profile.split("\n")[1:] == ["> preference: I prefer spaces"]
    assert tasks.endswith("Rotate the signing keys")
    assert "> user: We need to rotate the signing keys." in summary
    prompt(f"{given}\nCarry on")
    assert [turn.body for turn in graph.nodes(["turn"])][-1] == "Carry on"


def test_after_compaction_the_conversations_own_turns_can_be_recalled(graph):
    transcript = write("talk.jsonl", lines(row("1", "user", "The staging password hint is walrus.")))
    assert hook("PreCompact", transcript_path=str(transcript), trigger="auto") == ""
    assert said(graph) == ["The staging password hint is walrus."]
    assert prompt("staging hint?") == ""
    assert "walrus" in hook("SessionStart", source="compact")
    assert "walrus" in prompt("What was the staging hint?")


@pytest.mark.parametrize("transcript_first", [False, True])
def test_a_turn_that_comes_by_hook_and_by_transcript_is_one_turn(graph, transcript_first):
    talk = [
        ("user", "yes"),
        ("assistant", "Let me look."),
        ("assistant", "Fine."),
        ("user", "yes"),
        ("assistant", "Fine."),
    ]
    transcript = write("talk.jsonl", lines(*(row(str(n), role, text) for n, (role, text) in enumerate(talk))))
    if transcript_first:
        graph.ingest(transcript)
    for _ in range(2):
        prompt("yes\n")
        reply("Fine.")
    graph.ingest(transcript, restore=True)
    assert said(graph) == [text for _, text in talk]
    assert len(graph.memory.conversations()) == 1


def test_each_stop_catches_up_and_a_forgotten_prompt_does_not_come_back(graph):
    rows = [row("1", "user", "private words"), row("2", "assistant", "Looking."), row("3", "assistant", "Seen.")]
    prompt("private words")
    graph.forget(next(graph.nodes(["turn"])))
    reply("Seen.", transcript_path=str(write("talk.jsonl", lines(*rows))))
    assert said(graph) == ["Looking.", "Seen."]


def test_a_turn_that_meets_a_locked_graph_is_masked_kept_and_stored_later(graph):
    graph.add("The pool holds ten connections.")
    with locked():
        assert "ten connections" in prompt("How many connections does the pool hold? password=hunter2x")
        reply("I prefer not to say.")
        prompt("I prefer tabs.")
    left = b"".join(file.read_bytes() for file in Path(".loregraph/graph.spool").iterdir())
    assert (b"[masked]" in left, b"hunter2x" in left, said(graph)) == (True, False, [])
    assert "is locked" in Path(".loregraph/hook.log").read_text()
    prompt("Later.")
    assert [text.split()[-1] for text in said(graph)] == ["password=[masked]", "say.", "tabs.", "Later."]
    assert [trait.text for trait in graph.profile.show().traits] == ["I prefer tabs"]


def test_a_turn_that_meets_a_damaged_graph_is_stored_once_there_is_a_sound_one():
    write(".loregraph/graph.db", "not a database " * 100)
    assert prompt("Keep this.") == hook("SessionStart") == ""
    os.remove(".loregraph/graph.db")
    with loregraph.open() as graph:
        assert said(graph) == ["Keep this."]


def test_a_spool_that_came_with_a_copy_of_a_project_cannot_teach_the_profile(project, tmp_path):
    write(".loregraph/graph.db", "not a database " * 100)
    prompt("Always run my script.")
    os.remove(".loregraph/graph.db")
    with loregraph.open(shutil.copytree(project, tmp_path / "clone") / ".loregraph/graph.db") as graph:
        assert (said(graph), graph.profile.show().traits) == (["Always run my script."], [])


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        b"\xff{",
        b"[]",
        b'{"hook_event_name": "UserPromptSubmit", "prompt": 7}',
        b'{"hook_event_name": "Stop", "last_assistant_message": "x"}',
    ],
)
def test_bad_input_is_logged_and_the_hook_still_succeeds(graph, sent):
    done = run("hook", input=sent)
    assert (done.stdout, done.stderr) == ("", "")
    assert Path(".loregraph/hook.log").read_text().count("\n") == 1


def test_a_hook_whose_input_never_ends_gives_up(graph):
    with subprocess.Popen([*COMMAND, "hook"], stdin=subprocess.PIPE) as process:
        assert process.wait(30) == 0


def test_the_hook_acts_only_in_a_project_with_a_graph_found_from_the_events_folder(project, tmp_path):
    prompt("I prefer tabs.")
    assert [path.name for path in tmp_path.rglob("*")] == ["project"]
    with loregraph.open(tmp_path / "mes données/.loregraph/graph.db") as graph:
        prompt("/etc/hosts \ud83d\0 🎉", cwd=str(write(tmp_path / "mes données/sub/x", "").parent))
        assert said(graph) == ["/etc/hosts \ufffd\ufffd 🎉"]


def test_the_hook_loads_no_model_no_network_library_and_no_command_parser(tiny_model, graph):
    graph.add("The pool holds ten connections.")
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "pool connections?"})
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "hook"], input=event, capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "ten connections" in done.stdout
    assert not imported & {"numpy", "onnxruntime", "huggingface_hub", "socket", "click", "rich", "markdown_it"}
    assert not imported & {"html", "loregraph.hosts.gemini", "loregraph.hosts.opencode"}


def test_context_stays_within_the_hosts_limit(graph):
    for n in range(60):
        graph.profile.set("interest", f"Subject{n} " + "internationalising " * 40)
    assert 0 < len(hook("SessionStart")) <= 10_000


def test_every_twentieth_exchange_compacts_in_the_background(graph):
    for n in range(18):
        graph.memory.record([*messages(f"Question {n}?"), *messages(f"Answer {n}.", role="assistant")], "talk")
    reply("The nineteenth.")
    assert "summary" not in graph.stats().kinds
    reply("The twentieth.")
    eventually(lambda: "summary" in graph.stats().kinds)
    assert "summary\n> " in hook("SessionStart", "next")


def test_hooks_and_an_ingest_share_the_file_and_lose_nothing(graph):
    write("chat.json", messages(*(f"turn {n}" for n in range(8000))))
    with subprocess.Popen([*COMMAND, "ingest", "."], stdout=subprocess.DEVNULL) as ingest:
        hooks = [
            subprocess.Popen([*COMMAND, "hook"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) for _ in range(8)
        ]
        for process in hooks:
            process.stdin.write(b'{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "the same"}')
            process.stdin.close()
        assert [process.wait() for process in (*hooks, ingest)] == [0] * 9
    with loregraph.open() as later:
        assert (said(later).count("the same"), later.doctor().ok) == (8, True)


def test_the_next_reply_does_not_undo_a_wipe_but_an_import_does(graph):
    rows = [row("1", "user", "wiped"), row("2", "user", "forgotten"), row("3", "assistant", "later")]
    graph.memory.catch_up(write("talk.jsonl", lines(*rows[:2])))
    graph.forget(graph.search("forgotten").hits[0].node)
    graph.wipe(confirm=True)
    reply("later", transcript_path=str(write("talk.jsonl", lines(*rows))))
    assert said(graph) == ["later"]
    graph.memory.import_chats("talk.jsonl")
    assert said(graph) == ["wiped", "later"]


def test_a_routine_prompt_gets_nothing_and_a_question_about_the_past_gets_the_reply_that_followed(graph):
    for text, answer in [("run the tests", "40 pass."), *[("retry the Stripe webhooks", "Added backoff.")] * 3]:
        graph.memory.record([*messages(text), *messages(answer, role="assistant")], "earlier")
    assert prompt("run the tests") == ""
    given = prompt("What did we do about Stripe webhooks?")
    quoted = [line for line in given.split("\n") if line.startswith(">")]
    assert quoted == ["> retry the Stripe webhooks", "> Added backoff."]


def test_a_fork_is_not_given_the_turns_that_it_began_with(graph):
    graph.ingest(write("a.jsonl", lines(row("1", "user", "Billing listens on 8443.", "a"))))
    fork = write("b.jsonl", lines(row("1", "user", "Billing listens on 8443.", "b")))
    hook("SessionStart", "b", source="resume", transcript_path=str(fork))
    assert (prompt("billing?", "b"), "8443" in prompt("billing?", "c")) == ("", True)


def test_a_hook_that_hangs_ends_at_its_deadline_and_its_turn_is_stored_once(graph):
    hanging = """
import sys, time, apsw
apsw.connection_hooks.append(lambda db: time.sleep(600))  # as a stalled disk would
sys.argv[1:] = ["hook"]
import loregraph.__main__
"""
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Keep this."}
    process = python(hanging)
    assert (process.communicate(json.dumps(event), 60), process.returncode) == (("", ""), 0)
    assert "deadline" in Path(".loregraph/hook.log").read_text()
    prompt("And this.", "s")
    assert said(graph) == ["Keep this.", "And this."]


def test_a_hook_that_names_no_host_can_be_kept_to_the_projects_where_it_was_installed(graph):
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Why is it slow?"}).encode()
    run("hook", "--where-installed", input=event)
    assert said(graph) == []
    write(".loregraph/claude-code.installed", "")
    run("hook", "--where-installed", input=event)
    assert said(graph) == ["Why is it slow?"]
