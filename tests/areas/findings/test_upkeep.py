import pytest
from support import Served, eventually

from loregraph import Denied


def test_cleanup_puts_away_what_has_had_its_time_but_only_when_told_to(graph, findings, wait):
    scratch = findings.store("Scratch.", tags=["temp"]).node
    for kept in ({"tags": ["temp", "decision"]}, {"tags": ["test"], "type": "pattern"}, {}):
        findings.store("Kept.", **kept)
    closed = findings.update(findings.store("Done.").node, "resolved", closure="obsolete").node
    wait(6)
    assert findings.cleanup().expired == []
    wait(2)
    before = list(graph.nodes())
    assert (findings.cleanup().expired, findings.audit().statuses) == ([scratch.id], {"open": 4, "resolved": 1})
    assert list(graph.nodes()) == before
    assert findings.cleanup(dry_run=False).expired == [scratch.id]
    assert [notice.id for notice in findings.notices().notices] == [scratch.id]
    wait(25)
    assert findings.cleanup(dry_run=False).archived == [closed.id]
    wait(91)
    assert findings.cleanup(dry_run=False).cold == [scratch.id, closed.id]
    cold = findings.details(closed).finding
    assert (cold.lifecycle, cold.status, cold.closure) == ("cold", "resolved", "obsolete")
    assert [node.title for node in graph.nodes()] == ["Kept."] * 3


def test_cleanup_evens_out_tags_without_making_a_finding_look_tended(graph, findings):
    *_, odd = (findings.note("A", [tag]).node for tag in ("postgresql", "postgresql", "postgre-sql"))
    assert findings.cleanup(dry_run=False).retagged == [odd.id]
    assert (findings.tags(), graph.get(odd).updated_at) == ({"postgresql": 3}, odd.updated_at)


def test_a_rollup_cites_a_bounded_sample_and_is_rewritten_in_place(graph, findings):
    members = [findings.note(f"Pool fact {n}", ["pool"]).node for n in range(14)]
    findings.note("Alone", ["rare"])
    assert [rollup.topic for rollup in findings.synthesize(dry_run=True).rollups] == ["pool"]
    assert findings.search(tags=["rollup"]).findings == ()
    (rollup,) = findings.synthesize().rollups
    assert (rollup.members, rollup.sources) == (14, [node.id for node in members[:1:-1]])
    assert all(f"[{id}]" in graph.get("rollup::pool").body for id in rollup.sources)
    assert [one.changed for one in findings.synthesize("Pool").rollups] == [False]
    findings.update(members[-1], "resolved")
    findings.synthesize()
    assert [(f.id, f.revision) for f in findings.search(type="topic_rollup", view="full").findings] == [(rollup.id, 2)]
    assert [one.topic for one in findings.synthesize("rare", min_members=1).rollups] == ["rare"]
    with pytest.raises(Denied, match="written by synthesize"):
        findings.update(rollup.id, summary="Mine.")
    assert rollup.id in graph.forget(members[-1]).ids


@pytest.mark.parametrize(
    ("schedule", "outcomes"),
    [
        pytest.param("off", [], marks=pytest.mark.one_store),
        ("shadow", ["would write the rollups of pool"]),
        ("apply", ["wrote the rollups of pool"]),
    ],
)
def test_a_server_rolls_up_on_its_schedule(tiny_model, graph, findings, schedule, outcomes):
    for n in range(4):
        findings.store(f"The pool leaks connections under load {n}", tags=["pool"])
    graph.add("Something to embed, which shows that the jobs have been looked at.")
    with Served("--rollups", schedule):
        eventually(lambda: sum(bool(job.finished_at) for job in graph.jobs()) == 1 + len(outcomes))
    assert [job.outcome for job in graph.jobs()[1:] if job.outcome] == outcomes
    written = [finding.author for finding in findings.search(tags=["rollup"]).findings]
    assert (written, findings.audit().queued_topics) == ((["loregraph"], []) if schedule == "apply" else ([], ["pool"]))
