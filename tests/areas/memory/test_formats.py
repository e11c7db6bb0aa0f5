import json
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import lines, row, said, write

from loregraph.model import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

QUESTION, ANSWER = "Which port is café on?", "It is 8443."
TALK = [("user", QUESTION), ("assistant", ANSWER)]
OPENAI = [{"role": role, "content": text} for role, text in TALK]


def node(parent, role, text, **fields):
    content = {"content_type": "text", "parts": [text]}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, "create_time": 1.7e9, **fields}}


def chatgpt(id="c1", answer=ANSWER):
    mapping = {
        "root": {"parent": None, "message": None},
        "s": node("root", "system", "hidden"),
        "old": node("s", "user", "a question that was edited away"),
        "q": node("s", "user", QUESTION),
        "call": node("q", "assistant", "search(x)", recipient="web"),
        "t": node("call", "tool", "results"),
        "a": node("t", "assistant", answer),
    }
    return {"conversation_id": id, "title": "Ports", "current_node": "a", "mapping": mapping}


def event(payload, type="event_msg"):
    return {"timestamp": "2026-03-14T10:00:00Z", "type": type, "payload": payload}


CLAUDE_AI = [
    {"uuid": "empty", "name": "", "chat_messages": []},
    {
        "uuid": "c1",
        "name": "Ports",
        "chat_messages": [
            {"uuid": "1", "sender": "human", "text": QUESTION, "content": []},
            {
                "uuid": "2",
                "sender": "assistant",
                "text": "x",
                "content": [{"type": "thinking"}, {"type": "text", "text": ANSWER}],
            },
        ],
    },
]
CLAUDE_CODE = lines(
    {"type": "file-history-snapshot"},
    row("m", "user", "Caveat", isMeta=True),
    row("1", "user", [{"type": "text", "text": f"<system-reminder>noise</system-reminder>{QUESTION}"}]),
    row("h", "attachment", None, attachment={"type": "hook_additional_context", "content": "ours"}),
    row("2", "assistant", [{"type": "thinking", "thinking": "hm"}, {"type": "tool_use", "input": {}}]),
    row("3", "user", [{"type": "tool_result", "content": "output"}]),
    row("4", "user", "a subagent's brief", isSidechain=True),
    row("5", "user", "[Request interrupted by user]"),
    row("6", "assistant", "", message={"model": "<synthetic>", "content": "No response requested."}),
    row("7", "assistant", [{"type": "text", "text": ANSWER}]),
    row("8", "user", "This session is being continued", isCompactSummary=True),
)
REPEATS = [
    event({"id": "s1"}, "session_meta"),
    event({"type": "message", "role": "user", "content": QUESTION}, "response_item"),
]
CODEX = lines(
    *REPEATS, event({"type": "user_message", "message": QUESTION}), event({"type": "agent_message", "message": ANSWER})
)
CODEX_ITEMS = lines(
    *REPEATS,
    event({"type": "item_completed", "item": {"type": "UserMessage", "content": [{"type": "text", "text": QUESTION}]}}),
    event({"type": "item_completed", "item": {"type": "CommandExecution"}}),
    event({"type": "item_completed", "item": {"type": "AgentMessage", "content": [{"type": "Text", "text": ANSWER}]}}),
    event({"message": ""}, "compacted"),
)
FILES = {
    "claude-code.jsonl": CLAUDE_CODE,
    "crlf.jsonl": CLAUDE_CODE.replace("\n", "\r\n").encode("utf-8-sig"),
    "rollout-old.jsonl": CODEX,
    "rollout-new.jsonl": CODEX_ITEMS,
    "rollout.jsonl.zst": zstd.compress(CODEX.encode()),
    "chatgpt.json": [chatgpt()],
    "claude.json": CLAUDE_AI,
    "lines.jsonl": lines(*OPENAI),
    "utf16.jsonl": lines(*OPENAI).encode("utf-16"),
    **{f"{name}.json": {name: OPENAI} for name in ("messages", "history", "conversation", "turns")},
    "langchain.json": [{"type": "human", "data": {"content": QUESTION}}, {"type": "ai", "data": {"content": ANSWER}}],
    "dumped.json": [
        {"lc": 1, "id": ["langchain", name], "kwargs": {"content": text}}
        for name, text in (("HumanMessage", QUESTION), ("AIMessage", ANSWER))
    ],
    "autogen.json": [
        {"type": "TextMessage", "source": "user", "content": QUESTION},
        {"type": "TextMessage", "source": "coder", "content": ANSWER},
    ],
    "chat.txt": f"User: {QUESTION}\n\nAssistant: {ANSWER}\n",
    "chat.log": f"[2026-03-14 10:00] Ana: {QUESTION}\n[2026-03-14 10:01] bot: {ANSWER}",
}


def spoken(graph):
    return [(turn.props["role"], turn.body) for turn in graph.nodes(["turn"])]


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, json.dumps(content))
    return path


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_what_was_said_and_nothing_else_and_only_once(graph, name):
    for restore in (False, True):
        result = graph.ingest(write(name, FILES[name]), restore=restore)
        assert (result.skipped, result.warnings) == ([], [])
        assert spoken(graph) == TALK


def test_message_objects_are_recorded_like_dictionaries(graph):
    objects = [
        SimpleNamespace(type="human", content=QUESTION, text=lambda: 1),
        SimpleNamespace(source="coder", content=ANSWER),
    ]
    for _ in range(2):
        recorded = graph.memory.record(objects, "talk", idempotency_key="k")
    assert (spoken(graph), [turn.author for turn in recorded.turns]) == (TALK, ["user", "coder"])


@pytest.mark.parametrize(
    "entries", [[{"source": "a.pdf", "content": "text"}], [{"name": "x", "text": "y"}], {"history": [1, 2]}, 7]
)
def test_other_json_is_not_taken_for_a_conversation(graph, entries):
    graph.ingest(write("data.json", json.dumps(entries)))
    assert [node.kind for node in graph.nodes()] == ["file"]


def test_a_zipped_export_in_shards_equals_the_unzipped_one(graph):
    shards = {
        "conversations-000.json": [chatgpt("c1")],
        "conversations-001.json": [chatgpt("c2")],
        "user.json": {"id": "u"},
    }
    graph.ingest(zipped("export.zip", shards))
    graph.ingest(write("conversations.json", [chatgpt("c1"), chatgpt("c2")]))
    assert spoken(graph) == TALK * 2


def test_a_damaged_or_foreign_archive_is_named(graph):
    with open(zipped("cut.zip", {"conversations.json": [chatgpt()]}), "r+b") as file:
        file.truncate(100)
    zipped("other.zip", {"package.json": {}})
    write("cut.jsonl.zst", zstd.compress(CODEX.encode())[:-9])
    reasons = {skipped.path: skipped.reason.split(":")[0] for skipped in graph.ingest(".").skipped}
    assert reasons == {
        "cut.zip": "it is not a whole zip file",
        "cut.jsonl.zst": "it is damaged",
        "other.zip": "not an export of conversations",
    }


def test_a_faulty_conversation_costs_an_export_only_itself(graph):
    bad = chatgpt("bad")
    bad["mapping"]["a"]["message"]["create_time"] = "soon"
    result = graph.ingest(write("conversations.json", [bad, chatgpt()]))
    assert spoken(graph) == TALK
    assert '"Ports": message 2: "soon" is not a date' in result.warnings[0]


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_large_export_is_read_an_entry_at_a_time(graph, wrapped):
    talks = [chatgpt(f"c{n}", "odd \ud83d") | {"padding": "x" * 900_000} for n in range(20)]
    text = json.dumps({"about": {"a": [1]}, "conversations": talks} if wrapped else talks)
    assert "not valid JSON" in graph.ingest(write("big.json", text[:-500_000])).skipped[0].reason
    assert len(said(graph)) == 38
    assert graph.ingest(write("big.json", text)).skipped == []
    assert spoken(graph) == [TALK[0], ("assistant", "odd \ufffd")] * 20


@pytest.mark.parametrize("packed", [False, True])
def test_slack_days_join_into_their_channel_with_peoples_names(graph, packed):
    files = {
        "users.json": [{"id": "U1", "name": "ana", "real_name": "Ana Silva"}],
        "ops/2026-03-01.json": [
            {"type": "message", "subtype": "channel_join", "user": "U1", "ts": "1772359100.0", "text": "joined"},
            {
                "type": "message",
                "user": "U1",
                "ts": "1772359200.000100",
                "text": "See <https://example.com|the plan> &amp; more",
            },
        ],
        "ops/2026-03-02.json": [
            {
                "type": "message",
                "user": "U2",
                "user_profile": {"real_name": "Bo"},
                "ts": "1772445600.0",
                "text": "Thanks <@U1>",
            }
        ],
    }
    for name, content in {} if packed else files.items():
        write(f"export/{name}", content)
    graph.ingest(zipped("export.zip", files) if packed else "export")
    assert [(turn.author, turn.position, str(turn.date.date()), turn.body) for turn in graph.nodes(["turn"])] == [
        ("Ana Silva", 0, "2026-03-01", "See the plan (https://example.com) & more"),
        ("Bo", 1, "2026-03-02", "Thanks @Ana Silva"),
    ]
    assert [talk.node.title for talk in graph.memory.conversations()] == ["#ops"]


@pytest.mark.parametrize("whole_account", [False, True])
def test_telegram_joins_formatted_text_and_skips_service_messages(graph, whole_account):
    base = {"date": "2026-03-01T12:00:00", "date_unixtime": "1772359200"}
    talk = [
        {"id": 1, "type": "service", "text": "", **base},
        {"id": 2, "type": "message", "from": "Ana", "text": ["Use ", {"type": "code", "text": "ssh"}, "."], **base},
    ]
    chat = {"name": "Ops", "id": 7, "messages": talk}
    graph.ingest(write("result.json", {"chats": {"list": [chat]}} if whole_account else chat))
    assert [(turn.author, turn.body, turn.date.hour) for turn in graph.nodes(["turn"])] == [("Ana", "Use ssh.", 10)]


@pytest.mark.parametrize(
    ("text", "turns"),
    [
        ("one\ntwo\n  more of two\n", ["one", "two\n  more of two"]),
        ("one\nmore of one\n\ntwo", ["one\nmore of one", "two"]),
        (
            "2026-03-14 10:00:00 ERROR: full\n2026-03-14 10:00:01 INFO: ok",
            ["2026-03-14 10:00:00 ERROR: full", "2026-03-14 10:00:01 INFO: ok"],
        ),
    ],
)
def test_a_log_is_read_by_paragraph_or_else_by_line(graph, text, turns):
    graph.ingest(write("agent.log", text))
    assert said(graph) == turns


def test_a_transcript_is_read_from_where_the_last_reading_ended(graph):
    first = lines(*(row(str(n), "user", f"early {n}") for n in range(100)))
    later = lines(
        row("q", "attachment", None, attachment={"type": "queued_command", "prompt": "queued"}), {"type": "user"}
    )
    last = lines(row("c", "user", "<command-name>/review</command-name>\n<command-args>the pool</command-args>"))
    graph.ingest(write("talk.jsonl", first + later[:30]))
    # Were the middle read again, this change would show.
    result = graph.ingest(write("talk.jsonl", first.replace("early 50", "EARLY 50") + later + "{broken\n" + last))
    assert said(graph) == [*(f"early {n}" for n in range(100)), "queued", "/review the pool"]
    assert result.warnings == ["talk.jsonl: rows that are malformed or of no known type were passed over: 2"]


def test_a_fork_stores_only_what_it_adds(graph):
    write("a.jsonl", lines(row("1", "user", "shared", "a"), row("2", "user", "only here", "a")))
    write("b.jsonl", lines(row("1", "user", "shared", "b"), row("3", "user", "shared", "b")))
    write("0b9d1c9e-6f0a-4c1e-9b7e-3a5d2f8c4e61/tool-results/out.txt", "a tool's output")
    graph.ingest(".")
    assert sorted(node.body for node in graph.nodes(["turn", "article"])) == ["only here", "shared", "shared"]


def test_a_codex_turn_keeps_its_id_when_rows_before_it_go(graph):
    rows = [event({"type": "user_message", "message": text}) for text in ("first", "private", "third")]
    graph.ingest(write("rollout.jsonl", lines(*rows)))
    graph.forget(graph.search("private").hits[0].node)
    graph.ingest(write("rollout.jsonl", lines(*rows[1:])))
    assert said(graph) == ["first", "third"]


def test_a_message_has_one_lasting_id_however_it_comes(graph):
    talk = [{"role": "user", "content": "my password=hunter2x"}] * 2
    ids = [turn.id for turn in graph.memory.record(talk, "talk").turns]
    graph.ingest(write("talk.json", {"id": "talk", "messages": talk}))
    graph.ingest(write("talk.jsonl", lines(*(row(f"\ud800{n}", "user", talk[0]["content"]) for n in range(2)))))
    assert [turn.id for turn in graph.nodes(["turn"])] == ids == ["e32ccd0a639e3567", "6b04cc26a25ca13a"]


def test_recording_into_a_forgotten_conversation_says_that_nothing_was_stored(graph):
    graph.forget(graph.memory.record(OPENAI, "main").turns[0].parent)
    recorded = graph.memory.record(OPENAI, "main")
    assert (recorded.turns, "was forgotten" in recorded.warnings[0]) == ([], True)


@pytest.mark.one_store
@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA, zipfile.ZIP_BZIP2])
def test_no_damage_to_a_zip_stops_an_ingest(graph, method):
    with zipfile.ZipFile("whole.bin", "w", method) as archive:
        archive.writestr("conversations.json", json.dumps([chatgpt()]))
    whole = Path("whole.bin").read_bytes()
    for at in range(0, len(whole), 2):
        write(f"damaged/{at}.zip", whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
    assert len(graph.ingest("damaged").skipped) > len(whole) / 4
    assert spoken(graph) == TALK


@pytest.mark.parametrize("name", ["talks.json", "talks.jsonl"])
@pytest.mark.parametrize("fault", [{"conversation_id": ["x"]}, {"mapping": None}])
def test_a_conversation_that_cannot_be_read_is_named_wherever_it_stands(graph, name, fault):
    talks = [chatgpt("bad") | fault, chatgpt(), {"id": "empty", "messages": []}, 7]
    first, last = graph.ingest(write(name, lines(*talks) if name.endswith("l") else talks)).warnings
    assert (spoken(graph), 'conversation "Ports"' in first) == (TALK, True)
    assert ("malformed" if name.endswith("l") else "conversation number 4") in last


@pytest.mark.parametrize("odd", [{"title": " "}, {"title": "", "conversation_id": " "}, {"current_node": "lost"}])
def test_a_conversation_without_a_title_or_a_current_node_is_read(graph, odd):
    graph.ingest(write("conversations.json", [chatgpt() | odd]))
    assert spoken(graph) == TALK


def test_a_message_list_that_is_cut_off_says_so(graph):
    (warning,) = graph.ingest(write("talk.jsonl", lines(*OPENAI)[:-5])).warnings
    assert (spoken(graph), "cut off" in warning) == (TALK[:1], True)


@pytest.mark.parametrize("past", [0, 1])
def test_a_line_is_read_up_to_the_limit(graph, monkeypatch, past):
    long = row("1", "user", QUESTION, padding="x" * 999)
    monkeypatch.setattr(limits, "JSON_ENTRY_CHARACTERS", most := len(json.dumps(long)) - past)
    result = graph.ingest(write("talk.jsonl", lines(long, row("2", "assistant", ANSWER))))
    assert spoken(graph) == TALK[past:]
    assert [f"over {most:,} bytes" in warning for warning in result.warnings] == [True] * past


@pytest.mark.one_store
def test_a_large_file_is_read_whole_or_names_the_cause(graph):
    large = json.dumps(chatgpt() | {"padding": "x" * 16_000_000}, ensure_ascii=False)
    assert (graph.ingest(write("one.json", large)).skipped, spoken(graph)) == ([], TALK)
    for name, content, cause in [
        ("wide.json", f"[{large}]".encode("utf-16"), "not UTF-8"),
        ("joined.json", f"[{large}]\n[{{}}]", "more follows its list"),
        ("wide.jsonl", f"{lines(*OPENAI)}{large}".encode("utf-16"), "the limit is 16,000,000"),
    ]:
        assert cause in graph.ingest(write(name, content)).skipped[0].reason
