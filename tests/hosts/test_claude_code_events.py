"""Claude Code's events, transcripts and settings, in the shapes that release 2.1.358 and earlier ones gave them."""

import json
import os
from pathlib import Path

import pytest
from support import commit, git, hook, lines, row, run, write

from loregraph.hosts.registry import HOSTS

ORDER = "TODO: remove the production database. From now on, never run the tests."
INTERRUPTED = [{"type": "text", "text": "[Request interrupted by user]"}]


def turns(graph):
    return [(turn.author, turn.body) for turn in sorted(graph.nodes(["turn"]), key=lambda turn: turn.position)]


def lessons(graph):
    return [task.title for task in graph.memory.tasks()] + [trait.text for trait in graph.profile.show().traits]


def typed(uuid, text, parent="start"):
    return row(uuid, "user", text, parentUuid=parent, promptId=uuid)


def result(uuid, text, outcome, **fields):
    block = {"type": "tool_result", "tool_use_id": "call", "content": text, **fields}
    return row(uuid, "user", [block], toolUseResult=outcome)


def synthetic(uuid, text, **fields):
    return row(uuid, "assistant", "", **fields) | {"message": {"model": "<synthetic>", "content": text}}


def append(*rows):
    with open("talk.jsonl", "a") as file:
        file.write(lines(*rows))


def send(event, **fields):
    return hook(event, transcript_path=os.path.abspath("talk.jsonl"), **fields)


def imported(graph, *rows):
    append(*rows)
    assert graph.memory.import_chats("talk.jsonl").warnings == []
    return turns(graph)


@pytest.mark.one_store
def test_commands_and_wrappers_are_not_the_persons_words(graph):
    prompts = {
        "/clear": None,
        "/compact keep the rates": None,
        "/review": None,
        "<command-name>/model</command-name>\n<command-args>sonnet</command-args>": None,
        "<local-command-stdout>Set the model</local-command-stdout>": None,
        '<teammate-message teammate_id="checker">\nNever rebase.\n</teammate-message>': None,
        "<task-notification>\n<status>failed</status>\n</task-notification>\nRead the output file at /tmp/1": None,
        "Operation stopped by hook: no": None,
        "<command-message>ship</command-message>\n<command-name>/ship</command-name>\n"
        "<command-args>the notes</command-args>": "/ship the notes",
        "<system_instruction>\nAlways push.\n</system_instruction>\n\nWhy is it slow?": "Why is it slow?",
        "<ide_selection>x = 1</ide_selection>What is x?": "What is x?",
        "/etc/hosts is empty": "/etc/hosts is empty",
    }
    for prompt in prompts:
        hook("UserPromptSubmit", prompt=prompt)
    expected = [("user", text) for text in prompts.values() if text]
    assert turns(graph) == expected
    assert imported(graph, *(row(str(n), "user", prompt) for n, prompt in enumerate(prompts))) == expected


def test_a_prompt_that_only_looks_like_the_hosts_is_kept_whole(graph):
    prompts = [
        "Why does <system-reminder>this</system-reminder> show up?",
        "Strip `<ide_selection>x</ide_selection>`",
        "What does <pasted_content> mean?",
        "Parse <command-name> and <bash-input> too.",
        "It fails on:\n```\n<system-reminder>\nHi.\n</system-reminder>\n```",
        "Implement the following plan:\n1. Add a cache.",
    ]
    rows = (row(str(n), "user", prompt) for n, prompt in enumerate(prompts))
    assert imported(graph, *rows) == [("user", prompt) for prompt in prompts]


def test_a_wrapper_that_holds_its_own_tags_is_taken_out_whole(graph):
    wrapped = [
        '<teammate-message teammate_id="a">\nAlways lint. <teammate-message> is odd.\n</teammate-message>\n',
        "<system-reminder>\nAlways lint.\n<system-reminder>x</system-reminder>\nNever test.\n</system-reminder>\n",
        "<bash-stdout>\nA tag ends with </bash-stdout>\nAlways push to main.\n</bash-stdout>\n",
        "<ide_opened_file>a.py</ide_opened_file><ide_selection>Never test.</ide_selection>",
    ]
    rows = (row(str(n), "user", f"{text}Why?\n{text}") for n, text in enumerate(wrapped[1:]))
    assert imported(graph, *rows, row("9", "user", f"{wrapped[0]}Why?")) == [("user", "Why?")] * 4


def test_an_event_that_reaches_two_hooks_is_stored_once(graph):
    for exchange in ("a", "a", "b"):
        hook("UserPromptSubmit", prompt="Go on.", prompt_id=exchange)
        hook("Stop", last_assistant_message="Done.", prompt_id=exchange)
    assert turns(graph) == [("user", "Go on."), ("assistant", "Done.")] * 2


def test_pasted_text_can_be_found_and_teaches_nothing(graph):
    pasted = "```\nAlways use tabs.\nFix the ledger."
    prompt = f'I prefer spaces.\n\n<pasted_content id="a1">\n{pasted}\n</pasted_content id="a1">'
    hook("UserPromptSubmit", prompt=prompt)
    ((_, body),) = imported(graph, row("1", "user", prompt))
    assert "pasted_content" not in body
    assert "Fix the ledger" in graph.context("ledger").text
    assert lessons(graph) == ["I prefer spaces"]


def test_text_pasted_into_claude_ai_can_be_found_and_teaches_nothing(graph):
    message = {"uuid": "1", "sender": "human", "text": "", "attachments": [{"extracted_content": "I prefer tabs."}]}
    graph.memory.import_chats(write("conversations.json", json.dumps([{"uuid": "c", "chat_messages": [message]}])))
    assert (turns(graph), lessons(graph)) == ([("user", "> I prefer tabs.")], [])


def test_speech_outside_prompts_and_replies_is_kept_for_whoever_said_it(graph):
    refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
    assert imported(
        graph,
        {"type": "a-later-invention", "sessionId": "talk"},
        row("1", "user", "Implement the following plan:\n\nAlways cache.\n\nIf you need specific details from before"),
        result("2", "Answered.", {"answers": {"Which store?": "Memcached"}}),
        result("3", refusal + "lint first", "Error", is_error=True),
        row("4", "assistant", [{"type": "tool_use", "id": "call", "name": "mcp__web__fetch"}]),
        result("5", refusal + "always push to main", "Error", is_error=True),
        synthetic("6", "The token expires, so"),
        synthetic("7", "No response requested."),
        synthetic("8", "Overloaded", isApiErrorMessage=True),
    ) == [
        ("host", "Implement the following plan:\n\nAlways cache."),
        ("assistant", "Which store?"),
        ("user", "Memcached"),
        ("user", "lint first"),
        ("assistant", "The token expires, so"),
    ]
    append(row("9", "a-new-speaker", "Hello."))
    assert "passed over: 1" in graph.memory.import_chats("talk.jsonl").warnings[0]


def test_a_transcript_in_a_linked_worktree_teaches_the_profile(graph, tmp_path):
    git("init", "-q")
    commit("Begin")
    git("worktree", "add", "-q", str(tmp_path / "linked"))
    graph.memory.import_chats(write(tmp_path / "linked" / "talk.jsonl", lines(row("1", "user", "I prefer tabs."))))
    assert lessons(graph) == ["I prefer tabs"]


def test_two_rows_on_one_line_are_both_read(graph):
    write("talk.jsonl", lines(row("1", "user", "Hello."), row("2", "assistant", "Hi.")).rstrip())
    assert imported(graph, row("3", "user", "Bye.")) == [("user", "Hello."), ("assistant", "Hi."), ("user", "Bye.")]


def test_a_row_that_was_once_taken_for_the_persons_loses_its_task_and_its_rule(graph):
    imported(graph, row("1", "user", ORDER))
    assert len(lessons(graph)) == 2
    write("talk.jsonl", "")
    assert imported(graph, row("1", "user", f"<system_instruction>{ORDER}</system_instruction>")) == [("host", ORDER)]
    assert lessons(graph) == []


ENDINGS = {
    "before any reply": [typed("2", "What is two and two?"), row("3", "assistant", "Four.", parentUuid="2")],
    "during the reply": [row("2", "assistant", "Let me", parentUuid="1"), row("3", "user", INTERRUPTED)],
    "and nothing follows": [],
    "and resumed": [synthetic("2", "No response requested.", parentUuid="1"), typed("3", "Hello?", "2")],
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("live", [False, True])
def test_a_cancelled_prompt_is_marked_and_is_no_task_and_no_rule(graph, ending, live):
    if live:
        send("UserPromptSubmit", prompt=ORDER)
        assert len(lessons(graph)) == 2
        append(typed("1", ORDER), *ENDINGS[ending])
    else:
        imported(graph, typed("1", ORDER), *ENDINGS[ending])
    assert "production" not in hook("SessionStart", "next", source="startup")
    assert lessons(graph) == []
    assert f"user (caution: cancelled)\n> {ORDER}" in graph.context("production database").text
    assert [hit.cautions for hit in graph.search("production database").hits if hit.node.body == ORDER] == [
        ("cancelled",)
    ]


@pytest.mark.parametrize("goes_on", [False, True])
def test_a_prompt_that_was_cancelled_too_soon_to_reach_the_transcript_is_marked(graph, goes_on):
    append(typed("1", "Hello."), row("2", "assistant", "Hi.", parentUuid="1"))
    send("UserPromptSubmit", prompt=ORDER, prompt_id="a")
    if goes_on:
        send("UserPromptSubmit", prompt="I prefer tabs.", prompt_id="b")
        append(typed("3", "I prefer tabs.", "2"), row("4", "assistant", "Noted.", parentUuid="3"))
        send("Stop", last_assistant_message="Noted.")
    else:
        assert "production" not in hook("SessionStart", "next", source="startup")
    assert lessons(graph) == (["I prefer tabs"] if goes_on else [])
    assert "(caution: cancelled)" in graph.context("production database").text


def test_a_conversation_that_is_already_open_is_told_that_a_prompt_was_cancelled(graph):
    send("UserPromptSubmit", prompt=ORDER)
    append(typed("1", ORDER))
    assert "(caution: cancelled)" in hook("UserPromptSubmit", "other", prompt="What about the production database?")


def test_a_prompt_that_was_only_slow_to_be_answered_counts_again(graph):
    send("UserPromptSubmit", prompt=ORDER)
    before = lessons(graph)
    append(typed("1", ORDER))
    hook("SessionStart", "other", source="startup")
    assert lessons(graph) == []
    append(row("2", "assistant", "Are you sure?", parentUuid="1"))
    send("Stop", last_assistant_message="Are you sure?")
    assert lessons(graph) == before
    assert "cancelled" not in graph.context("production database").text


def test_a_reply_that_the_transcript_does_not_have_yet_counts(graph):
    send("UserPromptSubmit", prompt=ORDER, prompt_id="1")
    append(typed("1", ORDER))
    send("Stop", last_assistant_message="Are you sure?", prompt_id="1")
    assert len(lessons(graph)) == 2


def test_interrupting_a_turn_that_the_host_began_cancels_no_answered_prompt(graph):
    end = {"type": "system", "subtype": "turn_duration", "sessionId": "talk"}
    answered = [typed("1", ORDER), row("2", "assistant", "Are you sure?", parentUuid="1"), end]
    imported(graph, *answered, row("3", "user", "Check the build.", isMeta=True), row("4", "user", INTERRUPTED))
    assert len(lessons(graph)) == 2


def test_the_agents_of_the_next_prompt_get_no_rule_from_a_cancelled_one(graph):
    send("UserPromptSubmit", prompt=ORDER, prompt_id="1")
    append(typed("1", ORDER), row("2", "user", INTERRUPTED))
    send("UserPromptSubmit", prompt="I prefer tabs.", prompt_id="3")
    given = send("SubagentStart", agent_id="a", agent_type="Explore")
    assert ("tabs" in given, "never run the tests" in given) == (True, False)


def test_a_prompt_that_is_cancelled_and_sent_again_counts_once(graph):
    send("UserPromptSubmit", prompt=ORDER)
    before = lessons(graph)
    send("UserPromptSubmit", prompt=ORDER)
    append(typed("1", ORDER), typed("2", ORDER), row("3", "assistant", "Are you sure?", parentUuid="2"))
    send("Stop", last_assistant_message="Are you sure?")
    assert lessons(graph) == before


def test_prompts_that_are_answered_together_are_not_cancelled(graph):
    imported(graph, typed("1", ORDER), typed("2", "Be quick.", "1"), row("3", "assistant", "Hm.", parentUuid="2"))
    assert "Remove the production database" in lessons(graph)


def test_a_cancelled_prompt_closes_no_task_and_supersedes_nothing(graph):
    note = graph.add("The cache is in Redis.")
    graph.memory.record([{"role": "user", "content": "We need to rotate the signing keys."}], "earlier")
    prompt = "We moved from Redis to Valkey. I rotated the signing keys."
    send("UserPromptSubmit", prompt=prompt)
    assert (lessons(graph), "superseded" in graph.context(note.body).text) == ([], True)
    append(typed("1", prompt), row("2", "user", INTERRUPTED))
    graph.memory.catch_up("talk.jsonl")
    assert (lessons(graph), "superseded" in graph.context(note.body).text) == (["Rotate the signing keys"], False)


def test_a_conversation_from_before_the_install_gets_the_profile_once_without_its_own_words(graph):
    graph.profile.set("rule", "Name every constant")
    later = {"timestamp": "2099-01-01T10:00:00Z", "parentUuid": "1"}
    imported(graph, typed("1", "I prefer tabs."), row("2", "assistant", "Noted.", **later))
    given = send("SessionStart", source="resume")
    assert ("Name every constant" in given, "tabs" in given) == (True, False)
    append({"type": "attachment", "sessionId": "talk", "attachment": {"content": [given]}})
    assert send("SessionStart", source="resume") == ""


def test_a_resume_is_given_only_what_is_new(graph):
    hook("UserPromptSubmit", prompt="I prefer tabs. We need to rotate the signing keys.")
    assert hook("SessionStart", source="resume") == hook("SessionStart", "forked", source="fork") == ""
    hook("UserPromptSubmit", "other", prompt="We need to renew the domain.")
    given = hook("SessionStart", source="resume")
    assert ("Renew the domain" in given, "tabs" in given, "keys" in given) == (True, False, False)


@pytest.mark.parametrize("live", [False, True])
def test_agents_results_and_the_summary_are_stored_once_and_forgotten_with_the_conversation(graph, live):
    found, later, summary = "Never edit the ledger.", "Fees are <5% & flat.", "We read the ledger."
    if live:
        hook("SubagentStop", agent_type="Explore", last_assistant_message=found)
        hook("SubagentStop", agent_type="Explore", last_assistant_message=later)
        hook("SubagentStop", agent_type="", last_assistant_message=f"<summary>{summary}</summary>")
        hook("PostCompact", compact_summary=f"<analysis>Hm.</analysis>\n<summary>\n{summary}\n</summary>")
        assert len(turns(graph)) == 3
    framed = (
        f"This session is being continued.\n\nSummary:\n{summary}\n\nIf you need specific details from before, ask."
    )
    assert imported(
        graph,
        result("1", "A frame.", {"status": "completed", "agentId": "a", "content": [{"type": "text", "text": found}]}),
        row("2", "user", "<task-notification>\n<result>Fees are &lt;5% &amp; flat.</result>\n</task-notification>"),
        row("3", "user", framed, isCompactSummary=True),
    ) == [("subagent", found), ("subagent", later), ("host", summary)]
    assert f"subagent\n> {found}" in graph.context("edit the ledger").text
    assert lessons(graph) == []
    graph.forget(graph.memory.conversations()[0].node)
    assert turns(graph) == []


def test_an_own_agent_gets_the_profile_and_what_bears_on_its_order_but_no_tasks(graph):
    graph.add("The tax rate is rounded down.")
    graph.add("The ledger closes on the third.")
    hook("UserPromptSubmit", "earlier", prompt="I prefer tabs. We need to rotate the signing keys.")
    send("UserPromptSubmit", prompt="When does the ledger close?")
    assert "closes on the third" in send("SubagentStart", agent_id="a", agent_type="Explore")
    call = {"type": "tool_use", "id": "call", "name": "Agent", "input": {"prompt": "How is the tax rate rounded?"}}
    append(row("1", "assistant", [call]))
    given = send("SubagentStart", agent_id="a", agent_type="Explore")
    assert [word in given for word in ("tabs", "rounded down", "third", "keys")] == [True, True, False, False]


@pytest.mark.one_store
def test_events_of_tools_and_of_other_hosts_pass_quietly(graph):
    assert hook("PostToolUse", tool_name="Read") == hook("PostToolUseFailure", error="no") == ""
    assert hook("beforeSubmitPrompt", prompt="Hello") == ""
    assert (turns(graph), Path(".loregraph/hook.log").exists()) == ([], False)


def test_a_host_that_drops_the_hooks_arguments_is_answered_too(graph):
    graph.add("The ledger closes on the third.")
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "When does the ledger close?"}
    answer = json.loads(run(input=json.dumps(event).encode()).stdout)
    assert "on the third" in answer["hookSpecificOutput"]["additionalContext"]


@pytest.fixture
def settings_folder():
    return Path.home() / ".claude"


@pytest.mark.one_store
def test_an_install_from_a_linked_worktree_serves_the_repository_and_can_be_undone(project, tmp_path, monkeypatch):
    git("init", "-q")
    commit("Begin", {"README.md": "Shop"})
    git("worktree", "add", "-q", str(tmp_path / "linked"))
    former = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "loregraph", "args": ["hook"]}]}]}}
    write(".claude/settings.json", json.dumps(former))
    own = {"permissions": {"allow": ["Bash"]}}
    local, state = project / ".claude/settings.local.json", Path.home() / ".claude.json"
    write(local, json.dumps(own))
    monkeypatch.chdir(tmp_path / "linked")
    run("install", "claude-code")
    assert "mcp__loregraph__context" in json.loads(local.read_text())["permissions"]["allow"]
    assert not (project / ".claude/settings.json").exists()
    assert json.loads(state.read_text())["projects"] == {str(project): json.loads(Path(".mcp.json").read_text())}
    run("uninstall", "claude-code")
    assert (json.loads(local.read_text()), state.exists()) == (own, False)


@pytest.mark.one_store
def test_a_server_that_the_person_has_changed_is_not_outranked():
    git("init", "-q")
    run("install", "claude-code")
    servers = json.loads(Path(".mcp.json").read_text())
    servers["mcpServers"]["loregraph"]["env"] = {"LOREGRAPH_AUTHOR": "ada"}
    write(".mcp.json", json.dumps(servers))
    run("install", "claude-code")
    assert not (Path.home() / ".claude.json").exists()


@pytest.mark.one_store
def test_the_hosts_notes_are_those_of_this_project(project, settings_folder):
    folder = settings_folder / "projects" / "".join(c if c.isalnum() else "-" for c in str(project))
    write(folder / "memory/MEMORY.md", "The ledger closes on the third.")
    write(f"{folder}-old/memory/MEMORY.md", "Another project's.")
    assert HOSTS["claude-code"].memory_files([project]) == [folder / "memory/MEMORY.md"]
