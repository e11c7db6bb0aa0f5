"""What is ignored or forgotten leaves no text behind, and what was said about it stays flagged."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from support import bodies, git, messages, python, ref_of, stored_anywhere, write

import loregraph

PAY = """\
import bank

LIMIT = 5


@bank.audited("echidna")
def zanzibar(amount, rate=bank.numbat):
    import wombat
    return wombat.quokka(amount) + fee()


def fee():
    return LIMIT


class Till:
    def platypus(self):
        self.kookaburra = bank.dingo()

    def total(self):
        return fee()
"""
OF_FUNCTION = ["zanzibar", "echidna", "numbat", "wombat", "quokka"]
OF_METHOD = ["platypus", "kookaburra", "dingo"]
DIARY = "# Diary\n\nThe merger with Zanzibar closes in May.\nNobody else may know the price.\nAlice signs on Friday.\n"


def traces(graph, *words):
    """Those of the words that the graph's files or a new export hold."""
    export = Path(tempfile.mkdtemp(dir="..")) / "export.jsonl"
    graph.sharing.export(export)
    text = export.read_text().lower()
    shutil.rmtree(export.parent)
    return [word for word in words if word in text or stored_anywhere(word)]


def states(graph, note):
    return [anchor.state for anchor in graph.anchors(note)]


def turns(graph):
    return sorted(node.body for node in graph.nodes(["turn"]))


def commit():
    git("add", "-A")
    git("commit", "-m", "files")


@pytest.mark.parametrize("rules", [".loregraphignore", ".gitignore"])
def test_the_turns_of_an_ignored_file_go_with_it_and_come_back_with_it(graph, rules):
    git("init")
    write("talks/chat.json", messages("We meet in Zanzibar.", "Bring the quokka."))
    write("other.json", messages("Lunch is at noon."))
    graph.ingest(".")
    note = graph.add("That is the place.", about=[graph.search("meet").hits[0].node])
    write(rules, "talks/\n")
    assert graph.ingest(".").removed == 1
    assert (turns(graph), len(list(graph.nodes(["conversation"])))) == (["Lunch is at noon."], 1)
    assert (traces(graph, "zanzibar", "quokka"), states(graph, note)) == ([], ["gone"])
    assert graph.doctor().ok
    os.remove(rules)
    graph.ingest(".")
    assert (len(turns(graph)), states(graph, note)) == (3, ["fresh"])
    assert bodies(graph.search("zanzibar", ["turn"]))[0] == "We meet in Zanzibar."


@pytest.mark.parametrize("committed", [False, True])
def test_the_turns_of_a_deleted_file_go_when_git_still_has_it(graph, committed):
    git("init")
    write("chat.json", messages("one", "two"))
    commit()
    graph.ingest(".")
    os.remove("chat.json")
    if committed:
        commit()
    result = graph.ingest(".")
    assert (result.removed, list(graph.nodes())) == (1, [])
    assert result.warnings == ["chat.json is gone but still in git, so 2 ingested turns were erased"]
    git("checkout", "HEAD~" if committed else "HEAD", "--", "chat.json")
    graph.ingest(".")
    assert turns(graph) == ["one", "two"]


@pytest.mark.parametrize("in_git", ["no repository", "untracked", "an older version"])
def test_turns_that_nothing_else_has_outlive_their_file_and_ingest_says_so(graph, in_git):
    if in_git != "no repository":
        git("init")
    if in_git == "an older version":
        write("chat.json", messages("one"))
        commit()
    write("chat.json", messages("one", "two"))
    graph.ingest(".")
    os.remove("chat.json")
    forget = f'"loregraph forget {graph.get("chat").id}"'
    assert graph.ingest(".").warnings == [
        f"chat.json is gone, and its 2 turns stay in the graph; to erase them, run {forget}"
    ]
    assert (graph.ingest(".").warnings, turns(graph)) == ([], ["one", "two"])


def test_turns_stay_while_a_renamed_file_or_a_copy_has_them(graph):
    git("init")
    talk = {"id": "5c0ffee5-7a1e-4b0a-9d11-0123456789ab", "messages": messages("one", "two")}
    write("a.json", talk)
    commit()
    graph.ingest(".")
    made = [turn.created_at for turn in graph.nodes(["turn"])]
    git("mv", "a.json", "b.json")
    assert graph.ingest(".").warnings == []
    write("c.json", talk | {"messages": messages("one", "two", "three")})
    graph.ingest(".")
    write(".loregraphignore", "c.json")
    graph.ingest(".")
    assert (turns(graph), [turn.created_at for turn in graph.nodes(["turn"])]) == (["one", "two"], made)


def test_the_turns_of_a_named_file_in_an_ignored_folder_outlive_it(graph):
    write(".gitignore", "logs/\n")
    graph.ingest(".")
    graph.ingest(write("logs/chat.json", messages("one")))
    os.remove("logs/chat.json")
    graph.ingest(".")
    assert turns(graph) == ["one"]


def test_an_ignored_files_text_leaves_exports_although_notes_were_about_it(graph):
    write("pay.py", PAY)
    write("diary.md", DIARY.replace("Diary", "Cassowary"))
    graph.ingest(".")
    notes = [
        graph.add("Mind this.", about=[ref]) for ref in ("pay.py", "pay.py::zanzibar", "Till.platypus", "diary.md")
    ]
    write("pay.py", PAY.replace("platypus", "opened").replace("dingo()", "emu(1)").replace("(amount)", "(2)"))
    write("diary.md", DIARY)
    graph.ingest(".")
    write(".loregraphignore", "pay.py\ndiary.md\n")
    assert sorted(graph.ingest(".").stale) == sorted(note.id for note in notes if note is not notes[2])
    assert traces(graph, *OF_FUNCTION, *OF_METHOD, "cassowary", "merger", "alice") == []
    assert [states(graph, note) for note in notes] == [["gone"]] * 4
    os.remove(".loregraphignore")
    write("pay.py", PAY)
    graph.ingest(".")
    assert [states(graph, note) for note in notes] == [["fresh"], ["fresh"], ["fresh"], ["changed"]]


def test_what_stayed_of_a_deleted_file_goes_when_the_file_is_back_and_ignored(graph):
    files = {"chat.json": messages("A wombat."), "diary.md": DIARY}
    for name, content in files.items():
        write(name, content)
    graph.ingest(".")
    note = graph.add("Mind this.", about=["diary.md"])
    for name in files:
        os.remove(name)
    graph.ingest(".")
    assert traces(graph, "wombat", "zanzibar") == ["wombat", "zanzibar"]
    for name, content in files.items():
        write(name, content)
    write(".loregraphignore", "\n".join(files))
    graph.ingest(".")
    assert (traces(graph, "wombat", "zanzibar"), states(graph, note)) == ([], ["gone"])


def test_what_the_library_made_of_an_article_goes_when_that_is_ignored(graph):
    write("diary.md", DIARY + "\nResearch shows that Quokka Island mergers always raise the price (Numbat, 2020).\n")
    graph.library.ingest("papers", ".")
    graph.add("Mind this.", about=["diary.md"])
    assert list(graph.nodes(["claim"]))
    write(".loregraphignore", "diary.md")
    graph.ingest(".")
    assert traces(graph, "zanzibar", "quokka", "numbat") == []


def test_a_nested_repository_goes_when_it_is_ignored_unless_it_is_named(graph):
    git("init", str(write("vendor/lib/diary.md", DIARY).parent))
    graph.ingest(".")
    write(".loregraphignore", "vendor/\n")
    assert (graph.ingest(".").removed, traces(graph, "zanzibar")) == (1, [])
    graph.ingest("vendor/lib")
    assert (graph.ingest(".").removed, len(graph.search("zanzibar").hits)) == (0, 1)


def test_a_forgotten_symbol_leaves_the_code_facts_and_stays_out_of_them(graph):
    write("pay.py", PAY)
    write("shop.py", "from pay import *\n\ndef sell():\n    return Till().total()\n")
    graph.ingest(".")
    of_file = graph.add("Payments.", about=["pay.py"])
    write("pay.py", PAY.replace("5", "6"))
    graph.ingest(".")
    graph.forget("zanzibar")
    graph.forget("Till.platypus")
    assert (traces(graph, *OF_FUNCTION, *OF_METHOD), states(graph, of_file)) == ([], ["changed"])
    assert graph.doctor().ok
    write("pay.py", "# Payments.\n" + PAY)
    assert graph.ingest(".").warnings[0].startswith("left out as forgotten: 2")
    assert traces(graph, *OF_FUNCTION, *OF_METHOD) == []
    assert [ref_of(call.caller) for call in graph.code.callers("Till.total")] == ["shop.py::sell"]
    graph.ingest(".", restore=True)
    assert sorted(call.caller.title for call in graph.code.callers("fee")) == ["Till.total", "zanzibar"]


def test_a_forgotten_file_leaves_the_code_facts_and_stays_out_of_them(graph):
    write("pay.py", PAY)
    graph.ingest(".")
    graph.forget("pay.py")
    assert traces(graph, *OF_FUNCTION, *OF_METHOD, "bank") == []
    write("pay.py", PAY + "\nfee()\n")
    graph.ingest(".")
    assert (traces(graph, *OF_FUNCTION, *OF_METHOD, "bank"), graph.doctor().ok) == ([], True)


@pytest.mark.parametrize("before", ["fresh", "changed", "gone"])
@pytest.mark.parametrize("forgotten", ["pay.py::zanzibar", "pay.py"])
def test_a_note_about_forgotten_code_stays_flagged(graph, before, forgotten):
    write("pay.py", PAY)
    graph.ingest(".")
    note = graph.add("It rounds down.", about=["pay.py::zanzibar"])
    edits = {"fresh": PAY, "changed": PAY.replace("+ fee()", ""), "gone": "def fee():\n    return 1\n"}
    write("pay.py", edits[before])
    graph.ingest(".")
    assert states(graph, note) == [before]
    assert graph.forget(forgotten).stale == [note.id]
    write("pay.py", PAY + "\nfee()\n")
    graph.ingest(".")
    assert [entry.node.id for entry in graph.stale()] == [note.id]
    assert graph.search("rounds down").hits[0].cautions == ("about pay.py::(forgotten), which is gone",)
    assert traces(graph, *OF_FUNCTION) == []
    graph.ingest(".", restore=True)
    assert states(graph, note) == ["fresh"]


@pytest.mark.parametrize(
    ("name", "ref", "content", "edited"),
    [
        ("a.md", "a.md", DIARY, DIARY.replace("May", "June") + "One more line.\n"),
        ("a.md", "a.md", "The code is zanzibar.", "The code is zanzibar. Really."),
        ("a.py", "a.py", PAY, PAY.replace("LIMIT = 5", "LIMIT = 7\nMORE = 1")),
        ("a.py", "zanzibar", PAY, PAY.replace("+ fee()", "- fee()")),
        ("a.json", "a", messages(*DIARY.splitlines()), messages("Hello.", *DIARY.splitlines()[1:-1], "Bye.")),
    ],
)
@pytest.mark.parametrize("at_once", [True, False])
def test_a_forgotten_file_that_is_renamed_and_edited_stays_out(graph, name, ref, content, edited, at_once):
    write(name, content)
    graph.ingest(".")
    graph.forget(ref)
    os.rename(name, f"new-{name}")
    if not at_once:
        graph.ingest(".")
    write(f"new-{name}", edited)
    assert graph.ingest(".").warnings[0].startswith("left out as forgotten")
    assert traces(graph, "zanzibar") == []
    graph.ingest(".", restore=True)
    assert graph.search("zanzibar").hits


def test_a_file_that_is_only_much_like_a_forgotten_one_is_read_with_a_warning(graph):
    write("a.md", DIARY)
    graph.ingest(".")
    graph.forget("a.md")
    write("copy.md", DIARY + "One more line.\n")
    write("other.md", "# Diary\n\nThe weather was fine on Friday.\n")
    assert graph.ingest(".").warnings == [
        "copy.md: it is much like what was forgotten in a.md, and has been read; "
        f'if it is the same, run "loregraph forget {graph.get("copy.md").id}"'
    ]


def test_forget_names_the_exports_and_copies_that_may_hold_the_text(graph, project):
    graph.add("Older.")
    graph.sharing.export("early.jsonl")
    note = graph.add("Zanzibar.")
    for name in ("all.jsonl", "all.graphml", "deleted.jsonl"):
        graph.sharing.export(name)
    os.remove("deleted.jsonl")
    graph.copy("copy.db")
    graph.backup("backup.db")
    named = [copy.replace(f"{project}/", "") for copy in graph.forget(note).copies if str(project) in copy]
    assert named == ["the backup backup.db", "the export all.graphml", "the export all.jsonl", "the copy copy.db"]


def in_home(word):
    files = [file for file in Path(os.environ["LOREGRAPH_HOME"]).rglob("*") if file.is_file()]
    return any(word.encode() in file.read_bytes().lower() for file in files)


def test_forget_erases_the_captured_queries_that_tell_of_the_node(monkeypatch):
    monkeypatch.setenv("LOREGRAPH_CAPTURE", "on")
    with loregraph.open() as graph:
        graph.search("quokka")
        note = graph.add("The quokka lives in Zanzibar.")
        graph.add("Lunch is at noon.")
        graph.context("zanzibar wombat")
        graph.search("lunch")
    monkeypatch.delenv("LOREGRAPH_CAPTURE")
    with loregraph.open() as graph:
        graph.forget(note)
        assert [word for word in ("quokka", "zanzibar", "wombat", "lunch") if in_home(word)] == ["lunch"]
        assert graph.evaluation.replay().queries == 1


KILLED_AFTER_A_COMMIT = """
import contextlib, os, signal, sys, loregraph
from loregraph.store.postgres import PostgresStore
from loregraph.store.sqlite import SqliteStore

left = int(sys.argv[2])

def counting(write):
    @contextlib.contextmanager
    def counted(self, **options):
        global left
        with write(self, **options) as tx:
            yield tx
        left -= 1
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)
    return counted

graph = loregraph.open()
for store in (SqliteStore, PostgresStore):
    store.write = counting(store.write)
graph.forget(sys.argv[1])
"""


@pytest.mark.parametrize("commits", [1, 2, 3, 4])
def test_the_next_process_finishes_a_forget_that_was_killed(monkeypatch, commits):
    monkeypatch.setenv("LOREGRAPH_CAPTURE", "on")
    with loregraph.open() as holder:  # so that closing the file does not empty its log
        holder.memory.record(messages("I prefer coffee from Zanzibar."), "talk", learn=True)
        turn = holder.search("zanzibar", ["turn"]).hits[0].node
        assert ["Zanzibar" in trait.text for trait in holder.profile.show().traits] == [True]
        process = python(KILLED_AFTER_A_COMMIT, turn.id, commits)
        assert (process.communicate()[1], process.returncode) == ("", -9)
        loregraph.open().close()
        assert (stored_anywhere("zanzibar"), in_home("zanzibar")) == (False, False)
