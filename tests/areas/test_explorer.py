import random
from pathlib import Path

import pytest
from support import messages, run, write, write_files

from loregraph import InvalidInput


def modules(graph, folders, files):
    """In each folder, every file calls the first one and its neighbour."""
    for folder in folders:
        for at in range(files):
            calls = "".join(f"from {folder}.m{other} import f{other}\n" for other in {0, at // 2} - {at})
            write(f"{folder}/m{at}.py", f"{calls}def f{at}(): f0(); f{at // 2}()\n")
    graph.ingest(".")


def total(picture):
    return sum(sum(dot.holds.values()) + (not dot.group) for dot in picture.dots) + picture.omitted


def test_a_small_graph_is_shown_whole_and_kinds_can_be_left_out(graph):
    graph.ingest(write("a.py", "def f(): ..."))
    graph.add("Mind `f`.")
    picture = graph.explorer.picture()
    titles = [dot.title for dot in picture.dots]
    assert {f"{titles[a]} {name} {titles[b]}" for a, b, _, name in picture.lines} == {
        "f part_of a.py",
        "Mind `f`. about f",
    }
    without = graph.explorer.picture(without=["function"])
    assert ([dot.kind for dot in without.dots], without.lines, len(without.legend)) == (["file", "note"], [], 3)
    with pytest.raises(InvalidInput, match='did you mean "function"'):
        graph.explorer.picture(without=["functoin"])


def test_a_large_graph_opens_on_its_communities_and_a_link_to_one_outlasts_changes(graph):
    modules(graph, ["billing", "mail", "search"], 30)
    top = graph.explorer.picture()
    assert sorted((dot.title, dot.holds) for dot in top.dots) == [
        (name, {"file": 30, "function": 30}) for name in ("billing", "mail", "search")
    ]
    mail = next(dot.id for dot in top.dots if dot.title == "mail")
    graph.add("Unrelated.")
    opened = graph.explorer.picture([mail])
    files = [dot for dot in opened.dots if dot.within == mail]
    assert (opened.opened, {dot.title for dot in files}) == ({mail: "mail"}, {f"mail/m{at}.py" for at in range(30)})
    assert [dot.kind for dot in graph.explorer.picture([mail, files[0].id]).dots].count("function") == 1
    best = graph.explorer.picture(folded=False, limit=6)
    assert ({dot.title.rpartition("/")[2] for dot in best.dots}, best.omitted) == ({"m0.py", "f0"}, 175)


@pytest.mark.one_store
@pytest.mark.parametrize("seed", range(3))
def test_however_it_is_unfolded_a_picture_accounts_for_each_node_once_and_stays_sparse(graph, seed):
    chance = random.Random(seed)
    for at in range(150):
        links = " ".join(f"[[p{chance.randrange(150)}]]" for _ in range(chance.randrange(1 + 6 * seed)))
        write(f"wiki/p{at}.md", f"Page. {links}")
    write("talk.json", messages(*(f"m{at}" for at in range(120))))
    graph.ingest(".")
    opened, nodes = [], graph.stats().nodes
    picture = graph.explorer.picture()
    while folded := [dot.id for dot in picture.dots if dot.holds]:
        assert (total(picture), len({dot.id for dot in picture.dots})) == (nodes, len(picture.dots))
        assert len(picture.lines) <= 3 * len(picture.dots)
        assert opened or len(picture.dots) <= 80
        opened.append(chance.choice(folded))
        picture = graph.explorer.picture(opened)
    assert len(picture.dots) == nodes
    assert total(graph.explorer.picture(opened, limit=20)) == nodes


def test_a_sheet_has_the_anchors_and_where_each_link_leads(graph):
    write_files("""
        --- a.py
        def f(): return 1
        --- docs/guide.md
        See [[Plan|the plan]], [[Nothing]] and [more](more.md#top).
        --- docs/more.md
        More.
        """)
    graph.ingest(".")
    note = graph.add("Mind `f`.", title="Plan")
    assert graph.explorer.sheet("guide").targets == {"Plan": note.id, "(more.md)": graph.get("more").id}
    graph.ingest(write("a.py", "def f(): return 2"))
    sheet = graph.explorer.sheet(note)
    assert [(link.relation, link.outward, link.state) for link in sheet.links] == [
        ("about", True, "changed"),
        ("links_to", False, None),
    ]
    assert (sheet.editable, graph.explorer.sheet("a.py::f").editable) == (True, False)
    assert [dot.title for dot in graph.explorer.around("a.py::f", without=["function", "file"]).dots] == ["f", "Plan"]


def test_half_a_name_finds_it(graph):
    graph.ingest(write("a.py", "class Query:\n    def filter(self): ...\nclass Other:\n    def filter(self): ..."))
    graph.add("Zebras.", title="Filing rules")
    assert [name.title for name in graph.explorer.suggest("Query.fil").names] == ["Query.filter"]
    assert len(graph.explorer.suggest("fil").names) == 3
    assert [(hit.node.title, "keyword" in hit.why) for hit in graph.explorer.suggest("zebra").hits] == [
        ("Filing rules", True)
    ]


def test_turns_come_in_their_order_and_a_page_at_a_time(graph):
    turns = graph.memory.record(messages("One.", "Two.", "Three.", "Four."), "talk").turns
    graph.forget(turns[1])
    assert [turn.body for turn in graph.memory.turns("talk", 1, 5)] == ["Three.", "Four."]
    assert run("turns", "talk", "--limit", "1").stdout.endswith("One.\n")
    with pytest.raises(InvalidInput, match="not a conversation"):
        graph.memory.turns(turns[0])


def test_viz_prints_each_node_once_and_no_control_character(graph):
    for title in ("Shop", "Cart\x1b[31m", "Tax"):
        graph.add("Text.", "system", title)
    shop, cart, tax = graph.nodes()
    for one, other in ((shop, cart), (cart, tax), (tax, cart)):
        graph.link(one, "uses", other)
    lines = run("viz", "Shop").stdout.splitlines()
    assert (lines[0], lines[2], len(lines)) == (
        f"Shop  system {shop.id}",
        f"    └── uses →, ← uses Tax  system {tax.id}",
        3,
    )
    assert "\x1b" not in lines[1]
    assert "was not written by viz" in run("viz", "Shop", "--html", str(write("mine.html", "Mine")), status=1).stderr
    assert Path("mine.html").read_text() == "Mine"


def test_a_note_joins_the_group_of_its_code_and_moves_nothing_else(graph):
    modules(graph, ["billing", "mail", "search"], 30)
    before = {dot.title: dot.holds for dot in graph.explorer.picture().dots}
    graph.add("A note.", about=["mail/m3.py"])
    assert {dot.title: dot.holds for dot in graph.explorer.picture().dots} == before | {
        "mail": before["mail"] | {"note": 1}
    }


def test_the_surroundings_of_a_hub_have_its_notes_and_parts_and_are_filtered_before_the_cut(graph):
    modules(graph, ["app"], 30)
    graph.add("A note.", about=["app/m0.py"])
    picture = graph.explorer.around("app/m0.py", limit=4)
    assert ({dot.kind for dot in picture.dots[1:]}, picture.omitted) == ({"note", "function", "file"}, 28)
    assert len(graph.explorer.around("app/m0.py", 2, without=["file"], limit=10).dots) == 10
