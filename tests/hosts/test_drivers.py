"""Each kind of step works in each real host, so that a failure in the other tests here is Loregraph's."""

import pytest
from hosts.namespace import run_isolated
from hosts.script import FULL, Agent, Call, Say, Shell, Summary


@pytest.fixture
def host(request):
    return request.getfixturevalue(request.param)


def test_run_has_no_route_out_and_waits_for_the_background(claude_code):
    command = ["sh", "-c", "(sleep 0.2; cat /proc/net/route) &"]
    process, _, _ = run_isolated(command, ".", claude_code.environment, claude_code.protocol, [])
    assert [line.split()[0] for line in process.stdout.splitlines()] == ["Iface"]  # a heading, and no route


@pytest.mark.parametrize("host", ["claude_code", "codex", "gemini", "opencode"], indirect=True)
def test_host_runs_a_command_and_an_agent_then_resumes_and_compacts(host):
    agent = Agent("Count the files.", [Shell("ls"), Say("There is one.")])
    first = host.run("Look around.", [Shell("cat prices.py"), agent, Say("It is quiet.")], cwd="shop")
    assert "Look around." in first.turns[0].text
    assert first.turns[0].tools
    assert "def tax" in first.turns[1].results[-1]
    assert "prices.py" in first.of_kind("agent")[1].results[-1]
    assert "There is one." in first.turns[-1].text
    assert "It is quiet." in first.output

    script = [Shell("true", tokens=FULL), Summary("We counted."), Say("Still quiet.")]
    second = host.run("And now?", script, cwd="shop", resume=first)
    assert "It is quiet." in second.turns[0].text
    assert "We counted." in second.turns[-1].text
    assert second.conversation == first.conversation
    assert second.transcript.exists()


@pytest.mark.parametrize(
    ("host", "name", "arguments"),
    [("claude_code", "claude-code", []), ("codex", "codex", ["-c", "mcp_optional_startup_grace_ms=0"])],
    indirect=["host"],
)
def test_host_calls_the_installed_server(host, name, arguments):
    host.loregraph("ingest", ".")
    host.loregraph("install", name)
    run = host.run("Look it up.", [Call("context", {"query": "shop orders"}), Say("Found.")], arguments=arguments)
    assert "It prices orders." in run.turns[1].results[-1]
