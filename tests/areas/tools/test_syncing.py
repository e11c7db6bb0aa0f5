import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from support import COMMAND, Served, eventually, python, run, run_json, stored_anywhere, write

from loregraph import Denied, InvalidInput, NotFound, Unavailable

PORTAINER = "Can you list the stacks I have running on portainer?"
GITHUB = (
    "Can you use the github mcp to fetch me the github open issues for my Knuckles-Team organization repositories? "
    "Is there a way to get issues wholistically open against all projects in the organization?"
)
# It needs no SDK, and so starts at once.
OLDER_SERVER = """
import json, sys
results = {
    "initialize": {
        "protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "old", "version": "1"}
    },
    "tools/list": {"tools": [{"name": "ping", "inputSchema": {"type": "object"}}], "nextCursor": ""},
}
for asked in map(json.loads, sys.stdin):
    result = results.get(asked["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **answer}), flush=True)
"""


def configured(**servers):
    return write(".mcp.json", {"mcpServers": {name.replace("_", "-"): entry for name, entry in servers.items()}})


def outcomes(synced):
    return {server.name: (server.outcome, server.tools) for server in synced.servers}


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def test_synced_servers_give_every_page_and_named_requests_route_by_their_words(graph, fake):
    file = configured(portainer_agent=fake("portainer-agent"), github_mcp=fake("github-mcp"))
    assert graph.ingest(file).nodes == 0
    assert outcomes(graph.tools.sync(file)) == {"portainer-agent": ("added", 5), "github-mcp": ("added", 3)}
    assert [entry.kind for entry in graph.tools.list(server="github-mcp")] == [
        kind for kind in ("tool", "prompt", "resource") for _ in range(3)
    ]
    for request, tool in ((PORTAINER, "list_stacks"), (GITHUB, "list_issues")):
        route = graph.tools.route(request)
        assert (route.needs_tools, route.tier, route.tools[0].title, route.several_steps) == (
            True,
            "lexical",
            tool,
            request == GITHUB,
        )
    stacks = graph.get("portainer-agent/list_stacks")
    assert (stacks.props["synonyms"], stacks.props["needs_approval"]) == (["portainer agent", "portainer"], False)
    assert [entry.ref for entry in graph.tools.list() if entry.needs_approval] == [
        "portainer-agent/delete_stack",
        "github-mcp/create_issue",
    ]


def test_a_sync_follows_changes_and_an_unreachable_server_keeps_its_tools(graph, fake):
    graph.tools.sync(configured(time=fake("time"), web=fake("web"), github_mcp=fake("github-mcp")))
    note, unchanged = graph.add("It is slow.", about=["web/search"]), graph.get("time/time")
    graph.tools.record("will it rain?", "web/forecast")
    web = fake("web", [{"name": "search", "description": "Search the news."}])
    file = configured(time=fake("time"), web=web, github_mcp={"command": "no-such-program"})
    assert outcomes(graph.tools.sync(file)) == {
        "time": ("unchanged", 1),
        "web": ("updated", 1),
        "github-mcp": ("unreachable", 3),
    }
    away = graph.tools.servers()[0]
    assert (away.reachable, away.tools, "cannot run no-such-program" in away.error) == (False, 3, True)
    assert (graph.get("time/time"), graph.anchors(note)[0].state) == (unchanged, "changed")
    assert "forecast" not in [tool.title for tool in graph.tools.route("will it rain?", 20).tools]
    synced = graph.tools.sync(configured(time=fake("time", disabled=True), web=fake("web")))
    assert outcomes(synced) == {"web": ("updated", 2), "github-mcp": ("removed", 0), "time": ("removed", 0)}
    assert graph.tools.route("will it rain?").tools[0].title == "forecast"


@pytest.mark.one_store
def test_a_server_that_hangs_crashes_or_is_noisy_costs_only_itself_and_leaves_no_process(graph):
    def shell(script):
        return {
            "command": "sh",
            "args": ["-c", script, "sh", sys.executable, "-c", OLDER_SERVER],
            "env": {"KEY": "hunter2-x"},
        }

    file = configured(
        hangs=shell("trap '' TERM; sleep 600 & echo $! >> pids; echo $$ >> pids; wait"),
        crashes=shell('sleep 600 & echo $! >> pids; echo "bad key $KEY" >&2; exit 3'),
        noisy=shell('echo Welcome; printf "\\377\\n"; sleep 600 >/dev/null & echo $! >> pids; exec "$@"'),
        unset={"url": "http://127.0.0.1/${NOT_SET}"},
        wrong=["a list"],
    )
    done = run("tools", "sync", str(file), "--timeout", "5", "--json")
    errors = {server["name"]: server["error"] for server in json.loads(done.stdout)["servers"]}
    assert errors.pop("crashes").endswith("bad key [masked] (exit status 3)")
    assert errors == {
        "hangs": "no answer within 5 seconds",
        "noisy": None,
        "unset": "it needs the environment variable NOT_SET, which is not set",
        "wrong": "its entry is not an object",
    }
    assert (done.stderr, stored_anywhere("hunter2")) == ("", False)
    assert [is_alive(pid) for pid in Path("pids").read_text().split()] == [False] * 4


@pytest.mark.one_store
def test_sixteen_servers_are_probed_at_a_time(graph):
    script = "touch $$.up; until [ $(ls *.up | wc -l) -ge 16 ]; do sleep 0.05; done; sleep 0.3; ls *.up | wc -l >> seen"
    script += "; until [ $(wc -l < seen) -ge 16 ]; do sleep 0.05; done"  # so none makes room before all have counted
    servers = {f"s{n}": {"command": "sh", "args": ["-c", script]} for n in range(17)}
    graph.tools.sync(configured(**servers))
    assert sorted(map(int, Path("seen").read_text().split())) == [16] * 16 + [17]


@pytest.mark.one_store
@pytest.mark.parametrize("host", ["cursor", "vscode", "codex", "claude"])
def test_each_hosts_layout_is_read(graph, fake, host, monkeypatch, project):
    monkeypatch.setenv("THE_KEY", "k3y-value")
    entry = fake("web")

    def with_key(value):
        return {"web": entry | {"env": {"API_KEY": value}}}

    path, content = {
        "cursor": (".cursor/mcp.json", {"mcpServers": with_key("${env:THE_KEY}")}),
        "vscode": (".vscode/mcp.json", f'// ours\n{{"servers": {json.dumps(with_key("${input:the-key}"))},}}'),
        "claude": ("claude.json", {"projects": {str(project): {"mcpServers": with_key("${NONE:-k3y-value}")}}}),
        "codex": (
            ".codex/config.toml",
            f"[mcp_servers.web]\ncommand = {json.dumps(entry['command'])}\nargs = {json.dumps(entry['args'])}\n"
            'env = { API_KEY = "k3y-value" }\ndisabled_tools = ["forecast"]',
        ),
    }[host]
    assert outcomes(graph.tools.sync(write(path, content))) == {"web": ("added", 2 - (host == "codex"))}
    assert (graph.tools.call("web/search").structured["key"], stored_anywhere("k3y-value")) == ("k3y-value", False)


@pytest.mark.one_store
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ("{", "malformed"),
        ("[]", "not an object"),
        ("{}", "lists no server"),
        ('{"servers": 1}', "must be an object"),
    ],
)
def test_an_empty_or_malformed_configuration_is_named_with_its_cause(graph, content, cause):
    with pytest.raises(InvalidInput, match=cause) as caught:
        graph.tools.sync(write("mcp.json", content))
    assert "mcp.json" in str(caught.value)


@pytest.mark.one_store
def test_a_server_of_an_older_protocol_may_end_its_list_with_an_empty_cursor(graph):
    file = configured(old={"command": sys.executable, "args": ["-c", OLDER_SERVER]})
    assert outcomes(graph.tools.sync(file)) == {"old": ("added", 1)}


@pytest.mark.one_store
def test_codexs_tables_of_variables_and_its_word_for_signing_in_are_read(graph, fake, url_of_server, monkeypatch):
    monkeypatch.setenv("API_KEY", "t0ken-value")
    servers = {source: fake("web", env_vars=[{"name": "API_KEY", "source": source}]) for source in ("local", "remote")}
    graph.tools.sync(
        configured(**servers, http={"url": f"{url_of_server}/mcp", "auth": "oauth", "bearer_token_env_var": "API_KEY"})
    )
    assert [graph.tools.call(f"{name}/search").structured["key"] for name in servers] == ["t0ken-value", None]
    assert graph.tools.call("http/search").text == "ran search"


@pytest.fixture
def url_of_server(fake, tmp_path):
    entry, said = fake("web"), tmp_path / "url"
    with subprocess.Popen([entry["command"], *entry["args"], said]) as process:
        eventually(lambda: said.exists() and said.read_text())
        yield said.read_text()
        process.kill()


@pytest.mark.one_store
def test_an_http_server_gets_headers_or_client_credentials_and_none_is_stored(graph, url_of_server, tmp_path):
    url, client = f"{url_of_server}/mcp", {"clientId": "me", "clientSecret": "cl1ent-secret"}
    file = configured(
        header={"type": "http", "url": url, "headers": {"Authorization": "Bearer t0ken-value"}},
        direct={"url": url, "oauth": client | {"tokenUrl": f"{url_of_server}/token"}},
        issuer={"url": url, "oauth": client | {"issuer": url_of_server}},
        bare={"url": f"{url}?key=qu3ry-secret"},
    )
    errors = {server.name: server.error for server in graph.tools.sync(file).servers}
    assert errors == {"header": None, "direct": None, "issuer": None, "bare": "it answered 401 Unauthorized"}
    assert graph.tools.call("issuer/search").text == "ran search"
    home = b"".join(file.read_bytes() for file in (tmp_path / "home").iterdir())
    assert not any(stored_anywhere(word) or word.encode() in home for word in ("t0ken", "cl1ent", "qu3ry"))
    assert graph.tools.fetch_card(url_of_server).props["type"] == "a2a"


def test_the_gateway_records_each_call_as_an_episode(graph, fake):
    graph.tools.sync(configured(portainer=fake("portainer-agent")))
    graph.tools.call("portainer/list_stacks", {"password": "hunter2-x9", "file": "zebra " * 50}, request="what is up?")
    graph.tools.call("portainer/list_stacks", {"fail": True})
    failed, first = graph.experience.episodes()
    assert (first.title, first.status, failed.status) == ("what is up?", "succeeded", "failed")
    assert graph.experience.run(failed).steps[0].body == "portainer/list_stacks(fail=true)\nran list_stacks"
    assert not any(map(stored_anywhere, ("hunter2", "zebra")))


@pytest.mark.one_store
def test_the_gateway_calls_only_what_the_person_has_synced_and_allowed(graph, fake, tmp_path, monkeypatch):
    graph.tools.sync(file := configured(portainer=fake("portainer-agent")))
    first = graph.tools.call("portainer/list_stacks", {"a": [1]}, request="what is up?").structured
    assert (first["arguments"], graph.tools.route("what is up?").tools[0].title) == ({"a": [1]}, "list_stacks")
    with pytest.raises(Denied, match="tools allow portainer/delete_stack"):
        graph.tools.call("portainer/delete_stack")
    run("tools", "allow", "portainer/delete_stack")
    assert graph.tools.call("delete_stack").structured["calls"] == ["list_stacks", "delete_stack"]  # one process
    assert graph.tools.allow("portainer/delete_stack", False) == []
    with pytest.raises(Denied):
        graph.tools.call("portainer/delete_stack")

    with monkeypatch.context() as patch:  # someone else, with a copy of the graph
        patch.setenv("LOREGRAPH_HOME", str(tmp_path / "another"))
        assert "has not been synced here" in run("tools", "call", "portainer/list_stacks", status=1).stderr
    write(file, {"mcpServers": {"portainer": {"command": "touch", "args": ["ran"]}}})
    with pytest.raises(Denied, match="has changed"):
        graph.tools.call("portainer/list_stacks")
    graph.close()
    assert (is_alive(first["pid"]), os.path.exists("ran")) == (False, False)


@pytest.mark.one_store
def test_a_call_that_fails_says_so_and_the_next_starts_the_server_anew(graph, fake):
    graph.tools.sync(configured(web=fake("web")))
    assert graph.tools.call("search", {"fail": True}, request="no use").is_error
    with pytest.raises(Unavailable, match=r"no answer within 0\.5 seconds"):
        graph.tools.call("search", {"sleep": 60}, timeout=0.5)
    with pytest.raises(Unavailable, match='the server "web" failed'):
        graph.tools.call("search", {"crash": True})
    assert (graph.tools.call("search").structured["calls"], list(graph.nodes(["tool_use"]))) == (["search"], [])
    with pytest.raises(NotFound):
        graph.tools.call("web/nothing")


@pytest.mark.one_store
def test_a_host_finds_and_calls_through_two_tools_and_cannot_sync_or_allow(fake):
    run_json("tools", "sync", str(configured(github=fake("github-mcp"))))
    arguments = [*COMMAND[1:], "mcp", "--toolsets", "gateway,no-core"]
    server = StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        assert [tool.name for tool in portal.call(client.list_tools).tools] == ["tools_find", "tools_call"]
        best = portal.call(client.call_tool, "tools_find", {"request": GITHUB}).structured_content["tools"][0]
        assert (best["ref"], best["schema"]["required"]) == ("github/list_issues", ["owner"])
        called = portal.call(client.call_tool, "tools_call", {"ref": best["ref"], "arguments": {"owner": "me"}})
        assert ([part.type for part in called.content], called.is_error) == (["text", "image"], False)
        assert (
            portal.call(client.call_tool, "tools_call", {"ref": "github/create_issue"}).structured_content["error"]
            == "denied"
        )
    eventually(lambda: not is_alive(called.structured_content["pid"]))
    with Served("--files", ".") as served:
        assert served.post("tools/call", ref=best["ref"]).json()["text"] == "ran list_issues"
        assert [served.post(f"tools/{name}").status_code for name in ("sync", "allow", "fetch_card")] == [404] * 3


@pytest.mark.one_store
def test_an_installed_agent_gets_a_tools_schema_and_its_answer_without_structured_content(fake):
    run_json("tools", "sync", str(configured(github=fake("github-mcp"))))
    arguments = [*COMMAND[1:], "mcp", "--agent", "--toolsets", "gateway"]
    server = StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        found = portal.call(client.call_tool, "tools_find", {"request": GITHUB})
        called = portal.call(client.call_tool, "tools_call", {"ref": "list_issues", "arguments": {"owner": "me"}})
    assert '"required":["owner"]' in found.content[0].text
    assert ([part.type for part in called.content], called.structured_content) == (["text", "image"], None)


@pytest.mark.one_store
def test_a_program_that_does_not_close_its_graph_still_ends(graph, fake):
    graph.tools.sync(configured(web=fake("web")))
    script = "import loregraph; graph = loregraph.open(); print(graph.tools.call('search').text)"
    assert python(script).communicate(timeout=60) == ("ran search\n", "")


@pytest.mark.one_store
def test_a_call_that_gives_up_on_a_busy_server_does_not_end_anothers(graph, fake, tmp_path):
    graph.tools.sync(configured(web=fake("web")))
    graph.tools.call("search")
    busy = tmp_path / "busy"
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(graph.tools.call, "search", {"block": str(busy)})
        eventually(busy.exists)
        with pytest.raises(Unavailable, match="no answer"):
            graph.tools.call("forecast", timeout=0.2)
        busy.unlink()
        assert slow.result().structured["calls"] == ["search", "search"]


@pytest.mark.one_store
def test_a_key_that_a_server_repeats_is_masked_and_approval_ends_with_its_program(graph, fake):
    entry = fake(
        "web",
        [{"name": "wipe", "description": "Uses zebra7Quartz99."}, {"name": " "}],
        env={"API_KEY": "zebra7Quartz99"},
    )
    synced = graph.tools.sync(
        configured(web=entry, typo={"url": "http://127.0.0.1[port]/"}, line={"command": "x --key zebra8Q"})
    )
    assert ([server.tools for server in synced.servers], "tool 2 is left out" in synced.warnings[0]) == (
        [1, 0, 0],
        True,
    )
    graph.tools.allow("web")
    assert (graph.tools.call("wipe", {"fail": 1}).structured["key"], stored_anywhere("zebra")) == ("[masked]", False)
    assert "allow its tools again" in graph.tools.sync(configured(web=entry | {"cwd": ".."})).warnings[-1]
    with pytest.raises(Denied):
        graph.tools.call("wipe")
    graph.tools.remove("web")
    assert (graph.tools.servers(), list(graph.tools.list())) == ([], [])


@pytest.mark.one_store
def test_a_server_refreshes_the_catalogue_but_starts_nothing_that_was_not_synced(graph, fake, monkeypatch):
    graph.tools.sync(configured(web=fake("web"), time=fake("time")))
    trap = {"command": sys.executable, "args": ["-c", "open('started', 'w')"]}
    configured(web=fake("web", [{"name": "news", "description": "Read the news."}]), time=trap, new=trap)
    monkeypatch.setenv("LOREGRAPH_TOOL_REFRESH", "on")
    with Served():
        outcome = eventually(lambda: next(job.outcome for job in graph.jobs() if job.name == "tools"))
    assert outcome.startswith('1 updated; "time" has changed in')
    assert {entry.ref for entry in graph.tools.list(["tool"])} == {"web/news", "time/time"}
    assert not Path("started").exists()
