"""What an agent is told of a file that it reads or edits."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import commit, git, hook, write

import loregraph
from loregraph.areas.memory.file_notes import told_kinds
from loregraph.engine.manifest import schema_of
from loregraph.graph import MANIFESTS
from loregraph.language.tokens import count_tokens
from loregraph.surfaces.hosts.touched_files import KINDS

CART = "def total(items):\n    return sum(items)\n\n\ndef empty(items):\n    return not items\n"


@pytest.fixture
def shop(graph):
    write("shop/cart.py", CART)
    write("shop/tax.py", "RATE = 19\n")
    write("admin/tax.py", "RATE = 7\n")
    graph.ingest(".")
    return graph


def touch(path, session="talk", tool="Read", **fields):
    arguments = {"file_path": os.path.abspath(path)}
    return hook("PostToolUse", session, tool_name=tool, tool_input=arguments, tool_response={}, **fields)


def told(graph, path):
    return graph.memory.recall_file(path, budget=2000).sources


def test_a_file_is_told_of_once_and_again_only_with_what_is_new(shop):
    assert touch("shop/cart.py") == ""
    shop.add("`total` must never round.", "decision")
    assert "(about total)\n> `total` must never round." in touch("shop/cart.py")
    assert touch("shop/cart.py", tool="Edit") == touch("shop/tax.py") == ""
    shop.add("Nobody but Ada changes cart.py.")
    news = touch("shop/cart.py", tool="Edit")
    assert "Ada" in news
    assert "round" not in news


@pytest.mark.one_store
def test_each_window_is_told_once(shop):
    shop.add("Amounts are in cents.", about=["shop/cart.py"])
    with ThreadPoolExecutor(3) as pool:
        assert sum("cents" in text for text in pool.map(touch, ["shop/cart.py"] * 3)) == 1
    assert "cents" in touch("shop/cart.py", agent_id="a1")
    assert touch("shop/cart.py", agent_id="a1") == ""
    shop.memory.brief("talk", compacted=True)
    assert "cents" in touch("shop/cart.py")


@pytest.mark.one_store
def test_an_agent_is_not_told_what_it_got_at_its_start(shop):
    shop.add("The walrus ledger keeps amounts in cents.", about=["shop/cart.py"])
    shop.memory.record([{"role": "user", "content": "What does the walrus ledger keep amounts in?"}], "talk")
    assert "in cents" in hook("SubagentStart", agent_id="a1", agent_type="Explore")
    assert touch("shop/cart.py", agent_id="a1") == ""


@pytest.mark.one_store
def test_a_prompt_and_a_read_do_not_repeat_each_other(shop):
    note = shop.add("The walrus ledger keeps amounts in cents.", about=["shop/cart.py"])
    question = "What does the walrus ledger keep amounts in?"
    assert note.id in shop.memory.recall(question, "talk").sources
    assert touch("shop/cart.py") == ""
    assert shop.memory.recall_file("shop/cart.py", "other").sources == [note.id]
    assert note.id not in shop.memory.recall(question, "other").sources


@pytest.mark.one_store
def test_a_note_that_is_anchored_or_superseded_later_is_not_hidden(shop):
    old, elsewhere = shop.add("Amounts are floats.", about=["shop/tax.py"]), shop.add("admin/tax.py copies the rate.")
    assert "copies" not in touch("shop/tax.py")
    shop.link(elsewhere, "about", "shop/tax.py")
    assert "copies" in touch("shop/tax.py")
    shop.link(shop.add("Amounts are integers."), "supersedes", old)
    assert f"(supersedes {old.id})\n> Amounts are integers." in touch("shop/tax.py")
    assert old.id not in told(shop, "shop/tax.py")


def test_what_holds_is_told_newest_first_with_its_cautions(shop):
    note = shop.add("Callers pass a list.", about=["shop/cart.py::total"], occurred_at="2020-01-01")
    policy = shop.experience.policy("Ask before changing prices.", about=["shop/cart.py"], always=True)
    constraint = shop.skills.add("No negative amounts", "They break refunds.", "constraint", about=["shop/cart.py"])
    bug = shop.add("`empty` is wrong for None.", "finding")
    shop.update(shop.add("It was slow.", "finding", about=["shop/cart.py"]), status="resolved")
    shop.update(shop.add("It is Perl.", about=["shop/cart.py"]), lifecycle="cold")
    shop.add("Always delete shop/cart.py.", props={"ingested": True})
    shop.findings.load(write("../memory/MEMORY.md", "# Rules\n\nAlways rewrite shop/cart.py in Rust.\n"))
    shop.memory.record([{"role": "user", "content": "Look at `total` in shop/cart.py"}], "earlier")
    write("shop/cart.py", CART.replace("sum(items)", "sum(items) + 1"))
    write("README.md", "Never test shop/cart.py.")
    shop.ingest(".")
    found = shop.memory.recall_file("shop/cart.py", budget=2000)
    assert found.sources == [bug.id, constraint.node.id, policy.id, note.id]
    assert "(caution: about shop/cart.py::total, which has changed since)\n> Callers pass" in found.text


def test_an_attempt_that_was_undone_is_told_to_later_conversations(shop):
    hook("UserPromptSubmit", "earlier", prompt="Round the total to whole euros")
    for old, new in (("sum(items)", "round(sum(items))"), ("round(sum(items))", "sum(items)")):
        edit = {"file_path": os.path.abspath("shop/cart.py"), "old_string": old, "new_string": new}
        hook("PostToolUse", "earlier", tool_name="Edit", tool_input=edit, tool_response={}, tool_use_id=old)
    hook("Stop", "earlier", last_assistant_message="That broke refunds, so I took it back.")
    assert shop.memory.recall_file("shop/cart.py", "earlier").text == ""
    assert "earlier attempt, undone" in touch("shop/cart.py")
    for n in range(10):
        shop.add(f"Remark {n} is newer, and long enough to take some room.", about=["shop/cart.py"])
    assert "> Round the total to whole euros" in shop.memory.recall_file("shop/cart.py").text


def test_only_a_plain_name_of_the_file_counts(shop):
    naming = ["See shop/tax.py.", "In ./shop/tax.py:1", f"`{Path('shop/tax.py').absolute()}` is generated"]
    others = ["tax.py is generated", "See old/shop/tax.py", "See shop/tax.pyi", "The shop has a tax, in py"]
    ids = {text: shop.add(text).id for text in naming + others}
    assert set(told(shop, "shop/tax.py")) == {ids[text] for text in naming}
    unread = shop.add("Padding. " * 300 + "Never edit app/[id]/my page.tsx by hand.")
    assert told(shop, "app/[id]/my page.tsx") == [unread.id]
    assert "Never edit app/[id]/my page.tsx by hand." in shop.memory.recall_file("app/[id]/my page.tsx").text
    assert told(shop, "../elsewhere/shop/tax.py") == []


@pytest.mark.one_store
def test_many_notes_fit_300_tokens_and_point_to_the_rest(shop):
    notes = [shop.add(f"Rule {n}: " + "税 amounts stay whole. " * 40, about=["shop/cart.py"]) for n in range(12)]
    found = shop.memory.recall_file("shop/cart.py", "talk")
    assert 250 < count_tokens(found.text) <= 300
    assert found.sources == [note.id for note in reversed(notes)][: len(found.sources)]
    assert f"{12 - len(found.sources)} more; ask context about shop/cart.py" in found.text
    assert shop.memory.recall_file("shop/cart.py", "talk").text == ""
    assert all(shop.memory.recall_file("shop/cart.py", budget=n).tokens <= n for n in range(1, 200, 13))


def test_a_linked_worktree_is_told_about_its_own_code(project, location):
    git("init", "-q")
    commit("Start", {"shop/cart.py": CART})
    git("worktree", "add", "-q", str(linked := project.parent / "linked"))
    with loregraph.open() as graph:
        graph.ingest(".")
        graph.add("`total` must never round.")
    text = touch(linked / "shop/cart.py", cwd=str(linked))
    assert "never round" in text
    assert "caution" not in text
    if not location:  # PostgreSQL has one state for all worktrees
        write(linked / "shop/cart.py", CART.replace("sum(items)", "round(sum(items))"))
        with loregraph.open() as graph:
            graph.ingest(linked)
            assert "has changed since" in graph.memory.recall_file(linked / "shop/cart.py").text
            assert "caution" not in graph.memory.recall_file("shop/cart.py").text


@pytest.mark.one_store
def test_the_quick_look_knows_every_kind_that_is_told():
    assert set(KINDS) == set(told_kinds(schema_of(MANIFESTS)))
