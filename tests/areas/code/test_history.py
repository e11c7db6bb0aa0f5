"""Commits in the graph: what is read, what is left out, and what `code history` and `impact` make of them."""

import os
import shutil
import threading
from datetime import UTC, datetime
from pathlib import Path

import pytest
from support import commit, git, run, run_json, stored_anywhere, write

import loregraph
from loregraph.areas.code.history import changes

LIMIT = "def clamp(limit):\n    return limit\n"
CLAMPED = "def clamp(limit):\n    if limit <= 0:\n        limit = DEFAULT_PAGE_SIZE_OF_THE_API\n    return limit\n"
OTHER = "\n\ndef other():\n    return {}\n"
KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture(autouse=True)
def _repository():
    git("init", "-q", "-b", "main")
    write(".git/info/exclude", ".loregraph\n")


def subjects(graph, ref=None):
    if ref:
        return [node.title for node in graph.code.history(ref).commits]
    return [node.title for node in sorted(graph.nodes(["commit"]), key=lambda node: node.date, reverse=True)]


def history_of(graph):
    """All that the graph holds of commits."""
    nodes = {node.id: node for node in graph.nodes(["commit", "file", "article"])}
    edges = {
        (nodes[edge.from_id].title, edge.relation, nodes[edge.to_id].title)
        for edge in graph.edges(["touches", "reverts"])
    }
    return {(node.props["commit"], node.title, node.body) for node in nodes.values() if node.kind == "commit"}, edges


def assert_as_fresh(graph, path="."):
    graph.ingest(path)
    with loregraph.open(":memory:") as fresh:
        fresh.ingest(path)
        assert history_of(graph) == history_of(fresh)


def line_changes(graph, ref):
    symbol = graph.get(graph.code.find(ref)[0].id)
    with graph._engine.store.read() as tx:
        found = changes.of_symbol(graph._engine, tx, symbol)
    return [(change.commit.title, change.added) for change in found.changes]


def test_a_commit_is_a_node_that_opens_by_the_start_of_its_hash(graph):
    hash = commit("Clamp the limit\n\nZero meant no limit.\n\nSigned-off-by: Ada <ada@example.com>", {"a.py": LIMIT})
    assert graph.ingest(".").commits == 1
    node = graph.get(hash[:7])
    assert (node.kind, node.origin, node.title, node.body) == (
        "commit",
        "extracted",
        "Clamp the limit",
        "Zero meant no limit.",
    )
    assert (node.author, node.occurred_at) == ("Ada Lovelace", datetime.fromtimestamp(1_700_000_000, UTC))
    assert graph.get(hash[:20]) == graph.get(node.props["commit"]) == node
    assert [hit.node.id for hit in graph.search("zero limit", kinds=["commit"]).hits] == [node.id]
    with pytest.raises(loregraph.NotFound):
        graph.get("Clamp the limit")


def test_only_new_commits_are_written(graph):
    commit("One", {"a.py": LIMIT})
    graph.ingest(".")
    assert graph.ingest(".").nodes == 0
    commit("Two", {"a.py": CLAMPED})
    assert graph.ingest(".").commits == 1
    assert graph.doctor().ok


def test_a_files_commits_follow_it_across_renames(graph):
    commit("Add", {"a.py": CLAMPED, "README.md": "# Shop\n"})
    commit("Extend", {"a.py": CLAMPED + OTHER})
    graph.ingest(".")
    os.renames("a.py", "lib/b.py")
    assert_as_fresh(graph)
    commit("Move")
    assert_as_fresh(graph)
    assert subjects(graph, "lib/b.py") == subjects(graph, "lib") == subjects(graph, ".") == ["Move", "Extend", "Add"]
    assert subjects(graph, "README.md") == ["Add"]


def test_a_side_branch_may_change_a_file_after_it_was_renamed(graph):
    commit("Add", {"a.py": CLAMPED + OTHER})
    git("branch", "side")
    commit("Move", {"a.py": None, "b.py": CLAMPED + OTHER})
    git("checkout", "-q", "side")
    commit("Edit", {"a.py": CLAMPED + OTHER + "# More.\n"})
    git("checkout", "-q", "main")
    git("merge", "-q", "side", "-m", "Merge side")
    graph.ingest(".")
    assert subjects(graph) == subjects(graph, "b.py") == ["Edit", "Move", "Add"]


def test_a_switch_of_branch_and_an_amend_are_followed_and_the_old_text_is_erased(graph):
    commit("One", {"a.py": LIMIT})
    git("checkout", "-q", "-b", "side")
    commit("Blame quillfeather", {"a.py": CLAMPED})
    graph.ingest(".")
    git("commit", "-q", "--amend", "-m", "Two")
    assert_as_fresh(graph)
    assert subjects(graph) == ["Two", "One"]
    assert not stored_anywhere("quillfeather")
    git("checkout", "-q", "main")
    assert_as_fresh(graph)
    assert subjects(graph) == ["One"]


def test_a_note_follows_its_commit_through_a_rebase_and_outlasts_a_switch_of_branch(graph):
    commit("One", {"a.py": LIMIT})
    git("checkout", "-q", "-b", "side")
    old = commit("Two", {"a.py": CLAMPED})
    graph.ingest(".")
    note = graph.add("This broke paging.", about=[old[:8]])
    git("checkout", "-q", "main")
    commit("Three", {"b.py": OTHER})
    graph.ingest(".")
    assert [anchor.state for anchor in graph.anchors(note)] == ["gone"]
    git("rebase", "-q", "main", "side")
    graph.ingest(".")
    assert [anchor.target.props["commit"] for anchor in graph.anchors(note)] == [git("rev-parse", "HEAD").strip()]


def test_a_forgotten_commit_stays_forgotten_through_a_rebase(graph):
    commit("One", {"a.py": LIMIT})
    git("checkout", "-q", "-b", "side")
    hash = commit("Blame quillfeather", {"a.py": CLAMPED})
    graph.ingest(".")
    graph.forget(hash)
    git("checkout", "-q", "main")
    commit("Two", {"b.py": OTHER})
    git("rebase", "-q", "main", "side")
    graph.ingest(".")
    assert subjects(graph) == ["Two", "One"]
    assert not stored_anywhere("quillfeather")
    graph.ingest(".", restore=True)
    assert "Blame quillfeather" in subjects(graph, "a.py")


def test_an_ignored_path_is_not_named_and_its_own_commits_are_not_stored(graph):
    commit("Plan the takeover", {"private/quillfeather plan.py": LIMIT})
    commit("Use private/quillfeather plan.py", {"private/quillfeather plan.py": CLAMPED, "a.py": LIMIT})
    graph.ingest(".")
    write(".loregraphignore", "private/\n")
    assert_as_fresh(graph)
    assert subjects(graph) == ["Use [ignored]"]
    assert not stored_anywhere("quillfeather")
    assert not stored_anywhere("takeover")
    os.remove(".loregraphignore")
    assert_as_fresh(graph)
    assert len(subjects(graph, "private")) == 2


def test_a_deleted_file_that_is_ignored_is_hidden_under_its_earlier_names_too(graph):
    commit("Add quillfeather.py", {"quillfeather.py": CLAMPED, "a.py": OTHER})
    commit("Rename it", {"quillfeather.py": None, "local.py": CLAMPED})
    commit("Remove it", {"local.py": None})
    graph.ingest(".")
    assert len(subjects(graph)) == 3
    write(".git/info/exclude", ".loregraph\nlocal.py\n")
    assert_as_fresh(graph)
    assert subjects(graph) == ["Add [ignored]"]


@pytest.mark.parametrize("name", ["quillfeather.py", "quillfeather.md"])
def test_forgetting_a_file_takes_it_out_of_the_history_at_once(graph, name):
    commit("Plan the takeover", {f"lib/{name}": LIMIT})
    commit(f"Use {name}", {"a.py": OTHER})
    commit("Two", {"a.py": OTHER + LIMIT})
    graph.ingest(".")
    graph.forget(f"lib/{name}")
    assert subjects(graph) == subjects(graph, "a.py") == ["Two"]
    graph.ingest(".")
    assert subjects(graph) == subjects(graph, "a.py") == ["Two", "Use [ignored]"]
    assert not stored_anywhere("takeover")


def test_an_ignored_name_that_is_a_plain_word_stays_in_ordinary_sentences(graph):
    commit("Add shop by mistake", {"shop": "a program", "a.py": LIMIT})
    commit("Open the shop", {"shop": None, ".gitignore": "/shop\n"})
    commit("Make the shop faster than `shop`", {"a.py": CLAMPED})
    graph.ingest(".")
    assert subjects(graph, "a.py") == ["Make the shop faster than `[ignored]`", "Add [ignored] by mistake"]


def test_files_that_come_go_or_are_ignored_while_git_is_missing_are_caught_up_with(graph):
    commit("One", {"a.py": LIMIT, "c.py": CLAMPED})
    commit("Plan the takeover", {"b.py": OTHER})
    graph.ingest(".")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", "")
        os.remove("a.py")
        graph.ingest(".")
        write("a.py", LIMIT)
        write(".loregraphignore", "b.py\n")
        graph.ingest(".")
        assert not stored_anywhere("takeover")
    assert_as_fresh(graph)


def test_a_subfolder_has_only_its_own_commits(graph):
    commit("Both", {"lib/a.py": LIMIT, "app/b.py": OTHER})
    commit("App", {"app/b.py": OTHER + LIMIT})
    assert_as_fresh(graph, "lib")
    assert subjects(graph) == ["Both"]
    assert_as_fresh(graph)
    assert subjects(graph, "app/b.py") == ["App", "Both"]


def test_no_address_or_secret_is_stored(graph):
    body = f"Asked by grace@quillfeather.org, with {KEY}.\nKeeps left-pad@1.3.0 and logo@2x.png.\n\n"
    trailers = "Fixes: #12\nCo-authored-by: Grace <grace@quillfeather.org>\nThanks: Bob <bob@quillfeather>"
    commit(f"Fix it\n\n{body}{trailers}", {"a.py": LIMIT}, author="ada@quillfeather.org")
    graph.ingest(".")
    (node,) = graph.nodes(["commit"])
    kept = "Asked by [address], with [masked].\nKeeps left-pad@1.3.0 and logo@2x.png.\n\nFixes: #12\nThanks: Bob"
    assert (node.author, node.body) == ("ada", kept)
    assert not stored_anywhere("quillfeather")


def test_the_mailmap_names_the_author(graph):
    commit("One", {"a.py": LIMIT}, author="ada")
    graph.ingest(".")
    write(".mailmap", "Ada Lovelace <someone@example.com>\n")
    graph.ingest(".")
    assert [author.name for author in graph.code.history("a.py").authors] == ["Ada Lovelace"]


def test_bots_and_reformatting_are_left_out(graph):
    commit("Fix the date format", {"a.py": LIMIT})
    commit("Bump", {"a.py": LIMIT + "# 1\n"}, author="dependabot[bot]")
    commit("chore: run black", {"a.py": LIMIT + "# 2\n"})
    tidied = commit("Tidy", {"a.py": LIMIT + "# 3\n"})
    graph.ingest(".")
    assert subjects(graph) == ["Tidy", "Fix the date format"]
    write(".git-blame-ignore-revs", f"# Layout\n{tidied}\n")
    graph.ingest(".")
    assert subjects(graph) == ["Fix the date format"]


def test_a_sweeping_commit_is_linked_only_to_the_files_that_it_added(graph):
    commit("Import", {f"m{n}.py": f"def f():\n    return {n}\n" for n in range(101)})
    commit("Negate", {f"m{n}.py": f"def f():\n    return -{n}\n" for n in range(101)})
    graph.ingest(".")
    assert subjects(graph, "m7.py") == ["Import"]
    assert subjects(graph, "m7.py::f") == ["Negate", "Import"]


def test_a_revert_is_linked_to_what_it_reverts(graph):
    commit("One", {"a.py": LIMIT})
    hash = commit("Clamp", {"a.py": CLAMPED})
    graph.ingest(".")
    git("revert", "--no-edit", "HEAD")
    commit('Revert "One"', {"a.py": OTHER})
    assert_as_fresh(graph)
    assert {('Revert "Clamp"', "reverts", "Clamp"), ('Revert "One"', "reverts", "One")} <= history_of(graph)[1]
    assert {node.props.get("reverts") for node in graph.nodes(["commit"])} == {None, hash, "One"}


def test_the_setting_bounds_the_commits(monkeypatch):
    for n in range(3):
        commit(f"Step {n}", {"a.py": f"def f():\n    return {n}\n"})
    for setting, kept in (("2", ["Step 2", "Step 1"]), ("0", [])):
        monkeypatch.setenv("LOREGRAPH_HISTORY_COMMITS", setting)
        with loregraph.open() as graph:
            graph.ingest(".")
            assert subjects(graph) == subjects(graph, "f") == kept


def test_no_commit_a_detached_head_and_another_encoding_all_work(graph):
    write("a.py", LIMIT)
    assert graph.ingest(".").warnings == []
    assert "no history has been read" in graph.code.history("a.py").warnings[0]
    tree = (git("add", "a.py"), git("write-tree").strip())[1]
    raw = f"tree {tree}\nauthor Zo\xeb <z@x> 99999999999999 +0000\ncommitter Z <z@x> 1 +0000\n"
    write("../raw", f"{raw}encoding ISO-8859-1\n\nCaf\xe9\n".encode("latin-1"))
    git("checkout", "-q", "--detach", git("hash-object", "-t", "commit", "-w", "--literally", "../raw").strip())
    graph.ingest(".")
    assert [(node.author, node.title) for node in graph.code.history("clamp").commits] == [("Zoë", "Café")]


@pytest.mark.parametrize(
    ("option", "stored", "of_file"),
    [("--depth=2", 2, ["Three"]), ("--filter=blob:none", 3, ["Three", "One"]), ("--filter=tree:0", 3, [])],
)
def test_a_shallow_or_partial_clone_gives_what_it_has_and_fetches_nothing(graph, project, option, stored, of_file):
    commit("One", {"a.py": LIMIT})
    commit("Two", {"b.py": OTHER})
    commit("Three", {"a.py": CLAMPED})
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", option, f"file://{project}", "../clone")
    packs = sorted(os.listdir("../clone/.git/objects/pack"))
    assert graph.ingest("../clone").warnings == []
    assert (len(subjects(graph)), subjects(graph, "a.py"), subjects(graph, "clamp")) == (stored, of_file, of_file)
    assert sorted(os.listdir("../clone/.git/objects/pack")) == packs


def test_without_git_the_commits_stay_and_a_symbol_gets_those_of_its_file(graph, monkeypatch):
    commit("One", {"a.py": LIMIT})
    commit("Two", {"a.py": LIMIT + OTHER})
    graph.ingest(".")
    monkeypatch.setenv("PATH", "")
    graph.ingest(".")
    found = graph.code.history("clamp")
    assert [node.title for node in found.commits] == ["Two", "One"]
    assert found.warnings[0].startswith("these are the commits of the whole file: git cannot be run")


def test_a_repositorys_settings_start_nothing_and_change_nothing(graph, tmp_path):
    commit("One", {"a.py": CLAMPED + OTHER, ".gitattributes": "* diff=own filter=own\n"})
    commit("Move", {"a.py": OTHER, "é.py": CLAMPED.replace("<= 0", "< 1")})
    signed = git("cat-file", "commit", "HEAD").replace("\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n\n", 1)
    write("../signed", signed)
    git("reset", "-q", git("hash-object", "-t", "commit", "-w", "../signed").strip())
    git("notes", "add", "-m", "A note")
    with loregraph.open(":memory:") as plain:
        plain.ingest(".")
        expected = history_of(plain), line_changes(plain, "clamp")
    program = write(tmp_path / "program", f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    for name in [
        "diff.external",
        "diff.own.command",
        "diff.own.textconv",
        "filter.own.clean",
        "gpg.program",
        "core.pager",
    ]:
        git("config", name, str(program))
    for setting in [
        "log.showSignature=true",
        "log.showRoot=false",
        "log.decorate=full",
        "log.follow=true",
        "format.pretty=oneline",
        "color.ui=always",
        "diff.noprefix=true",
        "diff.renames=copies",
        "diff.orderFile=missing",
        "diff.suppressBlankEmpty=true",
        "i18n.logOutputEncoding=UTF-16",
        "diff.interHunkContext=9",
        "log.abbrevCommit=true",
    ]:
        git("config", *setting.split("="))
    graph.ingest(".")
    assert (history_of(graph), line_changes(graph, "clamp")) == expected
    assert len(expected[1]) == 2
    assert not (tmp_path / "ran").exists()


def test_a_nested_repository_has_its_own_commits_which_go_with_it(graph, project, monkeypatch):
    commit("Outer", {"a.py": LIMIT})
    git("init", "-q", "inner")
    monkeypatch.chdir("inner")
    commit("Inner", {"b.py": OTHER})
    monkeypatch.chdir(project)
    graph.ingest(".")
    assert (subjects(graph, "a.py"), subjects(graph, "other")) == (["Outer"], ["Inner"])
    shutil.rmtree("inner")
    graph.ingest(".")
    assert subjects(graph) == ["Outer"]


@pytest.mark.one_store
def test_each_worktree_sees_the_commits_of_its_own_branch(project, monkeypatch):
    def ingested(folder):
        monkeypatch.chdir(folder)
        with loregraph.open() as graph:
            assert_as_fresh(graph)
            assert graph.doctor().ok
            return subjects(graph, "clamp")

    commit("One", {"a.py": LIMIT})
    assert ingested(project) == ["One"]
    git("worktree", "add", "-q", "../side")
    commit("Main", {"a.py": LIMIT.replace("return limit", "return 1")})
    assert ingested(project) == ["Main", "One"]
    monkeypatch.chdir("../side")
    commit("Side", {"a.py": CLAMPED})
    assert ingested(project.parent / "side") == ["Side", "One"]
    assert ingested(project) == ["Main", "One"]


@pytest.mark.one_store
def test_watching_notices_a_commit_that_changes_no_file_on_disk(graph):
    commit("One", {"lib/a.py": LIMIT})
    stop = threading.Event()
    timer = threading.Timer(60, stop.set)
    timer.start()
    results = graph.watch("lib", stop=stop)
    next(results)
    git("update-ref", "HEAD", git("commit-tree", "-m", "Anew", "HEAD^{tree}").strip())
    assert next(results).commits == 1
    timer.cancel()
    assert subjects(graph) == ["Anew"]


def test_a_symbol_has_the_commits_that_changed_its_own_lines(graph):
    commit("Add", {"a.py": LIMIT + OTHER})
    commit("Clamp", {"a.py": CLAMPED + OTHER})
    commit("Elsewhere", {"a.py": CLAMPED + OTHER.replace("{}", "[]")})
    commit("Tabs", {"a.py": (CLAMPED + OTHER.replace("{}", "[]")).replace("    ", "\t")})
    write("a.py", "import os\n\n\ndef new():\n    pass\n\n\n" + Path("a.py").read_text())
    graph.ingest(".")
    assert line_changes(graph, "clamp") == [
        ("Clamp", ["    if limit <= 0:", "        limit = DEFAULT_PAGE_SIZE_OF_THE_API"]),
        ("Add", LIMIT.splitlines()),
    ]
    assert subjects(graph, "new") == []


def test_lines_of_a_text_file_have_their_own_commits_despite_an_uncommitted_edit(graph):
    commit("Add", {"Makefile": "all:\n\tcc a.c\n\nclean:\n\trm a.out\n"})
    commit("Optimize", {"Makefile": "all:\n\tcc -O2 a.c\n\nclean:\n\trm a.out\n"})
    write("Makefile", "CC = cc\n\n\n" + Path("Makefile").read_text())
    graph.ingest(".")
    assert subjects(graph, "Makefile:4-5") == ["Optimize", "Add"]
    assert subjects(graph, "Makefile:7-8") == subjects(graph, "Makefile:8") == ["Add"]
    assert subjects(graph, "Makefile:1-2") == subjects(graph, "Makefile:90-99") == []


def test_a_symbol_is_followed_into_the_file_that_it_was_moved_from_unless_that_is_ignored(graph):
    commit("Add", {"a.py": LIMIT + OTHER, "b.py": "import os\n\n\n"})
    commit("Clamp", {"a.py": CLAMPED + OTHER, "c.py": OTHER})
    commit("Move", {"a.py": OTHER, "b.py": "import os\n\n\n" + CLAMPED})
    graph.ingest(".")
    assert subjects(graph, "clamp") == ["Clamp", "Add"]
    write(".loregraphignore", "a.py\n")
    graph.ingest(".")
    assert line_changes(graph, "clamp") == [("Move", CLAMPED.splitlines())]


def test_changed_lines_show_no_secret_and_no_forgotten_code(graph):
    source = (
        "class Client:\n    def login(self):\n        return {}\n\n    def plan(self):\n        return 'takeover'\n"
    )
    commit("Add", {"a.py": source.format(repr(KEY))})
    commit("Hide", {"a.py": source.format("TOKEN")})
    graph.ingest(".")
    assert line_changes(graph, "login")[1][1][-1] == "        return '[masked]'"
    graph.forget("a.py::Client.plan")
    assert line_changes(graph, "Client") == [("Hide", []), ("Add", [])]


def coupled_files():
    for n in range(5):
        files = {"model.py": f"def fields():\n    return {n}\n", "schema.sql": f"CREATE TABLE t{n} (id int);\n"}
        commit(f"Step {n}", files | ({"rare.py": OTHER} if n == 2 else {}), author="Ada" if n else "Grace")


def test_history_says_who_knows_it_and_what_changes_with_it():
    coupled_files()
    run("ingest", ".")
    found = run_json("code", "history", "model.py", "--limit", "2")
    assert ([node["title"] for node in found["commits"]], found["total"]) == (["Step 4", "Step 3"], 5)
    assert [(author["name"], author["commits"]) for author in found["authors"]] == [("Ada", 4), ("Grace", 1)]
    assert "schema.sql\tin 5 of the last 5 commits" in run("code", "history", "fields").stdout
    assert [one["path"] for one in found["cochanges"]] == ["schema.sql"]


def test_impact_names_the_files_that_usually_change_too_and_are_missing(graph):
    def missing():
        return [(one.path, one.changes_with) for one in graph.code.impact().cochanges]

    coupled_files()
    graph.ingest(".")
    write("model.py", "def fields():\n    return 4  # Four.\n")
    assert missing() == []
    write("model.py", "def fields():\n    return 9\n")
    assert missing() == [("schema.sql", "model.py")]
    write("schema.sql", "CREATE TABLE t9 (id int);\n")
    assert missing() == []
    git("checkout", "model.py")
    assert missing() == [("model.py", "schema.sql")]


def test_a_changed_document_is_not_missing_from_a_diff(graph):
    for n in range(4):
        commit(f"Step {n}", {"a.py": f"def f():\n    return {n}\n", "CHANGELOG.md": f"# Version {n}\n"})
    graph.ingest(".")
    write("a.py", LIMIT)
    assert [one.path for one in graph.code.impact().cochanges] == ["CHANGELOG.md"]
    write("CHANGELOG.md", "# Next\n")
    assert graph.code.impact().cochanges == []


def test_commits_stay_out_of_listings_pictures_briefs_and_importance(graph):
    def seen(graph):
        graph.ingest(".")
        graph.upkeep.run()
        return (
            {node.id for node in graph.nodes()},
            {edge.id for edge in graph.edges()},
            {node.id for node in graph.related("model.py").nodes},
            {dot.id for dot in graph.explorer.picture().dots},
            {dot.id for dot in graph.explorer.around("model.py").dots},
            round(graph.upkeep.importance("model.py"), 2),
            graph.code.map().files,
            graph.memory.brief().text,
        )

    coupled_files()
    with_history = seen(graph)
    assert {node.kind for node in graph.related(git("rev-parse", "HEAD")).nodes} == {"commit", "file"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOREGRAPH_HISTORY_COMMITS", "0")
        with loregraph.open(":memory:") as plain:
            assert seen(plain) == with_history


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("Ann <ann at example.org>", "Ann"),
        ("ann at example dot org", "[address]"),
        ("ann [at] example.org", "[address]"),
        ("ann%40example.org", "[address]"),
        ("o'brien@example.org", "[address]"),
        ("a look at example.org", "a look at example.org"),
        ("Map<K,@Nullable> and pkg@1.0.0-beta.rc", "Map<K,@Nullable> and pkg@1.0.0-beta.rc"),
    ],
)
def test_addresses_that_are_spelled_out_go_and_their_lookalikes_stay(graph, written, stored):
    commit(f"Thanks to {written} today", {"a.py": LIMIT})
    graph.ingest(".")
    assert subjects(graph) == [f"Thanks to {stored} today"]


def test_the_addresses_of_the_mailmap_are_not_read_as_a_text_file(graph):
    commit("Start", {"a.py": LIMIT, ".mailmap": "Ada <ada@example.org>\n"})
    assert [one.path for one in graph.ingest(".").skipped] == [".mailmap"]


def test_a_subject_that_looks_like_a_trailer_stays(graph):
    commit("request-id: send it with each call\n\nChange-Id: I123", {"a.py": LIMIT})
    graph.ingest(".")
    assert [(node.title, node.body) for node in graph.nodes(["commit"])] == [("request-id: send it with each call", "")]


def test_hiding_a_path_takes_no_words_from_the_line_above(graph):
    write(".loregraphignore", "private/\n")
    commit("Start\n\nIt was slow\nprivate/plan.py", {"a.py": LIMIT, "private/plan.py": OTHER})
    graph.ingest(".")
    assert [node.body for node in graph.nodes(["commit"])] == ["It was slow\n[ignored]"]


def test_ingest_says_that_a_masked_secret_was_in_a_commit(graph):
    commit("Log in\n\npassword: hunter2prod", {"a.py": LIMIT})
    assert graph.ingest(".").warnings == ["masked 1 secret in commit messages"]


def test_a_shallow_clone_says_why_it_has_no_commits_of_a_file(graph, project):
    commit("Start", {"a.py": LIMIT})
    commit("More", {"b.py": OTHER})
    git("clone", "-q", "--depth=1", project.as_uri(), "clone")
    graph.ingest("clone")
    assert "the clone is shallow" in graph.code.history("a.py").warnings[0]


def test_a_folder_may_be_given_by_its_absolute_path(graph, project):
    commit("App", {"app/a.py": LIMIT})
    commit("Other", {"b.py": OTHER})
    graph.ingest(".")
    assert subjects(graph, str(project / "app")) == ["App"]
    assert subjects(graph, str(project)) == ["Other", "App"]
