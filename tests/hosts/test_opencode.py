"""The real OpenCode, after `loregraph install opencode`."""

import json

from hosts import pricing
from hosts.script import FULL, Agent, Call, HostTool, Say, Shell, Summary
from support import git, write

NOTE = "The invoice exporter rounds half to even because the auditors require it."
QUESTION = "Why does the invoice exporter round half to even?"
RULE = "Always write tests before the code."


def turns(graph):
    """Those of each conversation, by the host's id for it."""
    return {
        whole.props["conversation_id"]: [(turn.author, turn.body) for turn in graph.memory.turns(whole.id)]
        for whole in graph.nodes(["conversation"])
    }


def test_conversation_gets_memory_and_is_stored_once_across_a_resume_a_compaction_and_a_fork(opencode, graph):
    graph.add(NOTE)
    graph.profile.set("rule", RULE)
    write(".opencode/commands/audit.md", "Never edit any files. Audit $ARGUMENTS\n")
    opencode.loregraph("install", "opencode", cwd="shop")
    opencode.loregraph("install", "opencode", "--user")

    agent = Agent("Never touch the ledger. Count the files.", [Say("There is one.")])
    pricing.prepare(graph)
    edit = HostTool("write", {"filePath": str(opencode.project / "shop/new.py"), "content": "x = 1\n"})
    script = [
        *pricing.STEPS,
        edit,
        Call("context", {"query": "invoice exporter rounding"}),
        agent,
        Say("The auditors."),
    ]
    first = opencode.run(QUESTION, script, cwd="shop", arguments=["--file", "prices.py"])
    assert (first.turns[0].text.count(NOTE), first.turns[0].text.count(RULE)) == (1, 1)
    assert "loregraph_context" in first.turns[0].tools
    assert first.turns[4].results[-1].startswith("<loregraph>\n")
    assert RULE in first.of_kind("agent")[0].text
    assert [RULE in title.text or NOTE in title.text for title in first.of_kind("side")] == [False]

    script = [Shell("true", tokens=FULL), Summary("We counted."), Shell("true"), Say("Still one.")]
    second = opencode.run("And now?", script, cwd="shop", resume=first)
    opening = first.turns[0].body["messages"]
    assert all(request.body["messages"][: len(opening)] == opening for request in (first.turns[-1], second.turns[0]))
    assert RULE not in second.of_kind("compaction")[0].text
    assert [request.text.count(RULE) for request in second.turns] == [1, 1, 1]

    fork = opencode.run(
        "the prices", [Say("Sound.")], cwd="shop", resume=first, arguments=["--fork", "--command", "audit"]
    )
    expected = {
        first.conversation: [
            ("user", QUESTION),
            ("subagent", "There is one."),
            ("assistant", "The auditors."),
            ("user", "And now?"),
            ("host", "We counted."),
            ("assistant", "Still one."),
        ],
        fork.conversation: [("user", "/audit the prices"), ("assistant", "Sound.")],
    }
    assert turns(graph) == expected
    assert json.loads(opencode.loregraph("import", "opencode", "--json").stdout)["warnings"] == []
    assert turns(graph) == expected
    assert [trait.text for trait in graph.profile.show().traits] == [RULE]
    pricing.check(graph, first)


def test_worktree_shares_the_graph_and_reading_tools_need_no_approval(opencode, graph, tmp_path):
    graph.add(NOTE)
    opencode.loregraph("install", "opencode")
    git("worktree", "add", "-q", str(tmp_path / "other"))
    write(tmp_path / "other" / "opencode.json", json.dumps({"permission": "ask"}))
    script = [Call("context", {"query": "invoice exporter rounding"}), Say("The auditors.")]
    run = opencode.run(QUESTION, script, cwd=tmp_path / "other")
    assert NOTE in run.turns[1].results[-1]
    opencode.loregraph("import", "opencode")
    assert turns(graph) == {run.conversation: [("user", QUESTION), ("assistant", "The auditors.")]}
