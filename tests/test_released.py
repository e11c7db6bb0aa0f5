"""What a release has offered and stored. Nothing in released/ is ever edited or removed, only added to."""

import gzip
import hashlib
import json
import pickle
from dataclasses import FrozenInstanceError
from pathlib import Path

import pytest
from support import write

import loregraph
from loregraph.model.plain import plain
from loregraph.store.postgres import migrations as postgres
from loregraph.store.sqlite import migrations as sqlite

RELEASED = Path(__file__).with_name("released")


def unpacked(name):
    return write(name, gzip.decompress((RELEASED / f"{name}.gz").read_bytes()))


def test_a_released_migration_never_changes():
    digests = [hashlib.sha256(store.MIGRATIONS[0].encode()).hexdigest()[:16] for store in (sqlite, postgres)]
    assert digests == ["9b4076d93fb0e06e", "d1c2e207f18f66c1"]


@pytest.mark.parametrize("way", ["file", "export", "export into postgres"])
def test_a_graph_of_format_1_opens_whole_and_takes_writes(way, request):
    expected = json.loads(unpacked("format-1.json").read_text())
    location = request.getfixturevalue("url") if "postgres" in way else "format-1.db"
    with loregraph.open(unpacked(location) if way == "file" else location) as graph:
        if way != "file":
            graph.sharing.load(unpacked("format-1.jsonl"))
        for id, revisions in expected["nodes"].items():
            found = plain(graph.history(id))
            assert [{name: one[name] for name in revisions[0]} for one in found] == revisions
        assert {edge.id for edge in graph.edges()} == set(expected["edges"])
        assert graph.doctor().ok
        assert graph.search("when do we deploy?").hits[0].node.title == "We deploy on Fridays."
        assert [note.node.title for note in graph.stale()] == ["Keep `retired` small."]
        assert (graph.skills.get("Roll back").feedback, len(graph.code.calls()), len(graph.snapshots.list())) == (
            1,
            2,
            1,
        )
        assert graph.update("We deploy on Fridays.", "We deploy daily.").revision == 3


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


def test_a_result_is_a_frozen_value(tiny_model, graph):
    graph.ingest(write("a.md", "We deploy on Fridays."), embed=False)
    one, other = graph.embed(), graph.embed()
    assert (one.embedded, repr(other)) == (1, "EmbedResult(embedded=0)")
    assert one != other
    assert {other, graph.embed(), pickle.loads(pickle.dumps(other))} == {other}
    with pytest.raises(FrozenInstanceError):
        one.embedded = 2
