import os

import pytest
from support import bodies, messages, stored_anywhere, write

from loregraph import NotFound


def test_forgotten_text_is_nowhere_in_the_files(tiny_model, graph, project):
    write("chat.json", messages(*(f"filler number{n} about a car" for n in range(2000))))
    node = graph.add("zanzibar " * 2000, title="Quokka", tags=["wombat"], aliases=["numbat"], idempotency_key="dingo")
    graph.ingest(".")
    graph.update(node, body="now [[kookaburra]]", props={"a": "echidna"})
    summary = graph.add("platypus")
    graph.link(summary, "derived_from", node)
    words = ["zanzibar", "quokka", "wombat", "numbat", "kookaburra", "echidna", "platypus"]

    assert graph.forget(node).ids == [node.id, summary.id]
    assert graph.search("zanzibar kookaburra platypus").hits == []
    assert graph.doctor().ok
    assert [word for word in [*words, "number77"] if stored_anywhere(word)] == ["number77"]
    with pytest.raises(NotFound):
        graph.history(node)


def test_a_forgotten_turn_stays_out_until_it_is_restored(graph, location):
    write("chat.json", messages("private matter", "public matter"))
    graph.ingest(".")
    backup = graph.backup("copy.db")
    forgotten = graph.forget(graph.search("private").hits[0].node)
    assert forgotten.copies[:2] == ["the file project:chat.json", f"the backup {backup.path}"]
    assert ["write-ahead log" in copy for copy in forgotten.copies[2:]] == [True] * bool(location)

    write("chat.json", messages("private matter", "public matter", "later matter"))
    assert "forgotten: 1" in graph.ingest(".").warnings[0]
    assert sorted(bodies(graph.search("matter"))) == ["later matter", "public matter"]
    graph.ingest(".", restore=True)
    assert len(graph.search("matter").hits) == 3


def test_forgetting_a_conversation_takes_its_turns_and_keeps_later_ones_out(graph):
    write("chat.json", messages("one", "two"))
    graph.ingest(".")
    assert len(graph.forget("chat").ids) == 3
    write("chat.json", messages("one", "two", "three"))
    graph.ingest(".")
    assert list(graph.nodes()) == []


def test_what_is_forgotten_stays_out_when_its_file_is_renamed_or_rearranged(graph):
    write("a.md", "private page")
    write("chat.json", messages("first", "private words", "last"))
    graph.ingest(".")
    for hit in graph.search("private").hits:
        if "private" in hit.node.body:
            graph.forget(hit.node)
    os.rename("a.md", "b.md")
    os.remove("chat.json")
    write("moved.json", messages("preface", "first", "private words", "last", "more"))
    graph.ingest(".")
    write("moved.json", messages("preface", "first", "last", "more"))
    graph.ingest(".")
    assert sorted(node.body for node in graph.nodes(["turn", "article"])) == ["first", "last", "more", "preface"]


def test_a_copy_that_was_there_before_its_like_was_forgotten_follows_its_file(graph):
    main = "def main():\n    return run()\n"
    write("a.py", main), write("b.py", main + "X = 1\n")
    graph.ingest(".")
    note = graph.add("It runs.", about=["b.py::main"])
    graph.forget("a.py::main")
    write("b.py", main + "X = 22\n")
    assert not [warning for warning in graph.ingest(".").warnings if "forgotten" in warning]
    write("b.py", "def main():\n    return stop()\n")
    graph.ingest(".")
    assert [anchor.state for anchor in graph.anchors(note)] == ["changed"]


def test_a_new_file_like_a_forgotten_one_is_left_out_by_name_until_it_changes(graph):
    graph.ingest(write("a/__init__.py", "# package\n").parent.parent)
    graph.forget("a/__init__.py")
    write("c/__init__.py", "# package\n")
    assert graph.ingest(".").warnings[0].startswith("left out as forgotten: 1, in c/__init__.py;")
    write("c/__init__.py", "def start():\n    pass\n")
    graph.ingest(".")
    assert sorted(node.title for node in graph.nodes()) == ["c/__init__.py", "start"]
