import random
import time

import pytest
from databases import PASSWORD, cypher
from support import Served, eventually, python, run, run_json, sql, stored_anywhere, write

import loregraph
from loregraph import Conflict, InvalidInput, NotFound, Unavailable

every_type = pytest.mark.parametrize("type", ["ladybug", "falkordb", "postgres", "neo4j", "age"])
one_store = pytest.mark.one_store
PIECES = [
    *"'\"\\`$,{}\r\n\t\x1f%é日😀\u2028",
    "\\N",
    "NULL",
    "null",
    "$$",
    "$file",
    "\\u0060",
    "}) DETACH DELETE n //",
    " ",
    "a",
    "[]",
]


@pytest.fixture
def mirrored(graph, type, address, monkeypatch):
    monkeypatch.setenv("LOREGRAPH_MIRROR_BI", address)
    graph.link(graph.add("Shop", kind="system"), "depends_on", graph.add("Postgres", kind="system"))
    graph.mirrors.add("bi", type)
    return graph


def titles(type, address):
    """As someone who queries the mirror sees them."""
    if type == "postgres":
        return sorted(title for (title,) in sql(address, f"SELECT title FROM {address.partition('graph=')[2]}.nodes"))
    return sorted(cypher(type, address, "MATCH (n) WHERE n.title IS NOT NULL RETURN n.title"))


def churn(graph, chance, steps):
    def text():
        return "".join(chance.choices(PIECES, k=chance.randrange(5)))

    for _ in range(steps):
        notes, dice = list(graph.nodes(["note", "entity", "finding"])), chance.randrange(8)
        if dice < 2 or len(notes) < 3:
            fields = {
                "tags": [f"t{text()}"],
                "props": {f"k{text()}": text(), "type": text(), "line": chance.choice([1, "a"])},
            }
            graph.add(f"{text()}x{text()}", chance.choice(["note", "fact", "person"]), **fields)
        elif dice < 4:
            start, end = chance.sample(notes, 2)
            graph.link(
                start, chance.choice(["uses", "supports"]), end, confidence=chance.random(), props={"why": text()}
            )
        elif dice == 4:
            graph.forget(chance.choice(notes))
        elif dice == 5 and (edges := list(graph.edges(["uses", "supports"]))):
            edge = chance.choice(edges)
            graph.unlink(edge.from_id, edge.relation, edge.to_id)
        elif dice == 6:
            graph.update(chance.choice(notes), f"y{text()}", lifecycle=chance.choice(["active", "active", "cold"]))
        else:
            names = chance.sample("abcd", 3)
            write("m.py", "".join(f"def {name}():\n    {chance.choice(names)}()\n" for name in names))
            graph.ingest("m.py")
            graph.link(chance.choice(notes), "about", f"m.py::{names[0]}")


@every_type
def test_a_mirror_equals_the_graph_after_any_run_of_changes(mirrored, type, address):
    assert titles(type, address) == ["Postgres", "Shop"]
    chance = random.Random(type)
    for _ in range(4):
        churn(mirrored, chance, 25)
        assert mirrored.mirrors.status()[0].lag > 0
        assert mirrored.mirrors.verify("bi").same
    mirrored.mirrors.backfill("bi")
    found = mirrored.mirrors.verify("bi")
    assert (found.same, found.edges, mirrored.mirrors.status()[0].lag) == (True, mirrored.stats().edges, 0)
    mirrored.wipe(confirm=True)
    mirrored.mirrors.sync()
    assert titles(type, address) == []


@one_store
@every_type
def test_a_node_keeps_its_edges_through_an_edit_and_a_change_of_kind(mirrored, type, address):
    finding = mirrored.findings.store("The pool leaks.").node
    mirrored.link("Shop", "related_to", finding)
    mirrored.mirrors.sync()
    mirrored.update("Postgres", title="Database")
    assert mirrored.update(finding, tags=["source-x-memory"]).kind == "imported_context"
    assert (mirrored.mirrors.verify("bi").edges, mirrored.mirrors.verify("bi").same) == (2, True)
    assert mirrored.forget("Shop").copies == ["the mirror bi, until it is next fed"]
    mirrored.mirrors.sync("bi")
    assert titles(type, address) == ["Database", "The pool leaks."]
    mirrored.mirrors.remove("bi", clear=True)
    assert (titles(type, address), mirrored.mirrors.status()) == ([], [])


@one_store
@every_type
def test_verify_finds_what_someone_changed_in_the_mirror_and_backfill_mends_it(mirrored, type, address):
    shop, (edge,) = mirrored.get("Shop"), mirrored.edges()
    if type == "postgres":
        schema = address.partition("graph=")[2]
        sql(address, f"UPDATE {schema}.nodes SET body = '' WHERE title = 'Shop'; UPDATE {schema}.edges SET id = 'x'")
    else:
        cypher(type, address, "MATCH (n:System {title: 'Shop'})-[e:DEPENDS_ON]->() SET n.body = '', e.id = 'x'")
    found = run_json("mirrors", "verify", "bi", status=1)
    assert (found["different"], found["missing"], found["extra"]) == ([shop.id], [edge.id], ["x"])
    assert "up to date" in run("mirrors", "backfill", "bi").stdout
    assert run("mirrors", "verify", "bi").stdout == "the same 2 nodes and 1 edge\n"


@one_store
@every_type
def test_another_graphs_mirror_is_overwritten_only_on_request(mirrored, type, address):
    with loregraph.open(":memory:") as other:
        other.add("Elsewhere")
        with pytest.raises(Conflict, match="in use"):
            other.mirrors.add("bi", type)
        assert (other.mirrors.status(), titles(type, address)) == ([], ["Postgres", "Shop"])
        other.mirrors.add("bi", type, replace=True)
    with pytest.raises(Conflict, match="mirrors backfill bi"):
        mirrored.mirrors.sync("bi")
    with pytest.raises(Conflict, match="another graph"):
        mirrored.mirrors.remove("bi", clear=True)
    assert titles(type, address) == ["Elsewhere"]


@one_store
@pytest.mark.parametrize("type", ["falkordb", "neo4j"])
def test_a_label_that_someone_adds_costs_no_edge(mirrored, type, address):
    cypher(type, address, "MATCH (n:System) SET n:Reviewed")
    mirrored.update("Postgres", title="Database")
    mirrored.mirrors.sync()
    assert cypher(type, address, "MATCH ()-->(n:Reviewed) RETURN n.title") == ["Database"]


@one_store
@pytest.mark.parametrize("type", ["ladybug", "falkordb"])
def test_other_peoples_data_is_never_cleared(graph, type, address, monkeypatch):
    monkeypatch.setenv("LOREGRAPH_MIRROR_BI", address)
    table = ["CREATE NODE TABLE System (title STRING PRIMARY KEY)"] * (type == "ladybug")
    cypher(type, address, *table, "CREATE (:System {title: 'Theirs'})")
    if type == "ladybug":
        with pytest.raises(Conflict, match="no mirror's"):
            graph.mirrors.add("bi", type, replace=True)
    else:
        graph.mirrors.add("bi", type)
        graph.mirrors.remove("bi", clear=True)
    assert titles(type, address) == ["Theirs"]


@one_store
@pytest.mark.parametrize("type", ["falkordb"])
@pytest.mark.parametrize(("setting", "tight", "usual"), [("TIMEOUT_MAX", 30_000, 0), ("RESULTSET_SIZE", 2, -1)])
def test_a_mirror_stays_whole_within_its_servers_limits(mirrored, falkor, setting, tight, usual):
    notes = [mirrored.add(f"Note {n}.") for n in range(5)]
    falkor.tell(f"GRAPH.CONFIG SET {setting} {tight}")
    try:
        mirrored.mirrors.sync("bi")
        for note in notes:
            mirrored.update(note, "Edited.")
        mirrored.mirrors.sync("bi")
        assert mirrored.mirrors.verify("bi").same
    finally:
        falkor.tell(f"GRAPH.CONFIG SET {setting} {usual}")


@pytest.mark.parametrize("type", ["falkordb"])
def test_a_server_feeds_a_mirror_through_an_outage_in_which_it_loses_writes(mirrored, falkor, address):
    falkor.tell("SAVE")
    with Served() as server:
        server.post("add", body="Before")
        eventually(lambda: mirrored.mirrors.status()[0].lag == 0)  # the mirror has the note before the graph knows that
        assert "Before" in titles("falkordb", address)
        falkor.kill()
        assert server.post("add", body="During").status_code == 200
        eventually(lambda: mirrored.mirrors.status()[0].error)
        (state,) = server.client.get("/api/mirrors/status").json()
        assert (state["lag"], state["variable"]) == (1, "LOREGRAPH_MIRROR_BI")
        falkor.start()
        eventually(lambda: not mirrored.mirrors.status()[0].error)
    assert titles("falkordb", address) == ["Before", "During", "Postgres", "Shop"]
    assert not stored_anywhere(PASSWORD)


@one_store
@every_type
def test_a_feeder_may_be_killed_at_any_point(mirrored):
    script = (
        "import loregraph\ng = loregraph.open()\ng.mirrors.sync('bi', progress=lambda _: (print(flush=True), input()))"
    )
    chance = random.Random(1)
    for steps in (1, 2):
        churn(mirrored, chance, 15)
        with python(script) as feeder:
            for _ in range(steps):
                assert feeder.stdout.readline() == "\n"
                print(file=feeder.stdin, flush=True)
            time.sleep(chance.random() / 200)
            feeder.kill()
    assert mirrored.mirrors.verify("bi").same


@one_store
def test_bad_names_and_addresses_are_named_and_no_password_is(graph, falkor, monkeypatch):
    with pytest.raises(Unavailable, match="set LOREGRAPH_MIRROR_BI "):
        graph.mirrors.add("bi", "falkordb")
    with pytest.raises(InvalidInput, match="lower-case"):
        graph.mirrors.add("B I", "falkordb")
    with pytest.raises(NotFound):
        graph.mirrors.verify("bi")
    monkeypatch.setenv("LOREGRAPH_MIRROR_BI", falkor.url.replace(PASSWORD, "not-the-one"))
    for type, said in (
        ("falkordb", "failed: "),
        ("neo4j", "neo4j://USER"),
        ("postgres", "postgresql://"),
        ("ladybug", "path"),
    ):
        message = run("mirrors", "add", "bi", type, status=1).stderr
        assert (said in message, "not-the-one" in message) == (True, False)
    falkor.kill()
    monkeypatch.setenv("LOREGRAPH_MIRROR_BI", f"bolt://neo4j:secret@127.0.0.1:{falkor.port}")
    with pytest.raises(Unavailable, match="LOREGRAPH_MIRROR_BI failed"):
        graph.mirrors.add("bi", "neo4j")
    assert graph.mirrors.status() == []
