import asyncio
import json
import os
import signal
import subprocess
from contextlib import closing

import apsw
import pytest
from mcp import Client, MCPError, StdioServerParameters
from support import COMMAND, eventually, git, messages, python, run, write

from loregraph.language.tokens import count_tokens

INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}},
}


def talk(conversation, *flags, **options):
    async def connected():
        server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp", *flags], env=dict(os.environ))
        async with Client(server, **options) as client:
            return await conversation(client)

    return asyncio.run(connected())


def tools(*flags, **options):
    return {tool.name: tool for tool in talk(lambda client: client.list_tools(), *flags, **options).tools}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_default_toolset_is_small_and_fully_annotated(mode):
    offered = tools(mode=mode)
    assert len(offered) <= 12
    written = [tool.model_dump(by_alias=True, exclude_none=True) for tool in offered.values()]
    assert count_tokens(json.dumps(written, separators=(",", ":"))) <= 3000
    assert all(len(tool["annotations"]) == 4 and tool["description"] for tool in written)
    assert [name for name, tool in offered.items() if tool.annotations.destructive_hint] == ["forget"]
    assert offered["context"].input_schema["required"] == ["query"]


def test_toolsets_add_tools_and_read_only_takes_the_writing_ones_away(graph):
    assert tools("--toolsets", "inspect").keys() - tools().keys() == {
        *("edges", "cypher", "cypher_schema"),
        "packs_list",
        "packs_current",
        "history",
        "paths",
        "nodes",
        "memory_report",
    }
    assert set(tools("--read-only")) == {"context", "search", "get", "related"}


def test_a_long_history_gives_its_latest_revisions(graph):
    node = graph.add("0")
    for number in range(1, 30):
        graph.update(node, str(number))
    found = talk(lambda client: client.call_tool("history", {"ref": node.id}), "--toolsets", "inspect")
    assert [one["revision"] for one in found.structured_content["result"]] == list(range(6, 31))
    assert found.structured_content["shortened"] == "only the last 25 of 30 revisions"


def test_text_and_structured_results_are_each_complete_and_bounded(graph):
    graph.ingest(write("chat.json", messages("walrus " + "filler " * 20_000, *map(str, range(200)))))

    async def conversation(client):
        found = await client.call_tool("search", {"query": "walrus", "kinds": None})
        assert json.loads(found.content[0].text) == found.structured_content
        assert len(found.content[0].text) < 5000
        whole = await client.call_tool("get", {"ref": found.structured_content["hits"][0]["ref"]})
        assert "first 60000" in whole.structured_content["shortened"]
        related = (await client.call_tool("related", {"ref": "chat"})).structured_content
        assert (len(related["nodes"]), related["shortened"]) == (25, "only the first 25 of nodes, edges")
        context = await client.call_tool("context", {"query": "walrus", "budget": 200})
        assert context.content[0].text.startswith(context.structured_content["text"] + "\nwarning: keyword search only")

    talk(conversation)


def test_a_bad_call_is_an_error_that_the_agent_can_read_and_the_server_goes_on():
    async def conversation(client):
        for arguments, cause in [
            ({}, "query: Field required"),
            ({"query": "a", "limt": 3}, "limt"),
            ({"query": " "}, "blank"),
        ]:
            result = await client.call_tool("search", arguments)
            assert (result.is_error, result.structured_content["error"]) == (True, "invalid_input")
            assert cause in result.content[0].text
        with pytest.raises(MCPError, match='did you mean "search"'):
            await client.call_tool("serch", {})
        assert not (await client.call_tool("search", {"query": "a"})).is_error

    talk(conversation)


def test_a_server_embeds_what_is_added_and_shares_its_file_with_an_ingest(tiny_model, graph):
    write("chat.json", messages(*(f"turn {n}" for n in range(6000))))

    async def conversation(client):
        with subprocess.Popen([*COMMAND, "ingest", ".", "--no-embed"], stdout=subprocess.DEVNULL) as ingest:
            added = 0
            while ingest.poll() is None:
                results = await asyncio.gather(*(client.call_tool("add", {"body": "a car"}) for _ in range(4)))
                added += sum(not result.is_error for result in results)
                assert added % 4 == 0 < added
        await client.call_tool("add", {"body": "the last"})
        await asyncio.to_thread(eventually, lambda: graph.stats().pending_vectors == 0)
        return ingest.returncode, added + 1

    status, added = talk(conversation)
    assert (status, graph.stats().kinds) == (0, {"conversation": 1, "note": added, "turn": 6000})
    assert graph.doctor().ok


def test_the_server_ends_when_its_input_closes_even_in_the_middle_of_a_call(graph):
    call = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "add", "arguments": {"body": "x"}}}
    lock = (
        "import sqlite3; db = sqlite3.connect('.loregraph/graph.db'); db.execute('BEGIN IMMEDIATE'); print(); input()"
    )
    with python(lock) as holder, subprocess.Popen([*COMMAND, "mcp"], stdin=-1, stdout=-1, text=True) as server:
        holder.stdout.readline()
        print(json.dumps(INITIALIZE), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "loregraph"
        for message in (
            {"jsonrpc": "2.0", "method": "notifications/initialized"},
            call,
            INITIALIZE | {"id": 3, "method": "ping", "params": {}},
        ):
            print(json.dumps(message), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["id"] == 3
        server.stdin.close()
        assert server.wait(30) == 0


def test_the_server_ends_when_its_host_dies_though_its_input_stays_open():
    with python("import subprocess, sys; subprocess.run(sys.argv[1:])", *COMMAND, "mcp") as host:
        print(json.dumps(INITIALIZE), file=host.stdin, flush=True)
        assert "loregraph" in host.stdout.readline()
        host.send_signal(signal.SIGKILL)
        os.set_blocking(host.stdout.fileno(), False)
        eventually(lambda: host.stdout.buffer.raw.read(1) == b"")  # the server held the other end


def test_get_follows_a_citation_into_a_long_file(graph):
    graph.ingest(write("long.md", "filler\n\n" * 20_000 + "## End\n\nthe walrus"))
    found = talk(lambda client: client.call_tool("get", {"ref": graph.search("walrus").hits[0].ref}))
    assert found.structured_content["body"] == "the walrus"


def test_the_memory_toolset_records_briefs_and_keeps_the_profile():
    async def conversation(client):
        await client.call_tool("memory_record", {"messages": messages("TODO: rotate the keys"), "conversation": "c"})
        await client.call_tool("profile_set", {"category": "rule", "text": "Never push to main"})
        tasks = (await client.call_tool("memory_tasks", {})).structured_content["result"]
        return tasks, (await client.call_tool("memory_brief", {})).content[0].text

    tasks, brief = talk(conversation, "--toolsets", "memory")
    assert [task["title"] for task in tasks] == ["Rotate the keys"]
    assert "> rule: Never push to main" in brief


def test_a_watching_server_answers_from_the_files_as_they_are_now(graph):
    write("a.py", "def first(): ...\n")

    async def conversation(client):
        eventually(lambda: graph.code.find("first"))
        write("a.py", "def second(): ...\n")
        eventually(lambda: graph.code.find("second"))
        return (await client.call_tool("code_outline", {"ref": "a.py"})).structured_content["result"]

    (symbol,) = talk(conversation, "--toolsets", "code", "--watch", ".")
    assert (symbol["ref"], symbol["line"], symbol["signature"]) == ("a.py::second", 1, "def second()")


def test_a_refreshing_server_follows_what_is_ingested_and_says_so_when_a_note_is_read(graph):
    write("src/a.py", "def first(): return 1\n"), write("other/b.py", "def never(): ...\n")

    async def conversation(client):
        await client.call_tool("ingest", {"path": "src", "embed": False})
        note = (await client.call_tool("add", {"body": "Mind `first`."})).structured_content
        write("src/a.py", "def first(): return 2\n")
        eventually(graph.stale)
        return note, (await client.call_tool("get", {"ref": note["id"]})).structured_content

    added, read = talk(conversation, "--refresh")
    assert (added["about"], "cautions" in added) == (["a.py::first"], False)
    assert read["cautions"] == ["about a.py::first, which has changed since"]
    assert graph.code.find("never") == []


def test_a_stored_finding_says_what_it_is_about(graph):
    graph.ingest(write("a.py", "def first(): return 1\n"))
    arguments = {"summary": "Mind `first`."}
    stored = talk(lambda client: client.call_tool("findings_store", arguments), "--toolsets", "findings")
    assert stored.structured_content["about"] == ["a.py::first"]


def test_a_server_that_cannot_read_an_edit_says_so_until_it_can(graph):
    graph.ingest(write("src/a.py", "def first(): return 1\n").parent)

    async def conversation(client):
        async def answer(outdated):
            for _ in range(300):
                if ("outdated" in (found := (await client.call_tool("stale", {})).structured_content)) == outdated:
                    return found
                await asyncio.sleep(0.1)
            pytest.fail("it never came to that")

        write("src/a.py", "def second(): ...\n")
        eventually(lambda: graph.code.find("second"))
        with closing(apsw.Connection(".loregraph/graph.db")) as db:
            db.set_busy_timeout(10_000)
            db.execute("CREATE TRIGGER broken BEFORE INSERT ON nodes BEGIN SELECT RAISE(ABORT, 'no room'); END")
            write("src/a.py", "def third(): ...\n")
            assert "no room" in (await answer(True))["outdated"]
            db.execute("DROP TRIGGER broken")
        await answer(False)

    talk(conversation, "--refresh", "--toolsets", "code")
    assert graph.code.find("third")


def test_a_refreshing_server_answers_about_its_own_worktree_after_another_was_read(graph, tmp_path):
    git("init"), write("a.py", "def ours(): ...\n"), git("add", "a.py"), git("commit", "-m", "First")
    graph.ingest(".")
    git("worktree", "add", str(linked := tmp_path / "linked"))
    write(linked / "a.py", "def theirs(): ...\n")

    async def conversation(client):
        write("b.py", "def later(): ...\n")
        eventually(lambda: graph.code.find("later"))
        run("ingest", ".", cwd=linked)
        return (await client.call_tool("get", {"ref": "ours"})).structured_content

    assert talk(conversation, "--refresh")["title"] == "ours"


def test_an_agent_is_told_of_a_copy_and_can_file_a_bug(graph):
    first = graph.add("Staging is rebuilt nightly.")

    async def conversation(client):
        bodies = [{"body": first.body}, {"body": "Clearing a cookie ignores its path.", "kind": "bug"}]
        return [(await client.call_tool("add", body)).structured_content for body in bodies]

    copy, bug = talk(conversation)
    assert (copy["duplicates"], "duplicates" in bug) == ([first.id], False)
    assert graph.context("what open bugs do we have?").sources == [bug["id"]]


def test_paths_names_the_ends_of_each_edge(graph):
    graph.link(graph.add("Knead it.", title="Dough"), "depends_on", graph.add("Warm the water."))
    found = talk(
        lambda client: client.call_tool("paths", {"ref": "Dough", "other": "Warm the water."}), "--toolsets", "inspect"
    )
    [[edge]] = found.structured_content["result"]
    assert (edge["from"], edge["relation"], edge["to"]) == ("Dough", "depends_on", "Warm the water.")
