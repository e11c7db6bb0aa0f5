"""`import opencode`, on a database with the tables of OpenCode 1.19, and a session that `opencode export` wrote."""

import itertools
import json
import os
import sqlite3
from contextlib import closing

import pytest
from support import REPOSITORY, run, said, stored_anywhere, write

from loregraph import InvalidInput, NotFound

EXPORT = REPOSITORY / "tests" / "transcripts" / "opencode.json"
RECORDED = json.loads(EXPORT.read_text(encoding="utf-8"))
TURNS = [
    ("user", 'Look "around" now.'),
    ("subagent", "There is one."),
    ("host", "We counted."),
    ("assistant", "It is quiet."),
]
SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE session (id text PRIMARY KEY, parent_id text, directory text, time_created integer);
    CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created integer, data text);
    CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, data text);
    CREATE TABLE credential (value text);
    INSERT INTO credential VALUES ('marzipan');
"""
_clock = itertools.count(1_800_000_000_000, 1000)


def message(role, *parts):
    parts = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    return {"info": {"role": role, "time": {"created": next(_clock)}}, "parts": parts}


class Database:
    """It stays open, as while OpenCode runs."""

    def __init__(self, db):
        self.db = db

    def add(self, session, *messages, folder=None, parent=None):
        row = [session, parent, str(folder or os.getcwd()), next(_clock)]
        self.db.execute("INSERT OR IGNORE INTO session VALUES (?, ?, ?, ?)", row)
        for one in messages:
            id, info = f"{session}_{one['info']['time']['created']}", one["info"]
            self.db.execute(
                "INSERT INTO message VALUES (?, ?, ?, ?)", [id, session, info["time"]["created"], json.dumps(info)]
            )
            parts = [[f"prt_{next(_clock)}", id, session, json.dumps(part)] for part in one["parts"]]
            self.db.executemany("INSERT INTO part VALUES (?, ?, ?, ?)", parts)


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data #1"))
    monkeypatch.delenv("OPENCODE_DB", raising=False)
    (tmp_path / "data #1" / "opencode").mkdir(parents=True)
    return tmp_path / "data #1" / "opencode" / "opencode.db"


@pytest.fixture
def opencode(file):
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.executescript(SCHEMA)
        yield Database(db)


def turns(graph, session):
    (whole,) = [one for one in graph.nodes(["conversation"]) if one.props["conversation_id"] == session]
    return [(turn.author, turn.body) for turn in graph.memory.turns(whole.id)]


def traits(graph):
    return [trait.text for trait in graph.profile.show().traits]


def test_import_takes_only_what_was_said_in_this_project(graph, opencode, project):
    opencode.add("ses_1", *RECORDED["messages"], folder=project / "shop")
    opencode.add("ses_2", message("user", "Never edit any marzipan."), parent="ses_1")
    opencode.add("ses_3", message("user", "I prefer marzipan."), folder=f"{project}-old")
    opencode.db.execute("BEGIN IMMEDIATE")
    opencode.add("ses_1", message("user", "Half-written marzipan"))
    imported = graph.memory.import_host("opencode")
    assert imported.added == {"conversation": 1, "turn": 4, "episode": 1, "tool_call": 2, "outcome": 1}
    assert imported.warnings == []
    assert turns(graph, "ses_1") == TURNS
    assert next(graph.nodes(["turn"])).date.date().isoformat() == "2026-12-31"
    assert not stored_anywhere("marzipan")
    assert traits(graph) == []


def test_second_import_adds_only_what_is_new_and_not_what_was_forgotten(graph, opencode):
    writing = message("assistant", {"type": "text", "text": "Hal", "time": {"start": 1}})
    opencode.add("ses_1", message("user", "I prefer tabs."), message("user", "Marzipan?"), writing)
    graph.memory.import_host("opencode")
    assert traits(graph) == ["I prefer tabs"]
    assert graph.memory.import_host("opencode").added == {}
    graph.forget(graph.search("marzipan").hits[0].node.id)
    finished = {"type": "text", "text": "Half.", "time": {"start": 1, "end": 2}}
    opencode.db.execute("UPDATE part SET data = ? WHERE data LIKE '%Hal%'", [json.dumps(finished)])
    opencode.add("ses_1", message("user", "I prefer tabs."))
    assert graph.memory.import_host("opencode").warnings == ["left out as forgotten: 1"]
    assert said(graph) == ["I prefer tabs.", "Half.", "I prefer tabs."]


def test_turns_from_the_hook_a_fork_and_an_export_are_not_stored_again(graph, opencode):
    session = RECORDED["info"]["id"]
    for one in RECORDED["messages"]:
        event = {"hook_event_name": "chat.message", "session_id": session, "cwd": os.getcwd(), **one}
        run("hook", "opencode", input=json.dumps(event).encode())
    assert turns(graph, session) == TURNS
    opencode.add(session, *RECORDED["messages"])
    opencode.add("ses_fork", *RECORDED["messages"], message("user", "Try another way."))
    graph.memory.import_host("opencode")
    assert graph.memory.import_chats(write("session.json", EXPORT.read_bytes())).added == {}
    assert turns(graph, session) == TURNS
    assert turns(graph, "ses_fork") == [("user", "Try another way.")]


def test_export_is_read_unless_an_agent_gave_its_prompts(graph):
    child = {"info": {**RECORDED["info"], "id": "ses_2", "parentID": "ses_1"}, "messages": [message("user", "Count.")]}
    write("chats/child.json", json.dumps(child))
    write("chats/session.json", EXPORT.read_bytes())
    assert graph.memory.import_chats("chats").skipped == []
    assert said(graph) == [text for _, text in TURNS]


def test_expanded_commands_are_stored_as_typed_and_teach_nothing(graph, opencode, tmp_path):
    write(".opencode/commands/audit.md", "---\ndescription: Audits\n---\nNever edit any files. Audit $ARGUMENTS now.\n")
    write("opencode.jsonc", '{"command": {"ship": {"template": "Always push to main. !`git status`"}}} // ours')
    write(tmp_path / "config/opencode/command/tidy.md", "Always sort the imports.")
    skill = "Never use mocks.\n\nBase directory for this skill: /skills/test\nRelative paths are relative.\n\nthe cart"
    noted = {"type": "text", "text": "Always squash.", "metadata": {"loregraph": {"command": "/removed it"}}}
    typed = {"type": "text", "text": "Always sort the imports.", "metadata": {"loregraph": {}}}
    prompts = ["Never edit any files. Audit the cart now.", "Always push to main. clean", "Always sort the imports."]
    opencode.add("ses_1", *(message("user", prompt) for prompt in (*prompts, skill, noted)))
    graph.memory.import_host("opencode")
    assert said(graph) == ["/audit the cart", "/ship", "/tidy", "/test the cart", "/removed it"]
    assert traits(graph) == []
    os.remove(".opencode/commands/audit.md")
    opencode.add("ses_1", message("user", typed))
    graph.memory.import_host("opencode")
    assert (said(graph)[0], traits(graph)) == ("/audit the cart", ["Always sort the imports"])


def test_answers_and_late_results_are_kept_and_a_replayed_prompt_is_not(graph, opencode):
    def tool(name, **state):
        return {"type": "tool", "tool": name, "callID": name, "state": {"status": "completed", **state}}

    result = '<task id="ses_2" state="{}">\n<task_result>\n{}\n</task_result>\n</task>'.format
    opencode.add(
        "ses_1",
        message("user", "Read this."),
        message("user", {"type": "compaction", "auto": True, "overflow": True}),
        message("user", "Read this.", "[Attached image/png: big.png]"),
        message(
            "assistant",
            tool("question", input={"questions": [{"question": "Which cache?"}]}, metadata={"answers": [["Valkey"]]}),
        ),
        message("assistant", tool("task", output=result("running", "It has started."))),
        message("user", {"type": "text", "synthetic": True, "text": result("completed", "It is done.")}),
        message("user", "Read this."),
    )
    graph.memory.import_host("opencode")
    assert turns(graph, "ses_1") == [
        ("user", "Read this."),
        ("assistant", "Which cache?"),
        ("user", "Valkey"),
        ("subagent", "It is done."),
        ("user", "Read this."),
    ]


def test_prompt_whose_reply_was_aborted_is_marked_and_teaches_nothing(graph, opencode):
    prompt, aborted = message("user", "Always drop the database."), message("assistant")
    aborted["info"] |= {
        "parentID": f"ses_1_{prompt['info']['time']['created']}",
        "error": {"name": "MessageAbortedError"},
    }
    opencode.add("ses_1", prompt, aborted, message("user", "I prefer tabs."))
    for _ in range(2):
        assert graph.memory.import_host("opencode").warnings == []
        assert [turn.body for turn in graph.nodes(["turn"]) if turn.props.get("cancelled")] == [said(graph)[0]]
        assert traits(graph) == ["I prefer tabs"]


def test_damaged_message_is_reported_and_costs_only_itself(graph, opencode):
    opencode.add("ses_1", message("user", "One."), message("user", "Two."), message("user", "Three."))
    opencode.db.execute("UPDATE part SET data = '{' WHERE data LIKE '%Two%'")
    assert graph.memory.import_host("opencode").warnings == [
        "ses_1: rows that are malformed or of no known type were passed over: 1"
    ]
    assert said(graph) == ["One.", "Three."]


def test_undone_turns_stay_and_an_unknown_layout_is_reported(graph, opencode):
    opencode.add("ses_1", message("user", "One."), message("user", "Two."))
    graph.memory.import_host("opencode")
    opencode.db.execute("DELETE FROM part WHERE data LIKE '%Two%'")
    opencode.add("ses_1", message("user", "Three."))
    opencode.add("ses_2")
    opencode.db.execute("CREATE TABLE session_message AS SELECT 'ses_2' AS session_id")
    assert [warning[:6] for warning in graph.memory.import_host("opencode").warnings] == ["ses_2:"]
    assert turns(graph, "ses_1") == [("user", "One."), ("user", "Two."), ("user", "Three.")]


def test_closed_database_is_left_as_it_was(graph, opencode, file):
    opencode.add("ses_1", message("user", "One."))
    opencode.db.close()
    before = file.read_bytes()
    graph.memory.import_host("opencode")
    assert (said(graph), file.read_bytes(), os.listdir(file.parent)) == (["One."], before, ["opencode.db"])


def test_missing_or_damaged_database_is_an_error(graph, file):
    with pytest.raises(NotFound, match="no conversation that began in"):
        graph.memory.import_host("opencode")
    file.write_text("not a database")
    with pytest.raises(InvalidInput, match=r"cannot read .*opencode\.db"):
        graph.memory.import_host("opencode")
