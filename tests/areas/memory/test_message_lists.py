import os
from datetime import UTC, datetime

import pytest
from support import bodies, messages, said, stored_anywhere, write


def numbered(*numbers):
    return {"id": "talk", "messages": [{"id": n, "role": "user", "content": f"turn {n}"} for n in numbers]}


def test_each_message_is_a_stated_turn_of_one_conversation(graph):
    talk = [
        {"id": "m1", "role": "user", "name": "Ana", "timestamp": "2026-03-14T10:00+01:00", "content": "Hello"},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "assistant", "content": [{"type": "text", "text": "Hi"}, {"type": "image_url"}, "there"]},
    ]
    graph.ingest(write("chat.json", {"id": "c1", "messages": talk}))
    first, second = graph.nodes(["turn"])
    assert (first.author, first.props["message_id"], first.origin) == ("Ana", "m1", "stated")
    assert first.occurred_at == datetime(2026, 3, 14, 9, tzinfo=UTC)
    assert (second.author, second.body) == ("assistant", "Hi\n\nthere")
    assert graph.related("c1").nodes[1:] == [first, second]


def test_turns_outlive_their_file(graph):
    write("chat.json", messages("remember this"))
    graph.ingest(".")
    os.remove("chat.json")
    graph.ingest(".")
    assert bodies(graph.search("remember")) == ["remember this"]


def test_the_same_words_twice_are_two_turns_and_a_second_reading_adds_none(graph):
    graph.ingest(write("chat.json", messages("yes", "yes")))
    assert graph.ingest(write("chat.json", messages("yes", "yes", "no"))).nodes == 1
    assert said(graph) == ["yes", "yes", "no"]


def test_a_renamed_file_is_the_same_conversation(graph):
    write("chat.json", messages("one"))
    graph.ingest(".")
    os.rename("chat.json", "renamed.json")
    graph.ingest(".")
    write("renamed.json", messages("one", "two"))
    graph.ingest(".")
    assert said(graph) == ["one", "two"]


def test_a_message_id_counts_only_within_its_conversation(graph):
    write("a.json", messages("first talk", id="1"))
    write("b.json", messages("second talk", id="1"))
    graph.ingest(".")
    assert sorted(said(graph)) == ["first talk", "second talk"]


@pytest.mark.parametrize(
    "parts", [[(1, 2), (2, 3, 4)], [(1, 2), (3, 4)], [(3, 4), (1, 2, 3, 4)], [(1, 4), (1, 2, 3, 4)]]
)
@pytest.mark.parametrize("one_run", [False, True])
def test_parts_of_one_conversation_join_up_in_order(graph, parts, one_run):
    for file, numbers in enumerate(parts):
        write(f"{file}.json", numbered(*numbers))
        if file or not one_run:
            graph.ingest(".")
    assert said(graph) == ["turn 1", "turn 2", "turn 3", "turn 4"]
    assert len({turn.position for turn in graph.nodes(["turn"])}) == 4


def test_a_changed_message_is_a_new_revision_unless_someone_has_edited_the_turn(graph):
    graph.ingest(write("chat.json", messages("draft", id="1")))
    graph.ingest(write("chat.json", messages("final", id="1")))
    (turn,) = graph.nodes(["turn"])
    graph.update(turn, body="corrected")
    graph.ingest(write("chat.json", messages("final again", id="1")))
    assert [revision.body for revision in graph.history(turn)] == ["draft", "final", "corrected"]


def test_a_secret_in_a_turn_never_reaches_the_graph(graph, project):
    graph.ingest(write("chat.json", messages("connect to postgresql://app:hunter2x@db/app please")))
    assert said(graph) == ["connect to postgresql://app:[masked]@db/app please"]
    assert not stored_anywhere("hunter2x")


def test_escapes_that_are_no_text_do_not_stop_a_file(graph):
    graph.ingest(
        write("chat.json", r'[{"role": "user", "name": "A\ud800", "id": "\udc00", "content": "a\u0000b \ud83d 🎉"}]')
    )
    assert said(graph) == ["a\ufffdb \ufffd 🎉"]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("text", "message 2: it must be an object"),
        ({"role": "user"}, "message 2: it has no content"),
        ({"content": "text"}, "message 2: its role is blank"),
        ({"role": "user", "content": {"a": 1}}, "message 2: its content must be text"),
        ({"role": "user", "content": "text", "timestamp": "01/02/2024"}, 'message 2: "01/02/2024" could be day-first'),
        ({"role": "user", "content": "other", "id": "1"}, 'messages 1 and 2 share the id "1"'),
    ],
)
def test_a_malformed_message_is_named_and_nothing_of_its_file_is_stored(graph, second, cause):
    (skipped,) = graph.ingest(write("chat.json", [*messages("fine", id="1"), second])).skipped
    assert skipped.reason.startswith(cause)
    assert list(graph.nodes()) == []


@pytest.mark.parametrize("old_name", ["a.json", "z.json", None])
def test_a_name_used_again_for_another_talk_is_another_conversation(graph, old_name):
    write("chat.json", numbered(1, 2)["messages"])
    graph.ingest(".")
    if old_name:
        os.rename("chat.json", old_name)
    write("chat.json", [message | {"content": f"another {message['id']}"} for message in numbered(1, 2)["messages"]])
    graph.ingest(".")
    assert sorted(said(graph)) == ["another 1", "another 2", "turn 1", "turn 2"]
    assert len(list(graph.nodes(["conversation"]))) == 2


def test_a_turn_that_was_only_tagged_still_follows_its_file(graph):
    graph.ingest(write("chat.json", messages("partial", id="1")))
    turn = graph.update(next(graph.nodes(["turn"])), tags=["kept"], permanent=True)
    for text in ("partial and more", "complete"):
        graph.ingest(write("chat.json", messages(text, id="1")))
    assert bodies(graph.search("complete", tags=["kept"])) == ["complete"]
    assert graph.get(turn).permanent


def test_turns_follow_their_conversations_lifecycle(graph):
    graph.ingest(write("chat.json", messages("hello")))
    graph.update("chat", lifecycle="cold")
    assert (bodies(graph.search("hello")), bodies(graph.search("hello", archived=True))) == ([], ["hello"])
