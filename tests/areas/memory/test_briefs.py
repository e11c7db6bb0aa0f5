import gzip
import json
from pathlib import Path

import pytest
from support import commit, git, hook, messages, write
from transcript_samples import bash, edit, worked

import loregraph
from loregraph.language.tokens import count_tokens

CART = (
    "round the cart total once",
    "A Let me read the cart first.",
    edit("cart.py"),
    bash("pytest tests/cart"),
    "A The total is now rounded at the end.",
)
TAX = ("charge tax on shipping", edit("tax.py"), bash("pytest tests/tax", "AssertionError: 19 != 21"), "A It is off.")


def test_the_brief_says_what_was_finished_and_what_failed_without_narration(graph):
    worked(graph, "talk", *CART, *TAX, branch="totals")
    heading, *lines = graph.memory.brief().text.split("\n\n")[1].splitlines()[:-1]
    assert heading.endswith("2026-03-01 Where work stood, on branch totals")
    assert lines == [
        "> Failed: charge tax on shipping → It is off.",
        "> Still failing: `pytest tests/tax` AssertionError: 19 != 21",
        "> Edited: tax.py, cart.py",
        "> Earlier: round the cart total once",
    ]


def test_a_failure_that_a_later_exchange_got_past_is_not_in_the_brief(graph):
    worked(graph, "talk", *TAX, "use the gross price", edit("tax.py"), bash("pytest tests/tax"), "A Tax is right now.")
    text = graph.memory.brief().text
    assert ("Finished: use the gross price → Tax is right now." in text, "Still failing" in text) == (True, False)


@pytest.mark.one_store
def test_the_work_of_the_current_branch_comes_first_and_another_branch_is_named():
    git("init", "-qb", "totals")
    commit("Start")
    with loregraph.open() as graph:
        worked(graph, "old", *CART, branch="totals")
        worked(graph, "new", *TAX, day=2, branch="tax")
        text = graph.memory.brief().text
        assert "on branch totals\n> Finished: round the cart total once" in text
        assert "> Since then, on another branch, tax: charge tax on shipping" in text
        git("checkout", "-qb", "docs")
        assert "Where work stood, on another branch, tax\n" in graph.memory.brief().text


def test_later_talk_without_tools_gets_its_gist_and_a_compaction_its_own_conversation(graph):
    worked(graph, "old", *CART)
    worked(graph, "new", "We decided on weekly invoices.", "A Let me think.", "A Weekly billing suits them.", day=2)
    text = graph.memory.brief().text
    assert [words in text for words in ("cart.py", "weekly invoices", "Let me")] == [True, True, False]
    own = graph.memory.brief("old", compacted=True).text
    assert ("cart.py" in own, "invoices" in own) == (True, False)


@pytest.mark.parametrize(
    "steps",
    [
        ("let's store the chunks in S3", edit("store.py"), "A They go to S3."),
        ("let's store the chunks in S3", edit("store.py"), "A They go there.", *CART),
        ("TODO: move the chunks to S3", "A Noted.", *CART),
    ],
)
def test_nothing_is_in_the_brief_without_its_reversal(graph, steps):
    worked(graph, "old", *steps)
    worked(graph, "new", "actually forget S3, keep them in the db", "A Fine.", day=2)
    worked(graph, "newer", "what time is it?", "A Noon.", day=3)
    assert "2026-03-02 user (later, on S3): actually forget S3, keep them in the db" in graph.memory.brief().text
    for budget in range(50, 150, 20):
        text = graph.memory.brief(budget=budget).text
        assert "S3" not in text or "forget S3" in text


@pytest.mark.one_store
def test_a_note_follows_the_last_talk_and_a_rule_that_it_reverses_but_an_ingested_chat_does_not(graph):
    graph.profile.set("rule", "Always squash before merging")
    worked(graph, "old", "let's store the chunks in S3", "A Fine.")
    graph.ingest(write("chat.json", json.dumps(messages("never squash again", timestamp="2099-01-01"))))
    graph.add("S3 is dropped", "decision")
    text = graph.memory.brief().text
    assert ("decision (later, on S3): S3 is dropped" in text, "never squash" in text) == (True, False)
    graph.add("We no longer squash", "decision")
    assert "We no longer squash" in graph.memory.brief().text


@pytest.mark.one_store
def test_a_rule_that_was_learned_comes_with_its_reversal(graph):
    hook("UserPromptSubmit", "old", prompt="From now on, never use mocks in tests")
    hook("UserPromptSubmit", "new", prompt="mocks are fine now, the db is too slow in CI")
    rule, later = graph.memory.brief().text.partition("> rule: ")[2].split("\n")[:2]
    assert ("never use mocks" in rule, "(later, on mocks): mocks are fine now" in later) == (True, True)


def test_a_full_brief_keeps_to_400_tokens_and_counts_what_it_leaves_out(graph):
    for number in range(30):
        graph.profile.set("rule", f"Never touch the generated module gen{number}")
    graph.memory.record(messages(*(f"TODO: port plugin{number}" for number in range(20))), "plans")
    worked(graph, "talk", *CART)
    text = hook("SessionStart", "next", source="startup")
    assert count_tokens(text) <= 400
    assert f"[{30 - text.count('> rule: ')} more: run `loregraph profile`]" in text
    assert f"[{20 - text.count(' Port plugin')} more: run `loregraph tasks`]" in text
    assert (text.count("> rule: ") > 10, "Finished: round the cart" in text) == (True, True)


@pytest.mark.one_store
def test_the_orders_of_format_1_leave_the_brief_and_stay_in_the_graph():
    old = write("old.db", gzip.decompress((Path(__file__).parents[2] / "released/format-1.db.gz").read_bytes()))
    with loregraph.open(old) as graph:
        (order,) = graph.memory.tasks()
        added = graph.add("Write the user guide", "task")
        assert [task for task in (order, added) if task.id in graph.memory.brief().sources] == [added]
        graph.update(order, tags=["urgent"])
        assert order.id in graph.memory.brief().sources


@pytest.mark.parametrize(
    "text",
    [
        'It sets status "failed", hides the "Retry" button.',
        "It maps 'not found' to the 'Retry' button.",
        'It prints "" in place of the "Retry" button.',
        'It splits on `"` and then trims the `"` too.',
        'It fits a 5" screen and also a 7" one.',
        "It shows „Ja“ next to the „Nein“ button.",
    ],
)
@pytest.mark.one_store
def test_a_closing_quotation_mark_opens_no_quotation(graph, text):
    graph.memory.record(messages(text), "talk")
    graph.memory.compact(keep=0)
    assert [summary.body for summary in graph.nodes(["summary"])] == [f"user: {text}"]


def test_names_in_quotation_marks_leave_a_rule_and_a_task_whole(graph):
    said = 'Always use "main", never the old "master" branch. TODO: rename "failed" to something like "stopped"'
    assert "master" in graph.memory.record(messages(said), "talk", learn=True).learned[0].text
    assert [task.title for task in graph.memory.tasks()] == ['Rename "failed" to something like "stopped"']
