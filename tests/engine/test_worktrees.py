"""Each worktree is answered about its own files, and all of them share what was stated."""

import json
import os
import random
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from support import Served, eventually, git, hook, messages, run, run_json, said, stored_anywhere, write

import loregraph

pytestmark = pytest.mark.one_store

TAX = "def rate(country):\n    return RATES[country]\n\n\ndef vat(price):\n    return price * rate('de')\n"
SHOP = "from tax import rate\n\n\ndef total(price):\n    return price + rate('fr')\n"


def commit(folder="."):
    git("-C", str(folder), "add", "-A"), git("-C", str(folder), "commit", "-m", "Work")


def opened_in(folder, location=None):
    with chdir(folder):
        return loregraph.open(location)


def callers(graph, name):
    return sorted(call.caller.title for call in graph.code.calls() if call.callee.title == name)


def cautions(graph):
    return [warning for warning in graph.context("rate").warnings if "worktree" in warning]


def states(graph, note):
    return [(anchor.target.title, anchor.state) for anchor in graph.anchors(note)]


def contents(graph):
    nodes = {node.id: (node.title, node.body, node.props, node.digest) for node in graph.nodes(["code", "article"])}
    edges = [edge for edge in graph.edges() if edge.origin == "inferred" and edge.from_id in nodes]
    return nodes, sorted((edge.id, edge.confidence, json.dumps(edge.props)) for edge in edges)


@pytest.fixture
def main():
    git("init", "-b", "main"), write("tax.py", TAX), write("shop.py", SHOP), write("guide.md", "# Guide\n\nOn taxes.\n")
    commit()
    with loregraph.open() as graph:
        graph.ingest(".")
        yield graph


@pytest.fixture
def folder(main, tmp_path):
    git("worktree", "add", "-b", "feature", str(tmp_path / "feature"))
    return tmp_path / "feature"


@pytest.fixture
def linked(folder):
    with opened_in(folder) as graph:
        graph.ingest(folder)
        yield graph


def worktree_with_submodule(main, tmp_path):
    allowed, folder = ("-c", "protocol.file.allow=always"), tmp_path / "feature"
    git("init", str(tmp_path / "lib")), write(tmp_path / "lib/core.py", "def ours(): ...\n"), commit(tmp_path / "lib")
    git(*allowed, "submodule", "add", str(tmp_path / "lib"), "lib"), commit(), main.ingest(".")
    git("worktree", "add", str(folder)), git("-C", str(folder), *allowed, "submodule", "update", "--init")
    return folder


def test_a_function_removed_in_one_worktree_stays_in_the_other(main, linked, folder):
    note = main.add("The exchange rate table is cached by `rate` for a day.")
    write(folder / "tax.py", "def vat(price):\n    return price\n")
    assert run_json("ingest", ".", cwd=folder)["stale"] == [note.id]
    assert "total" in run("code", "callers", "rate").stdout
    assert "is gone" in run("code", "callers", "rate", cwd=folder, status=1).stderr
    assert (main.stale(), [one.node.id for one in linked.stale()]) == ([], [note.id])
    prompt = "how long is the exchange rate table cached?"
    here, there = (
        hook("UserPromptSubmit", "a", prompt=prompt),
        hook("UserPromptSubmit", "b", prompt=prompt, cwd=str(folder)),
    )
    assert (note.id in here, "gone" in here, note.id in there, "gone" in there) == (True, False, True, True)
    assert (main.ingest(".").read, linked.ingest(folder).read) == (0, 0)
    assert (main.doctor().ok, linked.doctor().ok) == (True, True)


def test_search_and_figures_are_those_of_the_askers_worktree(tiny_model, main, linked, folder):
    write(folder / "guide.md", "# Guide\n\nWalk the dog.\n"), write("guide.md", "# Guide\n\nBake the bread.\n")
    write(folder / "extra.py", "def only_there(): ...\n")
    main.ingest(folder), main.ingest(".")
    assert [hit.node.body.split()[-1] for hit in main.search("puppy loaf", ["article"]).hits] == ["bread."]
    assert [hit.node.body.split()[-1] for hit in linked.search("puppy loaf", ["article"]).hits] == ["dog."]
    assert (main.search("only_there").hits, linked.search("only_there").hits[0].node.title) == ([], "only_there")
    assert linked.stats().nodes == main.stats().nodes + 2
    count = "MATCH (f:Function) RETURN count(f)"
    assert (main.cypher(count).rows, linked.cypher(count).rows) == ([[3]], [[4]])


def test_a_new_worktree_reads_and_embeds_only_what_differs(tiny_model, main, folder):
    main.embed()
    write(folder / "tax.py", "# Moved down a line.\n" + TAX)
    result = main.ingest(folder)
    assert (result.read, result.unchanged, result.embedded, result.pending_vectors) == (1, 2, 1, 0)


def test_a_change_in_the_main_worktree_does_not_reach_another(main, linked):
    note = linked.add("Mind the rounding.", about=["rate"])
    before = contents(linked)
    write("tax.py", TAX.replace("RATES[country]", "0")), Path("shop.py").unlink(), main.ingest(".")
    assert contents(linked) == before
    assert (states(main, note), states(linked, note)) == ([("rate", "changed")], [("rate", "fresh")])


def test_a_note_about_new_code_holds_in_the_main_worktree_once_that_is_merged(main, linked, folder):
    write(folder / "refund.py", "def refund(order):\n    return -order.total\n")
    note = linked.add("Refunds are negative.", about=["refund.py::refund"])
    assert (states(linked, note), states(main, note)) == ([("refund", "fresh")], [("refund", "gone")])
    assert main.search("refunds negative").hits[0].node.id == note.id
    commit(folder), git("merge", "feature"), main.ingest(".")
    assert states(main, note) == [("refund", "fresh")]


def test_a_note_made_in_one_worktree_shows_its_difference_in_the_other(main, linked, folder):
    write(folder / "tax.py", TAX.replace("RATES[country]", "0"))
    note = linked.add("Everything is free of tax.", about=["rate"])
    assert states(linked, note) == [("rate", "fresh")]
    assert "-    return 0\n+    return RATES[country]" in main.anchors(note)[0].diff


def test_a_rename_moves_an_anchor_in_its_own_worktree_only(main, linked, folder):
    note = main.add("Mind the rounding.", about=["rate"])
    (folder / "tax.py").rename(folder / "levy.py"), linked.ingest(folder)
    for _ in range(2):
        assert [(a.target.source.path, a.state) for a in linked.anchors(note)] == [("levy.py", "moved")]
        assert [(a.target.source.path, a.state) for a in main.anchors(note)] == [("tax.py", "fresh")]
        write("tax.py", TAX.replace("RATES[country]", "RATES[country] ")), main.confirm(note)
    linked.confirm(note)
    assert states(main, note) == states(linked, note) == [("rate", "fresh")]
    main.unlink(note, "about", "rate")
    assert states(main, note) == states(linked, note) == []


def test_a_symbol_that_arrives_in_one_worktree_anchors_a_note_there_alone(main, linked, folder):
    note = main.add("We still need `discount`.")
    write(folder / "offers.py", "def discount(): ...\n"), linked.ingest(folder)
    assert (states(main, note), states(linked, note)) == ([], [("discount", "fresh")])


def test_a_link_to_a_page_outlasts_its_removal_in_another_worktree(main, linked, folder):
    note = linked.add("See [[Guide]].", about=["guide.md"])
    (folder / "guide.md").unlink(), linked.ingest(folder)
    assert sorted(edge.relation for edge in main.related(note).edges) == ["about", "links_to"]
    assert [edge.relation for edge in linked.related(note).edges] == ["about"]


def test_a_file_that_is_set_aside_is_so_in_every_worktree(main, linked, folder):
    write(folder / "tax.py", TAX + "\n\ndef duty(): ...\n"), linked.ingest(folder)
    main.update("tax.py", lifecycle="cold")
    assert [node.title for node in linked.nodes(["function"])] == ["total"]
    linked.update("tax.py", lifecycle="active")
    assert sorted(node.title for node in main.nodes(["function"])) == ["rate", "total", "vat"]


def test_forgetting_a_file_erases_it_in_every_worktree(main, linked, folder):
    write(folder / "tax.py", TAX + "\n\ndef zanzibar(): return 'xylophone'\n"), linked.ingest(folder)
    assert stored_anywhere("xylophone")
    main.forget("tax.py")
    assert (stored_anywhere("xylophone"), stored_anywhere("zanzibar")) == (False, False)
    linked.ingest(folder)
    assert [node.title for node in linked.nodes(["function"])] == ["total"]


def test_a_wipe_erases_every_worktree(main, linked, folder):
    write(folder / "extra.py", "def zanzibar(): ...\n"), linked.ingest(folder)
    main.wipe(confirm=True)
    assert (stored_anywhere("zanzibar"), linked.stats().nodes) == (False, 0)


def test_a_worktree_that_was_never_read_gets_the_main_one_and_is_told_so(main, folder):
    told = "this worktree has not been read"
    main.add("The exchange rate table is cached by `rate` for a day.")
    (folder / "shop.py").unlink()
    done = run("code", "callers", "rate", cwd=folder)
    assert ("total" in done.stdout, told in done.stderr) == (True, True)
    assert run("search", "rate", cwd=folder).stderr.count(told) == 1
    assert told in hook("UserPromptSubmit", prompt="how long is the exchange rate table cached?", cwd=str(folder))
    with opened_in(folder) as graph:
        assert told in cautions(graph)[0]
        graph.ingest(folder)
        assert (cautions(graph), callers(graph, "rate")) == ([], ["vat"])
    assert cautions(main) == []


def test_one_file_of_a_new_worktree_brings_the_rest_with_it(main, folder):
    (folder / "shop.py").unlink()
    with opened_in(folder) as graph:
        graph.ingest(folder / "guide.md")
        assert callers(graph, "rate") == ["vat"]


def test_an_asker_in_no_worktree_gets_the_main_one(main, linked, folder, tmp_path):
    (folder / "shop.py").unlink(), linked.ingest(folder)
    with opened_in(tmp_path, main.stats().location) as graph:
        assert callers(graph, "rate") == ["total", "vat"]


@pytest.mark.parametrize("way", ["copy", "export", "backup"])
def test_a_copy_made_in_a_linked_worktree_has_the_main_one(main, linked, folder, tmp_path, way):
    (folder / "shop.py").unlink(), linked.ingest(folder)
    note = linked.add("Mind the rounding.", about=["rate"])
    target = tmp_path / "other.db"
    {"copy": linked.copy, "backup": linked.backup, "export": lambda _: linked.sharing.export(tmp_path / "all.jsonl")}[
        way
    ](target)
    with loregraph.open(target) as other:
        if way == "export":
            other.sharing.load(tmp_path / "all.jsonl")
        assert (contents(other), states(other, note)) == (contents(main), [("rate", "fresh")])


@pytest.mark.parametrize("way", ["git", "hand"])
def test_a_removed_worktree_leaves_nothing_behind(main, folder, way):
    before = main.stats()
    write(folder / "tax.py", "def zanzibar(): return 'xylophone'\n"), main.ingest(folder)
    git("worktree", "remove", "--force", str(folder)) if way == "git" else shutil.rmtree(folder)
    main.ingest(".")
    after = main.stats()
    assert (after.nodes, after.edges, after.passages) == (before.nodes, before.edges, before.passages)
    assert (stored_anywhere("xylophone"), stored_anywhere("zanzibar"), main.doctor().ok) == (False, False, True)


def test_a_worktree_made_anew_at_the_same_place_is_another(main, folder):
    (folder / "shop.py").unlink(), main.ingest(folder)
    git("worktree", "remove", "--force", str(folder)), git("worktree", "add", str(folder), "feature")
    with opened_in(folder) as graph:
        assert callers(graph, "rate") == ["total", "vat"]


def test_a_worktrees_submodule_is_not_doubled(main, tmp_path):
    folder = worktree_with_submodule(main, tmp_path)
    write(folder / "lib/core.py", "def theirs(): ...\n"), main.ingest(folder)
    assert sorted(main.stats().roots) == ["lib", "project"]
    for place, name in ((".", "ours"), (folder, "theirs"), (folder / "lib", "theirs")):
        with opened_in(place) as graph:
            assert [node.title for node in graph.nodes(["function"]) if node.source.root == "lib"] == [name]


def test_the_first_worktree_stands_in_until_the_main_one_is_read(tmp_path):
    git("init"), write("a.py", "def ours(): ...\n"), commit(), git("worktree", "add", str(folder := tmp_path / "other"))
    write(folder / "a.py", "def theirs(): ...\n")
    with loregraph.open() as main, opened_in(folder) as linked:
        linked.ingest(folder)
        assert "the main worktree has not been read" in cautions(main)[0]
        assert (len(main.code.find("theirs")), cautions(linked)) == (1, [])
        main.ingest(".")
        titles = [[node.title for node in graph.nodes(["function"])] for graph in (main, linked)]
        assert (titles, cautions(main)) == ([["ours"], ["theirs"]], [])


@pytest.mark.parametrize("layout", ["separate git directory", "submodule", "bare"])
def test_a_repository_of_another_layout_has_one_root_for_its_worktrees(tmp_path, layout):
    source, first, second = tmp_path / "source", tmp_path / "first", tmp_path / "second"
    git("init", str(source)), write(source / "a.py", "def ours(): ...\n"), commit(source)
    if layout == "submodule":
        git("init"), git("-c", "protocol.file.allow=always", "submodule", "add", str(source), "lib")
        first = Path("lib").absolute()
    elif layout == "bare":
        git("clone", "--bare", str(source), str(tmp_path / "bare.git"))
        git("-C", str(tmp_path / "bare.git"), "worktree", "add", str(first))
    else:
        git("clone", "--separate-git-dir", str(tmp_path / "apart"), str(source), str(first))
    git("-C", str(first), "worktree", "add", str(second)), write(second / "a.py", "def theirs(): ...\n")
    run("ingest", ".", cwd=first), run("ingest", ".", cwd=second)
    for folder, name in ((first, "ours"), (second, "theirs")):
        with opened_in(folder) as graph:
            assert [node.title for node in graph.nodes(["function"])] == [name]
            assert (len(graph.stats().roots), cautions(graph)) == (1, [])


def test_a_file_ignored_in_one_worktree_keeps_its_turns_while_the_main_one_has_it(main, folder):
    for place in (Path.cwd(), folder):
        write(place / "chat.json", {"id": "talk", "messages": messages("The zanzibar job failed.")})
        main.ingest(place)
    write(folder / ".loregraphignore", "chat.json\n"), main.ingest(folder)
    assert len(main.search("zanzibar").hits) == 1
    write(".loregraphignore", "chat.json\n"), main.ingest(".")
    assert not stored_anywhere("zanzibar")


def test_a_snapshot_shows_only_the_changes_of_the_askers_worktree(main, linked, folder):
    main.snapshots.take("before")
    (folder / "shop.py").unlink(), write(folder / "guide.md", "# Guide\n\nAnew."), linked.ingest(folder)
    main.snapshots.take("after")
    ours, theirs = main.snapshots.diff("before", "after"), linked.snapshots.diff("before", "after")
    assert (ours.changed, len(theirs.changed), ours.removed, bool(theirs.removed)) == (
        [],
        1,
        type(ours.removed)(),
        True,
    )


def test_a_chat_that_differs_in_a_linked_worktree_is_read_only_when_it_is_named(main, folder):
    def chat(place, name, text):
        return write(place / f"{name}.json", {"id": f"talk of {name}", "messages": messages(text, id=1)})

    chat(Path.cwd(), "paint", "It is red."), main.ingest(".")
    chat(folder, "paint", "It is blue."), chat(folder, "own", "It is green.")
    skipped = main.ingest(folder).skipped
    assert [(one.path, one.failed) for one in skipped] == [("own.json", False), ("paint.json", False)]
    assert said(main) == ["It is red."]
    main.ingest(folder / "own.json")
    assert (len(main.ingest(folder).skipped), sorted(said(main))) == (1, ["It is green.", "It is red."])


def test_an_ignored_file_that_was_named_in_the_main_worktree_stays_in_the_others(main, folder):
    write(".git/info/exclude", "private.md\n"), main.ingest(write("private.md", "# Private"))
    note = main.add("Read this first.", about=["private.md"])
    with opened_in(folder) as linked:
        linked.ingest(folder)
        assert states(linked, note) == [("Private", "fresh")]


def test_an_ingest_of_another_worktree_says_who_will_see_it(main, linked, folder):
    assert "only a command or server that starts there" in main.ingest(folder).warnings[0]
    assert "in the main worktree" in linked.ingest(".").warnings[0]
    assert (linked.ingest(folder).warnings, main.ingest(".").warnings) == ([], [])


def test_an_open_graph_follows_its_worktree_when_git_moves_it(main, linked, folder, tmp_path):
    git("worktree", "move", str(folder), str(tmp_path / "moved"))
    write(tmp_path / "moved/later.py", "def later(): ...\n")
    note = linked.add("Mind this.", about=["later"])
    assert (states(linked, note), states(main, note)) == ([("later", "fresh")], [("later", "gone")])


def test_a_removed_stand_in_leaves_nothing_behind(tmp_path):
    git("init"), write("a.py", "def ours(): ...\n"), commit()
    first, second, third = (tmp_path / name for name in ("first", "second", "third"))
    for folder in (first, second, third):
        git("worktree", "add", str(folder))
    write(first / "own.md", "# Zanzibar")
    with loregraph.open() as graph:
        graph.ingest(first), graph.ingest(second)
        git("worktree", "remove", "--force", str(first)), graph.ingest(second)
        assert not stored_anywhere("zanzibar")
        graph.ingest(third)
    for folder in (second, third):
        with opened_in(folder) as graph:
            assert ([node.title for node in graph.nodes(["function"])], cautions(graph)) == (["ours"], [])


def test_a_running_server_erases_a_removed_worktree_and_gives_back_its_space(main, folder):
    before = main.stats().bytes
    write(folder / "long.md", "".join(f"Zanzibar {n}.\n\n" for n in range(15_000))), main.ingest(folder)
    assert main.stats().bytes > 2 * before
    with Served():
        git("worktree", "remove", "--force", str(folder))
        eventually(lambda: main.stats().bytes < 1.5 * before)
    assert not stored_anywhere("zanzibar")


def test_a_submodule_that_format_1_doubled_is_joined_with_its_notes(main, tmp_path):
    folder = worktree_with_submodule(main, tmp_path)
    link = (folder / "lib/.git").rename(tmp_path / "link")  # without it, the folder is a root of its own, as it was
    git("init", str(folder / "lib")), main.ingest(folder / "lib")
    note = main.add("Mind this.", about=["lib-2:core.py::ours"])
    shutil.rmtree(folder / "lib/.git"), link.rename(folder / "lib/.git")
    main.ingest(".")
    assert sorted(main.stats().roots) == ["lib", "project"]
    assert [(anchor.target.source.root, anchor.state) for anchor in main.anchors(note)] == [("lib", "fresh")]


def test_past_the_limit_the_worktree_read_longest_ago_counts_as_unread(main, tmp_path):
    folders = [tmp_path / f"w{n}" for n in range(63)]
    for n, folder in enumerate(folders):
        git("worktree", "add", "--detach", str(folder)), write(folder / "own.py", f"def of_{n}(): ...\n")
        main.ingest(folder)
    for n in (0, 1, 62):
        with opened_in(folders[n]) as graph:
            own = [node.title for node in graph.nodes(["function"]) if node.source.path == "own.py"]
            assert (own, bool(cautions(graph))) == (([f"of_{n}"], False) if n else ([], True))


def test_a_team_graph_has_one_view(url, tmp_path):
    git("init"), write("a.py", "def ours(): ...\n"), commit(), git("worktree", "add", str(folder := tmp_path / "other"))
    write(folder / "a.py", "def theirs(): ...\n")
    with loregraph.open(url) as main, opened_in(folder, url) as linked:
        main.ingest(".")
        assert cautions(linked) == []
        linked.ingest(folder)
        assert [node.title for node in main.nodes(["function"])] == ["theirs"]


@pytest.mark.parametrize("seed", range(5))
def test_after_any_edits_each_worktree_sees_what_a_fresh_ingest_of_it_gives(main, tmp_path, seed):
    chance, folders, notes = random.Random(seed), [Path.cwd()], []
    for step in range(40):
        folder, name, other = chance.choice(folders), chance.choice("abcd"), chance.choice("abcd")
        match chance.randrange(9):
            case 0 if len(folders) < 4:
                git("worktree", "add", "--detach", str(folder := tmp_path / f"w{step}")), folders.append(folder)
            case 1 if folder != folders[0]:
                git("worktree", "remove", "--force", str(folder)), folders.remove(folder)
                folder = folders[0]
            case 2:
                (folder / f"{name}.py").unlink(missing_ok=True)
            case 3 if (folder / f"{name}.py").exists():
                os.replace(folder / f"{name}.py", folder / f"{other}.py")
            case 4:
                write(folder / f"{name}.md", f"See [[{other}]] and [[guide]], {chance.randrange(2)}.")
            case _:
                body = f"return {other}.f() + g({chance.randrange(3)})"
                write(folder / f"{name}.py", f"import {other}\ndef f(): {body}\ndef {chance.choice('gh')}(x): f()\n")
        with opened_in(folder) as graph:
            graph.ingest(folder)
            symbol = chance.choice(list(graph.nodes(["function"])))
            notes.append(graph.add(f"Note {step}.", about=[symbol]))
            assert [anchor.state for anchor in graph.anchors(notes[-1])] == ["fresh"]
            note = chance.choice(notes)
            if graph.anchors(note)[0].state == "changed":
                graph.confirm(note)
    for folder in folders:
        with opened_in(folder) as graph, opened_in(folder, ":memory:") as fresh:
            fresh.ingest(folder)
            assert contents(graph) == contents(fresh)
            assert [len(graph.anchors(note)) for note in notes] == [1] * len(notes)
            assert graph.doctor().ok
