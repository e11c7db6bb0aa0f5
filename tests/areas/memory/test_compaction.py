import pytest
from support import bodies, messages, run, stored_anywhere, write

import loregraph


def uncovered(graph):
    covered = {edge.to_id for summary in graph.nodes(["summary"]) for edge in graph.related(summary).edges}
    return [turn for turn in graph.nodes(["turn"]) if (turn.lifecycle == "archived") != (turn.id in covered)]


@pytest.fixture
def talk(graph):
    old = [f"Small talk number {n}." for n in range(50)]
    old[7] = "We decided on Postgres because tenants need row security."
    graph.memory.record(messages(*old), "old")
    graph.memory.record(messages("A new beginning.", "Its second turn."), "new")


def test_the_newest_turns_stay_and_every_archived_turn_is_covered_and_found(graph, talk):
    graph.update(graph.search("number 3").hits[0].node, permanent=True)
    done = graph.memory.compact()
    assert (done.archived, done.summaries, graph.memory.compact().archived) == (31, 2, 0)
    active = [turn.body for turn in graph.nodes(["turn"]) if turn.lifecycle == "active"]
    assert active == [*(f"Small talk number {n}." for n in (3, *range(32, 50))), "A new beginning.", "Its second turn."]
    assert uncovered(graph) == []
    assert "user: We decided on Postgres" in next(graph.nodes(["summary"])).body
    assert bodies(graph.search("Postgres"))[0].startswith("We decided")


def test_a_forgotten_turn_leaves_its_summary_and_the_others_are_covered_anew(graph, talk, project):
    graph.memory.compact()
    graph.forget(graph.search("Postgres").hits[0].node)
    assert not stored_anywhere("postgr")
    assert uncovered(graph) == []
    assert graph.memory.compact().archived == 19


def test_reading_a_file_again_leaves_its_turns_archived(graph):
    graph.ingest(write("chat.json", messages(*map(str, range(30)))))
    graph.memory.compact()
    graph.ingest(write("chat.json", messages(*map(str, range(31)))))
    assert uncovered(graph) == []


def test_conversations_are_listed_and_reported_with_their_text_as_text(graph, talk):
    graph.memory.record(messages("TODO: fix <img src=x> | [a](b)"), "new")
    assert [(c.node.title, c.turn_count, c.opening) for c in graph.memory.conversations()] == [
        ("new", 3, "A new beginning."),
        ("old", 50, "Small talk number 0."),
    ]
    report = run("report").stdout
    assert "| Turn nodes | 53 |" in report
    assert r"| Fix \<img src=x\> \| \[a\](b) |" in report


def test_a_diff_shows_what_happened_between_two_snapshots(graph):
    edited, dropped = graph.add("edited"), graph.add("dropped")
    graph.snapshots.take("before")
    added = graph.add("added", "system")
    graph.forget(graph.add("fleeting"))
    edited = graph.update(edited, body="edited again")
    graph.forget(dropped)
    graph.snapshots.take("after")
    late = graph.add("late")
    found = graph.snapshots.diff("before", "after")
    assert (found.added, found.changed, found.removed) == ([added], [edited], [dropped.id])
    assert found.kinds == {"note": -1, "system": 1}
    assert graph.snapshots.diff("after").added == [late]
    assert [snapshot.name for snapshot in graph.snapshots.list()] == ["before", "after"]
    with pytest.raises(loregraph.Conflict, match="already"):
        graph.snapshots.take("after")
    with pytest.raises(loregraph.NotFound, match='did you mean "after"'):
        graph.snapshots.diff("aftr")
