"""A graph that release 0.1 made from these files, when other rules masked them."""

import gzip
import json
from pathlib import Path

import pytest
from support import lines, messages, row, stored_anywhere, write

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
