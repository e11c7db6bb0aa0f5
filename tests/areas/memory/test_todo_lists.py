import json

import pytest
from support import hook, lines, messages, write
from transcript_samples import ESCAPE, bash, edit, transcript, worked

from loregraph.hosts.registry import HOSTS

STATES = {"x": "completed", ">": "in_progress", "-": "pending"}
PARSE, DOCS, CACHE = "Parse the manifest", "Document the flags", "Cache the lookups in store.py"


def todos(*items):
    return "TodoWrite", {"todos": [{"content": item[1:], "status": STATES[item[0]]} for item in items]}, "ok"


def created(number, subject):
    return "TaskCreate", {"subject": subject}, f"Task #{number} created successfully: {subject}"


def updated(number, status):
    return "TaskUpdate", {"taskId": str(number), "status": status}, "Updated"


def statuses(graph):
    return {task.title: task.status for task in graph.memory.tasks("all")}


BEGUN = ("build the loader", todos(f">{PARSE}", f"-{DOCS}"), edit("loader.py"))
LEFT = (*BEGUN, todos(f"x{PARSE}", f"-{DOCS}"), "A The loader reads it.")
WORK = ("go on", edit("other.py"), "A That too.")
CASES = {
    "left undone": (LEFT, {DOCS: "open"}),
    "still running": (BEGUN, {}),
    "about to go on": ((*BEGUN, "A Now let me test it."), {}),
    "in the midst": ((*BEGUN, "A That builds. I'm committing it."), {}),
    "broken off": ((*BEGUN, ESCAPE, "which formats are there?", "A Two."), {}),
    "paused": ((*BEGUN, ESCAPE, "enough for today", "A The rest is left."), {PARSE: "open", DOCS: "open"}),
    "done and not ticked": ((*BEGUN, "A The loader reads the manifest."), {DOCS: "open"}),
    "not ticked and not told of": ((*BEGUN, "A The loader is there."), {PARSE: "open", DOCS: "open"}),
    "said to be left": ((*BEGUN, "A I have only started."), {PARSE: "open", DOCS: "open"}),
    "ended in a failure": ((*BEGUN, bash("make", "error: no rule"), "A Hm."), {PARSE: "open", DOCS: "open"}),
    "its file was edited": (("speed it up", todos(f"-{CACHE}"), edit("store.py"), "A It is fast."), {}),
    "its check was run": (("check", todos("-Run the linter"), bash("make linter"), "A Clean."), {}),
    "ticked later": ((*LEFT, "go on", todos(f"x{DOCS}"), "A Good."), {DOCS: "done"}),
    "dropped later": ((*LEFT, "go on", todos(f"-{CACHE}"), "A Good."), {DOCS: "cancelled", CACHE: "open"}),
    "taken up again": ((*LEFT, "go on", todos(f">{DOCS}")), {}),
    "passed over once": ((*LEFT, *WORK), {DOCS: "open"}),
    "abandoned": ((*LEFT, *WORK, *WORK), {DOCS: "cancelled"}),
    "one at a time": (
        (
            *("plan it", created(1, f"Task 1: {PARSE}"), created(2, DOCS), created(3, CACHE), "A Planned."),
            *("go on", updated(1, "completed"), updated(3, "deleted"), "A Good."),
        ),
        {PARSE: "done", DOCS: "open", CACHE: "cancelled"},
    ),
}


@pytest.mark.parametrize(
    "case", [case if case == "one at a time" else pytest.param(case, marks=pytest.mark.one_store) for case in CASES]
)
def test_only_what_a_list_leaves_undone_is_open(graph, case):
    steps, expected = CASES[case]
    for end in [n for n, step in enumerate(steps, 1) if str(step).startswith("A ")] + [len(steps)]:
        worked(graph, "talk", *steps[:end])
    assert statuses(graph) == expected
    graph.memory.import_chats(transcript("talk", *steps).rename("copy.jsonl"), embed=False)
    assert statuses(graph) == expected


def test_a_running_list_is_in_its_own_brief_only_and_goes_with_its_conversation(graph):
    worked(graph, "talk", *BEGUN)
    assert (DOCS in graph.memory.brief("talk", compacted=True).text, DOCS in graph.memory.brief().text) == (True, False)
    graph.forget("talk")
    assert graph.stats().kinds == {}


def test_a_list_is_given_up_after_ten_later_conversations(graph):
    worked(graph, "talk", *LEFT)
    for number in range(10):
        assert statuses(graph) == {DOCS: "open"}
        worked(graph, f"later{number}", "hello", "A Hello.", day=2)
    assert statuses(graph) == {DOCS: "cancelled"}


def test_a_list_closes_what_another_conversation_put_off_and_spares_an_edited_task(graph):
    graph.memory.record(messages("TODO: parse the manifest", timestamp="2026-02-01"), "earlier")
    worked(graph, "talk", *LEFT)
    graph.update(DOCS, tags=["urgent"])
    worked(graph, "talk", *LEFT, "go on", todos(), "A Cleared.")
    assert statuses(graph) == {PARSE: "done", DOCS: "open"}


@pytest.mark.one_store
def test_the_hook_alone_keeps_a_list_masked_and_not_that_of_an_own_agent(graph):
    hook("UserPromptSubmit", prompt="build the loader")
    name, arguments, _ = todos("-Replace DB_PASSWORD=hunter2hunter2")
    hook("PostToolUse", tool_name=name, tool_input=arguments, tool_response={})
    hook("PostToolUse", tool_name=name, tool_input=todos(f"-{CACHE}")[1], tool_response={}, agent_id="a")
    hook("PostToolUse", tool_name="TaskCreate", tool_input={"subject": DOCS}, tool_response={"task": {"id": "1"}})
    hook("PostToolUse", tool_name="TaskUpdate", tool_input={"taskId": "1", "status": "completed"}, tool_response={})
    hook("Stop", last_assistant_message="That is all for today.")
    assert statuses(graph) == {"Replace DB_PASSWORD=[masked]": "open"}


@pytest.mark.one_store
def test_a_list_is_left_when_the_agent_stops_without_a_word(graph):
    hook("UserPromptSubmit", prompt="build the loader")
    name, arguments, _ = todos(f"x{PARSE}", f"-{DOCS}")
    hook("PostToolUse", tool_name=name, tool_input=arguments, tool_response={})
    hook("Stop")
    assert DOCS in graph.memory.brief().text


@pytest.mark.one_store
def test_other_hosts_lists_are_read_from_their_events():
    part = {"type": "tool", "tool": "todowrite", "state": {"status": "completed", "input": todos(f"-{DOCS}")[1]}}
    events = {
        "codex": {"tool_name": "update_plan", "tool_input": {"plan": [{"step": DOCS, "status": "pending"}]}},
        "gemini": {"tool_name": "write_todos", "tool_input": {"todos": [{"description": DOCS, "status": "pending"}]}},
        "opencode": {"info": {"role": "assistant"}, "parts": [part]},
    }
    names = {"codex": "PostToolUse", "gemini": "AfterTool", "opencode": "tool.execute.after"}
    for host, fields in events.items():
        (use,) = HOSTS[host].event({"hook_event_name": names[host], "session_id": "talk", **fields}).uses
        assert use.todos == [("", DOCS, "pending")]


def test_a_plan_in_a_codex_rollout_leaves_its_tasks(graph, tmp_path):
    plan = json.dumps({"plan": [{"step": PARSE, "status": "completed"}, {"step": DOCS, "status": "pending"}]})
    rows = [
        ("session_meta", {"id": "talk", "cwd": str(tmp_path), "originator": "codex_cli_rs"}),
        ("event_msg", {"type": "user_message", "message": "build the loader"}),
        ("response_item", {"type": "function_call", "name": "update_plan", "arguments": plan, "call_id": "c"}),
        ("response_item", {"type": "function_call_output", "call_id": "c", "output": "Plan updated"}),
        ("event_msg", {"type": "agent_message", "message": "The loader reads it."}),
    ]
    said = [{"timestamp": f"2026-03-01T10:00:0{n}Z", "type": k, "payload": p} for n, (k, p) in enumerate(rows)]
    graph.memory.catch_up(write("rollout.jsonl", lines(*said)))
    assert statuses(graph) == {DOCS: "open"}


@pytest.mark.parametrize("read_before", [False, True])
@pytest.mark.parametrize(("acts", "lessons"), [((), 0), ((edit("a.py"),), 2)])
def test_escape_takes_a_prompt_back_only_until_the_agent_has_acted(graph, acts, lessons, read_before):
    steps = ("go", edit("z.py"), "A Gone.", "Never push to main. TODO: renew the domain", "A Let me see.", *acts)
    if read_before:
        worked(graph, "talk", *steps)
    graph.memory.import_chats(transcript("talk", *steps, ESCAPE, "next one", edit("b.py")), embed=False)
    assert len(graph.memory.tasks()) + len(graph.profile.show().traits) == lessons
