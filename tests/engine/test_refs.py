import pytest
from support import write

from loregraph import InvalidInput, NotFound


def test_a_node_answers_to_its_id_its_start_its_title_and_its_aliases(graph):
    node = graph.add("text", title="Café Déploy", aliases=["Rollout"])
    for ref in (node, node.id, node.id[:6], f"[{node.id}]", "Café Déploy", "cafe-deploy", "rollout"):
        assert graph.get(ref) == node


def test_a_file_answers_to_its_path_and_to_its_citation(graph):
    write("docs/Big Plan.md", "# The plan\n\ntext")
    graph.ingest(".")
    cited = graph.search("text").hits[0].ref
    assert cited == "docs/Big Plan.md:3"
    for ref in (cited, "./docs/Big Plan.md", "project:docs/Big Plan.md", "big plan", "The plan", "Big Plan.md#Part"):
        assert graph.get(ref).title == "The plan"


def test_titles_that_differ_only_in_signs_stay_apart(graph):
    titles = ["C", "C++", "C#", "???", "备份数据库"]
    nodes = [graph.add("text", title=title) for title in titles]
    assert [graph.get(title) for title in titles] == nodes


def test_an_ambiguous_ref_lists_its_candidates(graph):
    first, second = graph.add("one", title="Plan"), graph.add("two", title="Plan")
    with pytest.raises(InvalidInput, match=f"ambiguous.*{first.id}.*{second.id}"):
        graph.get("plan")


def test_a_path_in_two_roots_is_cited_with_its_root(graph, tmp_path):
    for name in ("one", "two"):
        graph.ingest(write(tmp_path / name / "README.md", f"about {name}").parent)
    cited = graph.search("two").hits[0].ref
    assert (cited, graph.get(cited).body) == ("two:README.md:1", "about two")


def test_a_misspelt_ref_gets_a_suggestion_on_one_line(graph):
    graph.add("text", title="Deploy app")
    with pytest.raises(NotFound) as raised:
        graph.get("deploy\nap")
    assert str(raised.value) == r'no node "deploy\nap"; did you mean "deploy-app"?'


def test_a_ref_that_only_resembles_a_citation_or_an_id_finds_nothing(graph):
    nodes = [graph.add("text", title=title) for title in ("PR", "Standup 10")]
    for ref in ("PR#12", "Standup 10:30", nodes[0].id[:4]):
        with pytest.raises(NotFound):
            graph.forget(ref)
