import json

import pytest
from support import write

from loregraph import InvalidInput
from loregraph.language.tokens import count_tokens
from loregraph.model.plain import plain


def summaries(found):
    return [finding.summary for finding in (*found.findings, *found.more)]


def test_a_lean_answer_has_three_digests_and_up_to_seventeen_rows(findings):
    for n in range(25):
        findings.store(f"The pool leaks, case {n}.", details="Long evidence.")
    found = findings.search("pool", 25)
    assert (len(found.findings), len(found.more), found.omitted) == (3, 17, 5)
    assert (found.findings[0].author, found.findings[0].details) == ("tester", None)
    assert set(plain(found.more[0])) == {"id", "type", "status", "summary"}
    assert (findings.search("pool", 3).more, len(findings.search("pool", 25, view="full").findings)) == ((), 25)


@pytest.mark.one_store
@pytest.mark.parametrize("view", ["lean", "compact", "full"])
@pytest.mark.parametrize("budget", [100, 250, 700, 3000])
def test_an_answer_keeps_to_its_budget_and_counts_what_it_left_out(findings, view, budget):
    for n in range(10):
        findings.store(f"Pool {n} " + "leaks and leaks " * 50, details="Evidence. " * 500, tags=["db"])
    found = findings.search("pool", view=view, details=True, budget=budget)
    assert count_tokens(json.dumps(plain(found), ensure_ascii=False)) <= budget
    assert len(summaries(found)) + found.omitted == 10
    assert budget < 700 or found.findings


def test_details_come_inline_for_a_few_hits_or_when_asked_for(findings):
    for n in range(4):
        findings.store(f"Pool {n}", details="Evidence.")

    def inline(**arguments):
        return findings.search("pool", **arguments).findings[0].details

    assert (inline(view="full", limit=3), inline(view="full", details=True)) == ("Evidence.", "Evidence.")
    assert (inline(view="full"), inline(view="full", limit=3, details=False), inline(limit=1)) == (None,) * 3
    assert "left out of a lean answer" in findings.search("pool", details=True).warnings[-1]


def test_filters_alone_list_the_newest_first(findings):
    findings.store("A", "bug_found", ["db"], severity="high")
    findings.store("B", "insight", ["db", "ops"])
    findings.update(findings.store("C", "bug_found").node, "resolved")
    for filters, expected in [
        ({}, "CBA"),
        ({"tags": ["DB"]}, "BA"),
        ({"type": "bug"}, "CA"),
        ({"severity": "high"}, "A"),
        ({"status": "open"}, "BA"),
        ({"author": " Tester "}, "CBA"),
        ({"author": "another"}, ""),
    ]:
        assert "".join(summaries(findings.search(**filters))) == expected


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"query": "  "}, "query is blank"),
        ({"author": " "}, "blank"),
        ({"after": "2026-05-02", "before": "2026-05-01"}, "must be earlier"),
        ({"after": "soon"}, "soon"),
        ({"half_life": 7}, "needs a query"),
        ({"query": "x", "half_life": 7, "order": "newest"}, "cannot be combined"),
        ({"query": "x", "recipe": "vector", "order": "newest"}, "sorts keyword matches"),
    ],
)
def test_a_search_that_makes_no_sense_is_refused(findings, arguments, cause):
    with pytest.raises(InvalidInput, match=cause):
        findings.search(**arguments)


def test_time_orders_bounds_and_weighs(findings, wait):
    old = findings.store("Pool leak").node
    wait(100)
    new = findings.store("The pool may have some leak or other, says the monitor of the night shift").node
    findings.store("The pool is fine")
    assert summaries(findings.search("pool leak"))[:2] == [old.title, new.title]
    assert summaries(findings.search("pool leak", order="newest")) == [new.title, old.title]
    assert summaries(findings.search("leak zebra", order="newest")) == [new.title, old.title]
    assert summaries(found := findings.search("pool leak", half_life=10))[0] == new.title
    assert found.asked == {"half_life": 10}
    assert summaries(findings.search("leak", after=old.created_at)) == [new.title]
    assert summaries(findings.search(before=new.created_at)) == [old.title]


def test_a_short_page_is_filled_with_what_was_put_away(findings):
    archived, cold, live = (findings.store(f"Pool leak {name}").node for name in ("one", "two", "in the far future"))
    findings.update(archived, "archived")
    findings.update(cold, "cold")
    found = findings.search("pool leak", view="compact")
    assert found.findings[0].id == live.id
    assert ([f.second_pass for f in found.findings], found.second_pass) == (
        [False, True, True],
        {"archived": 1, "cold": 1},
    )
    asked = findings.search("pool leak", view="compact", archived=True, cold=False)
    assert {f.id: f.second_pass for f in asked.findings} == {live.id: False, archived.id: False}
    scores = [f.score for answer in (found, asked) for f in answer.findings if f.id == archived.id]
    assert scores[0] == pytest.approx(scores[1] / 2, rel=0.1)
    assert summaries(findings.search("pool", status="open")) == summaries(findings.search()) == [live.title]
    assert summaries(findings.search(status="cold")) == [cold.title]
    findings.store("Pool leak three")
    findings.store("Pool leak four")
    assert findings.search("pool leak").second_pass is None


def test_an_open_finding_is_stale_sixty_days_after_its_last_write(findings, wait):
    bug, rule, tended = (findings.store(f"Pool {type}", type).node for type in ("bug_found", "learning", "note"))
    wait(59)
    findings.update(tended, notes="Still so.")
    assert [finding.idle_days for finding in findings.search().findings] == [None] * 3
    wait(2)
    lean, full = ({f.id: f for f in findings.search(view=view).findings} for view in ("lean", "full"))
    assert {id: (f.idle_days, f.cautions) for id, f in lean.items()} == {
        bug.id: (61, ()),
        rule.id: (61, ()),
        tended.id: (None, ()),
    }
    assert ["still open" in full[node.id].cautions[0] for node in (bug, rule)] == [True, False]
    assert [(idle.id, idle.age_days) for idle in findings.audit().idle] == [(bug.id, 61), (rule.id, 61)]


@pytest.mark.parametrize(
    ("summary", "tags", "tier"),
    [
        ("A pool leak", ["source-claude-memory"], "imported_context"),
        ("A pool leak", ["channel-ops", "to-bo"], "channel_message"),
        ("[channel:ops] Pool leak", [], "channel_message"),
        ("A pool leak", ["channel-ops", "memory-sync", "imported-memory"], "finding"),
    ],
)
def test_memory_and_messages_lose_a_close_contest(findings, summary, tags, tier):
    native = findings.store("A pool leak was seen last night", tags=["a", "b"]).node
    other = findings.store(summary, tags=tags).node
    assert other.kind == tier
    assert (findings.search("pool leak").findings[0].id == native.id) or tier == "finding"
    ranked, raw = (
        {f.id: f.score for f in findings.search("pool leak", view="full", authority=a).findings}
        for a in ("ranked", "all")
    )
    assert (ranked[other.id] < raw[other.id]) == (tier != "finding")
    if tags:
        lane = findings.search("pool leak", tags=tags[:1], view="full")
        assert lane.findings == findings.search("pool leak", tags=tags[:1], view="full", authority="all").findings


def test_imported_memory_is_left_out_of_a_listing_and_its_preview_is_capped(findings):
    findings.store("Remembered", tags=["source-claude-memory"], details="é" * 3000)
    findings.store("Found", details="é" * 3000)
    assert (summaries(listed := findings.search()), listed.imported_omitted) == (["Found"], 1)
    assert summaries(findings.search(tags=["source-claude-memory"])) == ["Remembered"]
    native, imported = findings.search(authority="all", view="full", budget=50_000).findings
    assert (len(native.details), len(imported.details.encode())) == (3000, 2048)
    assert (imported.details_characters, imported.details_bytes, imported.imported.trust) == (3000, 6000, "unreviewed")


def test_open_findings_about_the_code_that_a_question_names_are_in_its_context(graph, findings):
    write("shop/tax.py", "class Tax:\n    def rate(self):\n        return 1\n\ndef other():\n    pass\n")
    graph.ingest(".")
    open_one = findings.store("Norway is charged twice.", "bug_found", about=["Tax.rate"], severity="high").node
    findings.update(findings.store("Zero was refused.", about=["Tax.rate"]).node, "resolved")
    for question in ("what does Tax.rate return?", "I want to edit shop/tax.py", "charged in Norway"):
        text = graph.context(question).text
        assert ("finding (bug_found, high) by tester" in text, "Zero" in text) == (True, False), question
    assert open_one.id not in graph.context("what does tax.other do?").sources
