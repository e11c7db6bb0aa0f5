"""Bringing a second graph into the project's."""

import pytest
from support import bodies, messages, said, write

import loregraph


@pytest.fixture
def other(tmp_path):
    with loregraph.open(tmp_path / "other.db") as opened:
        yield opened


def test_what_was_stated_comes_with_its_history_links_and_anchors(graph, other, tmp_path):
    write("pay.py", "def rate():\n    return 1\n")
    other.ingest(".")
    note = other.add("`rate` is per day", title="Rates")
    other.update(note, "`rate` is per year")
    other.link(decision := other.add("See [[Rates]]", "decision"), "depends_on", note)
    other.memory.record(messages("TODO: renew the certificate", "Thanks"), "talk")
    write("pay.py", "def rate():\n    return 2\n")
    ours = graph.add("ours")

    assert graph.sharing.merge(tmp_path / "other.db").changed
    assert graph.sharing.merge(tmp_path / "other.db").changed == 0
    graph.ingest(".")
    assert (graph.history(note.id), graph.get(ours.id)) == (other.history(note), ours)
    assert [anchor.state for anchor in graph.anchors(note.id)] == ["changed"]
    assert {e.relation for e in graph.related(decision.id).edges} == {e.relation for e in other.related(decision).edges}
    assert (said(graph), graph.memory.tasks()) == (said(other), other.memory.tasks())
    assert bodies(graph.search("per year", ["note"])) == bodies(other.search("per year", ["note"]))


def test_a_conversation_that_both_have_goes_on_and_the_later_edit_stands(graph, other, tmp_path):
    graph.memory.record(messages("one"), "talk")
    other.memory.record(messages("two", "three"), "talk")
    note, secret = other.add("first"), other.add("secret")
    graph.sharing.merge(tmp_path / "other.db")
    graph.forget(secret.id)
    graph.update(note.id, "ours")
    other.update(note, "theirs")
    graph.sharing.merge(tmp_path / "other.db")
    assert said(graph) == ["one", "two", "three"]
    assert [node.body for node in graph.history(note.id)] == ["first", "ours", "theirs"]
    assert [node.id for node in graph.nodes(["note"])] == [note.id]


def test_a_graph_is_not_merged_into_itself(graph, location):
    with pytest.raises(loregraph.InvalidInput, match="not another graph"):
        graph.sharing.merge(location or graph.stats().location)
