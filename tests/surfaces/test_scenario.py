"""One story, told through every surface."""

import os
import re
from collections.abc import Iterator
from operator import attrgetter

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from support import COMMAND, Served, run_json, write

import loregraph
from loregraph.model.plain import plain

POSITIONAL = {
    "update": ["ref"],
    "add": ["body"],
    "ontology.explain": ["ref", "relation", "other"],
    "upkeep.merge": ["ref", "into"],
    "library.ingest": ["name", "path"],
    "experience.begin": ["task"],
    "link": ["ref", "relation", "other"],
    "unlink": ["ref", "relation", "other"],
}
FLAGS = {"tags": "tag", "kinds": "kind"}


class Refused(Exception):
    pass


def through_python():
    with loregraph.open() as graph:

        def call(verb, **arguments):
            try:
                result = attrgetter(verb)(graph)(**arguments)
            except loregraph.LoregraphError as error:
                raise Refused(error) from None
            return plain(list(result) if isinstance(result, Iterator) else result)

        yield call


def through_the_command_line():
    def call(verb, **arguments):
        words = [
            arguments.pop(name)
            for name in POSITIONAL.get(
                verb, ["request", "ref", "query", "path", "name", "title", "goal", "verdict", "summary"]
            )
            if name in arguments
        ]
        for name, value in arguments.items():
            for item in value if isinstance(value, list) else [value]:
                words += ["--" + FLAGS.get(name, name).replace("_", "-"), str(item)]
        try:
            return run_json(*verb.split("."), *words)
        except AssertionError as error:
            raise Refused(error) from None

    yield call


def through_mcp():
    server = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp", "--toolsets", "all"], env=dict(os.environ)
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call(verb, **arguments):
            result = portal.call(client.call_tool, verb.replace(".", "_"), arguments)
            if result.is_error:
                raise Refused(result.content[0].text)
            return result.structured_content.get("result", result.structured_content)

        yield call


def through_http():
    with Served("--files", ".") as server:

        def call(verb, **arguments):
            response = server.post(verb.replace(".", "/"), **arguments)
            if response.is_error:
                raise Refused(response.json()["message"])
            return response.json()["items"] if verb == "nodes" else response.json()

        yield call


@pytest.fixture(
    params=[
        through_python,
        pytest.param(through_http, marks=pytest.mark.one_store),
        pytest.param(through_the_command_line, marks=pytest.mark.one_store),
        pytest.param(through_mcp, marks=pytest.mark.one_store),
    ]
)
def call(request, tiny_model):
    yield from request.param()


def test_every_verb_works_the_same(call):
    write("ops.md", "# Ops\n\nWe deploy by hand.")
    assert call("ingest", path=".")["read"] == 1
    note = call("add", body="My automobile is red.", title="Ride", tags=["life"], about=["ops.md"])
    assert call("get", ref="ride") == note
    assert call("search", query="car", kinds=["note"])["hits"][0]["node"]["id"] == note["id"]
    assert "> We deploy by hand." in call("context", query="deploy", budget=300)["text"]

    assert call("update", ref="ride", body="My automobile is blue.", expected_revision=1)["revision"] == 2
    with pytest.raises(Refused, match="is at revision 2"):
        call("update", ref="ride", body="Green.", expected_revision=1)
    assert [re.findall("red|blue", old["body"]) for old in call("history", ref="ride")] == [["red"], ["blue"]]

    assert call("link", ref="ride", relation="uses", other="ops")["relation"] == "uses"
    assert {edge["relation"] for edge in call("related", ref="ops")["edges"]} == {"about", "uses"}
    assert call("unlink", ref="ride", relation="uses", other="ops")["valid_to"]

    write("ops.md", "# Ops\n\nWe deploy by script.")
    call("ingest", path="ops.md")
    assert [anchor["state"] for anchor in call("anchors", ref="ride")] == ["changed"]
    assert [node["title"] for node in call("nodes", tags=["life"])] == ["Ride"]

    assert call("backup", path="copy.db")["bytes"] > 0
    assert call("forget", ref="ride")["ids"] == [note["id"]]
    with pytest.raises(Refused, match='no node "ride"'):
        call("get", ref="ride")
    assert (call("embed")["embedded"], call("stats")["kinds"], call("doctor")["ok"]) == (0, {"article": 1}, True)


def test_code_is_asked_about_the_same_way(call):
    code = "class A:\n    def m(self): rate()\nclass B(A): ...\ndef rate(): return 1\n"
    write("a.py", code)
    write("test_a.py", "from a import B\ndef test(): B().m()\n")
    call("ingest", path=".")
    note = call("add", body="`rate` is a guess.")
    (rate,) = call("code.find", name="rat")
    assert [node["kind"] for node in call("code.outline", ref="a.py")] == ["class", "method", "class", "function"]
    assert [(use["line"], use["confidence"]) for use in call("code.callers", ref=rate["id"])] == [(2, 1.0)]
    assert [use["callee"]["id"] for use in call("code.callees", ref="A.m")] == [rate["id"]]
    assert len(call("code.hierarchy", ref="A")["below"]) == 1
    assert call("code.history", ref="rate")["ref"] == "a.py::rate"
    impact = call("code.impact", ref="a.py::rate")
    assert (impact["tests"], impact["notes"][0]["node"]["id"]) == (["test_a.py"], note["id"])
    assert rate["id"] in [central["node"]["id"] for central in call("code.map", limit=2)["central"]]
    with pytest.raises(Refused, match='did you mean "rate"'):
        call("code.callers", ref="raet")

    write("a.py", code.replace("return 1", "return 2"))
    assert {"ref": "a.py::rate", "change": "body"} in call("ingest", path=".")["changes"]
    assert [stale["anchors"][0]["change"] for stale in call("stale")] == ["body"]
    assert [anchor["state"] for anchor in call("confirm", ref=note["id"])] == ["fresh"]


def test_skills_are_kept_the_same_way(call):
    call("skills.add", title="Restore a backup", type="capability")
    call("skills.add", title="Never over production", type="constraint", on=["restore-a-backup"])
    assert call("skills.plan", goal="backup")["hits"][0]["node"]["props"]["slug"] == "restore-a-backup"
    assert call("skills.constraints", ref="restore-a-backup")["total"] == 1
    assert call("skills.feedback", ref="restore-a-backup", verdict="works")["node"]["status"] == "self_tested"
    whole = call("skills.expand", ref="restore-a-backup")
    assert (whole["skill"]["feedback"], whole["constraints"][0]["title"]) == (1, "Never over production")
    assert [report["verdict"] for report in call("skills.log", ref="restore-a-backup")] == ["works"]
    with pytest.raises(Refused, match="restore-a-backup"):
        call("skills.get", ref="restore-a-bakup")


def test_findings_are_shared_the_same_way(call):
    node = call("findings.store", summary="The pool leaks.", type="bug", tags=["db"], details="See the log.")["node"]
    assert call("findings.note", summary="The pool leaks!")["duplicates"][0]["id"] == node["id"]
    assert (
        call("findings.reply", ref=node["id"], summary="Seen too.", stance="support")["replies_to"]["id"] == node["id"]
    )
    with pytest.raises(Refused, match="needs evidence with deployed and observed"):
        call("findings.update", ref=node["id"], status="resolved", closure="fix_verified")
    call("findings.update", ref=node["id"], status="closed", closure="obsolete", notes="The pool is gone.")
    (found,) = call("findings.search", query="leak", tags=["db"])["findings"]
    assert (found["type"], found["closure"], found["notes"]["count"]) == ("bug_found", "obsolete", 1)
    assert call("findings.details", ref=node["id"], length=7)["text"] == "See the"
    with pytest.raises(Refused, match="the query is blank"):
        call("findings.search", query=" ")
    write("CLAUDE.md", "Use tabs.")
    assert (call("findings.load", path=".")["added"], call("findings.search")["imported_omitted"]) == (1, 1)


def test_tools_are_routed_the_same_way(call):
    write(
        "a.json",
        {
            "server": "garage",
            "tools": [{"name": "bake", "description": "Bread"}, {"name": "wash", "description": "A car"}],
        },
    )
    call("ingest", path=".")
    route = call("tools.route", request="my automobile is dirty")
    assert (route["needs_tools"], route["tier"], len(route["tools"])) == (True, "semantic", 2)
    call("tools.record", request="walk the dog", ref="garage/bake")
    assert call("tools.find", request="the puppy is restless")["tools"][0]["ref"] == "garage/bake"
    assert [server["tools"] for server in call("tools.servers")] == [2]
    with pytest.raises(Refused, match="has not been synced"):
        call("tools.call", ref="garage/wash")


def test_documents_and_runs_are_kept_the_same_way(call):
    write("docs/a.md", "# Pool\n\nThe pool must be closed at night, see [[Shutdown]].")
    assert call("library.ingest", name="ops", path="docs")["compiled"] == 1
    assert call("library.search", query="closed")["hits"][0]["ref"] == "a.md:3"
    assert call("library.health", name="ops")["gaps"] == ["shutdown"]
    episode = call("experience.begin", task="Close the pool")
    assert call("experience.finish", ref=episode["id"], reward=0.25)["episode"]["status"] == "failed"
    assert [hit["node"]["kind"] for hit in call("search", query="pool", recipe="causal")["hits"]] == [
        "episode",
        "outcome",
    ]


def test_conclusions_and_upkeep_go_the_same_way(call):
    a, b, c, twin = (call("add", body=name, kind="system")["id"] for name in ("Shop", "Orders", "Queue", "Queues"))
    call("link", ref=a, relation="depends_on", other=b)
    call("link", ref=b, relation="depends_on", other=twin)
    assert call("upkeep.merge", ref=twin, into=c)["aliases"] == ["Queues"]
    assert call("ontology.reason")["added"] <= 1  # a server's own job may have come first; the next lines count
    assert len(call("ontology.explain", ref=a, relation="depends_on", other=c)["premises"]) == 2
    assert call("sparql", query="SELECT (COUNT(*) AS ?n) { ?a lg:depends_on ?b }")["rows"] == [[3]]
    assert [job["name"] for job in call("upkeep.run")["jobs"] if job["error"] or job["notes"]] == []
