import pytest
from support import messages, run, run_json, stored_anywhere, write

from loregraph import Conflict, InvalidInput, Unavailable

one_store = pytest.mark.one_store
KEEP = {"reason": "fine", "action": "keep"}


def actions(report):
    return {item.title: item.action for item in report.items}


def by_title(replies, of="node"):
    return lambda asked: replies.get(asked.data[of]["title"], KEEP)


@pytest.fixture
def wiki(graph):
    titles = (
        "Deploy a service",
        "Deploy the service",
        "Build H2O",
        "Old trick",
        "Write tests",
        "Relax TiO2",
        "Trusted",
    )
    skills = {title: graph.skills.add(title, f"About {title}.", "capability").node for title in titles}
    graph.update("Trusted", "Write tests first.", status="peer_reviewed")
    graph.link("Deploy the service", "depends_on", "Trusted")
    return skills


def test_a_review_takes_each_action_and_is_undone_as_one(graph, model, wiki, state):
    decided = {
        "Deploy the service": {"action": "merge", "other": wiki["Deploy a service"].id, "text": "Both."},
        "Build H2O": {"action": "modify", "title": "Build a molecule", "status": "bugged"},
        "Old trick": {"action": "archive"},
        "Write tests": {"action": "link", "other": wiki["Trusted"].id, "relation": "depends_on"},
        "Relax TiO2": {"action": "distil", "title": "Relax a structure", "text": "Any."},
    }
    before, model.usual, seen = state(), by_title({title: KEEP | one for title, one in decided.items()}), []
    report = graph.agents.review(strategy="global", progress=seen.append)
    assert sorted(actions(report).values()) == ["archived", "distilled", "kept", "linked", "merged", "modified"]
    assert [(step.done, step.total) for step in seen] == [(done, 6) for done in range(7)]
    merged = graph.get("Deploy the service")
    assert (merged.id, merged.body, graph.get("Build a molecule").status) == (
        wiki["Deploy a service"].id,
        "Both.",
        "bugged",
    )
    assert {edge.from_id for edge in graph.edges(["depends_on"])} == {merged.id, wiki["Write tests"].id}
    assert graph.get(wiki["Old trick"]).lifecycle == "archived"
    graph.agents.undo(report.batch)
    assert (state(), graph.get("Deploy the service").id) == (before, wiki["Deploy the service"].id)


def test_the_policy_holds_whatever_the_reviewer_answers(graph, model, wiki, state):
    graph.skills.add("A tool", type="tool")
    with pytest.raises(InvalidInput, match='did you mean "peer_reviewed"'):
        graph.agents.set_policy({"protected_statuses": ["peer-reviewed"]})
    graph.agents.set_policy({"excluded_types": ["tool"], "actions": ["modify", "merge"]})
    decided = {
        "Deploy the service": KEEP | {"action": "merge", "other": wiki["Trusted"].id},
        "Build H2O": KEEP | {"action": "modify", "status": "peer_reviewed"},
        "Old trick": KEEP | {"action": "archive"},
        "Deploy a service": 413,
        "Write tests": KEEP | {"action": "merge", "other": "0123456789abcdef"},
        "Relax TiO2": "I refuse to write JSON.",
    }
    before, model.usual = state(), by_title(decided)
    report = graph.agents.review(strategy="global")
    assert [actions(report)[title] for title in decided] == [
        "refused",
        "refused",
        "refused",
        "failed",
        "failed",
        "failed",
    ]
    assert (len(report.items), report.batch, state()) == (6, None, before)
    assert actions(graph.agents.review(policy={"actions": ["archive"]}))["Old trick"] == "archived"


@one_store
def test_strategies_choose_the_least_reviewed_or_what_lies_around_a_seed(graph, model):
    for one, other in (("Alpha", "Beta"), ("Gamma", "Delta")):
        graph.link(graph.skills.add(one).node, "uses", graph.skills.add(other).node)
    model.usual = KEEP
    assert set(actions(graph.agents.review(2, "seed"))) in (first := {"Alpha", "Beta"}, {"Gamma", "Delta"})
    seen = {asked.data["node"]["title"] for asked in model.asked}
    graph.skills.add("Lonely")
    assert list(actions(graph.agents.review(1, "global"))) == ["Lonely"]
    assert set(actions(graph.agents.review(2, "global"))) == (first | {"Gamma", "Delta"}) - seen


@one_store
def test_a_model_that_goes_away_leaves_the_rest_for_another_run(graph, model, wiki, monkeypatch):
    model.script, model.usual = [KEEP | {"action": "archive"}], 503
    with pytest.raises(Unavailable, match=r"503.*what it had done is the batch"):
        graph.agents.review(strategy="global")
    model.script, model.usual = [400], KEEP  # and it takes no schema
    report = run_json("agents", "review", LOREGRAPH_RUN_STEPS="2")
    assert (len(report["items"]), "3 are left" in report["warnings"][0]) == (2, True)


def test_traces_become_the_four_levels_or_noise_or_wait(graph, model, state):
    known = graph.skills.add("Deploy a service", type="capability").node
    skills = [
        {"type": "procedure", "title": "Roll back", "text": "Revert."},
        {"type": "heuristic", "title": "Warm the cache", "text": "First.", "on": known.id},
        {"type": "constraint", "title": "Not with migrations", "text": "Never.", "on": "Roll back"},
    ]
    read = {
        "useful": {"verdict": "knowledge", "skills": skills},
        "hello": {"verdict": "noise"},
        "unclear": {"verdict": "skip"},
        "dangling": {"verdict": "knowledge", "skills": [skills[0] | {"title": "Half"}, skills[1] | {"on": "Invented"}]},
    }
    traces = {title: graph.skills.trace(title, "run") for title in read}
    graph.skills.trace("elsewhere", "other")
    before, model.usual = (
        state(),
        by_title({title: {"reason": "", "skills": []} | one for title, one in read.items()}, "trace"),
    )
    report = graph.agents.review_traces("run")
    assert list(actions(report).values()) == ["distilled", "noise", "skipped", "failed"]
    assert [graph.get(trace).lifecycle for trace in traces.values()] == ["archived", "archived", "active", "active"]
    assert (
        graph.skills.get(known).heuristics,
        graph.skills.get("Roll back").constraints,
        len(graph.skills.list()),
    ) == (
        1,
        1,
        4,
    )
    graph.agents.undo(report.batch)
    assert state() == before


def test_the_inbox_is_distilled_once(graph, model, state):
    graph.skills.submit("We pinned the driver, and it worked.", "Pinning")
    before = state()
    model.usual = {
        "reason": "",
        "verdict": "knowledge",
        "skills": [{"type": "capability", "title": "Pinning", "text": "Pin."}],
    }
    assert (actions(graph.agents.distil(dry_run=True)), model.asked) == ({"Pinning": "waiting"}, [])
    report = graph.agents.distil()
    assert (graph.skills.get("Pinning").node.status, graph.skills.inbox(), graph.agents.distil().items) == (
        "unverified",
        [],
        [],
    )
    graph.agents.undo(report.batch)
    assert state() == before


def test_a_sweep_only_proposes(graph, model):
    bugged, specific = (graph.skills.add(title, "Old.").node for title in ("Migrate", "Build H2O"))
    graph.skills.feedback(bugged, "bugged", "It locks the table.")
    model.script = [{"reason": "locks", "text": "In batches."}, {"reason": "narrow", "title": "Build a molecule"}]
    assert actions(graph.agents.sweep()) == {"Migrate": "proposed", "Build H2O": "proposed"}
    assert ("locks the table" in str(model.asked[0].data), graph.get(bugged).body) == (True, "Old.")
    assert (graph.search("batches").hits, graph.agents.sweep().items) == ([], [])
    first, second = graph.agents.proposals()
    assert (graph.agents.approve(first).body, graph.get(bugged).updated_by) == ("In batches.", "tester")
    graph.update(specific, "Edited.")
    with pytest.raises(Conflict, match="revision"):
        graph.agents.approve(second)
    run("agents", "reject", second.id)
    assert graph.agents.proposals() == []


def test_an_undone_proposal_is_still_forgotten_with_its_skill(graph, model):
    skill, model.usual = graph.skills.add("Feed", "The walrus.").node, {"reason": "", "text": "The walrus, daily."}
    graph.agents.undo(graph.agents.sweep().batch)
    graph.forget(skill)
    assert not stored_anywhere("walrus")


def test_failures_give_critiques_a_prompt_and_a_skill_which_wait_for_approval(graph, model, project):
    prompt = graph.experience.prompt("Upgrader", "Upgrade things.")
    episodes = [graph.experience.begin(f"Upgrade driver {n}", prompt=prompt) for n in range(4)]
    for episode, reward in zip(episodes, (0, 0, 0, 1), strict=True):
        graph.experience.finish(episode, reward, "Deadlock.")
    code, ids = "```python\nopen('ran', 'w')\n```", [episode.id for episode in episodes]
    needs = [
        {"title": "Read changelogs", "text": code, "episodes": ids},
        {"title": "Rare", "text": "", "episodes": [ids[0], "x", "y"]},
    ]
    critique = {"what_went_wrong": "Defaults changed.", "what_to_do_instead": "Read the changelog."}
    model.script = [*[critique] * 3, {"reason": "r", "prompt": "Read the changelog, then upgrade."}, {"needs": needs}]
    assert [item.action for item in graph.agents.improve().items] == ["criticised"] * 3 + ["proposed"] * 2
    assert (graph.get(prompt).body, graph.skills.list(), graph.agents.improve().items) == ("Upgrade things.", [], [])
    new, skill = map(graph.agents.approve, graph.agents.proposals())
    assert [one.body for one in graph.history(new)] == ["Upgrade things.", "Read the changelog, then upgrade."]
    assert [e.props for e in graph.edges(["motivated_by"]) if e.from_id == new.id] == [{"revision": 2}] * 3
    assert (skill.body, skill.status, (project / "ran").exists()) == (code, "unverified", False)


@one_store
def test_a_summary_is_the_models_if_it_answers_and_else_the_rules(graph, model):
    graph.ingest(write("talk.json", messages(*(f"We chose tool {n} for the job." for n in range(40)))))
    model.script, model.usual = [{"text": "They chose tools."}], 500
    assert "by rules alone" in graph.memory.compact(keep=0).warnings[0]
    assert sorted(node.updated_by for node in graph.nodes(["summary"])) == ["loregraph", "model:scripted"]
    model.usual = {"text": "More tools."}
    assert {job.name: job.changed for job in graph.upkeep.run(["enrichment"]).jobs} == {"enrichment": 1}
    graph.agents.undo(graph.agents.batches()[0].id)
    assert graph.agents.enrich().items == []
    assert sorted(node.body[:10] for node in graph.nodes(["summary"])) == ["They chose", "user: We c"]


def test_a_rollup_has_the_models_words_only_if_its_references_hold(graph, model):
    ids = [graph.findings.store(text, tags=["pool"]).node.id for text in ("It leaks.", "Size is ten.", "Retry twice.")]
    model.script = [{"text": f"It leaks [{ids[0]}]."}]
    (rollup,) = graph.findings.synthesize("pool").rollups
    assert f"It leaks [{ids[0]}].\n\n- [{ids[2]}]" in rollup.text
    assert not graph.findings.synthesize("pool").rollups[0].changed
    graph.findings.store("Close cursors.", tags=["pool"])
    model.script = [{"text": f"It leaks [{ids[0]}] and burns [0123456789abcdef]."}]
    again = graph.findings.synthesize("pool")
    assert (again.rollups[0].text.split("\n")[2][:3], "plain list" in again.warnings[0]) == ("- [", True)


def test_articles_get_claims_that_they_really_make_and_an_audit(graph, model):
    write("base/a.md", "# Old\n\nEach night the backups are rehearsed by someone.")
    write("base/b.md", "# New\n\nWe gave up on rehearsing any of the backups.")

    def reply(asked):
        if "pairs" in asked.data:
            return {"verdicts": [{"pair": n, "reason": "Opposite.", "contradicts": True} for n in (0, 99)]}
        if "articles" in asked.data:
            return {"gaps": ["Restores"], "advice": []}
        words = asked.data["text"].split("\n")[-1]
        claims = [{"text": text, "quotation": text, "type": "fact"} for text in (words, "The backups are on the moon.")]
        return {"summary": "On backups.", "concepts": ["backups"], "claims": claims}

    model.usual = reply
    graph.library.ingest("ops", "base")
    assert [node.author for node in graph.nodes(["claim"]) if node.origin == "stated"] == ["model:scripted"] * 2
    (dispute,), audit = graph.library.health("ops").contradictions, graph.agents.audit("ops")
    assert ([(one.one, one.contradicts) for one in audit.contradictions], audit.gaps) == (
        [(dispute.one.id, True)],
        ["Restores"],
    )
    write("base/a.md", "# Old\n\nThe tapes lie in the cellar now.")
    graph.library.update("ops")
    assert sorted(node.body[:9] for node in graph.nodes(["claim"]) if node.origin == "stated") == [
        "The tapes",
        "We gave u",
    ]


def test_an_episode_gives_relations_between_what_it_names(graph, model):
    ledger, episode = graph.add("Ledger", "system"), graph.experience.begin("Find why Ledger fails")
    graph.experience.finish(episode, 1, "It needs Redis.")
    model.usual = {
        "triples": [{"subject": "ledger", "relation": "depends_on", "object": name} for name in ("Redis", "Mars")]
    }
    graph.agents.enrich(["episodes"])
    assert [(edge.from_id, graph.get(edge.to_id).title) for edge in graph.edges(["depends_on"])] == [
        (ledger.id, "Redis")
    ]
