from dataclasses import replace
from datetime import timedelta

import pytest
import time_machine
from support import Served, eventually, messages, run, write

import loregraph
from loregraph import InvalidInput
from loregraph.graph import engine_of
from loregraph.model.nodes import Edge
from loregraph.store.values import Entry


def later(days):
    return time_machine.travel(timedelta(days=days))


def changes(report):
    assert [job.error for job in report.jobs if job.error] == []
    return {job.name: job.changed for job in report.jobs if job.changed}


def state(graph):
    return list(graph.nodes(archived=True)), graph.stats().edges


@pytest.fixture
def lived(graph):
    graph.ingest(write("a.py", "def f(): ..."))
    graph.add("A note.")
    graph.skills.add("A skill")
    graph.findings.store("A finding.")
    graph.memory.record(messages(*(f"Turn {at} is about otters." for at in range(30))), "talk")
    episode = graph.experience.begin("Upgrade the driver")
    graph.experience.step(episode, "Read the notes.")
    graph.experience.finish(episode, 1, "It held.")
    graph.experience.critique(episode, "Pin it.")
    graph.add("Backup ran.", "log")
    graph.skills.trace("In passing.", "talk")
    graph.update(graph.skills.trace("To be kept.", "talk"), permanent=True)


def test_upkeep_archives_only_what_fades_and_twice_is_as_once(graph, lived):
    assert changes(graph.upkeep.run(dry_run=True)).keys() == {"importance"}
    with later(70):
        before = state(graph)
        planned = changes(graph.upkeep.run(dry_run=True))
        assert state(graph) == before
        done = graph.upkeep.run()
        assert [(planned[name], changes(done)[name]) for name in ("conversations", "episodes", "logs")] == [
            (10, 10),
            (1, 1),
            (1, 1),
        ]
        assert next(job.protected for job in done.jobs if job.name == "decay") == 2
        once = state(graph)
        assert (changes(graph.upkeep.run()), state(graph)) == ({}, once)
    assert {node.kind for node in once[0] if node.lifecycle != "active"} == {
        "turn",
        "episode",
        "step",
        "outcome",
        "log",
        "trace",
    }
    assert (graph.get("To be kept.").lifecycle, len(graph.search("otters", ["turn"], 50).hits)) == ("active", 30)
    assert "Upgrade the driver (succeeded) It held." in graph.search("driver", ["summary"]).hits[0].node.body


def test_deleting_takes_the_flag_and_spares_all_else(graph, lived):
    with later(70):
        graph.upkeep.run()
        before = graph.stats().kinds
        run("upkeep", "run", "logs", "--dry-run", "--delete")
        graph.upkeep.run(delete=True)
    lost = {kind: count - graph.stats().kinds.get(kind, 0) for kind, count in before.items()}
    assert {kind for kind, count in lost.items() if count} == {"episode", "step", "outcome", "log", "trace"}
    with pytest.raises(InvalidInput, match="a job must be"):
        graph.upkeep.run(["decai"])


def test_importance_follows_the_edges_decays_and_is_refreshed_by_use(graph):
    hub, *others = (graph.add(f"Zebra {at}", "system") for at in range(5))
    for other in others:
        graph.link(other, "uses", hub)
    graph.upkeep.run(["importance"])
    high, low = graph.upkeep.importance(hub), graph.upkeep.importance(others[0])
    assert 1 > high > 0.5 > low > 0
    with later(10):
        assert graph.upkeep.importance(hub) == pytest.approx(high * 0.95**10, abs=1e-3)
        with loregraph.open() as other:
            assert hub.id in other.context("zebra 0").sources
        assert (graph.upkeep.importance(hub), graph.get(hub).revision) == (pytest.approx(high, abs=1e-3), 1)


def test_a_server_does_the_upkeep_of_a_graph_that_is_not_new(graph):
    with time_machine.travel(timedelta(days=-40)):
        log = graph.add("Backup ran.", "log")
    with Served():
        eventually(lambda: graph.get(log).lifecycle == "archived")


def test_a_merge_is_proposed_made_only_when_asked_and_undone(tiny_model, graph):
    old, new, *_ = (
        graph.add(name, "concept") for name in ("Message queue", "message-queues", "car", "automobile", "C", "C++")
    )
    shop, mail = graph.add("Shop", "system"), graph.add("Mail", "system")
    graph.link(shop, "uses", new)
    graph.upkeep.run()
    assert [(p.node.title, p.into.title) for p in graph.upkeep.proposals()] == [
        ("message-queues", "Message queue"),
        ("automobile", "car"),
    ]
    graph.upkeep.merge(new, old)
    graph.link(mail, "uses", old)
    assert (graph.get("message-queues").id, len(graph.related(old).edges), len(graph.upkeep.proposals())) == (
        old.id,
        2,
        1,
    )
    assert graph.upkeep.unmerge("message-queues").lifecycle == "active"
    assert (graph.get("message-queues").id, graph.get(old).aliases) == (new.id, ())
    assert [[edge.from_id for edge in graph.related(node).edges] for node in (old, new)] == [[mail.id], [shop.id]]
    with pytest.raises(InvalidInput, match="only active, stated concepts"):
        graph.upkeep.merge(graph.add("A note."), old)


def test_the_validator_fixes_reports_and_keeps_its_trend(graph):
    assert (graph.upkeep.validate().healthy, graph.add("Shop", "Service").kind) == (True, "system")
    belief, odd = graph.add("It scales.", "belief", props={"confidence": 1.4}), graph.add("Mail runs.")
    graph.add("TODO", "concept", "Sharding")
    with engine_of(graph).store.write() as tx:  # as another program might
        tx.nodes.put([Entry(replace(odd, kind="service", title="")), Entry(replace(odd, id="f" * 16, kind="blob"))])
        tx.edges.put([Edge("e" * 16, odd.id, "requires", belief.id)])
    found = graph.upkeep.validate()
    assert [(issue.tier, issue.count) for issue in found.issues] == [
        *[("fix", 1)] * 4,
        ("integrity", 1),
        ("quality", 2),
        ("quality", 1),
    ]
    assert (graph.get(odd).kind, graph.get(odd).title, graph.get(belief).props) == (
        "system",
        "Mail runs.",
        {"confidence": 1},
    )
    assert ([edge.relation for edge in graph.related(odd).edges], graph.history(belief)[0]) == (["depends_on"], belief)
    assert [past.fix for past in graph.upkeep.validate().trend] == [0, 4, 0]
    assert "not healthy" in run("upkeep", "validate", status=1).stdout


def test_a_scattered_graph_is_no_alarm_but_one_that_falls_apart_is(graph):
    for at in range(60):
        write(f"wiki/p{at}.md", f"Page {at}. [[hub]]")
    graph.ingest("wiki")
    assert [graph.upkeep.validate().healthy for _ in range(2)] == [True, True]
    hub = graph.add("Hub")
    assert graph.upkeep.validate().trend[-1].connected == 1
    graph.forget(hub)
    assert [(issue.tier, "fallen apart" in issue.message) for issue in graph.upkeep.validate().issues] == [
        ("fatal", True)
    ]


def test_a_deletion_is_what_its_dry_run_said_and_spares_what_is_in_use(graph):
    hub = graph.skills.trace("The hub.", "talk")
    for at in range(11):
        graph.link(graph.skills.trace(f"Trace {at}.", "talk"), "related_to", hub)
        graph.add(f"System {at}", "system")
    running, log = graph.experience.begin("A long task"), graph.add("Backup ran.", "log")
    with later(50):
        graph.get(log)
        counts = [changes(graph.upkeep.run(dry_run=dry, delete=True)) for dry in (True, False, False)]
        assert ([count.get("decay") for count in counts], counts[2]) == ([12, 12, None], {})
    assert [graph.get(node).lifecycle for node in (running, log)] == ["active", "active"]


def test_merges_that_overlap_are_undone_without_loss(graph):
    a, b, c, d, shop = (graph.add(name, "system") for name in ("a", "b", "c", "d", "Shop"))
    for node in (a, b):
        graph.link(shop, "uses", node)
        graph.upkeep.merge(node, c)
    graph.upkeep.merge(c, d)
    with pytest.raises(InvalidInput, match="unmerge that first"):
        graph.upkeep.unmerge(a)
    for node, edges in ((c, 1), (a, 1), (b, 0)):
        graph.upkeep.unmerge(node)
        assert (len(graph.related(c).edges), graph.related(d).edges) == (edges, [])
    with pytest.raises(InvalidInput, match="cannot be the person"):
        graph.upkeep.merge(a, graph.add("Ann", "person"))


def test_a_merged_nodes_name_still_finds_the_other_after_an_edit(graph):
    one, other = graph.add("Alpha", "system"), graph.add("Beta", "system")
    graph.upkeep.merge(one, other)
    graph.update(one, tags=["old"])
    assert graph.get("Alpha").id == other.id
