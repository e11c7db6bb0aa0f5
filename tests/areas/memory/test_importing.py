import re
import sqlite3
from contextlib import closing

import pytest
from support import lines, row, run, run_json, said, stored_anywhere, write

import loregraph

TIME = "2026-03-14T10:00:00+00:00"


def test_one_command_imports_this_projects_claude_code_conversations(graph, project, tmp_path):
    for n, folder in enumerate((project, project / "web", tmp_path / "project-old")):
        kept = tmp_path / "claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(folder))
        write(kept / f"s{n}.jsonl", lines(row(str(n), "user", f"I prefer {folder.name}", f"s{n}", cwd=str(folder))))
    place = {"CLAUDE_CONFIG_DIR": str(tmp_path / "claude")}
    assert run_json("import", "claude-code", **place)["added"] == {"conversation": 2, "turn": 2, "trait": 2}
    assert run("import", "claude-code", **place).stdout == "nothing new\n"
    assert sorted(said(graph)) == ["I prefer project", "I prefer web"]
    assert "no conversation that began in" in run("import", "claude-code", CLAUDE_CONFIG_DIR="none", status=1).stderr


def database(path, **tables):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        for name, rows in tables.items():
            db.execute(f"CREATE TABLE {name} ({', '.join(rows[0])})")
            db.executemany(
                f"INSERT INTO {name} VALUES ({', '.join('?' * len(rows[0]))})", [[*r.values()] for r in rows]
            )


def node(id, kind, text, index=0, status=""):
    fields = {"role": "user", "turn_index": index, "status": status, "session_id": "s", "confidence": 0.5}
    return {"id": id, "kind": kind, "label": text, "text": text, "created_at": TIME, **fields}


def edge(start, relation, end):
    return {"id": f"{start}-{end}", "source_id": start, "target_id": end, "relation": relation, "created_at": TIME}


@pytest.fixture
def agent_kg(project, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("LOREGRAPH_PERSON", "sam")
    database(
        project / ".agentkg/graph.sqlite",
        sessions=[{"id": "s", "start_time": TIME}],
        nodes=[
            *(node("t1", "turn", "Fix the zanzibar bug."), node("t2", "turn", "Over.", 1)),
            *(node("k", "task", "Fix the zanzibar bug", status="completed"), node("m", "summary", "Pruned talk")),
            *(node("p", "topic", "zanzibar trouble"), node("o", "topic", "orphan"), node("i", "intent", "request")),
        ],
        edges=[
            *(edge("t1", "FOLLOWS", "t2"), edge("t1", "CREATES", "k"), edge("t2", "RESOLVES", "k")),
            *(edge("t1", "ADDRESSES", "p"), edge("t1", "EXPRESSES", "i"), edge("m", "ADDRESSES", "o")),
        ],
    )
    database(
        tmp_path / ".kgrag/profiles/sam/userprofile.sqlite",
        profile_nodes=[node("a", "commitment", "Never push to main"), node("b", "style", "Google")],
        profile_identity=[{"id": "singleton", "name": "Sam", "email": "", "updated_at": TIME}],
    )


def test_agent_kgs_graph_and_profile_come_in_whole_and_once(agent_kg, graph):
    added = graph.memory.import_agent_kg().added
    assert added == {"conversation": 1, "turn": 2, "task": 1, "summary": 1, "topic": 1, "trait": 3}
    assert graph.memory.import_agent_kg().added == {}
    assert said(graph) == ["Fix the zanzibar bug.", "Over."]
    (task,) = graph.memory.tasks("all")
    assert (task.status, task.date.isoformat(), task.props["imported"]["confidence"]) == ("done", TIME, 0.5)
    assert sorted(edge.relation for edge in graph.related(task).edges) == ["derived_from", "resolves"]
    assert {"zanzibar trouble", "orphan"} <= {topic.node.title for topic in graph.memory.topics()}
    kept = next(graph.nodes(["turn"])).props["imported"]["edges"]
    assert [edge["relation"] for edge in kept] == ["FOLLOWS", "ADDRESSES", "EXPRESSES"]
    traits = [(trait.category, trait.text) for trait in graph.profile.show().traits]
    assert traits == [("rule", "Never push to main"), ("style", "Google"), ("context", "My name is Sam")]


def test_an_imported_turn_that_is_forgotten_leaves_no_trace_and_stays_out(agent_kg, graph, project):
    graph.memory.import_agent_kg()
    graph.forget(next(graph.nodes(["turn"])))
    graph.memory.import_agent_kg()
    assert not stored_anywhere("zanzibar")


def test_what_is_not_from_agent_kg_is_named(graph, project):
    database(project / "other.db", things=[{"a": 1}])
    for path, cause in (("other.db", "is not from agent-kg"), (write("text.db", "text " * 99), "not a database")):
        with pytest.raises(loregraph.InvalidInput, match=cause):
            graph.memory.import_agent_kg(path)


def test_the_columns_of_an_imported_edge_are_masked(graph, project):
    rows = [node("t", "turn", "Fix the login."), node("k", "task", "Fix the login")]
    database(project / "kg.db", nodes=rows, edges=[edge("t", "CREATES", "k") | {"why": "DB_PASS=xq7zk29vw4jt8rb5"}])
    graph.memory.import_agent_kg("kg.db")
    assert [edge.props["imported"]["why"] for edge in graph.edges(["derived_from"])] == ["DB_PASS=[masked]"]
