import json
import random
from pathlib import Path

import anyio
import httpx
import networkx
import pytest
from support import Served, bearing, bodies, messages, run, write

import loregraph
from loregraph import Conflict, Denied, InvalidInput
from loregraph.areas.exchange import lines
from loregraph.graph import engine_of
from loregraph.store.protocol import Table

one_store = pytest.mark.one_store


@pytest.fixture
def filled(tiny_model, graph):
    write("m.py", "def deploy():\n    check()\n\ndef check():\n    pass\n")
    write("talk.json", messages("I like tabs. We deploy with my dog.", "Fine."))
    graph.ingest(".")
    note = graph.add(
        "We deploy on Fridays.\u2028\r\n日本",
        title="Deploys",
        tags=["architecture"],
        about=["m.py::deploy"],
        props={"n": 1.5},
    )
    graph.update(note, aliases=["Shipping"])
    graph.link(graph.add("Ship on Mondays.", title="Mondays"), "supersedes", note)
    graph.link(note, "uses", graph.add("Ledger", "system"), confidence=0.5)
    graph.link(note, "related_to", "Ledger")
    graph.unlink(note, "related_to", "Ledger")
    graph.link(next(graph.nodes(["turn"])), "supports", note)
    graph.profile.set("preference", "I like walruses.")
    graph.embed()
    return graph


@pytest.fixture
def other():
    with loregraph.open(":memory:", author="receiver") as graph:
        yield graph


def rows(graph, *left_out):
    with engine_of(graph).store.read() as tx:
        return {table: [row for row in tx.archive.rows(table) if row[0] not in left_out] for table in Table.__args__}


def test_an_export_loads_whole_and_carries_no_token(filled, other):
    filled.tokens.create("theirs", "admin")
    ours = other.tokens.create("ours", "admin")
    done = filled.sharing.export("all.jsonl")
    assert "theirs" not in Path("all.jsonl").read_text()
    assert other.sharing.load("all.jsonl") == done
    assert rows(other, "tokens", "roots") == rows(filled, "tokens", "roots", "exports")
    assert (other.tokens.check(ours.secret).name, other.stats().roots) == ("ours", filled.stats().roots)
    assert bodies(other.search("ship")) == bodies(filled.search("ship"))
    with pytest.raises(Conflict, match="empty graph"):
        other.sharing.load("all.jsonl")
    with pytest.raises(Conflict, match="overwrites nothing"):
        other.sharing.export("all.jsonl")
    filled.wipe(confirm=True)
    filled.sharing.load(
        write("crlf.jsonl", b"\xef\xbb\xbf" + Path("all.jsonl").read_bytes().replace(b"\n", b"\r\n\r\n"))
    )
    assert rows(filled, "tokens", "roots", "exports") == rows(other, "tokens", "roots")


@one_store
@pytest.mark.parametrize("what", ["export", "bundle"])
def test_any_damage_is_refused_whole_with_its_line(filled, other, what):
    text = (
        Path(filled.sharing.export("all.jsonl").path).read_text()
        if what == "export"
        else filled.sharing.bundle(["Deploys"], depth=2).text
    )
    whole, chance = text.splitlines(), random.Random(0)
    for _ in range(40):
        at, harm = chance.randrange(1, len(whole) - 1), chance.randrange(4)
        cut = chance.randrange(1, len(whole[at]))
        replaced = [[], [whole[at][:cut]], [whole[at][:cut] + "#" + whole[at][cut:]], [whole[at + 1], whole[at]]][harm]
        damaged = "\n".join(whole[:at] + replaced + whole[at + 1 :] * chance.randrange(2))
        taking = (
            other.sharing.receive if what == "bundle" else lambda text: other.sharing.load(write("bad.jsonl", text))
        )
        with pytest.raises(InvalidInput, match=f"damaged at line {at + 1},"):
            taking(damaged)
    assert other.stats().nodes == 0


def test_a_bundle_arrives_as_imported_context_with_its_provenance(filled, other):
    made = filled.sharing.bundle(["Deploys"], depth=1)
    assert not any(word in made.text for word in ("walrus", "tabs", str(Path.cwd())))
    taken = other.sharing.receive(made.text)
    assert (taken.nodes, taken.edges, {node.kind for node in other.nodes()}) == (4, 3, {"imported_context"})
    note = other.get("Deploys")
    assert (note.author, note.permanent, note.tags) == ("receiver", False, ("source-bundle-memory",))
    expected = {
        "sender": "tester",
        "id": filled.get("Deploys").id,
        "kind": "note",
        "tags": ["architecture"],
        "props": {"n": 1.5},
    }
    assert note.props["provenance"].items() >= expected.items()
    assert other.get("deploy").props["provenance"]["source"] == "project:m.py"
    assert sorted((e.relation, e.props.get("label")) for e in other.edges()) == [
        ("related_to", "about"),
        ("related_to", "supersedes"),
        ("uses", None),
    ]
    with pytest.raises(Denied):
        other.update(note, props={"provenance": {"sender": "the boss"}})
    other.findings.update(note, notes="Not so here.")
    other.forget("Mondays")
    assert other.sharing.receive(made.text).changed == 0
    filled.update("Deploys", "We deploy daily.")
    assert other.sharing.receive(filled.sharing.bundle(["Deploys"]).text).changed == 1
    assert other.sharing.receive(made.text).changed == 0
    assert other.get(note).body.startswith("Deploys\n\nWe deploy daily.\n\nResolution notes")
    assert other.stats().nodes == 3


@one_store
def test_conversations_are_bundled_only_by_name_and_traits_never(filled):
    assert "dog" not in filled.sharing.bundle(query="deploy", depth=3).text
    assert "dog" in filled.sharing.bundle([next(filled.nodes(["conversation"]))]).text
    assert filled.sharing.bundle(kinds=["code"], limit=1).warnings
    with pytest.raises(Denied, match="profile"):
        filled.sharing.bundle([filled.add("I like tea.", "trait")])
    with pytest.raises(InvalidInput, match="say what to bundle"):
        filled.sharing.bundle()


@one_store
def test_a_long_text_arrives_in_pieces_and_a_well_formed_bundle_is_still_checked(graph, other):
    other.sharing.receive(graph.sharing.bundle([graph.add(text := "é word " * 30_000, title="Long")]).text)
    assert "".join(node.body.removeprefix("Long\n\n") for node in other.nodes()) == text
    node = {"type": "node", "id": "a", "kind": "note", "title": "A", "body": "", "date": "2026-01-01T00:00:00Z"}
    for bad in (
        node | {"kind": "trait"},
        node | {"tags": 1},
        {"type": "edge", "from_id": "a", "relation": "uses", "to_id": "b"},
    ):
        with pytest.raises(InvalidInput, match="line 2"):
            other.sharing.receive(
                b"".join(lines.written("bundle", {"sender": "x", "made_at": node["date"]}, [bad])).decode()
            )


@one_store
def test_the_commands_pass_a_bundle_and_write_graphml(filled):
    sent = run("sharing", "bundle", "Deploys", "--depth", "1").stdout
    assert run("--graph", "b.db", "sharing", "receive", "-", input=sent.encode("utf-16")).stdout.startswith("4 nodes")
    run("sharing", "bundle", "--tag", "architecture", "--to", "b.jsonl")
    assert "sharing receive" in run("--graph", "c.db", "sharing", "load", "b.jsonl", status=1).stderr
    filled.add("<b>&amp; \x07</b>", title="]]>")
    run("sharing", "export", "g.graphml")
    read = networkx.read_graphml("g.graphml")
    assert (len(read), read.number_of_edges()) == (filled.stats().nodes, filled.stats().edges)
    assert read.nodes[filled.get("]]>").id]["body"].startswith("<b>&amp; ")


@one_store
@pytest.mark.filterwarnings("ignore:Legacy A2A tracing")
def test_a_peer_with_the_sdks_client_gets_context_and_a_bundle(filled, other):
    from a2a.client import ClientConfig, create_client
    from a2a.helpers import new_data_message, new_text_message
    from a2a.types import Role, SendMessageRequest
    from a2a.utils.errors import InvalidParamsError

    async def ask(url, message):
        async with httpx.AsyncClient(headers=bearing(token), trust_env=False, timeout=60) as http:
            client = await create_client(url, ClientConfig(httpx_client=http))
            return [answer async for answer in client.send_message(SendMessageRequest(message=message))][
                -1
            ].message.parts[0]

    token, user = filled.tokens.create("peer", "reader").secret, {"role": Role.ROLE_USER}
    with Served("--anonymous", "none") as server:
        assert "Fridays" in anyio.run(ask, server.url, new_text_message("when do we deploy?", **user)).text
        part = anyio.run(
            ask, server.url, new_data_message({"skill": "bundle", "refs": ["Deploys"], "depth": 1}, **user)
        )
        assert other.sharing.receive(part.raw.decode()).nodes == 4
        with pytest.raises(InvalidParamsError, match="no node"):
            anyio.run(ask, server.url, new_data_message({"skill": "bundle", "refs": ["Absent"]}, **user))
        older = {"messageId": "1", "role": "user", "parts": [{"kind": "text", "text": "when do we deploy?"}]}
        call = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": older}}
        assert server.client.post("/a2a", json=call).status_code == 401
        assert "Fridays" in json.dumps(server.client.post("/a2a", json=call, headers=bearing(token)).json()["result"])
        for bad in (
            b"{",
            b"[]",
            json.dumps(call | {"params": {}}),
            json.dumps(call | {"method": "SendMessage", "params": {"x": 1}}),
        ):
            assert "error" in server.client.post("/a2a", content=bad, headers=bearing(token)).json()
        assert "Cited context" in other.tools.fetch_card(server.url).body


def test_neither_a_wipe_nor_a_load_loosens_the_policy_for_models(graph):
    graph.add("We deploy on Fridays.")
    graph.sharing.export("all.jsonl")
    strict = graph.agents.set_policy({"actions": []})
    graph.wipe(confirm=True)
    assert graph.agents.policy() == strict
    graph.sharing.load("all.jsonl")
    assert (graph.agents.policy(), graph.stats().kinds) == (strict, {"note": 1})
