from pathlib import Path

import pytest
from documents import pdf
from support import Served, eventually, run, stored_anywhere, write, write_files

from loregraph import Conflict, Denied, InvalidInput, NotFound, Unavailable
from loregraph.engine import fetching
from loregraph.graph import engine_of
from loregraph.model import limits


@pytest.fixture
def library(graph):
    write_files("""
        --- ops/pool.md
        # Pool

        The connection pool holds 10 connections. The connection pool may leak under load (Silva, 2020).
        Therefore the workers are restarted every night. For example, the mail worker restarts at three.

        Each worker must close the connection pool first, as [[Shutdown]] says in detail.

        ```
        This must never be taken for a claim.
        ```
        --- ops/sizing.md
        # Sizing

        The connection pool holds 40 connections. Each worker must not close the connection pool first.
        --- ops/lunch.md
        Soup on Mondays.
        """)
    pdf(
        "papers/leaks.pdf",
        ["A connection pool is a cache of sockets.", "We found that the connection pool leaks."],
        title="Leaks",
        author="Ana Silva",
    )
    assert graph.library.ingest("Ops", "ops").compiled == 3
    graph.library.ingest("papers", "papers")
    return graph.library


def claims(graph):
    return {node.body: node for node in graph.nodes(["claim"])}


def test_a_base_has_sources_concepts_and_questions_and_links_up_with_another(library):
    ops, papers, project = library.list()
    assert (ops.name, ops.articles, ops.concepts, project.articles) == ("ops", 3, ["connection pool", "Shutdown"], 0)
    assert (ops.shares, papers.questions) == (
        {"papers": ["connection pool"]},
        ["What does Leaks say about connection pool?"],
    )
    (paper,) = library.index("papers").articles
    assert (paper.authors, paper.date, paper.pages) == (["Ana Silva"], "2020-05-06", 1)
    assert [hit.node.title for hit in library.search("leak", "papers").hits] == ["Leaks"]
    assert {hit.node.title for hit in library.search("leak").hits} == {"Leaks", "Pool"}
    with pytest.raises(NotFound, match='did you mean "papers"'):
        library.index("paper")


def test_claims_have_a_certainty_and_what_a_rule_suspects_is_marked(graph, library):
    found = claims(graph)
    assert not any("taken for a claim" in text for text in found)

    def edges(start):
        related = graph.related(next(node for text, node in found.items() if text.startswith(start)))
        titles = {node.id: (node.title or node.body)[:14] for node in related.nodes}
        own = (edge for edge in related.edges if edge.from_id == related.nodes[0].id)
        return {
            (e.relation, titles[e.to_id], "suspected" in e.props)
            for e in own
            if e.relation not in ("part_of", "mentions", "compiled_from")
        }

    assert edges("The connection pool may") == {("cites", "Silva 2020", False), ("cites", "Leaks", True)}
    assert edges("Therefore") == {("builds_on", "The connection", True)}
    assert edges("For example") == {("exemplifies", "Therefore the ", True)}
    fact = found["A connection pool is a cache of sockets."]
    assert (fact.props["type"], fact.props["certainty"], fact.props["ref"]) == ("fact", 0.7, "leaks.pdf#page=1")
    assert found["The connection pool may leak under load (Silva, 2020)."].props["certainty"] == 0.6
    assert "authored_by" in {edge.relation for edge in graph.related("Ana Silva").edges}
    text = graph.context("how many connections does the pool hold?", recipe="epistemic").text
    assert ("holds 10" in text, "holds 40" in text, "(suspected: contradicts " in text) == (True, True, True)


def test_health_finds_contradictions_orphans_and_gaps_and_an_update_clears_them(graph, library):
    health = library.health("ops")
    assert [(sorted([pair.one.ref, pair.other.ref]), pair.suspected) for pair in health.contradictions] == [
        (["pool.md:3", "sizing.md:3"], True)
    ]
    assert (health.orphans, health.gaps) == (["lunch.md"], ["shutdown"])
    assert (library.update("ops").unchanged, library.update("ops").compiled) == (3, 0)
    write("ops/sizing.md", "# Shutdown\n\nThe connection pool holds 10 connections.")
    Path("ops/lunch.md").unlink()
    done = library.update("ops")
    assert (done.read, done.removed, done.compiled) == (1, 1, 1)
    assert (library.health("ops").contradictions, library.health("ops").orphans, library.health("ops").gaps) == (
        [],
        [],
        [],
    )
    assert not any("40" in text for text in claims(graph))


def test_what_plain_ingest_reads_is_the_projects_base(graph):
    graph.ingest(write("a.md", "Deploys must be announced a day ahead."))
    assert (graph.library.list()[0].uncompiled, "not compiled" in graph.library.health("project").warnings[0]) == (
        1,
        True,
    )
    assert (graph.library.update("project").compiled, len(claims(graph))) == (1, 1)
    assert [change.ref for change in graph.ingest(write("a.md", "Gone.")).changes] == ["a.md"]
    assert claims(graph) == {}
    with pytest.raises(InvalidInput, match="cannot be removed"):
        graph.library.remove("project")


def test_an_archived_article_leaves_an_abstract_and_can_come_back(graph, library):
    graph.update("sizing.md", permanent=True)
    assert len(library.archive("ops")) == 2
    assert {hit.node.title for hit in library.search("connections", "ops").hits} == {"Sizing", "Abstract of Pool"}
    assert (library.health("ops").contradictions, library.update("ops").compiled) == ([], 0)
    assert len(library.archive("ops", restore=True)) == 2
    assert (list(graph.nodes(["abstract"])), len(library.health("ops").contradictions)) == ([], 1)


def test_an_export_reads_back_and_a_deletion_leaves_nothing(graph, library, tmp_path):
    assert library.export("papers", tmp_path / "out") == ["index.md", "leaks.md"]
    with pytest.raises(Conflict, match="overwrites nothing"):
        library.export("papers", tmp_path / "out")
    library.ingest("again", tmp_path / "out")
    assert [(one.title, one.authors) for one in library.index("again").articles][1] == ("Leaks", ["Ana Silva"])
    library.ingest("both", "ops/pool.md")
    library.archive("ops", ["lunch.md"])
    assert [len(library.remove(name)) for name in ("ops", "papers", "again")] == [2, 1, 2]
    assert [hit.node.title for hit in library.search("pool").hits] == ["Pool"]
    library.remove("both")
    stats = graph.stats()
    assert (stats.nodes, stats.edges, stats.passages, stats.roots, graph.doctor().ok) == (0, 0, 0, {}, True)
    assert library.ingest("ops", "ops").read == 3


def test_a_url_is_read_followed_and_kept_when_it_fails(graph, site):
    html = {"Content-Type": "text/html; charset=cp1252", "ETag": '"1"'}
    site.pages = {
        "/old": (301, {"Location": "/page"}, b""),
        "/page": (200, html, "<h1>Café</h1><p>Otters swim.".encode("cp1252")),
    }
    site.pages["/paper"] = (200, {}, pdf("a.pdf", ["Beavers build."]).read_bytes())
    for path in ("/old", "/paper"):
        assert graph.library.fetch("web", site.url + path).read == 1
    assert [graph.search(word).hits[0].ref for word in ("otters", "beavers")] == [
        f"{site.url}/old",
        f"{site.url}/paper#page=1",
    ]
    assert (graph.get(f"{site.url}/old").title, graph.library.update("web").unchanged) == ("Café", 2)
    site.pages = {"/old": "Otters dive."}
    done = graph.library.update("web")
    assert (done.read, "404" in done.skipped[0].reason, len(graph.search("dive beavers").hits)) == (1, True, 2)


@pytest.mark.one_store
def test_a_fetch_has_limits_on_size_time_and_redirects(graph, site, monkeypatch):
    monkeypatch.setattr(limits, "FETCHED_BYTES", 1000)
    site.pages = {
        "/big": "x" * 1001,
        "/loop": (302, {"Location": "/loop"}, b""),
        "/file": (302, {"Location": "file:///a"}, b""),
    }
    site.pages["/picture"] = (200, {"Content-Type": "image/png"}, b"x")
    for url, error, cause in [
        (f"{site.url}/big", InvalidInput, "more than 1,000 bytes"),
        (f"{site.url}/loop", Unavailable, "redirects more than 5 times"),
        (f"{site.url}/file", InvalidInput, "must start with http"),
        (f"{site.url}/picture", InvalidInput, "image/png"),
        (site.url.replace("//", "//me:hunter2@"), InvalidInput, "password"),
    ]:
        with pytest.raises(error, match=cause):
            graph.library.fetch("web", url)
    with pytest.raises(Unavailable, match=r"more than 0\.3 seconds"):
        fetching.fetch(engine_of(graph), f"{site.url}/slow", seconds=0.3)
    assert (graph.stats().nodes, stored_anywhere("hunter2")) == (0, False)


@pytest.mark.one_store
def test_a_remote_caller_or_a_model_reaches_no_private_address(graph, site, monkeypatch):
    named = site.url.replace("127.0.0.1", "localhost")
    site.pages = {"/a": "Words.", "/hop": (302, {"Location": f"{site.url}/a"}, b"")}
    with pytest.raises(Denied, match="private address"):
        fetching.fetch(engine_of(graph).for_model(), f"{named}/a")
    monkeypatch.setenv("LOREGRAPH_PRIVATE_HOSTS", "localhost")
    graph.skills.add("Page")
    with Served() as server:
        refused = [
            server.post("library/fetch", name="web", url=url).status_code for url in (f"{site.url}/a", f"{named}/hop")
        ]
        assert "private address" in server.post("skills/follow", ref="page", url=f"{site.url}/a").json()["error"]
        assert (refused, site.asked) == ([403, 403], ["/hop"])
        assert server.post("library/fetch", name="web", url=f"{named}/a").json()["read"] == 1


def test_a_skill_follows_its_url_by_command_by_route_and_on_schedule(graph, site, monkeypatch):
    skill = graph.skills.add("Deploy", "Old.").node
    site.pages["/s"] = "---\ndescription: How to ship\n---\nFirst."
    assert "updated" in run("skills", "follow", "deploy", f"{site.url}/s").stdout
    assert ([page.status for page in graph.skills.refresh()], graph.get(skill).body) == (["unchanged"], "First.")
    del site.pages["/s"]
    assert ("404" in run("skills", "refresh", status=1).stdout, graph.get(skill).body) == (True, "First.")
    monkeypatch.setenv("LOREGRAPH_PRIVATE_HOSTS", "127.0.0.1")
    site.pages["/s"] = "Second."
    with Served() as server:
        client = server.client
        assert client.put("/remote-sync/deploy/source", json={"url": f"{site.url}/s", "sync_now": False}).is_success
        eventually(lambda: client.get("/remote-sync/").json()[0]["remote_source"]["status"] == "ok")
        assert graph.get(skill).body == "Second."
        site.pages["/s"] = "Third."
        assert client.post("/remote-sync/deploy").json()["result"]["status"] == "updated"
        assert client.post("/remote-sync/all?force=true").json()["unchanged"] == 1
        assert [entry["remote_source"]["status"] for entry in client.get("/remote-sync/").json()] == ["ok"]
        assert [client.delete("/remote-sync/deploy/source").status_code for _ in range(2)] == [200, 404]
    assert [old.body for old in graph.history(skill)] == ["Old.", "First.", "Second.", "Third."]


def test_an_archived_article_gets_a_new_abstract_when_its_file_changes(graph, library):
    library.archive("ops", ["lunch.md"])
    write("ops/lunch.md", "The standby must be warm at all times.")
    library.update("ops")
    assert [hit.node.kind for hit in library.search("standby", "ops").hits] == ["abstract"]
    library.archive("ops", restore=True)
    assert library.health("ops").warnings == []


def test_a_deletion_takes_what_was_read_for_the_base_and_spares_the_projects_own(graph):
    graph.ingest(write("docs/own.md", "Ours."))
    write("docs/new.md", "Theirs.")
    write("docs/tool.py", "def f(): ...")
    graph.library.ingest("base", "docs")
    graph.library.ingest("base", write("more/extra.md", "Extra."))
    note = graph.add("A note.", about=["own.md", "new.md"])
    assert len(graph.library.remove("base", graph.library.index("base").base.places[1])) == 1
    assert len(graph.library.remove("base")) == 1
    assert sorted(anchor.state for anchor in graph.anchors(note)) == ["fresh", "gone"]
    assert [node.title for node in graph.nodes(["article", "code"])] == ["own"]


def test_claims_past_the_limit_are_left_out_evenly_and_counted(graph):
    lines = [f"The unit u{number} must be cooled." for number in range(200)]
    graph.library.ingest("base", write("a.md", "\n\n".join(lines)))
    kept = [lines.index(text) for text in claims(graph)]
    assert 0.3 < sum(at >= 100 for at in kept) / len(kept) < 0.7
    assert f"has {200 - len(kept)} claims past the limit" in graph.library.health("base").warnings[0]


def test_swapped_roles_and_a_list_of_numbers_are_no_contradiction(graph):
    write("d/a.md", "The client must trust the server certificate. Port 80 must be open to the proxy.")
    write("d/b.md", "The server must not trust the client certificate.")
    write("d/c.md", "The gate 80 must be open to the lorry. The gate 443 must be open to the lorry.")
    graph.library.ingest("base", "d")
    assert graph.library.health("base").contradictions == []


def test_a_url_is_decoded_as_declared_and_one_that_was_forgotten_says_so(graph, site):
    site.pages = {"/": (200, {"Content-Type": "text/plain; charset=koi8-r"}, "Выдры плавают.".encode("koi8-r"))}
    graph.library.fetch("web", f"{site.url}/")
    (article,) = graph.nodes(["article"])
    assert (article.title, article.body) == (site.url.removeprefix("http://"), "Выдры плавают.")
    graph.forget(article)
    with pytest.raises(Denied, match="was forgotten"):
        graph.library.fetch("web", f"{site.url}/")
