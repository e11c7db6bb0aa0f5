import os
from pathlib import Path

import pytest
from support import run, run_json, write

import loregraph
from loregraph import Denied, InvalidInput

CODE = "def a():\n    b()\n\ndef b():\n    c()\n\ndef c():\n    pass\n"
one_store = pytest.mark.one_store


@pytest.fixture(scope="module")
def fixed():
    with loregraph.open(":memory:", embedding_model="none") as graph:
        notes = [
            graph.add(f"Note {number}: CREATE a set.", tags=["x", "y"], props={"n": number}) for number in range(40)
        ]
        graph.link(notes[0], "depends_on", graph.add("Postgres", kind="system"), confidence=0.5)
        yield graph


def test_answers_follow_every_kind_of_change(graph):
    def titles(pattern):
        return sorted(row[0] for row in graph.cypher(f"MATCH {pattern} RETURN n.title").rows)

    assert titles("(n)") == titles("(n:Person)-[:USES]->()") == []
    write("m.py", CODE)
    graph.ingest(".")
    note, _ = graph.add("Keep c small.", about=["m.py::c"]), graph.add("We chose Rust.", kind="decision")
    assert titles("(n:Note)") == ["Keep c small.", "We chose Rust."]
    assert titles("(:Function {title: 'a'})-[:CALLS*1..3]->(n)") == ["b", "c"]
    graph.update(note, title="Small")
    write("m.py", "def a():\n    pass\n\ndef b():\n    a()\n")
    graph.ingest(".")
    assert (titles("(n)-[:CALLS]->()"), titles("(n:Function)"), titles("(n)-[:ABOUT]->(:Gone)")) == (
        ["b"],
        ["a", "b"],
        ["Small"],
    )
    write("m.py", CODE)
    graph.ingest(".")
    assert titles("(n)-[:ABOUT]->(:Function)") == ["Small"]
    graph.forget(note)
    assert titles("(n:Note|File)") == ["We chose Rust.", "m.py"]
    graph.wipe(confirm=True)
    assert titles("(n)") == []


@one_store
def test_a_graph_that_is_replaced_is_read_anew(graph):
    graph.add("First")
    assert graph.cypher("MATCH (n) RETURN n.title").rows == [["First"]]
    with loregraph.open(":memory:") as other:
        other.add("Second")
        other.copy(".loregraph/graph.db", replace=True)
    assert graph.cypher("MATCH (n) RETURN n.title").rows == [["Second"]]


@one_store
@pytest.mark.parametrize(
    "query",
    [
        "CREATE (:Note {id: 'x'})",
        "MATCH (n) sEt n.title = 'x'",
        "MATCH (n) /* RETURN */ DETACH/**/DELETE n",
        "MATCH (n) // '\nDELETE n // '",
        "RETURN 1; DROP TABLE Note",
        "WITH 1 AS a LOAD FROM 'a.csv' RETURN *",
        "UNWIND [1] AS a WITH 1LOAD FROM 'a.csv' RETURN *",
        "COPY (MATCH (n) RETURN n.id) TO 'out.csv'",
        "EXPLAIN MERGE (n:Note {id: 'x'})",
        "ATTACH 'other' AS o (dbtype lbug)",
        "install json",
        "CALL threads=1",
        "EXPORT DATABASE 'out'",
    ],
)
def test_all_but_reading_is_refused(fixed, query):
    with pytest.raises(Denied, match="may only read"):
        fixed.cypher(query)
    assert os.listdir() == []


@one_store
@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("MATCH (n) WHERE n.body CONTAINS 'CREATE a set' RETURN count(*);", [[40]]),
        (r"""RETURN 'it\'s; DELETE', "// LOAD" /* DROP */""", [["it's; DELETE", "// LOAD"]]),
        ("WITH {`set`: 1} AS m RETURN m.`set` AS `delete`", [[1]]),
        (
            "match (:note)-[r:depends_on|USES]->(s:Entity) return type(r), r.confidence, s.kind",
            [["DEPENDS_ON", 0.5, "system"]],
        ),
        ("MATCH (n:Note) WHERE 'y' IN n.tags RETURN count(n), toString(1), [1, 2, 3][0..2]", [[40, "1", [1, 2]]]),
        (
            "MATCH (n) WHERE n:Entity OR (n:Fact) RETURN labels(n)[0], 'System' IN labels(n), n:Note",
            [["System", True, False]],
        ),
        (
            "MATCH (n:Note) WHERE (n)-[]->(:System) AND n.kind != 'x' RETURN head(n.tags), last(n.tags), n.tags[-1]",
            [["x", "y", "y"]],
        ),
        ("MATCH (a)-[*]-(b) RETURN count(*)", [[2]]),
        (
            "MATCH (n:Note) WITH count(n) AS c MATCH (n:Entity:System) RETURN c, {kind: n.kind}",
            [[40, {"kind": "system"}]],
        ),
        (
            "RETURN toInteger(3.7), toInteger('-2'), substring('hello', 0, 2), substring('hello', 3)",
            [[3, -2, "he", "lo"]],
        ),
        (
            "MATCH (n:System) RETURN n.tags, n.status, n.revision, n.permanent, n.created_at > '2020'",
            [[[], None, 1, False, True]],
        ),
        ("RETURN 1 AS a UNION RETURN 1 AS a", [[1]]),
    ],
)
def test_reading_works_as_people_write_it(fixed, query, rows):
    assert fixed.cypher(query).rows == rows


@one_store
def test_nodes_edges_and_paths_come_as_plain_values(fixed):
    ((node, edge, path),) = fixed.cypher("MATCH p = (n:Note)-[e]->(:System) RETURN n, e, p").rows
    assert (node["label"], node["props"], node["tags"], edge["relation"]) == (
        "Note",
        {"n": 0},
        ["x", "y"],
        "depends_on",
    )
    assert ([one["kind"] for one in path["nodes"]], path["edges"]) == (["note", "system"], [edge])


@one_store
def test_parameters_are_data(fixed):
    for text in ("Postgres", "' }) DETACH DELETE n //"):
        found = fixed.cypher("MATCH (n {title: $title}) RETURN $title", {"title": text, "unused": 1})
        assert found.rows == [[text]] * (text == "Postgres")
    query = "MATCH (n:System) WHERE $t IS NULL OR n.title = $t RETURN $a + $a LIMIT $a"
    assert fixed.cypher(query, {"t": None, "a": 100}).rows == [[200]]
    assert fixed.cypher("MATCH (n) WHERE n.kind IN $kinds RETURN count(*)", {"kinds": []}).rows == [[0]]


@one_store
@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("MATCH (n:Nite) RETURN n", 'no label "Nite"; did you mean "Note"'),
        ("MATCH ()-[:CALS]->() RETURN 1", 'did you mean "CALLS"'),
        ("MATCH (n) RETURN n.colour", "colour"),
        ("MATCH (n)\nRETURN RETURN 1", "malformed in line 2"),
        ("RETURN $x", 'needs the parameter "x"'),
        ("MATCH (n:Note) WITH n MATCH (n:System) RETURN n", "WHERE n:Label"),
        ("RETURN 'a", "never closed"),
        ("RETURN 1; RETURN 2", "one query at a time"),
        ("// nothing", "must start with"),
    ],
)
def test_a_bad_query_names_its_fault(fixed, query, said):
    with pytest.raises(InvalidInput, match=said):
        fixed.cypher(query)


@one_store
def test_rows_time_and_memory_are_bounded_and_the_next_query_works(fixed):
    found = fixed.cypher("MATCH (a), (b), (c), (d), (e) RETURN a.id", limit=3)
    assert (len(found.rows), found.truncated, fixed.cypher("MATCH (n) RETURN 1", limit=41).truncated) == (
        3,
        True,
        False,
    )
    with pytest.raises(InvalidInput, match=r"more than 0\.3 seconds"):
        fixed.cypher(
            "MATCH (a), (b), (c), (d), (e), (f), (g) RETURN max(a.id + b.id + c.id + d.id + e.id + f.id + g.id)",
            timeout=0.3,
        )
    with pytest.raises(InvalidInput, match="too much memory"):
        fixed.cypher("RETURN size(range(1, 2000000000))", timeout=100)
    assert fixed.cypher("MATCH (n) RETURN count(*)").rows == [[41]]


@one_store
def test_a_domains_names_may_clash(graph):
    head = "@prefix : <urn:x:> . @prefix owl: <http://www.w3.org/2002/07/owl#> ."
    graph.cypher("RETURN 1")
    graph.ontology.load(
        write("d.ttl", f"{head} :Uses a owl:Class . :order a owl:ObjectProperty . :a a :Uses; :order :b .")
    )
    assert graph.cypher_schema().labels["Uses_"] == 1
    assert graph.cypher("MATCH (n:Uses_)-[:ORDER]->() RETURN n.kind").rows == [["uses"]]


@one_store
def test_the_command_prints_rows_and_the_schema(graph):
    graph.add("A\tnote", tags=["x"])
    query = "MATCH (n:Note) WHERE $tag IN n.tags RETURN n.title, n.tags"
    assert run("cypher", query, "--parameters", '{"tag": "x"}').stdout == 'A note\t["x"]\n'
    assert run_json("cypher", "--schema")["labels"]["Note"] == 1
    assert "DELETE is refused" in run("cypher", "-", input=b"MATCH (n) DELETE n", status=1).stderr
    assert sorted(path.name for path in Path().iterdir()) == [".loregraph"]
