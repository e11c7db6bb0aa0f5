import os
import random
import re
import shutil

import pytest
from support import git, messages, ref_of, run, write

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


def test_an_ingest_says_once_what_it_has_made_stale(graph, edit):
    note = graph.add("Totals ignore discounts.", about=["total"])
    graph.ingest(write("chat.json", messages("Is `total` right?")))
    found = []
    for code in ("# Sums.\n" + TOTAL, TOTAL.replace("sum", "max"), TOTAL.replace("sum", "max") + "def g(): ...\n", ""):
        found.append(graph.ingest(write("cart.py", code)).stale)
    assert found == [[], [note.id], [], [note.id]]
    write("cart.py", TOTAL.replace("sum", "min"))
    assert '1 node may be out of date now; see "loregraph stale"' in run("ingest", ".").stdout


def test_a_note_says_when_its_function_has_changed_until_it_is_confirmed(graph, edit):
    note = graph.add("Totals ignore discounts.", about=["cart.py::total"])
    edit("import os\n\n# Sums.\n" + TOTAL.replace("sum(prices)", "sum( prices )"))
    assert (states(graph, note), graph.stale()) == ([("cart.py::total", "fresh", None)], [])

    edit(TOTAL.replace("sum", "max"))
    assert states(graph, note) == [("cart.py::total", "changed", "body")]
    assert graph.search("discounts").hits[0].cautions == ("about cart.py::total, which has changed since",)
    assert [stale.node.id for stale in graph.stale()] == [note.id]

    edit(TOTAL.replace("(prices):", "(prices, tax):"))
    assert "(caution: about cart.py::total, whose signature has changed since)" in graph.context("discounts").text

    assert [anchor.state for anchor in graph.confirm(note)] == ["fresh"]
    assert graph.stale() == []
    assert "caution" not in graph.context("discounts").text


@pytest.mark.parametrize("about", ["cart.py", "Cart", "Cart.total"])
def test_a_note_goes_stale_and_is_confirmed_any_number_of_times(graph, edit, about):
    code = "class Cart:\n    def total(self):\n        return {}\n"
    edit(code.format(0))
    note = graph.add("It is signed off.", about=[about])
    for value in (1, 2, 0, 1):
        edit(code.format(value))
        assert f"+        return {value}" in graph.stale()[0].anchors[0].diff
        graph.confirm(note)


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
    assert ([anchor.state for anchor in graph.confirm(note)], graph.anchors(note), graph.stale()) == (["gone"], [], [])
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


def test_a_note_comes_back_with_its_code_after_any_moves_on_a_branch(graph, edit):
    note = graph.add("Totals ignore discounts.", about=["total"])
    edit(renamed := TOTAL.replace("total", "amount"))
    for old, new, code in (("cart.py", "basket.py", renamed), ("basket.py", "cart.py", TOTAL)):
        os.remove(old)
        edit(code, new)
    assert states(graph, note) == [("cart.py::total", "fresh", None)]


def test_an_update_leaves_the_named_anchors_to_the_text(graph, edit):
    edit("def fee(): ...\n", "fee.py")
    note = graph.add("`total` adds `fee`.", about=["fee"])
    edit("def total(): ...\n", "other.py")
    graph.update(note, about=[])
    assert sorted(ref for ref, *_ in states(graph, note)) == ["cart.py::total", "fee.py::fee"]
    graph.update(note, "Nothing is named.")
    assert states(graph, note) == []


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


def test_a_name_that_a_turn_has_mentioned_still_means_its_symbol(graph, edit):
    graph.memory.record(messages("Look at `total` first."), "talk")
    note = graph.add("It ignores discounts.", about=["total"])
    assert states(graph, note) == [("cart.py::total", "fresh", None)]
    assert [one.kind for one in graph.explorer.suggest("total").names] == ["function"]


def test_a_changed_anchor_shows_the_lines_that_differ_from_those_it_was_made_to(graph, edit):
    note = graph.add("Totals ignore discounts.", about=["cart.py::total"])
    for word in ("max", "min"):
        edit(TOTAL.replace("sum", word))
    first, second = TOTAL.splitlines()
    assert graph.stale()[0].anchors[0].diff == f" {first}\n-{second}\n+{second.replace('sum', 'min')}"
    assert graph.anchors(note) == graph.stale()[0].anchors
    assert len(graph.history("cart.py::total")) == 2


@pytest.mark.one_store
@pytest.mark.parametrize("way", ["about", "named", "linked", "updated", "new"])
def test_a_note_that_is_written_after_an_edit_is_about_the_edited_code(graph, edit, way):
    earlier = graph.add("It sums.", about=["total"])
    write("cart.py", TOTAL.replace("sum", "max") + "def fresh(): ...\n")
    about = {"about": ["total"], "new": ["fresh"]}.get(way, ())
    note = graph.add("`total` takes the dearest." if way == "named" else "The dearest.", about=about)
    if way == "linked":
        graph.link(note, "about", "total")
    if way == "updated":
        graph.update(note, "`total` takes the dearest.")
    graph.ingest(".")
    assert [anchor.state for anchor in graph.anchors(note)] == ["fresh"]
    assert [stale.node for stale in graph.stale()] == [earlier]


@pytest.mark.one_store
def test_a_projects_graph_never_reads_outside_the_project_unasked(graph, tmp_path):
    graph.ingest(write(tmp_path / "elsewhere/a.py", "def old(): ...\n").parent)
    write(tmp_path / "elsewhere/a.py", "def new(): ...\n")
    with pytest.raises(loregraph.NotFound):
        graph.add("It is new.", about=["new"])


@pytest.mark.parametrize("query", ["I am about to change `total`", "what should I know before editing cart.py?"])
def test_what_is_known_about_code_comes_with_it_whatever_its_words(graph, edit, query):
    known = [graph.add(f"Finance has signed this {kind} off.", kind, about=["total"]) for kind in ("decision", "skill")]
    graph.add("Legal has signed that off.")
    for context in (graph.context(query), graph.memory.recall(query, "talk")):
        assert graph.get(context.sources[0]).source.path == "cart.py"
        assert {id for id in context.sources if graph.get(id).origin == "stated"} == {node.id for node in known}


def test_what_is_made_from_turns_waits_for_nobodys_review(graph, edit):
    graph.memory.record(messages("TODO: fix the rounding in `total`."), "talk")
    edit(TOTAL.replace("sum", "max"))
    assert (graph.stale(), len(graph.stale(["task"]))) == ([], 1)


@pytest.mark.one_store
def test_the_command_line_says_what_a_note_is_about_and_what_it_could_not_anchor(graph, edit):
    edit("class A:\n    def run(self): ...\nclass B:\n    def run(self): ...\n", "jobs.py")
    told = run("add", "`total` is slow in `run`.", "--title", "Slow").stderr
    assert re.match(
        r'about: cart.py::total\nnote: "run" names 2 symbols; to anchor it, write one such as jobs.py::', told
    )
    edit(TOTAL.replace("sum", "max"))
    assert "caution: about cart.py::total, which has changed since" in run("get", "Slow").stderr


def test_an_update_replaces_the_given_anchors_and_keeps_the_named_ones(graph, edit):
    def about():
        return {(anchor.target.title, anchor.state) for anchor in graph.anchors(note)}

    edit("def old(): ...\ndef new(): return 1\n", "jobs.py")
    note = graph.add("`total` is slow.", about=["jobs.py::old", "cart.py::total"])
    edit("def new(): return 1\n", "jobs.py")
    with pytest.raises(loregraph.NotFound):
        graph.update(note, "`total` is quick.", about=["jobs.py::newer"])
    assert (graph.get(note), about()) == (note, {("total", "fresh"), ("old", "gone")})
    assert graph.update(note, about=["jobs.py::new"]) == note
    assert about() == {("total", "fresh"), ("new", "fresh")}
    graph.update(note, "`total` is quick.", about=[])
    assert (graph.get(note).revision, about()) == (2, {("total", "fresh")})


@pytest.mark.one_store
def test_a_path_in_a_note_is_pointed_out_until_the_note_is_about_that_file(graph, edit):
    told = run("add", "Sums are at cart.py:2, not in `absent.py`.", "--title", "Sums").stderr
    assert told == 'note: a path makes no anchor; to be told when "cart.py" changes, give that as about\n'
    assert run("update", "Sums", "--about", "cart.py::total").stderr == "about: cart.py::total\n"
    assert run("update", "Sums", "--about", "").stderr == told


@pytest.mark.one_store
@pytest.mark.parametrize("words", [("findings", "store"), ("skills", "add", "Sum up")])
def test_findings_and_skills_say_what_they_are_about_too(graph, edit, words):
    edit("class A:\n    def run(self): ...\nclass B:\n    def run(self): ...\n", "jobs.py")
    told = run(*words, "`total` is slow in `run`.").stderr
    assert told.startswith('about: cart.py::total\nnote: "run" names 2 symbols')


@pytest.mark.parametrize(
    ("ref", "advice"),
    [
        ("shop/sesions.py", 'did you mean "shop/sessions.py"'),
        ("./shop/", "it is a folder"),
        ("pyproject.toml", "it has not been ingested"),
    ],
)
def test_a_path_that_is_no_node_is_told_why(graph, edit, ref, advice):
    edit("def save(): ...\n", "shop/sessions.py")
    with pytest.raises(loregraph.NotFound, match=advice):
        graph.add("It is slow.", about=[ref])


LONG = "def total(prices):\n" + "".join(f"    step_{n}(prices)\n" for n in range(6))


def test_what_is_moved_and_edited_at_once_takes_its_anchors_along_and_back(graph, edit):
    edit("import tax\n" + LONG)
    note = graph.add("It is signed off.", about=["total", "cart.py"])
    for old, new, code, state in (
        ("cart.py", "shop/cart.py", "from . import tax\n" + LONG.replace("step_5", "last"), "changed"),
        ("shop/cart.py", "cart.py", "import tax\n" + LONG, "fresh"),
    ):
        os.remove(old)
        edit(code, new)
        assert {(ref, found) for ref, found, _ in states(graph, note)} == {(new, state), (f"{new}::total", state)}
        anchor = next(anchor for anchor in graph.anchors(note) if anchor.target.kind == "function")
        assert ("-    step_5(prices)\n+    last(prices)" in anchor.diff) == (state == "changed")
        assert anchor.was == ("cart.py::total" if state == "changed" else None)


def test_a_diff_outlasts_a_later_move_and_further_edits(graph, edit):
    edit(LONG)
    note = graph.add("It is signed off.", about=["total"])
    edit(LONG.replace("step_5", "last"))
    os.remove("cart.py")
    for word in ("last", "final"):
        edit(LONG.replace("step_5", word), "sums.py")
        assert f"-    step_5(prices)\n+    {word}(prices)" in graph.anchors(note)[0].diff
        graph.add(f"It ends with {word}.", about=["total"])


def test_a_new_namesake_with_other_lines_is_not_taken_for_what_has_gone(graph, edit):
    edit(LONG)
    note = graph.add("It is signed off.", about=["total"])
    os.remove("cart.py")
    edit(LONG.replace("step", "leap"), "other.py")
    assert states(graph, note) == [("cart.py::total", "gone", None)]


def test_the_diff_of_a_class_has_the_lines_of_its_methods_even_after_its_file_was_away(graph, edit):
    code = "class Cart:\n    def total(self):\n        return 1\n"
    edit(code)
    note = graph.add("It is signed off.", about=["Cart"])
    edit(None)
    edit(code.replace("return 1", "check()\n        return 1"))
    assert re.findall(r"(?m)^[-+].*", graph.anchors(note)[0].diff) == ["+        check()"]


def test_a_caution_gives_the_old_name_and_a_method_may_be_named_through_its_prototype(graph, edit):
    edit("function Reply () {}\nReply.prototype.send = function (a) { return a }\n", "reply.js")
    graph.add("Mind `Reply.prototype.send`.")
    edit("function Reply () {}\nReply.prototype.emit = function (a) { return a }\n", "reply.js")
    assert graph.search("mind").hits[0].cautions == ("about reply.js::Reply.emit, which was reply.js::Reply.send",)


@pytest.mark.one_store
def test_a_name_of_new_code_and_a_confirmation_are_of_what_is_on_disk(graph, edit):
    write("fee.py", "def fee(): return 2\n")
    note = graph.add("`fee` is small.")
    edit("def fee(): return 7\n", "fee.py")
    assert states(graph, note) == [("fee.py::fee", "changed", "body")]
    write("fee.py", "def fee(): return 8\n")
    graph.confirm(note)
    graph.ingest(".")
    assert graph.stale() == []


@pytest.mark.one_store
def test_each_worktree_anchors_to_its_own_code_and_a_folder_may_vanish(graph, tmp_path, project):
    git("init"), write("lib/a.py", "def f(): return 1\n"), git("add", "lib"), git("commit", "-m", "First")
    graph.ingest("lib")
    git("worktree", "add", str(linked := tmp_path / "linked"))
    write(linked / "lib/a.py", "def f(): return 1\ndef new(): ...\n")
    run("add", "It is new.", "--about", "new", cwd=linked)
    run("ingest", "lib", cwd=linked)
    write("lib/a.py", "def f(): return 2\n")
    note = graph.add("It is two.", about=["f"])
    assert "return 2" in graph.anchors(note)[0].target.body
    shutil.rmtree("lib")
    assert [anchor.state for anchor in graph.confirm(note)] == ["gone"]


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.one_store) for n in range(1, 4))])
def test_after_any_run_of_edits_and_confirmations_just_the_outdated_notes_are_stale(graph, edit, seed):
    code = "LIMIT = {}\nclass Cart:\n    TAX = {}\n    def total(self): return {}\ndef fee(): return {}\n# {}\n"
    covered = {"LIMIT": [0], "Cart.TAX": [1], "Cart.total": [2], "Cart": [1, 2], "fee": [3], "cart.py": [0, 1, 2, 3]}
    chance, values, notes = random.Random(seed), [0] * 5, {}

    def seen(ref):
        return ref, [values[at] for at in covered[ref]]

    for _ in range(40):
        if chance.random() < 0.15:
            edit(None)
        values[chance.randrange(5)] = chance.randrange(3)
        edit(code.format(*values))
        ref, id = chance.choice(list(covered)), chance.choice([None, None, *notes])
        if id is None:
            notes[graph.add("It is signed off.", about=[ref]).id] = seen(ref)
        elif chance.random() < 0.5:
            notes[graph.update(id, about=[ref]).id] = seen(ref)
        else:
            graph.confirm(id)
            notes[id] = seen(notes[id][0])
        stale = {one.node.id for one in graph.stale() if one.anchors[0].diff}
        assert stale == {id for id, then in notes.items() if then != seen(then[0])}
