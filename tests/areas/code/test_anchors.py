import os

import pytest
from support import messages, ref_of, write

import loregraph

TOTAL = "def total(prices):\n    return sum(prices) if prices else total([0])\n"


@pytest.fixture
def edit(graph):
    def to(code, path="cart.py"):
        os.remove(path) if code is None else write(path, code)
        graph.ingest(".")

    to(TOTAL)
    return to


def states(graph, note):
    return [(ref_of(anchor.target), anchor.state, anchor.change) for anchor in graph.anchors(note)]


def test_a_note_says_when_its_function_has_changed_until_it_is_confirmed(graph, edit):
    note = graph.add("Totals ignore discounts.", about=["cart.py::total"])
    edit("import os\n\n# Sums.\n" + TOTAL.replace("sum(prices)", "sum( prices )"))
    assert (states(graph, note), graph.stale()) == ([("cart.py::total", "fresh", None)], [])

    edit(TOTAL.replace("sum", "max"))
    assert states(graph, note) == [("cart.py::total", "changed", "body")]
    assert graph.search("discounts").hits[0].flags == ("about cart.py::total, which has changed since",)
    assert [stale.node.id for stale in graph.stale()] == [note.id]

    edit(TOTAL.replace("(prices):", "(prices, tax):"))
    assert "(caution: about cart.py::total, whose signature has changed since)" in graph.context("discounts").text

    assert [anchor.state for anchor in graph.confirm(note)] == ["fresh"]
    assert graph.stale() == []
    assert "caution" not in graph.context("discounts").text


def test_a_note_outlives_its_function_and_is_fresh_when_that_is_back(graph, edit):
    note = graph.add("Totals ignore discounts.", about=["total"])
    edit("def other(): ...\n")
    assert states(graph, note) == [("cart.py::total", "gone", None)]
    assert (graph.code.find("total"), len(graph.stale())) == ([], 1)
    with pytest.raises(loregraph.NotFound, match="is gone"):
        graph.code.callers("total")
    edit(TOTAL)
    assert states(graph, note) == [("cart.py::total", "fresh", None)]
    edit(None)
    assert (graph.confirm(note), graph.stale()) == ([], [])
    with pytest.raises(loregraph.NotFound):
        graph.get("cart.py::total")


@pytest.mark.parametrize(
    ("steps", "place"),
    [
        ([(TOTAL.replace("total", "amount"), "cart.py")], "cart.py::amount"),
        ([(None, "cart.py"), (TOTAL, "basket.py")], "basket.py::total"),
        ([(TOTAL, "basket.py"), ("", "cart.py")], "basket.py::total"),
        ([("class Cart:\n " + TOTAL.replace("\n ", "\n  "), "cart.py")], "cart.py::Cart.total"),
    ],
    ids=["renamed", "cut and pasted", "copied and deleted", "moved into a class"],
)
def test_a_rename_carries_the_note_along(graph, edit, steps, place):
    note = graph.add("Totals ignore discounts.", about=["total"])
    for step in steps:
        edit(*step)
    assert states(graph, note) == [(place, "moved", None)]
    assert graph.stale() == []
    write("basket.py", "")
    edit(TOTAL)
    assert states(graph, note) == [("cart.py::total", "fresh", None)]


def test_the_methods_of_a_renamed_class_are_told_apart_by_their_names(graph, edit):
    edit("class A:\n    def m(self): pass\n    def n(self): pass\n")
    note = graph.add("About both.", about=["A.n", "A"])
    edit("class B:\n    def m(self): pass\n    def n(self): pass\n")
    assert sorted(states(graph, note)) == [("cart.py::B", "moved", None), ("cart.py::B.n", "moved", None)]


def test_code_that_is_alike_by_chance_does_not_take_the_note(graph, edit):
    edit("def a(): pass\ndef twin(): pass\n")
    note = graph.add("About a.", about=["a"])
    edit("def twin(): pass\n")
    edit("def unrelated(): pass\n", "other.py")
    assert states(graph, note) == [("cart.py::a", "gone", None)]


@pytest.mark.parametrize(
    ("text", "anchored"),
    [
        ("`total` rounds.", ["cart.py::total"]),
        ("See cart.py::total.", ["cart.py::total"]),
        ("Is it (cart.py::Cart.load)?", ["cart.py::Cart.load"]),
        ("Call `cart.total([1])` or `Cart.load()`.", ["cart.py::Cart.load", "cart.py::total"]),
        ("`io.py::load` is slow.", ["io.py::load"]),
        ("`load` is slow.", []),
        ("The total of `json.load` and `Total`.", []),
        ("```\n`total`\n```", []),
    ],
)
def test_a_text_is_anchored_to_the_symbols_that_it_names_without_doubt(graph, edit, text, anchored):
    edit(TOTAL + "class Cart:\n    def load(self): ...\n")
    edit("def load(): ...", "io.py")
    assert sorted(ref for ref, *_ in states(graph, graph.add(text))) == anchored


def test_a_named_anchor_follows_the_text_and_respects_an_unlink(graph, edit):
    note = graph.add("`total` calls `fee`.")
    edit(TOTAL.replace("sum", "max") + "def fee(): ...\n")
    assert sorted(states(graph, note)) == [("cart.py::fee", "fresh", None), ("cart.py::total", "changed", "body")]
    graph.update(note, body="`total` no longer calls it.")
    assert states(graph, note) == [("cart.py::total", "changed", "body")]
    graph.unlink(note, "about", "total")
    graph.update(note, body="`total` is fine.")
    edit(TOTAL)
    assert states(graph, note) == []


def test_a_turn_is_flagged_like_a_note_but_listed_only_by_its_kind(graph):
    write("a.json", messages("Remember that `total` ignores discounts."))
    write("cart.py", TOTAL)
    graph.ingest(".")
    write("cart.py", TOTAL.replace("sum", "max"))
    graph.ingest(".")
    assert "which has changed since" in graph.context("what ignores discounts?").text
    assert (graph.stale(), len(graph.stale(["turn"]))) == ([], 1)


def test_a_note_keeps_its_title_as_a_ref_beside_a_symbol_of_that_name(graph, edit):
    note = graph.add("What we owe.", title="total")
    assert graph.get("total").id == note.id
    assert graph.code.outline("total") == []
    assert graph.related(graph.add("See [[total]].")).nodes[1].id == note.id


def test_an_ambiguous_or_misspelt_symbol_is_an_error_that_helps(graph, edit):
    edit(TOTAL, "other.py")
    with pytest.raises(loregraph.InvalidInput, match=r"ambiguous.*cart\.py::total.*other\.py::total"):
        graph.get("total")
    with pytest.raises(loregraph.NotFound, match='did you mean "total"'):
        graph.code.callers("cart.py::totl")
    with pytest.raises(loregraph.NotFound, match=r'did you mean "project:cart\.py::total"'):
        graph.code.callers("carts.py::total")


@pytest.mark.parametrize(
    ("before", "ref", "later"),
    [
        ("class Pool:\n    def close(self): pass\n", "Pool.close", "class Window:\n    def close(self): pass\n"),
        ("def is_admin(): return False\n", "is_admin", "def is_empty(): return False\n"),
        ("'Only a docstring.'\n", "cart.py", ""),
    ],
)
def test_a_note_does_not_pass_to_what_turns_up_later_and_looks_the_same(graph, edit, before, ref, later):
    edit(before)
    note = graph.add("A note.", about=[ref])
    edit(None)
    edit(later, "other.py")
    assert [state for _, state, _ in states(graph, note)] == ["gone"]


def test_a_class_that_uses_its_own_name_is_followed_through_a_rename(graph, edit):
    code = "class Old:\n    def copy(self) -> 'Old':\n        return Old(Older)\n"
    edit(code)
    note = graph.add("`Old` and `Old.copy` are cheap.")
    edit(code.replace("Old", "New").replace("Newer", "Older"))
    assert sorted(states(graph, note)) == [("cart.py::New", "moved", None), ("cart.py::New.copy", "moved", None)]


def test_an_anchor_that_was_asked_for_outlasts_the_name_in_the_text(graph, edit):
    note = graph.add("Mind `total`.", about=["total"])
    graph.update(note, body="Mind it.")
    assert states(graph, note) == [("cart.py::total", "fresh", None)]
