import asyncio
import os

import pytest
from mcp import Client, StdioServerParameters
from support import COMMAND, Served, code_edges, hook, messages, run, run_json, stored_anywhere, write

SECRET = "xq7zk29vw4jt8rb5"
LEAK = f"DB_PASS={SECRET}"
SAID = "masked 1 secret (DB_PASS)"

WRITES = {
    "add": lambda graph: graph.add(LEAK),
    "title": lambda graph: graph.add("text", title=LEAK),
    "props": lambda graph: graph.add("text", props={"env": {"DB_PASS": SECRET}}),
    "pairs": lambda graph: graph.add("text", props={"env": [{"name": "DB_PASS", "value": SECRET}]}),
    "update": lambda graph: graph.update(graph.add("text"), LEAK),
    "link": lambda graph: graph.link(graph.add("a"), "related_to", graph.add("b"), props={"why": LEAK}),
    "record": lambda graph: graph.memory.record(messages(LEAK), "talk"),
    "finding": lambda graph: graph.findings.store("It fails", details=LEAK),
    "skill": lambda graph: graph.skills.add("Connect", LEAK),
    "asset": lambda graph: graph.skills.attach(graph.skills.add("Connect", "text").node, "run.sh", LEAK),
    "call": lambda graph: graph.experience.call(graph.experience.begin("go"), "sh", {"argv": ["--DB_PASS", SECRET]}),
    "finish": lambda graph: graph.experience.finish(graph.experience.begin("go"), 1, LEAK),
    "trait": lambda graph: graph.profile.set("preference", LEAK),
}


@pytest.mark.parametrize("way", WRITES)
def test_a_write_says_what_it_masked(graph, way):
    assert list(WRITES[way](graph).warnings) == [SAID]
    graph.close()
    assert not stored_anywhere(SECRET)


def test_the_warning_belongs_to_one_write_and_is_not_stored(graph):
    node = graph.add(LEAK)
    assert graph.get(node.id) == node
    assert not graph.get(node.id).warnings
    assert not graph.update(node, tags=["db"]).warnings
    assert not graph.add("The token is ERC1155 compliant").warnings


def test_a_field_named_as_a_password_is_masked_whole(graph):
    props = {
        "password": "correct horse battery",
        "pin_password": 48291736,
        "headers": {"Authorization": f"Token {SECRET}"},
    }
    assert graph.add("text", props=props | {"key": "name"}).props == {
        "password": "[masked]",
        "pin_password": "[masked]",
        "headers": {"Authorization": "Token [masked]"},
        "key": "name",
    }


@pytest.mark.one_store
def test_every_surface_says_what_it_masked():
    assert run("add", LEAK).stderr == f"warning: {SAID}\n"
    assert run_json("findings", "store", LEAK)["warnings"] == [SAID]
    with Served() as served:
        assert SAID in served.post("add", body=f"a {LEAK}").json()["warnings"]

    async def add():
        server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=dict(os.environ))
        async with Client(server) as client:
            return await client.call_tool("add", {"body": f"b {LEAK}"})

    assert SAID in asyncio.run(add()).content[0].text
    hook("UserPromptSubmit", prompt=f"c {LEAK}")
    assert not stored_anywhere(SECRET)


CODE = {
    "a.py": f"""
        import os
        API_KEY = "{SECRET}"
        ghp_{SECRET}abcdef = 1
        ghp_{SECRET}ghijkl = 2
        @login(password="{SECRET}")
        def connect(token="{SECRET}"):
            "The password is {SECRET}."
            getattr(os, "{SECRET}")()
            helper(ghp_{SECRET}abcdef)
        def helper(x): ...
        """,
    "b.js": f'const m = require("https://bob:hunter2hunter@x.example/m.js");\nconst o = {{ "sk-{SECRET}abcd": m }}',
    "c.ts": f'export * from "https://x.example/m.ts?token={SECRET}";\nconst apiKey: string = "{SECRET}";',
    "d.go": f'package d\nimport x "example.com/x?token={SECRET}"\nconst password = "{SECRET}"',
    "e.rs": f'const API_TOKEN: &str = "{SECRET}";',
    "F.java": f'class F {{ static final String DB_PASSWORD = "{SECRET}"; }}',
    "g.c": f'#define API_KEY "{SECRET}"\n',
    "h.cpp": f'const std::string kAuthToken{{"{SECRET}"}};',
    "I.cs": f'class I {{ public string Password {{ get; set; }} = "{SECRET}"; }}',
    "j.rb": f'require "lib?token={SECRET}"\nSECRET_KEY_BASE = "{SECRET * 30}"',
    "package.json": f'{{"name": "p", "main": "https://x.example/m.js?token={SECRET}"}}',
}


def test_no_secret_in_code_is_stored_and_its_calls_are_still_found(graph):
    for name, text in CODE.items():
        write(name, text.replace("\n        ", "\n"))
    result = graph.ingest(".")
    assert (result.read, result.skipped) == (len(CODE), [])
    assert result.warnings == ["masked 15 secrets in F.java, I.cs, a.py and more"]
    assert code_edges(graph) == {"connect > helper"}
    graph.close()
    assert not any(map(stored_anywhere, [SECRET[:8], "hunter2"]))


def test_a_change_of_a_masked_value_still_makes_a_note_stale(graph):
    graph.ingest(write("a.py", f"def connect():\n    return login(password='{SECRET}')\n"))
    note = graph.add("`connect` works")
    assert graph.ingest(write("a.py", f"def connect():\n    return login(password='{SECRET[::-1]}')\n")).stale == [
        note.id
    ]
