from pathlib import Path

import pytest
from support import Served, python, run, write

import loregraph


@pytest.fixture
def skills(graph):
    wiki = graph.skills
    wiki.add("Restore a backup", "Follow [[Load the dump]].", "capability", tags=["ops"], aliases=["db restore"])
    wiki.add("Load the dump", "Run pg_restore on the backup.", "procedure")
    wiki.add("Count the rows", "Compare the tables.", "procedure")
    for step in ("load-the-dump", "count-the-rows"):
        graph.link("db restore", "decomposes_to", step)
    wiki.add("Use four jobs", "A large backup loads faster in parallel.", "heuristic", on=["db restore"])
    wiki.add("Install extensions first", "Or the load fails.", "heuristic", on=["db restore"])
    wiki.add("Never over production", "Live tables are dropped.", "constraint", on=["db restore"])
    return wiki


def titles(nodes):
    return [getattr(node, "node", node).title for node in nodes]


def test_each_level_is_fetched_by_itself(graph, skills):
    assert titles(skills.plan("restore the backup").hits)[:2] == ["Restore a backup", "Load the dump"]
    assert titles(skills.plan("backup", procedures=False).hits) == ["Restore a backup"]
    skill = skills.get("restore-a-backup")
    assert (skill.steps, skill.heuristics, skill.constraints, skill.node.props["level"]) == (2, 2, 1, 1)
    found = skills.heuristics("db restore", "parallel")
    assert (titles(found.nodes), found.total) == (["Use four jobs"], 2)
    assert skills.constraints("load-the-dump", "anything").nodes == []
    skills.feedback("install-extensions-first", "works")
    whole = skills.expand("db restore", limit=1)
    assert (titles(whole.steps), titles(whole.heuristics)) == (
        ["Load the dump", "Count the rows"],
        ["Install extensions first"],
    )
    assert "links_to" in {edge.relation for edge in graph.related("db restore").edges}


def test_the_level_follows_the_type_unless_it_is_fixed(graph):
    node = graph.add("How to ship.", kind="skill", title="Ship")
    assert (node.props, node.status) == ({"type": "generic", "slug": "ship"}, "unverified")
    assert graph.update(node, props={"type": "procedure"}).props["level"] == 2
    assert graph.update(node, props={"fixed_level": 1}).props["level"] == 1
    for change in ({"props": {"type": "recipe"}}, {"status": "fine"}, {"props": {"fixed_level": 9}}):
        with pytest.raises(loregraph.InvalidInput, match="must be"):
            graph.update(node, **change)


def test_a_plan_leaves_out_what_is_deprecated_and_flags_what_is_bugged(skills):
    skills.feedback("load-the-dump", "deprecated")
    skills.feedback("db restore", "bugged")
    hits = skills.plan("backup").hits
    assert "Load the dump" not in titles(hits)
    assert (hits[0].cautions, skills.get("db restore").steps) == (("bugged",), 1)
    assert titles(skills.list(status="bugged")) == ["Restore a backup"]
    assert titles(skills.list("procedure", "unverified")) == ["Count the rows"]


def test_in_context_a_skill_brings_its_constraints(graph, skills):
    text = graph.context("db restore").text
    assert "Live tables are dropped." in text.partition("skill (constraint) by tester")[2]
    skills.feedback("never-over-production", "deprecated")
    assert "Live tables" not in graph.context("db restore").text


def test_slugs_are_distinct_readable_and_lasting(graph):
    names = ["C", "C++", "C#", "???", "备份数据库", "C", "c"]
    nodes = [graph.skills.add(name).node for name in names]
    assert [node.props["slug"] for node in nodes] == ["c", "c-plus-plus", "c-sharp", "???", "备份数据库", "c-2", "c-3"]
    graph.update("c-2", title="The C language")
    graph.add("A note.", title="c-plus-plus")
    assert [graph.skills.get(node.props["slug"]).node.id for node in nodes] == [node.id for node in nodes]


def test_a_skill_is_found_by_its_title_beside_a_note_of_that_title(graph):
    graph.add("A note.", title="Ship It")
    assert graph.skills.get(graph.skills.add("Ship It").node.title).node.kind == "skill"
    with pytest.raises(loregraph.InvalidInput, match="not a skill"):
        graph.skills.get(graph.add("Other."))


@pytest.mark.parametrize(
    ("reports", "status"),
    [
        ("a:unclear", "unverified"),
        ("a:works a:works a:works", "self_tested"),
        ("tester:peer_works", "self_tested"),
        ("a:peer_works b:works", "peer_reviewed"),
        ("a:works b:works c:works", "community_tested"),
        ("a:deprecated b:works c:bugged", "deprecated"),
        ("a:peer_works b:bugged a:works", "bugged"),
        ("b:bugged b:works", "self_tested"),
        ("b:bugged edit: a:works", "self_tested"),
    ],
)
def test_the_status_follows_the_feedback(graph, reports, status):
    graph.skills.add("Ship", "First.")
    for agent, verdict in (report.split(":") for report in reports.split()):
        graph.skills.feedback("ship", verdict, agent=agent) if verdict else graph.update("ship", body="Mended.")
    assert graph.get("ship").status == status


def test_an_edit_keeps_the_feedback_tags_and_status_and_a_report_cannot_be_edited(graph, skills):
    skills.feedback("db restore", "peer_works", "Fine.", evidence="run 12", agent="ana")
    graph.update("db restore", title="Restore", body="New.")
    skill, (report,) = skills.get("db restore"), skills.log("db restore")
    assert (skill.node.status, skill.node.tags, skill.feedback) == ("peer_reviewed", ("ops",), 1)
    assert (report.agent, report.note, report.evidence) == ("ana", "Fine.", "run 12")
    with pytest.raises(loregraph.Denied, match="cannot be edited"):
        graph.update(report.id, body="Broken.")
    with pytest.raises(loregraph.Denied, match="cannot be"):
        graph.unlink(report.id, "feedback_on", "db restore")
    with pytest.raises(loregraph.InvalidInput, match="own operation"):
        graph.add("Fine.", kind="feedback")
    assert report.id in graph.forget("db restore").ids


def test_trust_builds_over_independent_agents_and_counts_in_ranking(graph):
    good, loud, bad = (graph.skills.add(f"Rotate the logs {name}", "Use logrotate.").node for name in "xyz")
    for agent in "abc":
        trusted = graph.skills.feedback(good, "works", agent=agent)
        repeated = graph.skills.feedback(loud, "works", agent="a")
    assert (trusted.trust, repeated.trust, graph.skills.feedback(bad, "bugged", agent="a").trust) == (0.8, 2 / 3, 1 / 3)
    hits = graph.search("rotate logs").hits
    assert [hit.node.id for hit in hits] == [good.id, loud.id, bad.id]
    assert hits[0].why["trust"] > 0 > hits[2].why["trust"]


def test_one_token_is_one_witness_whatever_names_it_gives(graph):
    graph.skills.add("Ship")
    token = graph.tokens.create("ci").secret
    with Served() as server:
        for agent in "abc":
            answer = server.post("skills/feedback", token, ref="ship", verdict="works", agent=agent).json()
    assert (answer["node"]["status"], answer["feedback"], answer["trust"]) == ("self_tested", 3, 2 / 3)


def test_eight_writers_lose_no_feedback(graph):
    graph.skills.add("Ship")
    script = "import loregraph, sys\nskills = loregraph.open().skills\n"
    script += "for n in range(25): skills.feedback('ship', 'works', agent=sys.argv[1])"
    assert [writer.communicate()[1] for writer in [python(script, n) for n in range(8)]] == [""] * 8
    assert (graph.skills.get("ship").feedback, len(graph.skills.log("ship", 1000))) == (200, 200)


@pytest.mark.one_store
def test_the_title_or_tag_of_the_newest_of_many_similar_skills_comes_first(graph):
    for n in range(2000):
        newest = graph.add("Restore the database from a backup.", "skill", f"Restore backup {n}", [f"ticket{n}"])
    assert [graph.search(query).hits[0].node.id for query in (newest.title, newest.tags[0])] == [newest.id] * 2


@pytest.mark.parametrize(
    ("title", "concern"),
    [
        ("Build H2O", "chemical formula"),
        ("TiO2/SrTiO3 interface", "chemical formula"),
        ("Upgrade to 3.11.7", "exact version"),
        ("Fix #4312", "ticket"),
        ("Fix PROJ-42 crash", "ticket"),
        ("Revert 9fceb02", "commit"),
        ("Listen on 127.0.0.1", "address"),
        ("Sign K8S, P2P and SSH2 with ed25519 and SHA-256", None),
        ("Restore the nightly backups", "overlaps"),
        ("Upload to S3 from EC2 over IPv6", None),
        ("Restore a backup of one table from cold storage", None),
    ],
)
def test_the_guard_flags_titles_that_are_too_specific_or_overlap(graph, title, concern):
    graph.skills.add("Restore a backup")
    warnings = graph.skills.add(title).warnings
    assert [concern in warning for warning in warnings] == [True] * bool(concern)
    assert [skill.warnings for skill in graph.skills.list(too_specific=True)] == [warnings] * bool(concern)


def test_assets_are_stored_as_they_are_and_go_with_their_skill(graph):
    graph.skills.add("Ship")
    script = "#!/bin/sh\n  echo '[[ -f x ]]'\n\n"
    run("skills", "attach", "ship", "scripts/run.sh", input=script.encode())
    assert run("skills", "asset", "ship", "scripts/run.sh").stdout == script
    assert graph.skills.attach("ship", "scripts/run.sh", script).revision == 1
    assert graph.skills.attach("ship", "scripts/run.sh", "true").revision == 2
    graph.skills.attach("ship", "notes.md", "Slow.")
    graph.skills.detach("ship", "notes.md")
    assert graph.skills.get("ship").assets == ["scripts/run.sh"]
    with pytest.raises(loregraph.NotFound, match=r'did you mean "scripts/run\.sh"'):
        graph.skills.asset("ship", "script/run.sh")
    for path in ("../x", "/x", "a//b", "C:x", "a\\b", "a\nb"):
        with pytest.raises(loregraph.InvalidInput, match="relative and plain"):
            graph.skills.attach("ship", path, "x")
    assert len(graph.forget("ship").ids) == 2


def test_a_skill_says_when_the_code_that_it_names_has_changed(graph):
    write("a.py", "def ship(): return 1")
    graph.ingest(".")
    graph.skills.add("Release", "Call `ship`.", "capability")
    write("a.py", "def ship(): return 2")
    graph.ingest(".")
    assert "has changed" in graph.skills.plan("release").hits[0].cautions[0]


def test_a_submission_stays_out_of_search_until_it_is_promoted(graph):
    submitted = graph.skills.submit("Reindex after a restore.", "Rebuild indexes", tags=["db"])
    assert (graph.search("reindex").hits, graph.context("reindex").text) == ([], "")
    assert graph.skills.inbox() == [submitted]
    skill = graph.skills.promote(submitted, "heuristic").node
    assert graph.skills.promote(submitted).node.id == skill.id
    assert (graph.skills.inbox(), [hit.node.id for hit in graph.search("reindex").hits]) == ([], [skill.id])
    assert (skill.tags, skill.props["provenance"]["trace"]) == (("db",), submitted.id)


def test_traces_are_kept_by_conversation_and_a_skill_outlives_its_trace(graph):
    first, second = (graph.skills.trace(text, "run-1", success=True) for text in ("It converged.", "Again."))
    graph.skills.trace("Elsewhere.", "run-2")
    assert graph.skills.traces("run-1") == [second, first]
    skill = graph.skills.promote(first, title="Converge").node
    assert [[edge.relation for edge in path] for path in graph.paths(skill, first)] == [["generated_from"]]
    assert graph.forget(first).ids == [first.id]


def test_paths_are_simple_bounded_and_shortest_first(graph):
    for name in "abcd":
        graph.add(name)
    for start, end in ("ab", "bc", "cb", "cd", "ad", "da"):
        graph.link(start, "uses", end)
    assert [len(path) for path in graph.paths("a", "d")] == [1, 3]
    assert [len(graph.paths("a", "d", depth=2)), len(graph.paths("a", "d", limit=1)), len(graph.paths("a", "a"))] == [
        1,
        1,
        0,
    ]


def everything(graph):
    nodes = [*graph.nodes(archived=True), *graph.skills.inbox()]
    fields = "kind title body tags aliases props status lifecycle author parent created_at"
    edges = (edge for node in nodes for edge in graph.related(node).edges)
    return (
        {
            node.id: [getattr(node, name) for name in fields.split() if node.kind != "asset" or name != "created_at"]
            for node in nodes
        },
        {(edge.from_id, edge.relation, edge.to_id, edge.confidence, str(sorted(edge.props.items()))) for edge in edges},
    )


@pytest.mark.parametrize("format", ["markdown", "yaml"])
def test_an_export_loads_again_without_loss(graph, skills, format):
    for title in ("yes", "1.10", "a/b: c?", "A/B: C?", "备份", "---"):
        skills.add(title, "---\nloregraph: x\n---\n  odd\r\nbody \u2028 \x85 \x1b\n\n", tags=["no", "2026-01-01"])
    skills.attach("db restore", "scripts/run.sh", "#!/bin/sh\r\ntrue\n", "Runs it.")
    skills.feedback("db restore", "peer_works", "Fine.", evidence="run 12", agent="ana")
    graph.link(skills.trace("It worked.", "run-1"), "memory_of", "db restore", confidence=0.5, props={"why": [1]})
    skills.submit("Later.")
    assert skills.export("out", format).pages == 14
    with loregraph.open(":memory:") as other:
        loaded = other.skills.load("out")
        assert (loaded.added, loaded.skipped, loaded.warnings) == (14, [], [])
        assert everything(other) == everything(graph)
        again = other.skills.load("out")
        assert (again.added, again.existing, again.edges) == (0, 14, 0)
    with pytest.raises(loregraph.Conflict, match="not an empty folder"):
        skills.export("out", format)


def test_obsidian_sees_a_page_by_its_title_with_its_edges_as_links(skills):
    skills.export("vault")
    assert "decomposes_to:\n- '[[Load the dump]]'" in Path("vault/Restore a backup.md").read_text()
    assert Path("vault/Load the dump.md").exists()


def test_skill_folders_are_written_for_a_host_and_read_back(skills):
    skills.attach("db restore", "scripts/run.sh", "true\n")
    assert skills.export("host", "skills").pages == 3
    text = Path("host/restore-a-backup/SKILL.md").read_text()
    assert text.startswith("---\nname: restore-a-backup\ndescription: Restore a backup.")
    assert "## Constraints\n\n### Never over production" in text
    with loregraph.open(":memory:") as other:
        assert other.skills.load("host").added == 3
        assert other.skills.asset("restore-a-backup", "scripts/run.sh").body == "true\n"


def test_an_ingested_skill_keeps_its_feedback_and_status_as_its_file_is_edited(graph):
    write("pdf/SKILL.md", "---\nname: fill-pdf\ndescription: Fills forms.\n---\nUse the script.")
    graph.ingest(".")
    graph.skills.feedback("fill-pdf", "peer_works", agent="ana")
    write("pdf/SKILL.md", "---\nname: fill-pdf\n---\nUse the new script.")
    graph.ingest(".")
    skill = graph.skills.get("fill-pdf")
    assert (skill.node.body, skill.node.status, skill.feedback) == ("Use the new script.", "peer_reviewed", 1)


def test_markdown_is_loaded_in_any_encoding_and_bad_files_are_named(graph):
    write(
        "in/a.md", "---\r\ntype: tool\r\ntags: x, y\r\n---\r\n# Café\r\nSee [[Later|it]], not `[[b]]`.".encode("utf-16")
    )
    write("in/b.md", "# Later\n")
    write("in/c.yaml", "title: [")
    write("in/d.yaml", "{id: d, title: D, assets: 5}")
    write("in/e.db", "not a database")
    loaded = graph.skills.load("in")
    assert (loaded.added, [skipped.path for skipped in loaded.skipped]) == (2, ["c.yaml", "d.yaml", "e.db"])
    assert (titles(graph.related("cafe").nodes), graph.get("cafe").tags) == (["Café", "Later"], ("x", "y"))


def test_the_starter_skills_are_linked_general_and_added_once(graph):
    for _ in range(2):
        run("init", "--starter")
    assert (len(graph.skills.list()), graph.skills.list(too_specific=True)) == (6, [])
    assert len(graph.related("fix-a-bug").nodes) == 3


def test_wikilinks_outlast_a_new_title(graph, skills):
    graph.update("load-the-dump", title="Import the archive")
    assert titles(graph.related("db restore", relations=["links_to"]).nodes)[1:] == ["Import the archive"]


def test_mending_a_script_lets_a_success_clear_a_bug(skills):
    skills.attach("db restore", "scripts/run.sh", "false")
    skills.feedback("db restore", "bugged", agent="a")
    assert skills.feedback("db restore", "works", agent="b").node.status == "bugged"
    skills.attach("db restore", "scripts/run.sh", "true")
    assert skills.feedback("db restore", "works", agent="b").node.status == "self_tested"
    for path, cause in (("scripts", "both an asset and a folder"), ("SKILL.md", "own text")):
        with pytest.raises(loregraph.InvalidInput, match=cause):
            skills.attach("db restore", path, "x")


def test_what_limits_or_breaks_a_step_is_told_with_its_capability(skills):
    skills.add("Empty target", "It must hold no table.", "constraint", on=["load-the-dump"])
    skills.attach("load-the-dump", "scripts/run.sh", "#!/bin/sh\n")
    skills.feedback("load-the-dump", "bugged", "Hangs on views.")
    skills.feedback("count-the-rows", "deprecated")
    whole = skills.expand("db restore")
    assert titles(whole.constraints) == ["Never over production", "Empty target"]
    assert sorted(whole.skill.warnings) == [
        'its step "Count the rows" is deprecated, and left out',
        'its step "Load the dump" is bugged',
    ]
    skills.export("host", "skills")
    text = Path("host/restore-a-backup/SKILL.md").read_text()
    for part in ("Follow Load the dump.", "bugged.** Hangs on views.", "must hold no table", "../load-the-dump/"):
        assert part in text
    assert Path("host/load-the-dump/scripts/run.sh").stat().st_mode & 0o100
    assert skills.load("host").added == 0


def test_a_loaded_page_is_known_by_its_name_and_not_by_its_text(graph):
    for name in ("one", "two"):
        write(f"in/{name}/SKILL.md", f"---\nname: {name}\nlicense: MIT\n---\n# Usage\nRun it.")
    for folder in "ab":
        write(f"in/{folder}/notes.md", f"# Notes\nOf {folder}.")
    write("in/hand.yaml", "body: By hand")
    write("in/odd.yaml", "title: Odd\ncontent: Hello.")
    loaded = graph.skills.load("in")
    assert (loaded.added, ['no field "content"' in skipped.reason for skipped in loaded.skipped]) == (5, [True])
    assert graph.get("by-hand").title == "By hand"
    write("in/a/notes.md", "# Notes\nEdited.")
    again = graph.skills.load("in")
    assert (again.added, again.warnings) == (0, ['the graph has another text for "Notes", and keeps it'])
    graph.skills.export("host", "skills")
    assert "\nlicense: MIT\n" in Path("host/two/SKILL.md").read_text()


def test_a_promoted_submission_gives_up_its_title_and_a_rejected_one_stays_out(graph):
    graph.skills.submit("Text.", "Quokka")
    skill = graph.skills.promote("Quokka").node
    assert graph.get("Quokka").id == graph.skills.promote("Quokka").node.id == skill.id
    with pytest.raises(loregraph.InvalidInput, match="was rejected"):
        graph.skills.promote(graph.update(graph.skills.submit("Noise."), lifecycle="cold"))
