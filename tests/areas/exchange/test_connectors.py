import json

import pytest
from databases import PASSWORD, GraphQLServer, cypher
from support import Served, bodies, run, run_json, stored_anywhere, write

import loregraph
from loregraph import Conflict, Denied, InvalidInput, Unavailable

one_store = pytest.mark.one_store
every_type = pytest.mark.parametrize("type", ["ladybug", "falkordb", "neo4j", "age"])
TABLES = [
    "CREATE NODE TABLE Service (id STRING PRIMARY KEY, name STRING, description STRING, line STRING, apiKey STRING)",
    "CREATE NODE TABLE `Odd' }) x` (id STRING PRIMARY KEY, name STRING, `a' b` INT64)",
    "CREATE REL TABLE DEPENDS_ON (FROM Service TO Service, weight INT64, token STRING)",
    "CREATE REL TABLE SUPERSEDES (FROM `Odd' }) x` TO Service)",
]
DATA = (
    "CREATE (a:Service {id: 'upstream1', name: 'Shop', description: 'Sells plants.', line: 'retail', "
    "apiKey: 'walrus'}),"
    "(b:Service {id: 'upstream2', name: 'Ledger'}), (c:`Odd' }) x` {id: 'upstream3', name: 'Odd', `a' b`: 7}),"
    "(a)-[:DEPENDS_ON {weight: 2, token: 'walrus'}]->(b), (c)-[:SUPERSEDES]->(a)"
)
SCHEMA = """
type Query { teams(first: Int, after: String): TeamConnection!
  people(limit: Int, offset: Int): [Person!]!, person(id: ID!): Person }
type Team { id: ID!, name: String!, members: [Person!]! }
type Person { id: ID!, name: String!, email: String, role: String, team: Team }
type TeamConnection { edges: [TeamEdge!]!, pageInfo: PageInfo! }
type TeamEdge { node: Team! }
type PageInfo { hasNextPage: Boolean!, endCursor: String }
"""


def approved(graph, type, address, monkeypatch, mapping=None):
    monkeypatch.setenv("LOREGRAPH_CONNECTOR_CMDB", address)
    graph.connectors.add("cmdb", type)
    proposal = graph.connectors.propose("cmdb", mapping)
    graph.connectors.approve("cmdb", proposal.digest)
    return proposal


def ties(graph):
    return sorted((graph.get(edge.from_id).title, edge.relation, graph.get(edge.to_id).title) for edge in graph.edges())


@pytest.fixture
def source(type, address):
    cypher(type, address, *TABLES * (type == "ladybug"), DATA)
    return lambda *statements: cypher(type, address, *statements)


@pytest.fixture
def api():
    teams = [{"id": f"upstream-t{n}", "name": f"Team {n}", "members": []} for n in range(120)]
    people = [
        {"id": f"upstream-p{n}", "name": f"Person {n}", "email": "walrus@example.com", "role": "cook"}
        for n in range(70)
    ]
    teams[119]["members"] = people[68:]

    def page(_, first, after="0"):
        edges, end = [{"node": team} for team in teams[int(after) :][:first]], int(after) + first
        return {"edges": edges, "pageInfo": {"hasNextPage": end < len(teams), "endCursor": str(end)}}

    root = {"teams": page, "people": lambda _, limit, offset: people[offset:][: min(limit, 30)]}
    with GraphQLServer(SCHEMA, root) as server:
        yield server


@every_type
def test_only_what_is_approved_comes_in_and_it_follows_the_source(graph, type, address, source, monkeypatch):
    proposal = approved(graph, type, address, monkeypatch)
    assert {"Service.apiKey", "Service.id", "(Service)-[DEPENDS_ON]->(Service).token"} <= set(proposal.withheld)
    taken = graph.connectors.ingest("cmdb")
    shop = graph.get("Shop")
    assert (taken.nodes, taken.edges, shop.kind, shop.origin, shop.props["line_"]) == (
        3,
        2,
        "system",
        "extracted",
        "retail",
    )
    assert (graph.get("Odd").kind, graph.get("Odd").props["a' b"]) == ("entity", 7)
    assert ties(graph) == [("Odd", "related_to", "Shop"), ("Shop", "depends_on", "Ledger")]
    assert f"[{shop.id}]" in graph.context("who sells plants?").text
    assert not any(map(stored_anywhere, ("walrus", "upstream", PASSWORD)))
    with pytest.raises(Denied, match="cmdb"):
        graph.update(shop, "Edited.")
    note = graph.add("Ask Ada about it.", about=["Shop"])
    assert graph.connectors.ingest("cmdb").changed == 0
    source("MATCH (n:Service {name: 'Shop'}) SET n.description = 'Sells seeds.'")
    source("MATCH (:Service)-[e:DEPENDS_ON]->() SET e.weight = 3")
    source("CREATE (:Service {id: 'upstream4', name: 'Mail'})")
    assert graph.connectors.ingest("cmdb").changed == 2
    assert (graph.get(shop).revision, graph.anchors(note)[0].state) == (2, "changed")
    assert [edge.props["weight"] for edge in graph.edges(["depends_on"])] == [3]
    source("MATCH (n:Service {name: 'Mail'}) DELETE n")
    assert graph.connectors.ingest("cmdb").nodes == len(list(graph.nodes(["entity"]))) == 3
    graph.connectors.remove("cmdb")
    assert ([node.id for node in graph.nodes()], graph.anchors(note)[0].state) == ([note.id], "gone")


@one_store
@every_type
def test_drift_stops_the_ingest_until_it_is_approved(graph, type, address, source, monkeypatch):
    first = approved(
        graph, type, address, monkeypatch, {"nodes": {"Service": {"kind": "app", "key": "id", "title": "name"}}}
    )
    graph.connectors.ingest("cmdb")
    source(
        *["ALTER TABLE Service ADD owner STRING"] * (type == "ladybug"),
        "MATCH (n:Service) SET n.owner = 'walrus', n.name = 'X'",
    )
    with pytest.raises(Conflict, match=r"Service\.owner.* is new"):
        graph.connectors.ingest("cmdb")
    assert (graph.connectors.doctor("cmdb").ok, sorted(node.title for node in graph.nodes())) == (
        False,
        ["Ledger", "Shop"],
    )
    second = graph.connectors.propose("cmdb")
    assert (second.mapping, len(second.drift), "Service.owner" in second.withheld) == (first.mapping, 1, True)
    with pytest.raises(Conflict, match="not the digest"):
        graph.connectors.approve("cmdb", first.digest)
    graph.connectors.approve("cmdb", second.digest)
    assert (graph.connectors.doctor("cmdb").ok, graph.connectors.ingest("cmdb").changed) == (True, 2)
    assert not stored_anywhere("walrus")


@one_store
def test_a_set_of_labels_is_a_type_of_its_own_and_bad_keys_are_counted(graph, falkor, monkeypatch):
    data = (
        "CREATE (:Person {id: 1, name: 'Ada'}), (:Person {id: 1}), (:Person), (:Person:Secret {id: 2, name: 'Spy'}), ()"
    )
    cypher("falkordb", falkor.url, data)
    mapping = {"nodes": {"Person": {"kind": "person", "key": "id", "title": "name"}}}
    assert approved(graph, "falkordb", falkor.url, monkeypatch, mapping).withheld == [
        "(no label)",
        "Person.id",
        "Person:Secret",
    ]
    assert len(graph.connectors.ingest("cmdb").warnings) == 2
    cypher("falkordb", falkor.url, "MATCH (n:Secret) SET n:Critical")
    assert list(graph.connectors.propose("cmdb").mapping["nodes"]) == ["Person"]
    falkor.kill()
    with pytest.raises(Unavailable):
        graph.connectors.ingest("cmdb")
    assert [node.title for node in graph.nodes()] == ["Ada"]


@one_store
def test_graphql_is_paged_through_and_asked_for_nothing_unapproved(api, monkeypatch):
    monkeypatch.setenv("LOREGRAPH_CONNECTOR_HR", api.url)
    run("connectors", "add", "hr", "graphql")
    assert "(Team)-[members]->(Person)" in run("connectors", "discover", "hr").stdout
    assert "no mapping of hr is approved" in run("connectors", "ingest", "hr", status=1).stderr
    mapping = json.loads(run("connectors", "propose", "hr").stdout)
    mapping["nodes"]["Person"]["properties"].remove("role")
    said = run("connectors", "propose", "hr", "--mapping", str(write("m.json", mapping))).stderr
    run(*said.splitlines()[-1].partition("loregraph ")[2].split())
    assert run("connectors", "ingest", "hr").stdout == "190 nodes and 2 edges; 190 nodes added or changed\n"
    assert not any(word in query for query in api.queries for word in ("email", "role"))
    assert run_json("get", "Team 119")["kind"] == "organization"
    api.schema = SCHEMA.replace("role: String", "role: Int")
    assert "Person.role: Int is new" in run("connectors", "doctor", "hr", status=1).stdout
    monkeypatch.setenv("LOREGRAPH_CONNECTOR_HR", api.url.replace(PASSWORD, "wrong"))
    assert "answered 401" in run("connectors", "ingest", "hr", status=1).stderr


@one_store
def test_graphql_pages_by_number_and_within_a_field(graph, monkeypatch):
    schema = """type Query { users(page: Int = 1, perPage: Int = 2): [User], logs: [Log] } type Log { status: String }
    type User { id: ID, name: String, pass: String, uses(limit: Int = 2, offset: Int = 0): [User] }"""
    users = [{"id": n, "name": f"U{n}", "uses": lambda _, limit, offset: users[offset:][:2]} for n in range(5)]
    with GraphQLServer(schema, {"users": lambda _, page, **size: users[2 * page - 2 :][:2]}) as server:
        assert approved(graph, "graphql", server.url, monkeypatch).withheld == ["Log", "User.id", "User.pass"]
        taken = graph.connectors.ingest("cmdb")
    assert (taken.nodes, taken.edges) == (5, 25)


@one_store
def test_graphml_has_its_defaults_and_no_node_that_only_an_edge_names(graph, monkeypatch):
    head = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><key id="k" for="node" attr.name="tags" '
    text = head + 'attr.type="string"><default>a, b</default></key><graph><node id="1"/><edge source="1" target="2"/>'
    approved(graph, "graphml", str(write("g.graphml", text + "</graph></graphml>").absolute()), monkeypatch)
    graph.connectors.ingest("cmdb")
    assert [node.tags for node in graph.nodes()] == [("Node", "a", "b")]
    write("g.graphml", text + '<node id="3"><graph/></node></graph></graphml>')
    with pytest.raises(InvalidInput, match="nested"):
        graph.connectors.ingest("cmdb")


@one_store
@pytest.mark.parametrize(
    ("mapping", "said"),
    [
        ({"nodes": {"Persn": {"kind": "person"}}}, 'did you mean "Person"'),
        ({"nodes": {"Person": {"kind": "person", "title": "name } mutation {"}}}, "no property"),
        ({"nodes": {"Person": {"kind": "finding"}}}, "rules of its own"),
        ({"nodes": {"Person": {"kind": "trait"}}}, "rules of its own"),
        ({"nodes": {"Person": {"kind": "person", "colour": 1}}}, "nodes.Person.colour"),
        (
            {"nodes": {}, "edges": [{"start": "Person", "label": "team", "end": "Team", "relation": "uses"}]},
            "both of its ends",
        ),
    ],
)
def test_a_bad_mapping_names_its_fault(graph, api, monkeypatch, mapping, said):
    with pytest.raises(InvalidInput, match=said):
        approved(graph, "graphql", api.url, monkeypatch, mapping)


@one_store
@pytest.mark.parametrize("way", ["file", "server", "graphml"])
def test_another_loregraph_comes_in(way, graph, monkeypatch):
    graph.link(graph.add("Sells plants.", "system", "Shop"), "depends_on", graph.add("Ledger\x07", "system", "Books"))
    graph.findings.store("The pool leaks.")
    graph.ingest(write("talk.json", [{"role": "user", "content": "My salary is low."}]))
    with Served("--anonymous", "none") as server, loregraph.open(":memory:") as ours:
        token = graph.tokens.create("peer", "reader").secret
        places = {"file": ".loregraph/graph.db", "server": server.url.replace("//", f"//:{token}@")}
        address = places.get(way) or graph.sharing.export("g.graphml").path
        approved(ours, "graphml" if way == "graphml" else "loregraph", address, monkeypatch)
        ours.connectors.ingest("cmdb")
        assert not ours.search("salary").hits
        assert ties(ours) == [("Shop", "depends_on", "Books")]
        assert bodies(ours.search("pool", kinds=["note"]))[0].startswith("The pool leaks.")
        monkeypatch.setenv(
            "LOREGRAPH_CONNECTOR_CMDB",
            graph.sharing.export("h.graphml").path if way == "graphml" else graph.backup("b.db").path,
        )
        with pytest.raises(Conflict, match="address has changed"):
            ours.connectors.ingest("cmdb")
