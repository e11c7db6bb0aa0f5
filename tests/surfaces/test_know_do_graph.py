import json
import sqlite3
from contextlib import closing

import pytest
from support import Served, bearing


@pytest.fixture
def http():
    with Served() as server:

        def call(method, path, status=200, token=None, **body):
            response = server.client.request(method, path, json=body or None, headers=bearing(token))
            assert response.status_code == status, response.text
            return response.json() if "json" in response.headers.get("content-type", "") else response.text

        yield call


def titles(entries):
    return [entry["title"] for entry in entries]


def test_entries_are_written_found_and_followed(graph, http):
    script = {"filename": "run.sh", "language": "bash", "content": "true\n"}
    top = http(
        "POST",
        "/entries/",
        201,
        title="Bake bread",
        entry_type="capability",
        content="See [[Knead|this]].",
        tags=["food"],
    )
    step = http("POST", "/entries/", 201, title="Knead", entry_type="procedure", scripts=[script])
    tip = http(
        "POST",
        "/entries/",
        201,
        title="Warm water",
        entry_type="heuristic",
        metadata={"applicability": {"in": "winter"}},
    )
    graph.link(tip["id"], "heuristic_for", top["id"])
    graph.add("A note about bread, which is no entry.")
    assert (top["slug"], top["internal_refs"], top["metadata"]["verification_status"]) == (
        "bake-bread",
        ["Knead"],
        "unverified",
    )
    assert titles(http("GET", "/entries/?limit=2&offset=1")) == ["Knead", "Warm water"]
    assert [entry["_score"] for entry in http("GET", "/entries/search?q=bread&tags=food&include_scores=true")] == [1.0]
    assert titles(http("GET", "/remote/search?entry_type=procedure")) == ["Knead"]
    assert titles(http("GET", "/entries/bake-bread/related?relation=wikilink")) == ["Knead"]
    assert [way["id"] for way in http("GET", "/graph/neighbors/bake-bread?direction=in")] == [tip["id"]]
    assert http("GET", "/graph/path?source=warm-water&target=knead")["paths"] == [[tip["id"], top["id"], step["id"]]]
    assert http("GET", "/health") == {"status": "ok", "nodes": 3, "edges": 2, "is_dag": True, "unreviewed_nodes": 3}
    assert [len(http("GET", path)["edges"]) for path in ("/graph/full", "/graph/subgraph/knead?depth=1")] == [2, 1]
    assert http("GET", "/retrieve/plan?goal=bread")[0]["_level"] == "L1"
    assert http("GET", "/retrieve/expand/bake-bread")["heuristics"][0]["applicability"] == {"in": "winter"}
    assert http("GET", "/remote/entry/bake-bread")["progressive_hints"]["heuristics_count"] == 1
    assert http("GET", "/remote/entry/bake-bread/heuristics?q=water")["returned"] == 1
    assert (
        http("GET", http("GET", "/entries/knead/scripts")[0]["download_url"])
        == http("GET", "/entries/knead/download")
        == "true\n"
    )
    asset = http("POST", "/entries/knead/assets", 201, folder="notes", filename="a b.md", content="<b>")
    assert (http("GET", asset["download_url"]), http("GET", "/entries/knead/assets")["total"]) == ("<b>", 2)
    http("DELETE", asset["download_url"], 204)
    http("GET", asset["download_url"], 404)


def test_an_update_keeps_what_it_does_not_send_and_a_writer_does_not_erase(graph, http):
    id = http("POST", "/entries/", 201, title="Bake", entry_type="tool", tags=["food"])["id"]
    assert http("POST", "/entries/bake/feedback", 201, verdict="peer_works")["verification_status"] == "peer_reviewed"
    entry = http("PUT", "/entries/bake", title="Bake well", content="Hot.")
    assert (entry["tags"], entry["entry_type"], len(entry["metadata"]["feedback_log"])) == (["food"], "tool", 1)
    assert http("PUT", "/entries/bake", **entry) == entry
    http("DELETE", "/entries/bake", 403, graph.tokens.create("r", "reader").secret)
    http("DELETE", "/entries/bake", 204, graph.tokens.create("w").secret)
    http("GET", "/entries/bake", 404)
    assert graph.get(id).lifecycle == "cold"


def test_memories_and_the_inbox(http):
    trace = http("POST", "/mem/run/add", 201, content="It rose.", success=True)
    said = [{"role": "user", "content": "Done?"}, {"role": "assistant", "content": "Yes."}]
    (talk,) = http("POST", "/mem/run/ingest/openai", 201, messages=said)
    assert talk["content"] == "[user] Done?\n[assistant] Yes."
    (asked,) = http("POST", "/mem/chain/ingest/langchain", 201, messages=[{"type": "human", "content": "Up?"}])
    assert (asked["source_format"], asked["raw_source"]["messages"][0]["role"]) == ("langchain_messages", "human")
    apart = http("POST", "/mem/apart/ingest/openai", 201, messages=said, as_single_trace=False)
    assert [each["tags"] for each in apart] == [["openai", "user"], ["openai", "assistant"]]
    assert len(http("POST", "/mem/other/ingest/raw", 201, data=[1, {"a": 2}], as_single_trace=False)) == 2
    http("POST", "/mem/run/edges", 201, source_id=trace["id"], target_id=talk["id"], weight=0.5)
    assert [(edge["relation"], edge["weight"]) for edge in http("GET", "/mem/run/edges")] == [("related_memory", 0.5)]
    entry = http("POST", f"/mem/run/{trace['id']}/promote", entry_type="heuristic")
    assert http("GET", "/mem/run")[0]["promotion_target_id"] == entry["id"]
    http("DELETE", f"/mem/other/{talk['id']}", 404)
    http("DELETE", f"/mem/run/{talk['id']}", 204)
    reported = http(
        "POST", "/remote/feedback", 201, session_id="run", content="No.", entry_id=entry["slug"], verdict="bugged"
    )
    assert reported["entry_feedback"]["verification_status"] == "bugged"
    http("POST", "/remote/submit", 201, title="Zebra", content="Stripes.")
    assert (titles(http("GET", "/remote/inbox")), http("GET", "/remote/search?q=zebra")) == (["Zebra"], [])
    assert http("POST", "/remote/distill", dry_run=True)["pending_count"] == 1
    assert http("GET", "/mem/sessions") == ["apart", "chain", "inbox", "other", "run"]


def test_bad_input_is_refused_in_its_shape(http):
    http("POST", "/entries/", 201, title="Bake", id="one")
    assert http("POST", "/entries/", 422, title="x", entry_type="recipe")["detail"][0]["loc"] == ["body", "entry_type"]
    assert "verdict must be" in http("POST", "/entries/bake/feedback", 400, verdict="great")["detail"]
    http("POST", "/entries/", 409, title="Again", id="one")
    for metadata in ({"timestamp": []}, {"skill_level": "L9"}, {"skill_level": [1]}, {"verification_status": 5}):
        http("POST", "/entries/", 422, title="x", metadata=metadata)
    for metadata in ({"custom": 5}, {"custom": {"memory": 5}}):
        http("POST", "/entries/", 400, title="x", entry_type="memory", metadata=metadata)
    http("POST", "/entries/bake/assets", 422, folder="..", filename="x")
    http("POST", "/mem/a/ingest/openai", 422, messages=[{"content": 5}])
    for path in (
        "/entries/?limit=-1",
        "/retrieve/plan",
        "/entries/bake/related?relation=x",
        "/entries/search?entry_type=x",
    ):
        http("GET", path, 422)


def test_its_database_is_imported_with_its_ids(graph, http):
    log = [
        {"timestamp": "2026-01-02T00:00:00+00:00", "agent_id": "a", "verdict": "works", "note": "Ok.", "evidence": ""}
    ]
    metadata = {
        "timestamp": "2026-01-01T00:00:00Z",
        "verification_status": "self_tested",
        "feedback_log": log,
        "usage_count": 3,
    }
    memory = {"custom": {"memory": {"session_id": "run", "success": True}}}
    with closing(sqlite3.connect("theirs.db")) as database, database:
        database.execute(
            "CREATE TABLE entries (id, title, slug, entry_type, content, tags, metadata_json, scripts_json)"
        )
        database.execute("CREATE TABLE edges (id, source_id, target_id, relation, weight, metadata_json, created_at)")
        rows = [
            (
                "e-1",
                "Bake",
                "bake-old",
                "tool",
                "Hot.",
                '["x"]',
                json.dumps(metadata),
                '[{"filename": "a.py", "content": "1"}]',
            ),
            ("m-1", "It rose", "it-rose", "memory", "It rose.", "[]", json.dumps(memory), "[]"),
        ]
        database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        database.execute(
            "INSERT INTO edges VALUES ('g', 'e-1', 'm-1', 'derived_from', 0.5, '{}', '2026-01-03 00:00:00')"
        )
    assert (graph.skills.load("theirs.db").added, graph.skills.load("theirs.db").existing) == (2, 2)
    entry = http("GET", "/entries/bake-old")
    assert (entry["id"], entry["scripts"][0]["content"], entry["metadata"]["feedback_log"]) == ("e-1", "1", log)
    assert (entry["metadata"]["usage_count"], http("GET", "/mem/run")[0]["id"]) == (3, "m-1")
    assert http("GET", "/entries/e-1/edges")[0]["relation"] == "derived_from"
    assert graph.forget("m-1").ids == ["m-1"]


def test_changes_to_entries_are_streamed_in_its_own_shape(graph):
    with Served() as server, server.client.stream("GET", "/graph/events") as response:
        sent = (json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data: "))
        graph.add("A note is no entry.")
        id = server.client.post("/entries/", json={"title": "Bake", "tags": ["oven"]}).json()["id"]
        data = {"id": id, "title": "Bake", "slug": "bake", "entry_type": "generic", "tags": ["oven"]}
        assert next(sent) == {"type": "node_added", "data": data}
        graph.update(id, title="Roast")
        assert next(event for event in sent if event["type"] == "node_updated")["data"]["title"] == "Roast"
        graph.forget(id)
        assert next(event for event in sent if event["type"] == "node_removed")["data"] == {"id": id}


def test_an_edit_of_a_script_counts_and_a_refused_edit_changes_nothing(http):
    entry = http("POST", "/entries/", 201, title="Bake", scripts=[{"filename": "a.py", "content": "1"}])
    entry["scripts"][0]["content"] = "2"
    assert http("PUT", "/entries/bake", **entry)["assets"][0]["content"] == "2"
    http("PUT", "/entries/bake", 422, content="Changed.", assets=[{"filename": "../x"}])
    assert http("GET", "/entries/bake")["content"] == ""
    assert http("PUT", "/entries/bake", content="Hot.")["title"] == "Bake"
    http("POST", "/entries/", 201, title="Bake again")
    assert titles(http("GET", "/entries/search?q=bake&offset=1")) == ["Bake again"]
    http("POST", "/entries/", 422, id="a/b", title="Out of reach")
