"""Each host's calls of tools become episodes."""

import json
import os

import pytest
from support import lines, row, stored_anywhere, tool_rows, work, write

from loregraph.hosts.registry import HOSTS

pytestmark = pytest.mark.one_store
MISSING = "make: *** No rule to make target 'tset'.  Stop."
PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-x = 1\n+x = 2\n*** Add File: b.py\n+walrus = 1\n*** End Patch"
TIME = "2026-03-14T10:00:00Z"


def read(graph, *rows, name="talk.jsonl"):
    """Reads the transcript after each row that is added to it, and then returns its one episode."""
    for count in range(1, len(rows) + 1):
        result = graph.memory.catch_up(write(name, lines(*rows[:count])))
        assert (result.warnings, result.skipped) == ([], [])
    (episode,) = graph.nodes(["episode"])
    return episode


def commands(graph):
    calls = sorted(graph.nodes(["tool_call"]), key=lambda call: call.body)
    return [(call.body.splitlines()[0], call.status) for call in calls]


def test_claude_codes_calls_are_kept_if_they_ran_to_their_end(graph):
    notice = "<task-notification><tool-use-id>f</tool-use-id><summary>It failed with exit code 1</summary>"
    agent = tool_rows("x", "NotebookEdit", {"notebook_path": "c.ipynb", "new_source": "walrus"})
    write("talk/subagents/agent-a1.jsonl", lines(*agent))
    progress = [
        {"type": "progress", "sessionId": "talk", "cwd": os.getcwd(), "data": {"message": inner}}
        for inner in tool_rows("y", "Read", {"file_path": "d.py"})
    ]
    episode = read(
        graph,
        row("1", "user", "Test it", gitBranch="tidy"),
        *tool_rows("a", "Bash", {"command": "make tset"}, f"Exit code 2\n{MISSING}", failed=True, gitBranch="tidy"),
        *tool_rows("b", "Bash", {"command": "rm -r ."}, "Permission to use Bash has been denied.", failed=True),
        *tool_rows("c", "Bash", {"command": "sleep 9"}, "Exit code 137\n[Request interrupted by user]", failed=True),
        *tool_rows("d", "MultiEdit", {"file_path": "a.py", "edits": [{"old_string": "x", "new_string": "walrus"}]}),
        *tool_rows("e", "Edit", {"file_path": "b.py"}, "<tool_use_error>No such text</tool_use_error>", failed=True),
        *tool_rows("f", "Bash", {"command": "make docs"}, toolUseResult={"backgroundTaskId": "b1"}),
        *tool_rows("g", "Bash", {"command": "make serve"}, toolUseResult={"backgroundTaskId": "b2"}),
        *tool_rows("h", "AskUserQuestion", {}, toolUseResult={"answers": {"Which?": "All"}}),
        *tool_rows("i", "mcp__tracker__close", {"text": "walrus"}, "walrus"),
        *tool_rows("j", "mcp__loregraph__context", {}),
        *progress,
        *tool_rows("k", "Agent", {}, toolUseResult={"status": "completed", "agentId": "a1"}),
        row("2", "user", f"{notice}</task-notification>"),
        row("3", "assistant", "Tested."),
    )
    assert [episode.props[name] for name in ("branch", "edited", "read")] == ["tidy", ["a.py", "c.ipynb"], ["d.py"]]
    assert commands(graph) == [("make docs", "failed"), ("make tset", "failed"), ("mcp__tracker__close", "succeeded")]
    assert [outcome.body for outcome in graph.nodes(["outcome"])] == ["Tested."]
    assert (stored_anywhere("no rule to make"), stored_anywhere("walrus")) == (True, False)


def test_a_plan_that_the_host_begins_with_is_the_request(graph):
    plan = row("1", "user", "Implement the following plan:\nTidy up.", planContent="Tidy up.")
    assert "Tidy up." in read(graph, plan, *tool_rows("a", "Bash", {"command": "make"})).body


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"tool_response": {"stdout": "a", "stderr": "b", "interrupted": False}}, [("a\nb", False, None)]),
        ({"tool_response": {"stdout": "", "stderr": "b", "exit_code": 2}}, [("b", True, 2)]),
        ({"tool_response": "Error: Exit code 2\nb"}, [("b", True, 2)]),
        ({"tool_response": [{"type": "text", "text": "a"}]}, [("a", False, None)]),
        ({"tool_response": {"interrupted": True}}, []),
        ({"tool_response": {"backgroundTaskId": "b1"}}, []),
        ({"hook_event_name": "PostToolUseFailure", "error": "Exit code 2\nb"}, [("b", True, 2)]),
        ({"hook_event_name": "PostToolUseFailure", "error": "Timed out"}, [("Timed out", True, None)]),
        ({"hook_event_name": "PostToolUseFailure", "error": "b", "is_interrupt": True}, []),
        ({"tool_input": 7, "tool_response": None}, []),
    ],
)
def test_claude_codes_hook_says_how_a_command_ended(fields, expected):
    usual = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}}
    event = HOSTS["claude-code"].event(usual | fields)
    assert [(use.output, use.failed, use.exit_code) for use in (event.uses if event else ())] == expected


def codex(kind, **payload):
    return {"timestamp": TIME, "type": kind, "payload": payload}


def codex_call(id, name, arguments, output):
    given = {"input": arguments} if isinstance(arguments, str) else {"arguments": json.dumps(arguments)}
    kind = "custom_tool_call" if isinstance(arguments, str) else "function_call"
    return [
        codex("response_item", type=kind, name=name, call_id=id, **given),
        codex("response_item", type=f"{kind}_output", call_id=id, output=output),
    ]


def codex_start(id="thread"):
    header = codex("session_meta", id=id, cwd=os.getcwd(), git={"branch": "tidy"})
    return [header, codex("event_msg", type="user_message", message="Test it")]


def codex_calls():
    header = "Chunk ID: 16fa08\nWall time: 0.0002 seconds\nProcess {}\nOriginal token count: 9\nOutput:\n"
    running, ended = header.format("running with session ID 7"), header.format("exited with code 2") + MISSING
    return [
        *codex_call("a", "exec_command", {"cmd": "make tset"}, running),
        *codex_call("b", "write_stdin", {"session_id": 7}, running),
        *codex_call("c", "write_stdin", {"session_id": 7}, ended),
        *codex_call("d", "shell_command", {"command": "cat c.py", "workdir": "src"}, "Exit code: 0\nOutput:\nwalrus"),
        *codex_call("e", "apply_patch", PATCH, "Exit code: 0\nOutput:\nSuccess."),
        *codex_call("f", "apply_patch", PATCH.replace("a.py", "z.py"), "apply_patch verification failed"),
        *codex_call("g", "exec_command", {"cmd": "sleep 9"}, "aborted by user after 2s"),
    ]


def codex_scripts_and_items():
    command = {"type": "CommandExecution", "id": "x", "command": ["/bin/sh", "-c", "cat c.py"], "exit_code": 0}
    changes = {"a.py": {"unified_diff": "-x = 1\n+x = 2"}, "b.py": {"type": "add", "content": "walrus"}}
    start, end = codex_call("b", "exec", 'tools.exec_command({cmd: "cat c.py"})', '{"exit_code": 0, "output": ""}')
    failure = [{"text": "Script completed"}, {"text": json.dumps({"exit_code": 2, "output": MISSING})}]
    return [
        *codex_call("a", "exec", 'text(await tools.exec_command({"cmd": "make tset"}))', failure),
        start,
        codex("event_msg", type="item_completed", item=command | {"cwd": f"file://{os.getcwd()}/src"}),
        end,
        codex(
            "event_msg", type="item_completed", item={"type": "FileChange", "status": "completed", "changes": changes}
        ),
    ]


def codex_of_2025():
    def shell(id, command, output, code):
        result = json.dumps({"output": output, "metadata": {"exit_code": code}})
        return [one["payload"] for one in codex_call(id, "shell", {"command": command, "workdir": "."}, result)]

    return [
        {"id": "thread", "timestamp": TIME, "instructions": None, "git": {"branch": "tidy"}},
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Test it"}]},
        *shell("a", ["make", "tset"], MISSING, 2),
        *shell("b", ["bash", "-lc", "cd src && cat c.py"], "walrus", 0),
        *shell("c", ["apply_patch", PATCH], "Success.", 0),
    ]


def gemini():
    def call(name, arguments, output="", status="success"):
        result = [{"functionResponse": {"response": {"output": output}}}]
        made = {"id": str(arguments), "name": name, "args": arguments, "status": status, "result": result}
        return {"id": "2", "type": "gemini", "content": "", "model": "m", "timestamp": TIME, "toolCalls": [made]}

    return [
        {"sessionId": "talk", "projectHash": "0"},
        {"id": "1", "type": "user", "content": "Test it", "timestamp": TIME},
        call("run_shell_command", {"command": "make tset"}, status="scheduled"),
        call("run_shell_command", {"command": "make tset"}, f"Output: {MISSING}\nExit Code: 2\nProcess Group PGID: 9"),
        call("run_shell_command", {"command": "make tset"}, f"Output: {MISSING}\nExit Code: 2\nProcess Group PGID: 9"),
        call("run_shell_command", {"command": "cat c.py", "dir_path": "src"}, "Output: walrus"),
        call("run_shell_command", {"command": "rm -r ."}, status="cancelled"),
        call("replace", {"file_path": "a.py", "old_string": "1", "new_string": "2"}),
        call("write_file", {"file_path": "b.py", "content": "walrus"}),
        call("read_file", {"file_path": "z.py"}, status="error"),
    ]


def copilot():
    def call(name, arguments, output="", success=True):
        id, result = str(hash(str(arguments))), {"success": success, "result": {"content": output}}
        return [
            {"type": "tool.execution_start", "data": {"toolCallId": id, "toolName": name, "arguments": arguments}},
            {"type": "tool.execution_complete", "timestamp": TIME, "data": {"toolCallId": id, **result}},
        ]

    return [
        {"type": "session.start", "data": {"sessionId": "talk", "context": {"cwd": os.getcwd(), "branch": "tidy"}}},
        {"type": "user.message", "id": "1", "timestamp": TIME, "data": {"content": "Test it"}},
        *call("bash", {"command": "make tset"}, f"{MISSING}\n<shellId: 0 completed with exit code 2>"),
        *call("bash", {"command": "cat src/c.py"}, "walrus\n<exited with exit code 0>"),
        *call("bash", {"command": "rm -r ."}, success=False),
        *call("edit", {"path": "a.py", "old_str": "1", "new_str": "2"}),
        *call("create", {"path": "b.py", "file_text": "walrus"}),
    ]


def opencode():
    def call(tool, arguments, status="completed", **metadata):
        state = {"status": status, "input": arguments, "metadata": metadata, "time": {"end": 1_773_482_400_000}}
        return {"type": "tool", "tool": tool, "callID": str(arguments), "state": state}

    parts = [
        call("bash", {"command": "make tset"}, exit=2.0, output=MISSING),
        call("bash", {"command": "cat c.py", "workdir": "src"}, exit=0, output="walrus"),
        call("bash", {"command": "sleep 9"}, exit=None),
        call("apply_patch", {"patchText": PATCH}),
        call("edit", {"filePath": "z.py"}, "error"),
    ]
    time = {"created": 1_773_482_400_000}
    return [
        {"info": {"id": "ses_1", "directory": os.getcwd()}},
        {"info": {"role": "user", "time": time}, "parts": [{"type": "text", "text": "Test it"}]},
        {"info": {"role": "assistant", "time": time}, "parts": parts},
    ]


@pytest.mark.parametrize(
    ("rows", "branch"),
    [
        (lambda: codex_start() + codex_calls(), "tidy"),
        (lambda: codex_start() + codex_scripts_and_items(), "tidy"),
        (codex_of_2025, "tidy"),
        (gemini, None),
        (copilot, "tidy"),
        (opencode, None),
    ],
    ids=["codex", "codex-scripts", "codex-2025", "gemini", "copilot", "opencode"],
)
def test_the_same_work_gives_the_same_episode_in_every_host(graph, rows, branch):
    props = read(graph, *rows()).props
    assert (props.get("branch"), props["edited"], props["read"]) == (branch, ["a.py", "b.py"], ["src/c.py"])
    (cat, shown), failure = commands(graph)
    assert (cat.endswith("c.py"), shown, failure) == (True, "succeeded", ("make tset", "failed"))
    assert (stored_anywhere("no rule to make"), stored_anywhere("walrus")) == (True, False)


def test_the_calls_that_a_codex_fork_has_copied_are_not_its_work(graph):
    rows = [codex_start("fork")[0], *codex_start("parent"), *codex_calls()]
    graph.memory.catch_up(write("fork.jsonl", lines(*rows)))
    assert work(graph) == []
