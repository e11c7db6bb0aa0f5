import os
from datetime import UTC, datetime
from functools import partial

import pytest
from support import bodies, messages, stored_anywhere, write

import loregraph
from loregraph import Conflict, Denied, InvalidInput, NotFound


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


def test_what_is_added_reads_back_after_reopening():
    with loregraph.open(author="ann") as graph:
        node = graph.add(
            "We deploy on Fridays.", "decision", tags=["ops", "ops"], props={"n": 1}, occurred_at="2026-03-14"
        )
    with loregraph.open() as graph:
        assert graph.get(node.id) == node
    assert (node.title, node.tags, node.author, node.origin) == ("We deploy on Fridays.", ("ops",), "ann", "stated")
    assert node.date == datetime(2026, 3, 14, tzinfo=UTC)


def test_an_update_keeps_what_it_does_not_name_and_the_earlier_revision(graph):
    first = graph.add("Fridays", title="Deploy day", tags=["ops"], props={"a": 1, "b": 2})
    second = graph.update(first, body="Thursdays", props={"b": None, "c": 3})
    assert (second.title, second.tags, second.props, second.revision) == ("Deploy day", ("ops",), {"a": 1, "c": 3}, 2)
    assert graph.history(first) == [first, second]
    assert (bodies(graph.search("Thursdays")), bodies(graph.search("Fridays"))) == (["Thursdays"], [])


def test_a_title_that_came_from_the_body_follows_it(graph):
    assert graph.update(graph.add("Use Redis"), body="Use Valkey").title == "Use Valkey"


def test_an_edit_of_a_stale_revision_is_a_conflict_but_its_retry_is_not(graph):
    node = graph.add("one")
    second = graph.update(node, body="two", expected_revision=1)
    assert graph.update(node, body="two", expected_revision=1) == second
    with pytest.raises(Conflict, match="at revision 2"):
        graph.update(node, body="three", expected_revision=1)
    assert graph.get(node) == second


def test_a_retry_does_not_bring_back_what_was_forgotten(graph):
    graph.forget(graph.add("once", idempotency_key="k"))
    with pytest.raises(Conflict, match='key "k" stored is forgotten'):
        graph.add("once", idempotency_key="k")


def test_a_retried_add_stores_once(graph):
    node = graph.add("once", idempotency_key="k")
    assert graph.add("once", idempotency_key="k") == node
    for other in ({"title": "t"}, {"about": [node]}, {"aliases": ["a"]}, {"occurred_at": "2024-01-01"}):
        with pytest.raises(Conflict, match="used for another write"):
            graph.add("once", idempotency_key="k", **other)
    assert list(graph.nodes()) == [node]


ADDITIONS = {
    "add": lambda graph, text: partial(graph.add, text),
    "record": lambda graph, text: partial(graph.memory.record, [{"role": "user", "content": text}], "talk"),
    "note": lambda graph, text: partial(graph.findings.note, text),
    "trace": lambda graph, text: partial(graph.skills.trace, text, "talk"),
    "submit": lambda graph, text: partial(graph.skills.submit, text),
    "feedback": lambda graph, text: partial(graph.skills.feedback, "Deploy", "works", text),
    "reflect": lambda graph, text: partial(graph.experience.reflect, text),
    "goal": lambda graph, text: partial(graph.experience.goal, text),
    "policy": lambda graph, text: partial(graph.experience.policy, text),
    "procedure": lambda graph, text: partial(graph.experience.procedure, "Steps", [text]),
}


def test_every_addition_is_stored_once_under_its_key_and_refuses_that_key_for_another(graph):
    graph.add("Push the tag.", "skill", "Deploy")
    for key, addition in ADDITIONS.items():
        addition(graph, "one")(idempotency_key=key)
        stored = graph.stats().kinds
        addition(graph, "one")(idempotency_key=key)
        with pytest.raises(Conflict, match="used for another write"):
            addition(graph, "two")(idempotency_key=key)
        assert graph.stats().kinds == stored, key


def test_other_words_under_a_known_message_id_are_never_dropped_or_swapped_silently(graph):
    for text in ("one", "two"):
        recorded = graph.memory.record([{"role": "user", "content": text, "id": 1}], "talk")
        graph.ingest(write(f"{text}.json", {"id": "c", "messages": [{"role": "user", "content": "zero", "id": 1}]}))
    assert recorded.warnings == [f'not stored, because {recorded.turns[0].id} has the id "1" and other words']
    other = write("other.json", {"id": "c", "messages": [{"role": "user", "content": "three", "id": 1}]})
    graph.ingest(other)
    assert sorted(turn.body for turn in graph.nodes(["turn"])) == ["one", "three", "zero"]


def test_a_file_that_revises_the_turn_of_another_says_so(graph):
    def chat(name, text):
        said = [{"role": "user", "content": words, "id": n} for n, words in enumerate(("Hello there.", text))]
        return write(name, {"id": "3f2b8c1e-5a47-4d09-9c63-7e1f0a2b4d58", "messages": said})

    graph.ingest(chat("one.json", "We deploy on Monday."))
    warnings = graph.ingest(chat("two.json", "We deploy on Friday.")).warnings
    assert warnings[0].startswith("two.json has the ids of turns in project:one.json")


def test_a_hidden_turn_stays_hidden_when_its_conversation_is_archived_and_brought_back(graph):
    turn, _ = graph.memory.record(messages("private words", "public words"), "talk").turns
    graph.update(turn, lifecycle="cold")
    for lifecycle, found in (("archived", 1), ("active", 1), ("cold", 0)):
        graph.update("talk", lifecycle=lifecycle)
        assert bodies(graph.search("words")) == ["public words"] * found


def test_a_status_follows_its_file_through_renames(graph):
    graph.ingest(write("a.md", "How we deploy."))
    graph.update("a.md", status="reviewed")
    for old, new in (("a.md", "b.md"), ("b.md", "c.md")):
        os.rename(old, new)
        graph.ingest(".")
        assert graph.get(new).status == "reviewed"


def test_nobody_writes_under_the_name_of_what_is_done_automatically(monkeypatch):
    with pytest.raises(InvalidInput, match="done automatically"):
        loregraph.open(author="Loregraph")
    monkeypatch.delenv("LOREGRAPH_AUTHOR", raising=False)
    monkeypatch.setenv("LOGNAME", "loregraph")
    with loregraph.open(":memory:") as graph:
        assert graph.add("Mine.").author == "user"


def test_an_extracted_node_is_edited_in_its_file_but_keeps_its_lifecycle(graph):
    write("a.md", "first")
    graph.ingest(".")
    with pytest.raises(Denied, match=r"project:a\.md"):
        graph.update("a.md", body="other")
    graph.update("a.md", lifecycle="archived")
    write("a.md", "second")
    graph.ingest(".")
    assert (bodies(graph.search("second")), bodies(graph.search("second", archived=True))) == ([], ["second"])


def test_a_kind_includes_its_subkinds(graph):
    nodes = [graph.add("text", kind) for kind in ("note", "decision", "system")]
    assert list(graph.nodes(["note"])) == nodes[:2]
    assert list(graph.nodes(kinds="entity")) == nodes[2:]


def test_secrets_are_masked_in_every_field(graph, project):
    key = "ghp_" + "a1B2" * 9
    node = graph.add(f"key {key}", title=key, tags=[key], aliases=[key], props={"a": [key], "password": "tr0ub4dor"})
    assert (node.body, node.props) == ("key [masked]", {"a": ["[masked]"], "password": "[masked]"})
    assert not stored_anywhere("a1b2a1b2")


def test_nul_and_lone_surrogates_are_stored_as_replacement_characters(graph):
    node = graph.add("left\0right \ud83d end", props={"k\udc80": "\0"})
    assert graph.get(node).body == "left\ufffdright \ufffd end"
    assert bodies(graph.search("right \ud83d\0")) == [node.body]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"body": " \n"}, "blank"),
        ({"body": 7}, "body must be text, not int"),
        ({"body": "x" * 16_000_001}, "the limit is 16,000,000"),
        ({"kind": "notee"}, 'no kind "notee"; did you mean "note"'),
        ({"title": "x" * 1001}, "the limit is 1,000"),
        ({"tags": [str(n) for n in range(101)]}, "the limit is 100"),
        ({"tags": [3]}, "must be text"),
        ({"props": [1]}, "must be a mapping"),
        ({"props": {"a": float("nan")}}, "plain JSON"),
        ({"props": nested(5000)}, "nested more than 100"),
        ({"occurred_at": "soon"}, "not a date"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_stores_nothing(graph, arguments, cause):
    with pytest.raises(InvalidInput, match=cause):
        graph.add(**{"body": "text"} | arguments)
    assert graph.stats().nodes == 0


def test_an_add_about_nothing_known_stores_nothing(graph):
    with pytest.raises(NotFound):
        graph.add("text", about=["missing"])
    assert graph.stats().nodes == 0


def test_true_is_not_one(graph):
    assert graph.update(graph.add("text", props={"a": 1}), props={"a": True}).props["a"] is True
