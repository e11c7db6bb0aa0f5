"""A graph that release 0.1 made from these files, when other rules masked them."""

import asyncio
import gzip
import json
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from support import COMMAND, lines, messages, row, run, run_json, stored_anywhere, write

SECRET = "xq7zk29vw4jt8rb5"
SAID = [f"DB_PASS={SECRET}", "The token is ERC1155 compliant", f"DB_PASS={SECRET[::-1]}"]
FORGOTTEN = f"the password for staging is {SECRET}"


def codex(text):
    payload = {"type": "user_message", "message": text}
    return {"timestamp": "2026-03-14T10:00:00Z", "type": "event_msg", "payload": payload}


FILES = {
    "chat.json": json.dumps(messages(*SAID, FORGOTTEN)),
    "codex.jsonl": lines({"timestamp": "2026-03-14T10:00:00Z", "type": "session_meta", "payload": {"id": "c"}})
    + lines(*map(codex, SAID)),
    "guide.md": "# Guide\n\n" + "\n\n".join(SAID),
    "db.py": f"def connect():\n    config['password'] = '{SECRET}'\n",
}


@pytest.fixture
def old(request):
    """It also has the turns of `SAID` from a hook, notes about the guide and the code, and a note with the secret."""
    write(
        ".loregraph/graph.db", gzip.decompress((Path(__file__).parent / "released/format-1-secrets.db.gz").read_bytes())
    )
    for name, text in FILES.items():
        write(name, text)
    return request.getfixturevalue("graph")


def turn_ids(graph):
    return {turn.id for turn in graph.nodes(["turn"])}


@pytest.mark.parametrize("restore", [False, True])
def test_files_are_masked_anew_and_no_turn_is_stored_twice(old, restore):
    before = turn_ids(old)
    assert len(before) == 9
    write("talk.jsonl", lines(*(row(f"u{number}", "user", text) for number, text in enumerate(SAID))))
    old.ingest(".", restore=restore)
    assert before <= turn_ids(old)
    assert len(turn_ids(old) - before) == (1 if restore else 0)  # the forgotten one
    assert old.get("guide.md").body.endswith("DB_PASS=[masked]\n\nThe token is ERC1155 compliant\n\nDB_PASS=[masked]")
    assert SECRET not in old.get("db.py::connect").body
    assert old.stale() == []


def test_doctor_names_the_secrets_of_older_rules_and_repair_masks_them(old):
    def check(**options):
        return next(check for check in old.doctor(**options).checks if check.name == "secrets")

    note = old.get("Staging")
    assert check().state == "warning"
    old.ingest(".")
    assert "masked in" in check(repair=True).detail
    assert check().state == "ok"
    assert [node.body for node in old.history(note.id)] == ["DB_PASS=[masked]", "Now DB_PASS=[masked]"]
    assert (len(turn_ids(old)), old.stale()) == (9, [])
    old.close()
    assert not stored_anywhere(SECRET)


def test_an_agent_is_not_handed_a_secret_that_waits_for_a_repair(old):
    assert SECRET in old.get("Staging").body
    assert "DB_PASS=[masked]" in old.context("DB_PASS").text
    assert SECRET not in old.context("DB_PASS").text

    async def ask():
        server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=dict(os.environ))
        async with Client(server) as client:
            return [
                await client.call_tool("get", {"ref": "Staging"}),
                await client.call_tool("search", {"query": "DB_PASS"}),
            ]

    for answer in asyncio.run(ask()):
        assert "DB_PASS=[masked]" in answer.content[0].text
        assert SECRET not in answer.model_dump_json()


def unmask(file, table, *columns):
    """Leaves the file as rules that did not know the secret would have."""
    with closing(sqlite3.connect(file)) as db, db:
        for column in columns:
            assert db.execute(f"UPDATE {table} SET {column} = replace({column}, '[masked]', ?)", [SECRET]).rowcount


@pytest.mark.one_store
def test_repair_reaches_the_profile_the_captured_queries_and_saved_chats(graph, monkeypatch):
    def check(*flags):
        return next(check for check in run_json("doctor", *flags)["checks"] if check["name"] == "secrets")

    monkeypatch.setenv("LOREGRAPH_CAPTURE", "on")
    run("profile", "set", "rule", f"Always use DB_PASS={SECRET}")
    run("search", f"DB_PASS={SECRET}")
    home, file = Path(os.environ["LOREGRAPH_HOME"]), graph.stats().location
    graph.close()
    (profile,), (captures,) = home.glob("profiles/*.db"), home.glob("captures/*.db")
    unmask(profile, "nodes", "title", "body")
    unmask(captures, "records", "value")
    tomorrow = int((time.time() + 86_400) * 1e6)
    with closing(sqlite3.connect(file)) as db, db:
        chat = json.dumps([[f"DB_PASS={SECRET}", "Noted."]])
        db.execute("INSERT INTO records VALUES ('chats', 'talk', 0, 1, ?, ?)", [tomorrow, chat])

    assert "Always use DB_PASS=[masked]" in run("brief").stdout
    assert check()["state"] == "warning"
    assert all(place in check()["detail"] for place in ["the chats", str(profile), str(captures)])
    assert "masked in" in check("--repair")["detail"]
    assert check()["state"] == "ok"
    assert "Always use DB_PASS=[masked]" in run("profile").stdout
    assert not stored_anywhere(SECRET)
    assert not any(SECRET.encode() in kept.read_bytes() for kept in home.glob("*/*.db*"))
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("SELECT expires_at FROM records WHERE namespace = 'chats'").fetchall() == [(tomorrow,)]
