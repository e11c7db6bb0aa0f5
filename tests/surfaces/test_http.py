import asyncio
import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from prometheus_client.parser import text_string_to_metric_families
from support import Served, bearing, eventually, run, run_json, write

from loregraph.model import limits


@pytest.fixture
def server():
    with Served() as served:
        yield served


@pytest.fixture
def tokens(graph):
    return {role: graph.tokens.create(f"the {role}", role).secret for role in ("reader", "writer", "admin")}


def refusal(response):
    return response.status_code, response.json()["error"]


def test_a_caller_on_this_machine_needs_no_token_and_writes_as_the_person(server):
    note = server.client.post("/api/add", content='{"body": "We deploy on Fridays.", "tags": ["ops", "c++"]}').json()
    assert note["author"] == "tester"
    found = server.client.get("/api/search", params={"query": "deploy", "tags": ["ops", "c++"], "limit": 1}).json()
    assert [hit["node"] for hit in found["hits"]] == [note]
    assert server.client.get("/health").json()["status"] == "ok"


def test_each_failure_has_its_status_and_names_its_cause(server):
    note = server.post("add", body="First.").json()
    post = server.client.post
    cases = [
        (server.post("get", ref="nothing"), 404, "no node"),
        (server.post("update", ref=note["id"], body="Second.", expected_revision=7), 409, "revision 1"),
        (server.post("add", bdoy="x"), 422, "bdoy"),
        (server.post("search", query="x", limit=0), 422, "limit"),
        (server.post("search", query="x", recipe="vector"), 503, "needs vectors"),
        (post("/api/add", content="{oops"), 422, "not valid JSON"),
        (post("/api/add", content=b"\xff\xfe\xfd"), 422, "not valid JSON"),
        (post("/api/add", content="[1]"), 422, "JSON object"),
        (post("/api/add", content='{"body": "x", "props": {"a": NaN}}'), 422, "NaN"),
        (post("/api/add", content="[" * 100_000), 422, "nested"),
        (post("/api/add", content=b" " * (limits.REQUEST_BYTES + 1)), 413, "64,000,000"),
        (server.client.get("/api/add"), 405, "POST"),
        (server.client.get("/api/serch"), 404, 'did you mean "/api/search"'),
    ]
    for response, status, cause in cases:
        assert (response.status_code, cause in response.json()["message"]) == (status, True), response.text


def test_odd_text_is_stored_as_on_any_other_surface(server):
    note = server.client.post("/api/add", content=r'{"body": "a\u0000b \ud800 🐘 <script>"}')
    assert note.json()["body"] == "a\ufffdb \ufffd 🐘 <script>"
    assert note.headers["x-content-type-options"] == "nosniff"


def test_nodes_come_a_page_at_a_time(graph, server):
    ids = [graph.add(f"Note {n}.").id for n in range(105)]
    first = server.client.get("/api/nodes").json()
    second = server.client.get("/api/nodes", params={"cursor": first["next"]}).json()
    assert ([node["id"] for node in first["items"] + second["items"]], second["next"]) == (ids, None)
    assert refusal(server.post("nodes", limit=limits.PAGE + 1)) == (422, "invalid_input")


def test_a_web_page_cannot_reach_the_server(server):
    own = server.url.removeprefix("http://")
    for headers in (
        {"Host": "evil.example"},
        {"Origin": "https://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:1"},
    ):
        for path in ("/api/stats", "/mcp", "/health"):
            response = server.client.post(path, headers=headers)
            assert (refusal(response), "access-control-allow-origin" in response.headers) == ((403, "denied"), False)
    assert server.client.get("/api/stats", headers={"Origin": f"http://{own}"}).status_code == 200
    assert server.client.get("/api/stats", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert server.client.get("/api/stats", headers={"X-Forwarded-For": "10.0.0.9"}).status_code == 401


def test_roles_limit_what_a_token_does_and_its_name_is_the_author(graph, tokens):
    with Served("--allow-host", "graph.example") as server:  # which, like another address, calls for tokens
        for token in (None, "lore_wrong"):
            response = server.post("search", token, query="x")
            assert (refusal(response), response.headers["www-authenticate"]) == ((401, "identity_required"), "Bearer")
        assert server.client.get("/health").json() == {"status": "ok"}
        assert "Bearer" in server.client.get("/").text
        assert refusal(server.post("add", tokens["reader"], body="x")) == (403, "denied")
        note = server.post("add", tokens["writer"], body="Ours.").json()
        edited = server.post("update", tokens["admin"], ref=note["id"], body="Mine.").json()
        assert (edited["author"], edited["updated_by"]) == ("the writer", "the admin")
        assert server.post("get", tokens["reader"], ref=note["id"]).status_code == 200
        for name, arguments in (("doctor", {}), ("forget", {"ref": note["id"]})):
            assert [server.post(name, tokens[role], **arguments).status_code for role in ("writer", "admin")] == [
                403,
                200,
            ]
        graph.tokens.revoke("The Admin")
        assert server.post("stats", tokens["admin"]).status_code == 401


def test_a_flag_gives_anonymous_callers_a_role_but_not_the_persons_name():
    with Served("--allow-host", "graph.example", "--anonymous", "writer") as server:
        response = server.client.post("/api/add", json={"body": "x"}, headers={"Host": "graph.example"})
        assert response.json()["author"] == "anonymous"
        assert refusal(server.post("doctor")) == (403, "denied")
        assert server.client.get("/", headers={"Origin": "https://graph.example"}).status_code == 200
        assert refusal(server.client.get("/", headers={"Origin": "http://graph.example:3000"})) == (403, "denied")
        assert refusal(server.client.get("/", headers={"Host": "evil.example"})) == (403, "denied")
    with Served("--anonymous", "none") as server:
        assert "token create" in server.said
        assert server.post("stats").status_code == 401


def test_a_token_is_shown_once_stored_as_a_hash_and_outlasts_a_wipe(graph):
    secret = run("token", "create", "ci", "--role", "reader").stdout.strip()
    assert "already" in run("token", "create", "CI", status=1).stderr
    assert "own" in run("token", "create", "loregraph", status=1).stderr
    assert graph.add(f"Use {secret} here.").body == "Use [masked] here."
    graph.wipe(confirm=True)
    assert [(token["name"], token["role"]) for token in run_json("token", "list")] == [("ci", "reader")]
    assert graph.tokens.check(secret).name == "ci"
    graph.close()
    assert secret.encode() not in Path(".loregraph/graph.db").read_bytes()


def test_the_profile_is_never_served(graph, server):
    graph.profile.set("preference", "I prefer tabs.")
    assert server.post("profile/show").status_code == 404
    assert "tabs" not in server.post("memory/brief").text
    taught = server.post(
        "memory/record", messages=[{"role": "user", "content": "I prefer spaces."}], conversation="c", learn=True
    )
    assert refusal(taught) == (403, "denied")


def test_files_are_reached_only_under_the_folders_that_were_given(server, tmp_path, tokens):
    write("open/a.md", "Public.")
    write("private/b.md", "Private.")
    os.symlink("../private", "open/link")
    assert server.post("ingest", path="open").status_code == 404
    with Served("--files", "open") as wider:
        assert wider.post("ingest", path=".").json()["read"] == 1
        for path in ("../private", "link", str(tmp_path), "link/b.md"):
            assert refusal(wider.post("ingest", path=path)) == (403, "denied")
        assert refusal(wider.post("ingest", tokens["writer"], path=".", restore=True)) == (403, "denied")
        write("open/w.yml", f"repositories: [{tmp_path}]")
        assert refusal(wider.post("workspace/sync", path="w.yml")) == (403, "denied")
        assert refusal(wider.post("backup", path="../copy.db")) == (403, "denied")
        assert refusal(wider.post("ingest", path="a\0b")) == (422, "invalid_input")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_mcp_over_http_offers_each_token_what_it_may_use(tokens, mode):
    async def talk(token):
        async with (
            httpx2.AsyncClient(headers=bearing(token), trust_env=False) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as client,
        ):
            names = {tool.name for tool in (await client.list_tools()).tools}
            profile = await client.call_tool("profile_show", {})
            assert profile.structured_content["error"] == "denied"
            return names, (await client.call_tool("add", {"body": "Over MCP."})).structured_content

    with Served("--anonymous", "none", "--toolsets", "memory") as server:
        (reads, refused), (writes, note) = asyncio.run(talk(tokens["reader"])), asyncio.run(talk(tokens["writer"]))
        assert server.client.post("/mcp", json={}).status_code == 401
    assert writes - reads == {"add", "update", "link", "unlink", "memory_record"}
    assert not writes & {"ingest", "forget", "profile_show"}
    assert (refused["error"], note["author"]) == ("denied", "the writer")


def changes_in(response):
    for line in response.iter_lines():
        if line.startswith("id: "):
            id = line[4:]
        if line.startswith("data: "):
            yield id, json.loads(line[6:])


def test_changes_are_streamed_from_any_writer_and_can_be_taken_up_again(graph, server, tokens):
    graph.add("Before.")
    with server.client.stream("GET", "/events", headers=bearing(tokens["reader"])) as response:
        changes, first, second = changes_in(response), graph.add("Zanzibar."), graph.add("Another.")
        id, change = next(changes)
        assert (change["operation"], change["id"], len(change)) == ("put_node", first.id, 3)
        graph.tokens.revoke("the reader")
        assert "revoked" in list(changes)[-1][1]["message"]
    with server.client.stream("GET", "/events", headers={"Last-Event-ID": id}) as response:
        changes = changes_in(response)
        assert next(changes)[1]["id"] == second.id
        assert server.stop() == ""  # an open stream does not hold it up
        assert list(changes) == []


def test_the_server_describes_every_route_and_its_examples_work(server):
    paths = server.client.get("/openapi.json").json()["paths"]
    sheet, page = server.client.get("/remote").text, server.client.get("/docs").text
    assert "/api/code/impact" in paths
    assert all(f"{path} (" in sheet and f">{path} <" in page for path in paths)
    for example in reversed([line for line in sheet.splitlines() if line.startswith("  curl")]):
        environment = os.environ | {"URL": server.url, "no_proxy": "*"}
        assert b"Fridays" in subprocess.run(["sh", "-c", example], env=environment, capture_output=True).stdout


def test_many_clients_lose_nothing(graph, server):
    def client(number):
        return [
            server.post("add", body=f"Note {number} {n}.").status_code + server.post("search", query="note").status_code
            for n in range(10)
        ]

    with ThreadPoolExecutor(16) as clients:
        assert {status for statuses in clients.map(client, range(16)) for status in statuses} == {400}
    assert len(list(graph.nodes())) == 160


def test_the_server_embeds_what_others_write_and_follows_a_folder(tiny_model, graph):
    write("docs/a.md", "A puppy.")
    with Served("--watch", "docs"):
        graph.add("An automobile.")
        eventually(lambda: graph.stats().passages == 2 and not graph.stats().pending_vectors)
    job = run_json("jobs")[0]
    assert (job["name"], job["running"], job["failures"]) == ("embed", False, 0)


def test_a_port_that_is_taken_is_an_error_that_says_so():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = run("serve", "--port", str(taken.getsockname()[1]), status=1).stderr
    assert "Address already in use" in said


def test_no_input_gives_a_server_error_or_breaks_the_document(tiny_model, graph):
    write("files/a.py", "class A:\n    def m(self): f()\ndef f(): ...\n")
    graph.ingest("files")
    graph.add("About `f`.", title="0")
    with Served("--files", "files") as server:
        checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
        phases = os.environ.get("TEST_SCHEMATHESIS_PHASES", "fuzzing")  # "coverage" takes minutes more
        options = ["--checks", checks, "--seed", "1", "--max-examples", "10", "--phases", phases]
        # These need a model or an address, and rightly answer 503 without.
        unavailable = 'include-path-regex = "agents|mirrors|connectors"\nchecks.not_a_server_error.expected-statuses'
        write("schemathesis.toml", f'[[operations]]\n{unavailable} = ["2xx", "4xx", "503"]\n')
        options += ["--exclude-path-regex", "fetch|follow"]  # they would call whatever URL it made up
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json", *options]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"no_proxy": "*"})
    assert done.returncode == 0, done.stdout[-5000:]


def test_metrics_and_json_logs_count_requests_and_hold_none_of_their_text(graph, tokens):
    with Served("--log", "json", "--anonymous", "none") as server:
        server.post("add", tokens["writer"], body="A zebra.")
        server.client.get("/api/get?ref=zebra2", headers=bearing(tokens["reader"]))
        server.client.get("/entries/zebra", headers=bearing(tokens["reader"]))
        assert server.client.get("/metrics").status_code == 401
        page = server.client.get("/metrics", headers=bearing(tokens["reader"])).text
        log = server.said + server.stop()
    samples = {(s.name, *s.labels.values()): s.value for f in text_string_to_metric_families(page) for s in f.samples}
    assert samples["loregraph_requests_total", "GET", "/api/get", "404"] == 1
    assert samples["loregraph_request_seconds_count", "/api/add"] == 1
    assert (samples["loregraph_graph_up",], samples["loregraph_passages",]) == (1, 1)
    entries = [json.loads(line) for line in log.splitlines()]
    assert entries[1].items() >= {"level": "info", "route": "/api/add", "status": 200, "caller": "the writer"}.items()
    assert (len(entries), "zebra" in page + log) == (6, False)
