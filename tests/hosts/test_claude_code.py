"""Loregraph in the real Claude Code."""

from hosts import pricing
from hosts.script import FULL, Agent, Call, HostTool, Say, Shell, Summary
from support import git, write

NOTE = "The tax rate is rounded down, because the auditors asked for it."


def turns(graph):
    return [(turn.author, turn.body) for turn in sorted(graph.nodes(["turn"]), key=lambda turn: turn.date)]


def test_a_subfolder_and_every_worktree_get_the_hooks_and_the_tools(claude_code, graph, tmp_path):
    graph.add(NOTE)
    claude_code.loregraph("install", "claude-code", cwd="shop")
    git("worktree", "add", "-q", str(tmp_path / "elsewhere"))
    claude_code.allowed_tools = "Bash"  # so ours run only if they need no approval
    expected = []
    for number, place in enumerate(
        [{"cwd": "shop"}, {"arguments": ["--worktree", "w"]}, {"cwd": tmp_path / "elsewhere"}]
    ):
        prompt, reply = f"How is the tax rate rounded, case {number}?", f"Down, in case {number}."
        run = claude_code.run(prompt, [Call("context", {"query": "tax rate auditors"}), Say(reply)], **place)
        assert NOTE in run.turns[0].text
        assert "mcp__loregraph__context" in run.turns[0].text + str(run.turns[0].tools)
        assert run.turns[1].results[-1].startswith("<loregraph>\n")
        assert NOTE in run.turns[1].results[-1]
        expected += [("user", prompt), ("assistant", reply)]
    assert turns(graph) == expected
    claude_code.loregraph("import", "claude-code")
    assert turns(graph) == expected


def test_a_resume_a_fork_and_a_compaction_repeat_no_turn_and_no_brief(claude_code, graph):
    graph.profile.set("preference", "I prefer tabs")
    claude_code.loregraph("install", "claude-code")
    first = claude_code.run("Who keeps the ledger?", [Say("Ada does.")])
    fork = claude_code.run("And the keys?", [Say("Grace.")], resume=first, arguments=["--fork-session"])
    script = [Shell("true", tokens=FULL), Summary("We spoke of the ledger.\n\n\nAda has it."), Say("Since May.")]
    resumed = claude_code.run("Since when?", script, resume=first)
    for run in (first, fork, resumed):
        assert run.turns[0].text.count("I prefer tabs") == 1
        assert "> user: Who keeps the ledger?" not in run.turns[0].text
    assert resumed.turns[-1].text.count("I prefer tabs") == 1
    claude_code.run("/compact", [Summary("Ada has had the ledger since May.")], resume=first)
    claude_code.loregraph("import", "claude-code")
    assert turns(graph) == [
        ("user", "Who keeps the ledger?"),
        ("assistant", "Ada does."),
        ("user", "And the keys?"),
        ("assistant", "Grace."),
        ("user", "Since when?"),
        ("host", "We spoke of the ledger.\n\nAda has it."),
        ("assistant", "Since May."),
        ("host", "Ada has had the ledger since May."),
    ]


def test_an_own_agent_is_told_of_its_job_and_its_result_and_all_work_are_kept_once(claude_code, graph):
    graph.add(NOTE)
    claude_code.loregraph("install", "claude-code")
    result = "Always round <down> & never up."
    pricing.prepare(graph)
    edit = HostTool("Write", {"file_path": str(claude_code.project / "shop/new.py"), "content": "x = 1\n"})
    agent = Agent("How is the tax rate rounded?", [edit, Say(result)])
    run = claude_code.run("Ask a helper.", [*pricing.STEPS, agent, Say("It is known.")], cwd="shop")
    assert NOTE in run.of_kind("agent")[0].text
    claude_code.loregraph("import", "claude-code")
    assert turns(graph) == [("user", "Ask a helper."), ("subagent", result), ("assistant", "It is known.")]
    assert graph.profile.show().traits == []
    pricing.check(graph, run)


def test_a_known_error_is_answered_to_the_model(claude_code, graph):
    write("Makefile", 'check:\n\t@test -n "$(DB)" || (echo "DB is not set" >&2; exit 2)\n')
    claude_code.loregraph("install", "claude-code")
    first = claude_code.run("Check it.", [Shell("make check"), Shell("make check DB=sqlite"), Say("It passes.")])
    again = claude_code.run("Once more.", [Shell("make check"), Say("I see.")])
    answer = "What worked: `make check DB=sqlite`"
    assert [answer in request.text for request in (*first.turns, *again.turns)] == [False] * 4 + [True]
