import os

import pytest
from support import write

from loregraph import Denied, InvalidInput, NotFound


def links(graph, ref):
    start = graph.get(ref)
    edges = graph.related(start, relations=["links_to"]).edges
    targets = [graph.get(edge.to_id) for edge in edges if edge.from_id == start.id]
    return sorted(target.source.path if target.source else target.title for target in targets)


def states(graph, ref):
    return [(anchor.state, anchor.target.source.path) for anchor in graph.anchors(ref)]


def test_related_walks_both_ways_to_its_depth(graph):
    a, b, c, d = (graph.add(name) for name in "abcd")
    edges = [graph.link(a, "depends_on", b), graph.link(c, "uses", b), graph.link(c, "uses", d)]
    assert graph.link(a, "depends_on", b) == edges[0]
    assert (graph.related(a).nodes, graph.related(a, 2).nodes) == ([a, b], [a, b, c])
    assert set(graph.related(a, 3).edges) == set(edges)
    assert graph.related(a, 3, relations=["depends_on"]).nodes == [a, b]
    assert (graph.related(a, 3, limit=2).truncated, graph.related(a, 3, limit=4).truncated) == (True, False)


def test_an_ended_edge_is_gone_and_can_be_stated_again(graph):
    a, b = graph.add("a"), graph.add("b")
    first = graph.link(a, "uses", b)
    assert graph.unlink(a, "uses", b).valid_to >= first.valid_from
    assert graph.related(a).edges == []
    with pytest.raises(NotFound, match="no uses edge"):
        graph.unlink(a, "uses", b)
    assert [graph.link(a, "uses", b)] == graph.related(a).edges


def test_senseless_links_are_refused(graph):
    a, b = graph.add("a"), graph.add("see [[a]]", title="b")
    graph.link(a, "supersedes", b)
    for start, relation, end, cause in [
        (a, "uses", a, "itself"),
        (a, "use", b, '"uses"'),
        (b, "supersedes", a, "already"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            graph.link(start, relation, end)
    with pytest.raises(Denied, match="follows from"):
        graph.unlink(b, "links_to", a)


def test_wikilinks_become_edges_but_not_from_code(graph):
    for name in ("One", "Two", "Three", "Four", "Five", "Code", "C#"):
        write(f"wiki/{name}.md", "text")
    write(
        "wiki/start.md",
        "[[One|alias]] [[two#Heading]] ![[wiki/Three.md]] [[C#]] [four](Four.md#top) [web](https://example.com/Code.md)\n\n"
        "| a |\n|---|\n| [[Five\\|five]] |\n\n"
        "`[[Code]]` and ``a ` [[Code]]``\n\n```sh\n[[ -f x ]] && [[Code]]\n```\n\n    [[Code]]\n",
    )
    graph.ingest(".")
    assert links(graph, "start") == [f"wiki/{name}.md" for name in ("C#", "Five", "Four", "One", "Three", "Two")]


def test_a_link_appears_with_its_target_and_goes_with_its_name(graph):
    note = graph.add("see [[Runbook]]")
    assert links(graph, note) == []
    target = graph.add("steps", title="Runbook")
    assert links(graph, note) == ["Runbook"]
    graph.update(target, title="Playbook")
    assert links(graph, note) == []


def test_a_link_prefers_the_nearest_page_of_that_name(graph):
    for path in ("a/setup.md", "b/setup.md"):
        write(path, "text")
    write("b/index.md", "[[setup]]")
    graph.ingest(".")
    assert links(graph, "index") == ["b/setup.md"]
    os.remove("b/setup.md")
    graph.ingest(".")
    assert links(graph, "index") == ["a/setup.md"]


def test_an_anchor_follows_its_file_and_search_and_context_say_so(graph):
    write("pool.md", "ten connections")
    graph.ingest(".")
    note = graph.add("Too few for Mondays.", about=["pool.md"])
    assert (states(graph, note), graph.search("Mondays").hits[0].cautions) == ([("fresh", "pool.md")], ())

    write("pool.md", "twenty connections")
    graph.ingest(".")
    assert states(graph, note) == [("changed", "pool.md")]
    assert graph.search("Mondays").hits[0].cautions == ("about pool.md, which has changed since",)
    assert "pool.md, which has changed since" in graph.context("Mondays").text

    graph.link(note, "about", "pool.md")
    assert states(graph, note) == [("fresh", "pool.md")]

    os.rename("pool.md", "database.md")
    graph.ingest(".")
    assert states(graph, note) == [("moved", "database.md")]

    write("database.md", "thirty connections")
    graph.ingest(".")
    assert states(graph, note) == [("changed", "database.md")]

    os.remove("database.md")
    graph.ingest(".")
    assert states(graph, note) == [("gone", "database.md")]
    assert (graph.search("connections").hits, list(graph.nodes())) == ([], [note])

    write("database.md", "thirty connections")
    graph.ingest(".")
    graph.link(note, "about", "database.md")
    assert states(graph, note) == [("fresh", "database.md")]


@pytest.mark.parametrize("name", ["a.md", "renamed.md"])
def test_what_is_stated_about_a_file_comes_back_with_it(graph, name):
    graph.ingest(write("a.md", "text").parent)
    graph.update("a.md", lifecycle="archived", permanent=True)
    os.remove("a.md")
    graph.ingest(".")
    graph.ingest(write(name, "text").parent)
    assert [(node.source.path, node.lifecycle, node.permanent) for node in graph.nodes(archived=True)] == [
        (name, "archived", True)
    ]


@pytest.mark.parametrize("release", [lambda g, n: g.unlink(n, "about", "pool.md"), lambda g, n: g.forget(n)])
def test_a_tombstone_lasts_only_while_something_points_to_it(graph, release):
    write("pool.md", "text")
    graph.ingest(".")
    note = graph.add("note", about=["pool.md"])
    os.remove("pool.md")
    graph.ingest(".")
    assert (graph.get("pool.md").lifecycle, graph.get("pool.md").body) == ("gone", "")
    release(graph, note)
    with pytest.raises(NotFound):
        graph.get("pool.md")


def test_a_relation_includes_its_subrelations(graph):
    shop, database = graph.add("Shop", "system"), graph.add("Postgres", "system")
    edge = graph.link(shop, "depends_on_system", database)
    assert graph.related(shop, relations=["depends_on"]).edges == [edge] == list(graph.edges(["depends_on"]))


def test_a_retracted_note_supersedes_nothing_unless_it_was_superseded_itself(graph):
    first, second, third = (graph.add(f"The ledger closes on {day}.") for day in ("Monday", "Tuesday", "Friday"))
    graph.link(second, "supersedes", first)
    graph.link(third, "supersedes", second)

    def found():
        hits = graph.search("ledger closes Monday").hits
        return [(hit.node.id, bool(hit.cautions), "superseded" in hit.why) for hit in hits]

    graph.update(second, lifecycle="cold")
    assert found() == [(third.id, False, False), (first.id, True, True)]
    graph.update(third, lifecycle="cold")
    assert found() == [(first.id, False, False)]
