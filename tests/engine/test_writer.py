"""Whichever area writes, the text is masked, an edit is a revision, and a kind's rules are asked."""

import ast
import gzip
import json
from pathlib import Path

import pytest
from support import Served, stored_anywhere, write

import loregraph

SECRET = "xq7zk29vw4jt8rb5"
SOURCE = Path(loregraph.__file__).parent
RAW_WRITES = {
    "nodes": {"put", "delete", "set_lifecycle", "keep_revisions", "replace_revisions"},
    "edges": {"put", "delete"},
    "archive": {"add", "clear"},
}
BELOW_THE_WRITER = {
    "workflows/supervision.py",  # the store that a model's writer is given
    "areas/exchange/exports.py",  # restores a whole graph as it was, like a backup
}


def writes_to_the_store(path):
    return any(
        isinstance(node, ast.Attribute) and node.attr in RAW_WRITES.get(getattr(node.value, "attr", None), ())
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    )


def test_nothing_above_the_engine_writes_nodes_or_edges_to_the_store():
    above = [path for folder in ("areas", "workflows", "surfaces") for path in (SOURCE / folder).rglob("*.py")]
    found = {path.relative_to(SOURCE).as_posix() for path in [*above, SOURCE / "graph.py"] if writes_to_the_store(path)}
    assert found == BELOW_THE_WRITER


def load_page(graph, **fields):
    return graph.skills.load(write("page.yaml", json.dumps({"title": "Restart the pool", "body": "Text.", **fields})))


def test_the_witness_of_an_imported_report_is_masked(graph):
    loaded = load_page(graph, feedback=[{"verdict": "works", "witness": f"DB_PASS={SECRET}"}])
    assert list(loaded.warnings) == ["masked 1 secret (DB_PASS)"]
    graph.close()
    assert not stored_anywhere(SECRET)


def test_a_title_that_is_made_from_an_iri_is_masked(graph):
    name = "".join(f"%{ord(sign):X}" for sign in f"DB_PASS={SECRET}")
    graph.ontology.load(write("things.ttl", f"<http://example.org/{name}> a <http://example.org/Thing> ."))
    assert [node.title for node in graph.nodes()] == ["DB_PASS=[masked]"]


def test_a_merge_masks_what_older_rules_let_into_the_other_graph(graph, tmp_path):
    stored = Path(__file__).parents[1] / "released/format-1-secrets.db.gz"
    with loregraph.open(write(tmp_path / "old.db", gzip.decompress(stored.read_bytes()))) as old:
        leaking = [node.id for node in old.nodes(["note", "turn"]) if SECRET in node.body]
    graph.sharing.merge(tmp_path / "old.db")
    assert leaking
    assert all("[masked]" in graph.get(id).body for id in leaking)
    graph.close()
    assert not stored_anywhere(SECRET)


def test_promoting_a_trace_is_a_revision_of_it(graph):
    submitted = graph.skills.submit("Reindex after a restore.", "Rebuild indexes")
    graph.skills.promote(submitted)
    assert [(node.revision, node.lifecycle) for node in graph.history(submitted)] == [(1, "pending"), (2, "archived")]
    with pytest.raises(loregraph.Conflict):
        graph.update(submitted, "Edited as it was read.", expected_revision=1)


def test_an_edit_gives_no_name_back_to_a_promoted_trace_or_an_asset(graph):
    trace = graph.skills.submit("Text.", "Quokka")
    skill = graph.skills.promote(trace).node
    script = graph.add("How the script is run", title="run.sh")
    graph.update(trace, tags=["seen"])
    graph.update(graph.skills.attach(skill, "run.sh", "true"), "false")
    assert (graph.get("Quokka").id, graph.get("run.sh").id) == (skill.id, script.id)


def test_an_imported_skill_cannot_supersede_a_severe_finding_of_another(graph):
    with loregraph.open(author="ana") as ana:
        hers, minor = (ana.findings.store(f"A {level} leak.", severity=level).node for level in ("critical", "low"))
    loaded = load_page(graph, edges=[{"relation": "supersedes", "to": node.id} for node in (hers, minor)])
    assert (loaded.edges, len(loaded.warnings)) == (1, 1)
    assert f'{hers.id} is a critical finding of "ana"' in loaded.warnings[0]
    assert (graph.related(hers).edges, graph.get(minor).status) == ([], "superseded")


def test_the_severe_finding_of_another_can_be_the_evidence_for_a_promotion(graph):
    with loregraph.open(author="ana") as ana:
        hers = ana.findings.store("The pool leaks under load.", severity="critical").node
    graph.findings.load(write("CLAUDE.md", "Restart the workers nightly."))
    (memory,) = graph.nodes(["imported_context"])
    graph.findings.promote(memory, [hers], "Workers need a restart.", "Measured.", "One run.")
    assert [edge.from_id for edge in graph.edges(["supports"])] == [hers.id]
    with pytest.raises(loregraph.Denied):
        graph.link(hers, "supports", graph.add("Anything else"))


def test_a_strict_server_links_no_prompt_to_a_finding_without_a_token(graph):
    finding = graph.findings.store("The prompt is too long.").node
    with Served("--identity", "strict") as server:
        assert server.post("experience/prompt", name="Plan", text="Plan.", because=[finding.id]).status_code == 401
    assert graph.related(finding).edges == []
