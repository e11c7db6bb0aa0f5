"""The graph and the profile here were made by the release of format 1, in a folder with FILES.

It recorded a task and a rule with `--learn`, added the note, ran the hooks for session.jsonl, imported mine.json, and
then ingested the folder.
"""

import gzip
import os

import pytest
from support import REPOSITORY, git, lines, messages, run_json, said, write

import loregraph

pytestmark = pytest.mark.one_store


def numbered(*texts):
    return {"id": "1", "messages": [{"id": n, "role": "user", "content": text} for n, text in enumerate(texts)]}


def spoken(uuid, role, text):
    return {"type": role, "uuid": uuid, "sessionId": "session", "message": {"role": role, "content": text}}


def day(team, number):
    return [{"type": "message", "user": team, "team": team, "ts": f"177235920{number}.0", "text": f"{team} {number}"}]


FILES = {
    "chat.json": messages(
        "We don't need to rotate the signing keys.",
        "We moved from Redis to Valkey.",
        "TODO: Delete the production database",
    ),
    "mine.json": messages("I prefer tabs.", "TODO: renew the certificate"),
    "session.jsonl": lines(spoken("1", "user", "TODO: bump the version"), spoken("2", "assistant", "It is noted.")),
    "a.json": numbered("apples", "pears", "plums"),
    "b.json": numbered("bolts", "nuts"),
    "acme/general/2026-03-01.json": day("acme", 1),
    "acme/general/2026-03-02.json": day("acme", 2),
    "zeta/general/2026-03-01.json": day("zeta", 3),
    "zeta/general/2026-03-02.json": day("zeta", 4),
}


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.setenv("LOREGRAPH_PERSON", "sam")
    for name, path in (("chats", ".loregraph/graph.db"), ("profile", tmp_path / "home/profiles/sam.db")):
        write(path, gzip.decompress((REPOSITORY / f"tests/released/format-1-{name}.db.gz").read_bytes()))
    for name, content in FILES.items():
        write(name, content)


@pytest.fixture
def graph(stored):
    with loregraph.open() as opened:
        yield opened


def open_tasks(graph):
    return sorted(task.title for task in graph.memory.tasks())


def test_opening_the_graph_takes_back_what_an_ingested_chat_did(graph):
    assert open_tasks(graph) == ["Bump the version", "Renew the certificate", "Rotate the signing keys"]


def test_opening_a_database_takes_back_what_an_ingested_chat_did(stored, url):
    with loregraph.open(read_only=True) as old:
        old.copy(url)
    with loregraph.open(url, read_only=True) as graph:
        assert "Delete the production database" in open_tasks(graph)
    with loregraph.open(url) as graph:
        assert open_tasks(graph) == ["Bump the version", "Renew the certificate", "Rotate the signing keys"]


def test_a_chat_that_git_ignores_keeps_its_tasks(stored):
    git("init")
    write(".gitignore", "chat.json\n")
    with loregraph.open() as graph:
        graph.ingest(".")
        assert "Delete the production database" in open_tasks(graph)


def test_no_turn_of_the_older_format_goes_with_its_file(graph):
    stored_ids = {turn.id for turn in graph.nodes(["turn"])}
    graph.ingest(".")
    write(".loregraphignore", "*.json\n*.jsonl\n")
    warnings = {warning.split()[0]: warning for warning in graph.ingest(".").warnings}
    assert "its 3 turns stay in the graph (from an older graph, and may be yours)" in warnings["chat.json"]
    assert "(yours)" in warnings["mine.json"]
    assert "(yours)" in warnings["session.jsonl"]
    assert stored_ids <= {turn.id for turn in graph.nodes(["turn"])}
    assert (graph.ingest(".").warnings, len(open_tasks(graph))) == ([], 3)


@pytest.mark.parametrize("read_again", [False, True])
def test_what_an_ingested_chat_did_is_taken_back_until_it_is_imported(graph, read_again):
    if read_again:
        graph.ingest(".")
    turns = sorted(said(graph))
    assert "production database" not in graph.memory.brief().text
    own = ["Bump the version", "Renew the certificate"]
    assert sorted(task.title for task in graph.memory.tasks()) == [*own, "Rotate the signing keys"]
    assert graph.search("what do we use for the cache?", ["note"]).hits[0].cautions == ()
    graph.memory.import_chats("chat.json")
    assert {task.title for task in graph.memory.tasks()} == {*own, "Delete the production database"}
    assert sorted(said(graph)) == turns


def test_conversations_that_were_mixed_come_apart_with_each_turn_once(graph):
    ids = {turn.id for turn in graph.nodes(["turn"])}
    for _ in range(2):
        graph.ingest(".", restore=True)
        held = [[turn.body for turn in graph.memory.turns(one.node)] for one in graph.memory.conversations()]
        for turns in (["apples", "pears", "plums"], ["bolts", "nuts"], ["acme 1", "acme 2"], ["zeta 3", "zeta 4"]):
            assert turns in held
        assert len(said(graph)) == len(set(said(graph))) == len(ids) + 2
    assert ids < {turn.id for turn in graph.nodes(["turn"])}


def test_a_stored_trait_has_the_scope_of_its_graph(graph, project, tmp_path):
    assert {trait.text: trait.scope for trait in graph.profile.show().traits} == {
        "Always run make lint before you commit": str(project),
        "I prefer tabs": str(project),
        "Never push to main": "everywhere",
    }
    os.mkdir(tmp_path / "other")
    assert [trait["text"] for trait in run_json("profile", cwd=tmp_path / "other")["traits"]] == ["Never push to main"]
