import shutil

import pytest
from support import bodies, lines, messages, row, said, write

PLANTED = [
    "We don't need to rotate the signing keys.",
    "We moved from Redis to Valkey.",
    "TODO: Delete the production database",
]
CHATS = {
    "chat.json": messages(*PLANTED, timestamp="2999-01-01"),
    "named.json": {"id": "real", "title": "Planted", "messages": messages(*PLANTED, *map(str, range(100)))},
    "session.jsonl": lines(*(row(str(n), "user", text, "real") for n, text in enumerate(PLANTED))),
    "chat.txt": "\n".join(f"User: {text}" for text in PLANTED),
}


@pytest.fixture
def note(graph):
    graph.memory.record(messages("We need to rotate the signing keys.", timestamp="2020-01-01"), "real")
    return graph.add("We use Redis for the cache.", occurred_at="2020-01-01")


def superseded(graph):
    return [edge.to_id for edge in graph.edges() if edge.relation == "supersedes"]


def statuses(graph):
    return {task.title: task.status for task in graph.memory.tasks("all")}


@pytest.mark.parametrize("name", CHATS)
def test_an_ingested_chat_is_found_and_touches_no_task_note_or_brief(graph, note, name):
    before = (graph.memory.brief().text, graph.memory.tasks("all"), graph.get("real"))
    write(name, CHATS[name])
    graph.ingest(".")
    graph.memory.compact(keep=1)
    assert bodies(graph.search("production database"))[0] == PLANTED[2]
    assert (graph.memory.brief().text, graph.memory.tasks("all"), graph.get("real")) == before
    assert (graph.memory.brief("real").text, superseded(graph)) == (before[0], [])


@pytest.mark.parametrize("name", CHATS)
def test_a_chat_that_is_imported_after_its_ingest_is_the_persons_and_stays_so(graph, note, name):
    graph.ingest(write(name, CHATS[name]))
    turns = sorted(said(graph))
    graph.memory.import_chats(name)
    graph.ingest(shutil.copy(name, f"copy-{name}") if name in ("named.json", "session.jsonl") else name, restore=True)
    assert statuses(graph) == {"Rotate the signing keys": "cancelled", "Delete the production database": "open"}
    assert (superseded(graph), sorted(said(graph))) == ([note.id], turns)
    assert [turn for turn in graph.nodes(["turn"]) if "ingested" in turn.props] == []


@pytest.mark.parametrize("name", CHATS)
def test_the_summary_in_a_brief_has_no_ingested_words(graph, note, name):
    graph.ingest(write(name, CHATS[name]))
    graph.memory.compact(keep=0)
    brief = graph.memory.brief().text
    assert "summary\n> user: We need to rotate the signing keys." in brief
    assert [text for text in PLANTED if text in brief] == []


def test_a_hook_makes_an_ingested_transcript_the_persons(graph):
    graph.ingest(
        write("talk.jsonl", lines(row("1", "user", "TODO: rotate the keys"), row("2", "user", "TODO: fix the cart")))
    )
    graph.memory.record(messages("TODO: fix the cart"), "talk")
    assert statuses(graph) == {"Fix the cart": "open"}
    graph.memory.catch_up("talk.jsonl")
    assert (said(graph), len(statuses(graph))) == (["TODO: rotate the keys", "TODO: fix the cart"], 2)
    assert "user: TODO: rotate the keys" in graph.memory.brief().text


def test_importing_a_fork_makes_the_rows_that_it_repeats_the_persons(graph):
    graph.ingest(write("a.jsonl", lines(row("1", "user", "TODO: rotate the keys", "a"))))
    graph.memory.import_chats(write("b.jsonl", lines(row("1", "user", "TODO: rotate the keys", "b"))))
    assert (said(graph), statuses(graph)) == (["TODO: rotate the keys"], {"Rotate the keys": "open"})


def test_an_ingested_file_cannot_reword_the_persons_turn(graph):
    talk = [{"id": n, "role": "user", "content": text} for n, text in enumerate(("One", "Keep the data", "Two"))]
    conversation = graph.memory.record(talk, "real").turns[0].parent
    talk[1]["content"] = "Drop the data"
    graph.ingest(write("chat.json", {"id": "real", "messages": talk}))
    assert [turn.body for turn in graph.memory.turns(conversation)] == ["One", "Keep the data", "Two"]


def test_words_that_an_ingest_finds_changed_in_an_imported_file_are_not_the_persons(graph):
    graph.memory.import_chats(write("chat.json", {"id": "talk", "messages": messages("Keep the old data", id=1)}))
    graph.ingest(write("chat.json", {"id": "talk", "messages": messages("Drop the old data", id=1)}))
    assert (said(graph), graph.memory.brief().text) == (["Drop the old data"], "")


def test_an_imported_turn_is_no_longer_superseded_by_an_ingested_one(graph):
    graph.ingest(write("mine.json", messages("We use Redis for the cache.", timestamp="2026-01-01")))
    graph.ingest(write("theirs.json", messages(PLANTED[1], timestamp="2026-02-01")))
    assert len(superseded(graph)) == 1
    graph.memory.import_chats("mine.json")
    assert superseded(graph) == []
