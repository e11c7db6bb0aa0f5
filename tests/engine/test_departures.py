"""Only what was merely ingested goes with a file. What the person has said, stated or edited stays."""

import os
import shutil
from contextlib import chdir

import pytest
from support import git, hook, lines, messages, row, stored_anywhere, write

import loregraph

MINE = {"id": "my-own-chat", "messages": messages("We need to renew the certificate.", "Always use uv.")}
DIARY = "# Diary\n\nThe merger with Zanzibar closes in May.\nNobody else may know the price.\nAlice signs on Friday.\n"
BONUS = 'def bonus(x):\n    """Pays the wombat kickback."""\n    send(x * 0.15, "offshore account")\n    return x\n'
MUCH_LIKE = "it is much like what was forgotten in"


def turns(graph):
    return sorted(node.body for node in graph.nodes(["turn"]))


def commit(folder="."):
    git("-C", folder, "add", "-A")
    git("-C", folder, "commit", "--allow-empty", "-m", "files")


def ignore(path):
    write(".gitignore", f"{path}\n")


def delete_in_git(path):
    commit()
    os.remove(path)


def move_to_ignored(path):
    write(".gitignore", "private/\n")
    os.renames(path, f"private/{path}")


departures = pytest.mark.parametrize("depart", [ignore, delete_in_git, move_to_ignored])


@pytest.fixture
def graph():
    git("init", "-b", "main")
    commit()
    with loregraph.open() as opened:
        yield opened


@departures
@pytest.mark.parametrize("ingested_first", [False, True])
def test_an_imported_chat_outlives_its_file_and_ingest_says_so_once(graph, depart, ingested_first):
    write("mine.json", MINE)
    if ingested_first:
        graph.ingest(".")
    graph.memory.import_chats("mine.json")
    depart("mine.json")
    (warning,) = graph.ingest(".").warnings
    forget = f'"loregraph forget {graph.get("my-own-chat").id}"'
    assert warning.endswith(f"its 2 turns stay in the graph (yours); to erase them, run {forget}")
    assert (graph.ingest(".").warnings, len(turns(graph))) == ([], 2)
    assert [task.title for task in graph.memory.tasks()] == ["Renew the certificate"]
    assert [trait.text for trait in graph.profile.show().traits] == ["Always use uv"]


def test_what_hooks_recorded_outlives_an_ignored_transcript(graph):
    prompt = "We need to renew the certificate."
    transcript = write("agent/talk.jsonl", lines(row("1", "user", prompt), row("2", "assistant", "Noted.")))
    hook("UserPromptSubmit", prompt=prompt)
    hook("Stop", transcript_path=str(transcript.absolute()))
    graph.ingest(".")
    ignore("agent/")
    graph.ingest(".")
    assert (turns(graph), len(graph.memory.tasks())) == (["Noted.", prompt], 1)


def test_of_an_imported_file_only_what_an_ingest_added_goes(graph):
    def numbered(*texts):
        return {"id": "my-own-chat", "messages": [message | {"id": n} for n, message in enumerate(messages(*texts))]}

    graph.memory.import_chats(write("mine.json", numbered("We need to renew the certificate.", "Thanks.")))
    write("mine.json", numbered("We need to renew the certificates.", "Thanks.", "We need to drop the database."))
    graph.ingest(".")
    ignore("mine.json")
    assert graph.ingest(".").warnings[0] == "mine.json is ignored, so 1 ingested turn was erased"
    assert turns(graph) == ["Thanks.", "We need to renew the certificates."]
    assert [task.title for task in graph.memory.tasks()] == ["Renew the certificate"]


def test_an_imported_chat_is_the_persons_after_a_switch_of_branches(graph):
    git("switch", "-c", "feature")
    graph.memory.import_chats(write("mine.json", MINE))
    commit()
    task = graph.update(graph.memory.tasks()[0], tags=["urgent"])
    warnings = []
    for branch in ("main", "feature", "main", "feature"):
        git("switch", branch)
        warnings += graph.ingest(".").warnings
    assert (len(warnings), graph.memory.tasks()) == (1, [task])
    assert not any("ingested" in turn.props for turn in graph.nodes(["turn"]))


@departures
def test_what_a_person_edited_or_linked_does_not_go_with_ingested_turns(graph, depart):
    for name in ("linked", "plain"):
        write(f"chats/{name}.json", messages(f"The {name} chat is about a quokka."))
    write("chats/edited.json", messages("This chat is about an emu."))
    write("chats/turn.json", messages("It is a numbat.", "It is a quokka."))
    graph.ingest(".")
    turn = graph.update(graph.search("numbat").hits[0].node, "It is my numbat.")
    conversation = graph.update(graph.get("plain"), tags=["kept"])
    graph.memory.compact(keep=0)
    summaries = {graph.get(node.props["conversation"]).title: node for node in graph.nodes(["summary"])}
    summary = graph.update(summaries["edited"], "My own words.")
    note = graph.add("Mind this.")
    graph.link(note, "related_to", summaries["linked"])
    for name in sorted(os.listdir("chats")):
        depart(f"chats/{name}" if depart is not ignore else "chats/")
        graph.ingest(".")
    assert turns(graph) == ["It is my numbat."] == [graph.get(turn.id).body]
    assert (graph.get(summary.id).body, graph.get(conversation.id).tags) == ("My own words.", ("kept",))
    assert graph.get(summaries["linked"].id).lifecycle == "gone"
    assert (stored_anywhere("quokka"), graph.doctor().ok) == (False, True)


@departures
def test_a_rule_stays_when_another_project_drops_its_ingested_copy_of_the_chat(graph, depart, tmp_path):
    chat = {"id": "my-own-chat", "messages": messages("Always use uv.", timestamp="2026-03-14T10:00:00Z")}
    with loregraph.open(tmp_path / "other.db") as other:
        other.memory.import_chats(write(tmp_path / "mine.json", chat))
        write("copy.json", chat)
        graph.ingest(".")
        depart("copy.json")
        graph.ingest(".")
        assert (turns(graph), [trait.text for trait in other.profile.show().traits]) == ([], ["Always use uv"])


@pytest.mark.parametrize(
    ("name", "content"), [("diary.md", DIARY), ("renamed.md", DIARY), ("diary.md", DIARY + "One more line.\n")]
)
def test_a_file_that_is_moved_into_an_ignored_folder_leaves_no_text(graph, name, content):
    graph.ingest(write("diary.md", DIARY))
    note = graph.add("Mind this.", about=["diary.md"])
    ignore("private/")
    os.renames("diary.md", write(f"private/old/{name}", ""))
    write(f"private/old/{name}", content)
    assert graph.ingest(".").stale == [note.id]
    graph.sharing.export("private/all.jsonl")
    with open("private/all.jsonl") as export:
        assert ("Zanzibar" in export.read(), stored_anywhere("zanzibar")) == (False, False)


def test_a_note_follows_a_renamed_file_although_an_ignored_copy_exists(graph):
    ignore("build/")
    write("build/diary.md", DIARY)
    graph.ingest(write("diary.md", DIARY))
    note = graph.add("Mind this.", about=["diary.md"])
    os.rename("diary.md", "journal.md")
    graph.ingest(".")
    assert [(anchor.target.source.path, anchor.state) for anchor in graph.anchors(note)] == [("journal.md", "moved")]


def test_a_forgotten_file_stays_out_under_another_suffix(graph):
    salaries = "".join(f'x{n} = "Salary of {n} gecko dollars"\n' for n in range(30))
    graph.ingest(write("hr.txt", salaries))
    graph.forget("hr.txt")
    os.rename("hr.txt", "hr.py")
    write("hr.py", salaries + "y = 1\n")
    assert graph.ingest(".").warnings[0].startswith("left out as forgotten")
    assert not stored_anywhere("gecko")


@pytest.mark.parametrize("file", ["pay.py", "other.py"])
def test_a_forgotten_function_under_a_new_name_is_read_with_a_warning(graph, file):
    write("pay.py", BONUS)
    write("other.py", "def other(): ...\n")
    graph.ingest(".")
    graph.forget("bonus")
    write(file, "def other(): ...\n" + BONUS.replace("bonus", "bonus_v2"))
    (warning,) = graph.ingest(".").warnings
    assert warning.startswith(f"{file}: {MUCH_LIKE} pay.py")
    assert graph.get("bonus_v2").id in warning


@pytest.mark.parametrize("length", [1, 2000])
def test_forgotten_text_that_is_appended_to_a_file_is_warned_of_once(graph, length):
    people = "".join(f"Person {n} sits in room {n + 7}.\n" for n in range(length))
    write("people.md", people)
    graph.ingest(write("diary.md", DIARY).parent)
    graph.forget("diary.md")
    write("people.md", people + "A harmless line.\n")
    assert graph.ingest(".").warnings == []
    write("people.md", people + DIARY)
    assert [MUCH_LIKE in warning for warning in graph.ingest(".").warnings] == [True]
    write("people.md", people + DIARY + "A harmless line.\n")
    assert graph.ingest(".").warnings == []


def test_a_deleted_nested_repository_is_dropped_and_its_turns_are_reported(graph):
    git("init", str(write("vendor/lib/diary.md", DIARY).parent))
    write("vendor/lib/chat.json", messages("one"))
    graph.ingest(".")
    shutil.rmtree("vendor")
    result = graph.ingest(".")
    assert (result.removed, graph.search("zanzibar").hits, list(graph.stats().roots)) == (2, [], ["project"])
    assert result.warnings[0].startswith("chat.json is gone, and its turn stays")


@pytest.mark.one_store
@pytest.mark.parametrize("removed_in", [".", "../linked"])
def test_a_removed_submodule_is_dropped_in_its_worktree_alone(graph, tmp_path, removed_in):
    def hits(folder):
        with chdir(folder), loregraph.open() as opened:
            opened.ingest(".")
            return len(opened.search("zanzibar").hits)

    allowed = ("-c", "protocol.file.allow=always")
    git("init", library := str(write(tmp_path / "lib/diary.md", DIARY).parent))
    commit(library)
    git(*allowed, "submodule", "add", library, "lib")
    commit()
    git("worktree", "add", "../linked")
    git("-C", "../linked", *allowed, "submodule", "update", "--init")
    assert [hits("."), hits("../linked")] == [1, 1]
    git("-C", removed_in, "rm", "-f", "lib")
    assert [hits("."), hits("../linked"), hits(".")] == ([0, 1, 0] if removed_in == "." else [1, 0, 1])
