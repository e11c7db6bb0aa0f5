"""Each kind of step works in each real host, so that a failure in the other tests here is Loregraph's."""

import pytest
from hosts.script import FULL, Agent, Call, Say, Shell, Summary


@pytest.fixture
def host(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("host", ["claude_code", "codex", "gemini", "opencode"], indirect=True)
def test_host_runs_a_command_and_resumes(host):
    first = host.run("Look around.", [Shell("cat prices.py"), Say("It is quiet.")], cwd="shop")
    assert "Look around." in first.turns[0].text
    assert first.turns[0].tools
    assert "def tax" in first.turns[1].results[-1]
    assert "It is quiet." in first.output

    second = host.run("And now?", [Say("Still quiet.")], cwd="shop", resume=first)
    assert "It is quiet." in second.turns[0].text
    assert second.conversation == first.conversation
    assert second.transcript.exists()


@pytest.mark.parametrize("host", ["claude_code", "codex", "gemini", "opencode"], indirect=True)
def test_host_starts_an_agent_and_compacts(host):
    agent = Agent("Count the files.", [Shell("ls"), Say("There are two.")])
    run = host.run("Survey it.", [agent, Shell("true", tokens=FULL), Summary("We counted."), Say("Done.")])
    assert "README.md" in run.of_kind("agent")[1].results[-1]
    assert "There are two." in run.of_kind("compaction")[0].text
    assert "We counted." in run.turns[-1].text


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
