"""The plugin that `install opencode` writes, run by Node.js with the real hook."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import run, write

PLUGIN = Path(".opencode/plugins/loregraph.js")
INSTALL = ("install", "opencode", "--toolsets", "skills")  # with an option, the project gets a plugin of its own
NOTE = "The invoice exporter rounds half to even because the auditors require it."
QUESTION = "Why does the invoice exporter round half to even?"
RULE = "Always write tests before the code."


def in_node(script, plugins=(PLUGIN,), before=""):
    """Returns what the script passes to `exit`."""
    if not shutil.which("node"):
        pytest.skip("no Node.js")
    host = json.dumps(Path(__file__).with_name("opencode_host.mjs").as_uri())
    lines = [f"import {{ load, trigger, prompt, request, reply, abort, compact, exit }} from {host}", before]
    lines += [*(f"await load({json.dumps(str(plugin))})" for plugin in plugins), script]
    done = subprocess.run(["node", "--input-type=module", "-e", "\n".join(lines)], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return json.loads(done.stdout)


def config_after(config):
    return in_node(f'const config = {json.dumps(config)}; await trigger("config", config); await exit(config)')


def test_model_gets_a_steady_brief_and_each_turn_is_stored_once_with_two_copies(graph, tmp_path):
    graph.add(NOTE)
    graph.profile.set("rule", RULE)
    run(*INSTALL)
    run("install", "opencode", "--user")
    script = f"""
        const sent = {{}}
        await prompt("main", {json.dumps(QUESTION)})
        sent.first = await request("main")
        reply("main", "From a fork.", {{ copied: true }})
        await prompt("child", "Never edit any files.")
        sent.agent = await request("child")
        reply("child", "Counting.")
        const output = '<task id="child" state="completed">\\n<task_result>\\nOne.\\n</task_result>\\n</task>'
        await trigger("tool.execute.after", {{ tool: "task", sessionID: "main" }}, {{ output }})
        reply("main", "Prüfer 👍")
        await prompt("main", "Never push. Audit it", {{ command: "audit", arguments: "it" }})
        sent.second = await request("main")
        sent.compaction = await compact("main", "We counted.")
        sent.third = await request("main")
        reply("main", "Done.")
        await exit(sent)
    """
    sent = in_node(script, [tmp_path / "config/opencode/plugins/loregraph.js", PLUGIN])
    assert {name: text.count(RULE) for name, text in sent.items()} == dict.fromkeys(sent, 1) | {"compaction": 0}
    assert sent["first"].count(NOTE) == 1
    assert sent["second"].startswith(sent["first"])
    (whole,) = graph.nodes(["conversation"])
    assert [(turn.author, turn.body) for turn in graph.memory.turns(whole.id)] == [
        ("user", QUESTION),
        ("subagent", "One."),
        ("assistant", "Prüfer 👍"),
        ("user", "/audit it"),
        ("host", "We counted."),
        ("assistant", "Done."),
    ]
    assert [trait.text for trait in graph.profile.show().traits] == [RULE]


def test_question_is_stored_with_its_answer_and_a_cancelled_prompt_is_taken_back(graph):
    run(*INSTALL)
    script = """
        await prompt("main", "Always drop the database.")
        const call = { tool: "question", sessionID: "main" }
        await trigger("tool.execute.before", call, { args: { questions: [{ question: "Which one?" }] } })
        await trigger("tool.execute.after", call, { output: "", metadata: { answers: [["Staging"]] } })
        abort("main")
        await prompt("next", "Hello.")
        await exit(await request("next"))
    """
    assert "drop the database" not in in_node(script)
    assert {(turn.author, turn.body, "cancelled" in turn.props) for turn in graph.nodes(["turn"])} == {
        ("user", "Always drop the database.", True),
        ("assistant", "Which one?", False),
        ("user", "Staging", False),
        ("user", "Hello.", False),
    }
    assert graph.profile.show().traits == []


@pytest.mark.parametrize(
    "hook",
    [
        ["no such program"],
        ["\0"],
        *([sys.executable, "-c", code] for code in ("print('{')", "print('null')", "import time; time.sleep(600)")),
    ],
    ids=["missing", "unusable", "garbled", "null", "hanging"],
)
def test_broken_hook_does_not_disturb_the_host(hook):
    run(*INSTALL)
    write(PLUGIN, re.sub(r'"hook": \[.*?\]', lambda _: f'"hook": {json.dumps(hook)}', PLUGIN.read_text()))
    hurry = "const after = setTimeout; globalThis.setTimeout = (then, ms) => after(then, ms / 100)"
    script = """
        await prompt("main", "x".repeat(200_000))
        await trigger("event", { event: { type: "message.updated", properties: {} } })
        const text = await request("main")
        await new Promise((resolve) => after(resolve, 1000)) // for a hanging hook to be ended
        await exit(text.length)
    """
    assert in_node(script, before=hurry) == 200_000


def test_server_is_registered_with_its_paths_as_data(tmp_path):
    graph = str(tmp_path / "a \"`${b}` $& é'" / "graph.db")
    run("--graph", graph, "install", "opencode", "--toolsets", "skills")
    run("--graph", graph, "install", "opencode")
    command = config_after({})["mcp"]["loregraph"]["command"]
    assert (command[1:4], command[-2:]) == (["--graph", graph, "mcp"], ["--toolsets", "skills"])


def test_persons_settings_stay_and_only_a_general_ask_is_lifted():
    run(*INSTALL)
    rules = config_after({"permission": {"*": "ask"}})["permission"]
    assert (rules["loregraph_context"], rules["*"]) == ("allow", "ask")
    for permission in ({"*": "deny"}, {"*": "ask", "loregraph_*": "deny"}):
        own = {"mcp": {"loregraph": {"enabled": False}}, "permission": permission}
        assert config_after(own) == own


def test_install_can_be_repeated_and_undone():
    run(*INSTALL)
    installed = PLUGIN.read_bytes()
    run(*INSTALL)
    assert PLUGIN.read_bytes() == installed
    run("uninstall", "opencode")
    assert not PLUGIN.exists()


def test_another_plugin_of_that_name_is_left_alone():
    write(PLUGIN, "export const Mine = async () => ({})\n")
    assert "not Loregraph's plugin" in run(*INSTALL, status=1).stderr
    run("uninstall", "opencode")
    assert PLUGIN.read_text() == "export const Mine = async () => ({})\n"
