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
        [plain("apples", "pears"), plain("bolts", "nuts")],
        [plain("hi", "apples"), plain("hi", "bolts")],
    ],
)
@pytest.mark.parametrize("way", ["one run", "several runs", "one file"])
def test_different_conversations_with_one_id_stay_apart(graph, talks, way):
    files = {"all.json": talks} if way == "one file" else {f"{'abc'[n]}.json": one for n, one in enumerate(talks)}
    assert ingest_all(graph, files, way == "one run") == sorted(map(texts, talks))


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": talk("one", "two"), "b.json": talk("three", first=3)},
        {"a.json": talk("one", "two"), "b.json": talk("two", "three", first=2)},
        {"a.json": talk("one", "too", "three"), "b.json": talk("one", "too", "three"), "c.json": talk("one")},
        {"a.json": plain("one", "two"), "later/b.json": plain("one", "two", "three")},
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


def test_a_later_export_with_an_edited_message_revises_it(graph):
    graph.ingest(write("a.json", talk("one", "too", "three")))
    (warning,) = graph.ingest(write("b.json", talk("one", "two", "three"))).warnings
    assert (held(graph), "history has the old" in warning) == ([["one", "two", "three"]], True)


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
