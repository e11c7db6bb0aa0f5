import json
import zipfile

import pytest
from support import lines, messages, row, write


def talk(*texts, id="1", first=1):
    return {"id": id, "messages": [{"id": n, "role": "user", "content": text} for n, text in enumerate(texts, first)]}


def plain(*texts, id="1"):
    return {"id": id, "messages": messages(*texts)}


def held(graph):
    return sorted([turn.body for turn in graph.memory.turns(one.node)] for one in graph.memory.conversations())


def ingest_all(graph, files, one_run):
    for name, content in files.items():
        write(name, content)
        if not one_run:
            graph.ingest(".")
    graph.ingest(".")
    first = held(graph)
    assert (graph.ingest(".", restore=True).warnings, held(graph)) == ([], first)
    return first


def texts(conversation):
    return [message["content"] for message in conversation["messages"]]


@pytest.mark.parametrize(
    "talks",
    [
        [talk("apples", "pears"), talk("bolts", "nuts"), talk("cats")],
        [talk("apples", id="demo"), talk("bolts", "nuts", id="demo")],
        [talk("hi", "hello", "apples"), talk("hi", "hello", "bolts")],
        [talk("hi", "hello", "my salary is low", "bye"), talk("hi", "hello", "my cat is ill", "bye")],
        [talk("hi", "hello", "my cat is ill", "bye"), talk("hi", "hello", "my car is ill", "bye")],
        [talk("hi", "hello", "apples", "bye", id="support"), talk("hi", "hello", "bolts", "bye", id="support")],
        [talk("hi", "Order 481 is late", id="support"), talk("hi", "Order 977 is late", id="support")],
        [talk("apples", "pears", first=101), talk("bolts", "nuts", first=9001)],
        [plain("apples", "pears"), plain("bolts", "nuts")],
        [plain("hi", "apples"), plain("hi", "bolts")],
    ],
)
@pytest.mark.parametrize("way", ["one run", "several runs", "one file"])
def test_different_conversations_with_one_id_stay_apart(graph, talks, way):
    files = {"all.json": talks} if way == "one file" else {f"{'abc'[n]}.json": one for n, one in enumerate(talks)}
    assert ingest_all(graph, files, way == "one run") == sorted(map(texts, talks))


@pytest.mark.parametrize(
    ("id", "names"),
    [
        ("1", ["ticket-481.json", "ticket-977.json"]),
        ("1", ["chat1.json", "chat2.json"]),
        ("1", ["2026-01-05.json", "2026-03-09.json"]),
        ("1", ["alice/part1.json", "bob/part2.json"]),
        *[(id, ["alice/a.json", "bob/b.json"]) for id in ("conv-1", "test", "default", "chat_001")],
    ],
)
def test_a_generic_id_alone_joins_no_files(graph, id, names):
    files = {names[0]: plain("apples", id=id), names[1]: plain("bolts", id=id)}
    assert ingest_all(graph, files, True) == [["apples"], ["bolts"]]


@pytest.mark.parametrize("id", ["1", "conv-26"])
def test_sessions_join_in_any_order_and_each_folder_keeps_its_own(graph, id):
    def session(who, number):
        return {"id": id, "messages": [{"id": f"D{number}:1", "role": "user", "content": f"{who} {number}"}]}

    files = {f"ann/{number}.json": session("ann", number) for number in (1, 10)}
    files |= {f"bob/{number}.json": session("bob", number) for number in (1, 10, 2)}
    found = ingest_all(graph, files, True)
    assert list(map(sorted, found)) == [["ann 1", "ann 10"], ["bob 1", "bob 10", "bob 2"]]


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": talk("one", "two"), "b.json": talk("three", first=3)},
        {"a.json": talk("one", "two"), "b.json": talk("two", "three", first=2)},
        {"a.json": talk("one", "too", "three"), "b.json": talk("one", "too", "three"), "c.json": talk("one")},
        {"a.json": plain("one", "two"), "later/b.json": plain("one", "two", "three")},
        {"a.json": plain("one", "two", id="conv-1"), "b.json": plain("three", id="conv-1")},
        {"a.json": talk("one", "two", id="test"), "later/b.json": talk("three", id="test", first=3)},
        {"a.json": plain("one", "two") | {"title": "Trip"}, "b.json": plain("three") | {"title": "Trip"}},
        {"part1.json": plain("one", "two"), "part2.json": plain("three")},
        {"a.json": plain("one", "two", id="standup"), "later/b.json": plain("three", id="standup")},
    ],
)
@pytest.mark.parametrize("one_run", [False, True])
def test_files_that_continue_a_conversation_join_it(graph, files, one_run):
    (turns,) = ingest_all(graph, files, one_run)
    assert (turns[0], len(turns), turns[2]) == ("one", 3, "three")


def test_a_file_continues_the_namesake_that_it_overlaps(graph):
    files = {"a.json": talk("apples"), "b.json": talk("bolts"), "c.json": talk("bolts", "nuts")}
    assert ingest_all(graph, files, True) == [["apples"], ["bolts", "nuts"]]


@pytest.mark.parametrize(
    ("id", "edited", "is_timed"),
    [("trip", "Book the hotel", False), ("6f1c2a9e-41d7-4c0b", "Camp", False), ("1", "Camp", True)],
)
def test_a_later_export_of_plainly_the_same_conversation_revises_a_message(graph, id, edited, is_timed):
    first, later = talk("one", "Book teh hotel", "three", id=id), talk("one", edited, "three", id=id)
    if is_timed:
        for message in (*first["messages"], *later["messages"]):
            message["timestamp"] = f"2026-01-01T10:0{message['id']}"
    graph.ingest(write("a.json", first))
    (warning,) = graph.ingest(write("b.json", later)).warnings
    assert (held(graph), "history has the old" in warning) == ([["one", edited, "three"]], True)


def test_correcting_every_message_of_a_file_revises_its_conversation(graph):
    graph.ingest(write("chat.json", talk("aples?", "rde")))
    graph.ingest(write("chat.json", talk("apples?", "red")))
    assert held(graph) == [["apples?", "red"]]


def test_a_file_that_is_written_over_with_another_talk_loses_nothing(graph):
    graph.ingest(write("chat.json", talk("apples", "pears")))
    graph.ingest(write("chat.json", talk("bolts", "nuts")))
    assert held(graph) == [["apples", "pears"], ["bolts", "nuts"]]


def test_a_forgotten_conversation_stays_out_and_bars_no_namesake(graph):
    graph.ingest(write("a.json", talk("apples", "pears")))
    graph.forget(graph.memory.conversations()[0].node)
    write("b.json", talk("bolts", "nuts"))
    write("renamed.json", talk("apples", "pears", "plums"))
    graph.ingest(".")
    assert held(graph) == [["bolts", "nuts"]]


@pytest.mark.parametrize("sessions", ["aa", "ab"])
def test_transcripts_whose_rows_only_share_an_id_both_keep_their_words(graph, sessions):
    files = {f"{text}.jsonl": lines(row("1", "user", text, s)) for text, s in zip(("x", "y"), sessions, strict=True)}
    assert sorted(text for turns in ingest_all(graph, files, True) for text in turns) == ["x", "y"]


def slack(workspace, day, shows):
    user = {"id": "U1", "name": f"{workspace} admin" if shows == "people" else "Sam"}
    message = {"type": "message", "user": "U1", "ts": f"{1772359200 + 86400 * day}.0", "text": f"{workspace} {day}"}
    files = {"users.json": [user], f"general/2026-03-0{day}.json": [message]}
    if shows == "channel":
        files["channels.json"] = [{"id": f"C{workspace}", "name": "general"}]
    if shows == "team":
        message["team"] = f"T{workspace}"
    return files


@pytest.mark.parametrize("shows", ["channel", "team", "people"])
@pytest.mark.parametrize("packed", [False, True])
def test_each_workspace_has_its_own_general_which_later_exports_continue(graph, shows, packed):
    files = {}
    for workspace, day in (("acme", 1), ("zeta", 1), ("acme", 2), ("zeta", 3)):
        export = slack(workspace, day, shows)
        if packed:
            with zipfile.ZipFile(f"{day}-{workspace}.zip", "w") as archive:
                for name, content in export.items():
                    archive.writestr(name, json.dumps(content))
        else:
            files |= {f"{day}-{workspace}/{name}": content for name, content in export.items()}
    assert ingest_all(graph, files, True) == [["acme 1", "acme 2"], ["zeta 1", "zeta 3"]]


def test_each_of_many_namesakes_is_found_again(graph):
    talks = [talk(f"question {n}", f"answer {n}") for n in range(25)]
    assert ingest_all(graph, {"all.json": talks}, True) == sorted(map(texts, talks))
