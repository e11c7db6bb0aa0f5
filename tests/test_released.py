"""What a release has offered and stored. Once released, nothing in released/ is edited or removed."""

import gzip
import hashlib
import json
import pickle
import uuid
from contextlib import chdir
from dataclasses import FrozenInstanceError
from pathlib import Path

import pytest
from sample_graph import add_worktree
from support import sql, write

import loregraph
from loregraph.areas.exchange import exports
from loregraph.graph import engine_of
from loregraph.model.plain import plain
from loregraph.store.postgres import migrations as postgres
from loregraph.store.sqlite import migrations as sqlite

RELEASED = Path(__file__).with_name("released")
BACK_TO_FORMAT_1 = """
SET search_path = loregraph;
ALTER TABLE passages DROP COLUMN lane;
ALTER TABLE vectors DROP COLUMN lane;
CREATE INDEX passages_by_term ON passages
    USING gin (string_to_array(graph || ':' || replace(terms, ' ', ' ' || graph || ':'), ' '));
UPDATE counts SET name = replace(name, ' notes', '') WHERE name IN ('passages notes', 'length notes');
UPDATE counts SET name = replace(name, 'vectors notes ', 'vectors ');
UPDATE format SET version = 1
"""


def unpacked(name):
    return write(name, gzip.decompress((RELEASED / f"{name}.gz").read_bytes()))


def assert_whole(graph, format):
    expected = json.loads(unpacked(f"format-{format}.json").read_text())
    for id, revisions in expected["nodes"].items():
        found = plain(graph.history(id))
        assert [{name: one[name] for name in revisions[0]} for one in found] == revisions
    assert {edge.id for edge in graph.edges()} == set(expected["edges"])
    assert graph.doctor().ok


def test_a_released_migration_never_changes():
    digests = [hashlib.sha256(store.MIGRATIONS[0].encode()).hexdigest()[:16] for store in (sqlite, postgres)]
    assert digests == ["9b4076d93fb0e06e", "d1c2e207f18f66c1"]


@pytest.mark.parametrize("way", ["file", "export", "export into postgres"])
def test_a_graph_of_format_1_opens_whole_and_takes_writes(way, request):
    location = request.getfixturevalue("url") if "postgres" in way else "format-1.db"
    with loregraph.open(unpacked(location) if way == "file" else location) as graph:
        if way != "file":
            graph.sharing.load(unpacked("format-1.jsonl"))
        assert_whole(graph, 1)
        with engine_of(graph).store.read() as tx:
            assert {"code", "conversation", "manual", "notes"} <= tx.passages.lanes().keys()
        assert graph.search("when do we deploy?").hits[0].node.title == "We deploy on Fridays."
        assert [note.node.title for note in graph.stale()] == ["Keep `retired` small."]
        assert (graph.skills.get("Roll back").feedback, len(graph.code.calls()), len(graph.snapshots.list())) == (
            1,
            2,
            1,
        )
        assert graph.update("We deploy on Fridays.", "We deploy daily.").revision == 3


def test_a_graph_of_format_1_is_read_without_a_write_until_someone_migrates_it():
    stored = (file := unpacked("format-1.db")).read_bytes()
    with loregraph.open(file, read_only=True) as reader:
        assert_whole(reader, 1)
        call = reader.code.calls()[0]
        assert f"(calls {call.callee.title})" in reader.context(f"who calls `{call.callee.title}`?").text
        assert reader.context("where did we leave off?").sources
        assert file.read_bytes() == stored
        with loregraph.open(file) as writer:
            note = writer.add("Written after the migration.")
        assert reader.get(note.id) == note


def test_a_database_of_format_1_is_read_as_it_is_and_migrated_by_a_writer(database, monkeypatch):
    name = f"format_{uuid.uuid4().hex}"
    sql(database, f"CREATE DATABASE {name}")
    url = f"{database.rpartition('/')[0]}/{name}"
    monkeypatch.setattr(exports, "upgrade", lambda engine: None)
    with loregraph.open(url) as graph:
        graph.sharing.load(unpacked("format-1.jsonl"))
    sql(url, BACK_TO_FORMAT_1)
    with loregraph.open(url, read_only=True) as reader:
        for read_only, version, lane in ((True, 1, "notes"), (False, 2, "code")):
            with loregraph.open(url, read_only=read_only) as graph:
                assert_whole(graph, 1)
            assert sql(url, "SELECT version FROM loregraph.format") == [(version,)]
            assert reader.search("check", kinds=["function"]).hits
            with engine_of(reader).store.read() as tx:
                assert lane in tx.passages.lanes()


@pytest.mark.parametrize("way", ["file", "export", "export into postgres"])
def test_a_graph_of_format_2_opens_whole_and_takes_writes(way, request):
    location = request.getfixturevalue("url") if "postgres" in way else "format-2.db"
    with loregraph.open(unpacked(location) if way == "file" else location) as graph:
        if way != "file":
            graph.sharing.load(unpacked("format-2.jsonl"))
        assert_whole(graph, 2)
        assert [node.title for node in graph.snapshots.diff("first").added] == ["many.py"]
        brief = graph.memory.brief("later").text
        assert ("rotate the keys" in brief, "drop the database" in brief, graph.stale()) == (True, False, [])
        assert graph.ingest(write("salary.py", "def salary(): return 1\n")).nodes == 0
        assert graph.update("We deploy on Fridays.", "We deploy daily.").revision == 3


def test_a_graph_of_format_2_keeps_the_view_of_its_worktree(project):
    file = unpacked("format-2.db").absolute()
    add_worktree(linked := project / ".trees" / "feature")
    with chdir(linked), loregraph.open(file) as graph:
        assert "-    return 1\n+    return 2" in graph.stale()[0].anchors[0].diff


def test_what_a_graph_of_format_1_keeps_beside_its_knowledge_still_works():
    with loregraph.open(unpacked("format-1-records.db"), author="ann") as graph:
        assert graph.tokens.check("lore_b76d2fda9b3c0fec965a9f9256383df62178358a7e93c74a").role == "writer"
        assert (graph.agents.policy().actions, graph.packs.current().pack.name) == (("link",), "research-state")
        assert graph.add("Spare", "pump").kind == "pump"
        assert graph.upkeep.unmerge("Alpha").title == "Alpha"
        assert [(one.name, one.approved) for one in graph.connectors.list()] == [("cmdb", "646a096e9da0e932")]
        assert [(one.name, one.type) for one in graph.mirrors.status()] == [("bi", "ladybug")]
        assert [notice.reason for notice in graph.findings.notices().notices] == ["reply"]
        assert graph.stale()[0].anchors[0].diff == "-MAX_HOPS = 20\n+MAX_HOPS = 5"
        assert len(graph.upkeep.validate().trend) > 1
        assert graph.memory.record([{"role": "user", "content": "private words", "id": 1}], "talk").turns == []


def test_a_skill_that_the_last_release_added_under_a_key_is_not_added_again():
    with loregraph.open(author="ann") as graph:
        stored = graph.skills.add("Roll back", "Run the old image.", "procedure").node
        noted = {"15e33dbb25425dbe": {"ids": [stored.id], "request": "1fda33ad19b85ae5"}}  # as that release has it
        with engine_of(graph).store.write() as tx:
            tx.records.put("idempotency", noted)
        assert graph.skills.add("Roll back", "Run the old image.", "procedure", idempotency_key="k").node == stored


def test_a_result_is_a_frozen_value(tiny_model, graph):
    graph.ingest(write("a.md", "We deploy on Fridays."), embed=False)
    one, other = graph.embed(), graph.embed()
    assert (one.embedded, repr(other)) == (1, "EmbedResult(embedded=0)")
    assert one != other
    assert {other, graph.embed(), pickle.loads(pickle.dumps(other))} == {other}
    with pytest.raises(FrozenInstanceError):
        one.embedded = 2
