import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, invariant, rule
from support import python

import loregraph
from loregraph import Conflict, Denied, InvalidInput

VERIFIED = {"deployed": "4f2a", "observed": "no leak in a day"}


def test_a_finding_is_a_node_with_its_summary_and_details(graph, findings):
    node = findings.store("The pool leaks.", "bug", ["Data Base", "data_base"], details="See the log.").node
    assert (node.kind, node.title, node.body) == ("finding", "The pool leaks.", "The pool leaks.\n\nSee the log.")
    assert (node.status, node.author, node.tags) == ("open", "tester", ("data-base",))
    assert node.props == {"type": "bug_found", "severity": "medium"}
    assert graph.search("leaking pool").hits[0].node == node
    assert findings.note("Staging is slow.").node.props == {"type": "note", "severity": "low"}


def test_an_update_keeps_what_it_leaves_out_and_locates_its_notes(findings):
    old = findings.store("The pool leaks.", "bug_found", ["db"], details="Ünïcode first.", severity="high").node
    findings.update(old, notes="Seen again.")
    new = findings.update(old, "resolved", "Fixed in 4f2a.").node
    assert (new.title, new.tags, new.props, new.status) == (old.title, old.tags, old.props, "resolved")
    notes = findings.details(old).finding.notes
    assert notes.count == 2
    assert re.fullmatch(
        r"Resolution notes \(\d{4}-\d\d-\d\dT[\d:]+Z, tester\):\nFixed in 4f2a\.",
        findings.details(old, notes.latest_offset).text,
    )
    assert "Seen again." in findings.details(old, notes.first_offset, 70).text
    assert findings.search("pool").findings[0].notes == notes
    assert findings.update(old, summary="The pool leaked.").node.body.endswith("Fixed in 4f2a.")
    with pytest.raises(Conflict, match="is at revision 4"):
        findings.update(old, "open", expected_revision=1)


def test_the_pages_of_the_details_add_up_to_them(findings):
    node, pages, offset = findings.store("Long.", details="äbc " * 1300).node, [], 0
    while offset is not None:
        pages.append((page := findings.details(node, offset)).text)
        offset = page.next_offset
    assert (len(pages), "".join(pages)) == (3, "äbc " * 1300)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"tags": [f"t{n}" for n in range(51)]}, "51 tags; the limit is 50"),
        ({"tags": ["x" * 129]}, "the limit is 128"),
        ({"details": "é" * (48 * 1024 + 1)}, "98,306 bytes; the limit is 98,304"),
        ({"summary": " "}, "summary is blank"),
        ({"type": "topic_rollup"}, "synthesize"),
        ({"type": "idea"}, "type must be one of"),
        ({"severity": "dire"}, "severity must be one of"),
    ],
)
def test_what_is_past_a_limit_is_refused_and_writes_nothing(graph, findings, arguments, cause):
    node = findings.store("First.").node
    with pytest.raises(InvalidInput, match=cause):
        findings.store(**{"summary": "Second.", **arguments})
    with pytest.raises(InvalidInput, match=cause):
        findings.update(node, "resolved", **arguments)
    assert list(graph.nodes()) == [node]


def test_tags_are_counted_and_measured_once_they_are_normalised(findings):
    tags = [*(f"t {n}" for n in range(49)), *(f"T_{n}" for n in range(49)), "x" * 128 + "  "]
    assert len(findings.store("Many.", tags=tags).node.tags) == 50


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"closure": "obsolete"}, "open takes no closure class"),
        ({"status": "disputed", "closure": "obsolete"}, "disputed takes no closure class"),
        ({"status": "resolved", "closure": "fixed"}, "closure must be one of"),
        ({"status": "resolved", "closure": "fix_verified", "evidence": {"deployed": "x"}}, "with observed"),
        ({"status": "closed", "closure": "unobserved", "evidence": {"window": " "}}, "window and instrument_check"),
        ({"status": "closed", "evidence": VERIFIED}, "belongs to a closure class"),
        ({"status": "closed", "closure": "obsolete", "evidence": {"log": "x" * 8192}}, "the limit is 8,192"),
        ({"notes": "x" * 98_304}, "the limit is 98,304"),
        ({"status": "done"}, "status must be one of"),
        ({}, "nothing to update"),
    ],
)
def test_a_closure_that_misses_its_standard_is_refused(graph, findings, arguments, cause):
    node = findings.store("The pool leaks.").node
    with pytest.raises(InvalidInput, match=cause):
        findings.update(node, **arguments)
    assert graph.history(node) == [node]


def test_a_closure_without_a_class_says_so_and_takes_one_later(findings):
    node = findings.store("The pool leaks.").node
    closed = findings.update(node, "resolved")
    assert (closed.closure, "no closure class" in closed.hints[0]) == (None, True)
    assert findings.search("pool").findings[0].closure == "undeclared"
    assert findings.update(node, closure="fix_verified", evidence=VERIFIED).closure == "fix_verified"
    assert findings.details(node).finding.evidence == VERIFIED
    assert findings.update(node, closure="obsolete").node.props.get("evidence") is None


def test_a_superseded_finding_names_its_successor_on_every_read(graph, findings):
    old = findings.store("The pool has ten connections.", "architectural_decision").node
    new = findings.store("The pool has forty.", supersedes=old).node
    reads = [findings.details(old).finding, *findings.search(status="superseded").findings]
    reads += [f for view in ("lean", "compact", "full") for f in findings.search("pool", view=view).findings[1:]]
    assert [(read.id, read.status, read.superseded_by) for read in reads] == [(old.id, "superseded", (new.id,))] * 5
    assert f"superseded by {new.id}" in graph.context("pool with ten connections").text
    assert findings.update(old, "open").node.props.get("superseded_by") is None
    assert graph.related(old).edges == []


def test_only_supersede_replaces_a_finding_with_a_permanent_tag(graph, findings):
    old = findings.store("Ids are opaque.", tags=["foundational"]).node
    with pytest.raises(Denied, match="tagged foundational"):
        findings.store("Ids are numbers.", supersedes=old)
    assert list(graph.nodes()) == [old]
    assert findings.supersede(old, findings.store("Ids are numbers.").node).node.status == "superseded"


def test_a_reply_is_linked_both_ways(findings):
    first = findings.store("Is the cache needed?", "question").node
    saved = findings.reply(first, "It halves the load.", "answer")
    assert (saved.replies_to.id, saved.replies_to.stance) == (first.id, "answer")
    assert findings.details(saved.node).finding.replies_to == saved.replies_to
    assert [(reply.id, reply.stance) for reply in findings.details(first).replies] == [(saved.node.id, "answer")]
    findings.reply(first, "How large must the cache be?", "supersedes")
    assert findings.details(first).finding.status == "superseded"


def test_three_near_duplicates_queue_their_shared_topic_for_good(findings):
    findings.store("Backups run at night.", tags=["pool"])
    saved = [findings.store(f"The pool leaks connections under load {n}", tags=["pool", f"own{n}"]) for n in "wxyz"]
    assert [len(one.duplicates) for one in saved] == [0, 1, 2, 3]
    assert [one.queued_topics for one in saved] == [[], [], [], ["pool"]]
    with loregraph.open() as again:
        assert again.findings.audit().queued_topics == ["pool"]


def test_a_paraphrase_is_a_near_duplicate_and_another_fault_is_not(real_model, graph):
    leak = graph.findings.store("The database pool leaks connections when a request times out.").node
    graph.findings.store("The database password is rotated every month.")
    again = graph.findings.store("DB connections are never returned to the pool after request timeouts.")
    assert [other.id for other in again.duplicates] == [leak.id]


def test_a_retry_stores_nothing_new_and_is_no_duplicate_of_itself(findings):
    first, second = (findings.store("The pool leaks.", idempotency_key="k") for _ in range(2))
    assert (second.node, second.duplicates) == (first.node, [])
    for other_write in (
        lambda: findings.store("The pool leaks.", severity="high", idempotency_key="k"),
        lambda: findings.reply(first.node, "The pool leaks.", idempotency_key="k"),
    ):
        with pytest.raises(Conflict, match="used for another write"):
            other_write()


def test_a_forgotten_successor_is_no_longer_named(graph, findings):
    old = findings.store("Old.").node
    graph.forget(findings.store("New.", supersedes=old).node)
    assert findings.details(old).finding.superseded_by == ()


def test_the_body_starts_with_the_summary_whichever_is_edited(graph, findings):
    node = findings.store("A long summary, " * 10, details="Details.").node
    assert graph.update(node, title="Short.").body == "Short.\n\nDetails."
    assert graph.update(node, "Other.\n\nMore.").title == "Other."


def test_concurrent_notes_are_all_kept(findings):
    node = findings.store("The pool leaks.").node
    script = """
import sys, loregraph
with loregraph.open() as graph:
    for n in range(10):
        graph.findings.update(sys.argv[1], notes=f"note {sys.argv[2]}{n}")
"""
    processes = [python(script, node.id, name) for name in "ab"]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: findings.update(node, notes=f"note c{n}"), range(10)))
    assert [process.communicate()[1] for process in processes] == ["", ""]
    kept = re.findall(r"note (\w\d)", findings.details(node, 0, 9000).text)
    assert sorted(kept) == [f"{name}{n}" for name in "abc" for n in range(10)]


def test_the_graphs_own_verbs_follow_the_same_rules(graph, findings):
    node = graph.add("The pool leaks.", "finding", tags=["A b"], props={"type": "bug"})
    assert (node.status, node.tags, node.props["type"]) == ("open", ("a-b",), "bug_found")
    with pytest.raises(InvalidInput, match="status must be one of"):
        graph.update(node, status="done")
    with pytest.raises(InvalidInput, match="is not a finding"):
        findings.update(graph.add("A note."), "resolved")
    graph.link(new := findings.store("Newer.").node, "supersedes", node)
    assert graph.get(node).status == "superseded"
    graph.unlink(new, "supersedes", node)
    assert graph.get(node).status == "open"


class Lifecycle(RuleBasedStateMachine):
    """The model of a finding is its status, lifecycle, closure, successors and number of notes."""

    stored = Bundle("stored")

    def __init__(self):
        super().__init__()
        self.graph, self.model = loregraph.open(":memory:"), {}
        self.findings = self.graph.findings

    def teardown(self):
        self.graph.close()

    @rule(target=stored)
    def store(self):
        id = self.findings.store(f"Finding {len(self.model)}").node.id
        self.model[id] = {"status": "open", "lifecycle": "active", "closure": None, "by": set(), "notes": 0}
        return id

    @rule(
        id=stored,
        status=st.sampled_from([None, "open", "disputed", "resolved", "closed", "wont_fix", "archived", "cold"]),
        closure=st.sampled_from([None, "obsolete", "duplicate"]),
    )
    def update(self, id, status, closure):
        new = self.model[id] | {"notes": self.model[id]["notes"] + 1}
        if status:
            new |= (
                {"lifecycle": status} if status in ("archived", "cold") else {"status": status, "lifecycle": "active"}
            )
        is_open = new["status"] in ("open", "disputed") and new["lifecycle"] == "active"
        if closure and is_open:
            with pytest.raises(InvalidInput, match="takes no closure class"):
                self.findings.update(id, status, "Noted.", closure=closure)
            return
        self.findings.update(id, status, "Noted.", closure=closure)
        self.model[id] = new | ({"closure": None, "by": set()} if is_open else {"closure": closure or new["closure"]})

    @rule(id=stored, by=stored)
    def supersede(self, id, by):
        if id == by or self.model[by]["by"]:
            with pytest.raises(InvalidInput):
                self.findings.supersede(id, by)
            return
        self.findings.supersede(id, by)
        self.model[id] |= {"status": "superseded", "by": self.model[id]["by"] | {by}}

    @invariant()
    def reads_agree_with_the_model(self):
        for id, expected in self.model.items():
            read = self.findings.details(id).finding
            closure = None if read.closure == "undeclared" else read.closure
            actual = (
                read.status,
                read.lifecycle,
                closure,
                set(read.superseded_by),
                read.notes.count if read.notes else 0,
            )
            assert actual == tuple(expected.values())
            assert {e.from_id for e in self.graph.related(id).edges if e.to_id == id} == expected["by"]
        listed = {finding.id for finding in self.findings.search(limit=100, view="full").findings}
        assert listed == {id for id, expected in self.model.items() if expected["lifecycle"] == "active"}


TestLifecycle = Lifecycle.TestCase
TestLifecycle.settings = settings(max_examples=25, stateful_step_count=25)


def test_what_is_added_as_a_bug_is_a_finding_of_that_type(graph):
    added = [
        graph.add("The pool leaks.", "bug"),
        graph.add("The pool is mended.", "bug", props={"type": "bug_fix"}),
        graph.add("The pool is blue.", "finding"),
    ]
    assert [(node.kind, node.props["type"]) for node in added] == [
        ("finding", type) for type in ("bug_found", "bug_fix", "note")
    ]
