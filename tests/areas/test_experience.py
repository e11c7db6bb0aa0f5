import pytest
from support import stored_anywhere, write

from loregraph import Conflict, InvalidInput


@pytest.fixture
def failed(graph):
    experience = graph.experience
    episode = experience.begin("Upgrade the database driver", goal=experience.goal("Stay supported"))
    experience.step(episode, "Bump the pin first.")
    experience.call(
        episode, "shell", {"command": "pip install", "password": "tr0ub4dor"}, "ResolutionImpossible", failed=True
    )
    experience.finish(episode, 0.1, "Nothing was deployed.")
    experience.critique(episode, "Read the changelog beforehand.")
    return episode


def test_a_run_keeps_its_parts_in_order_and_is_forgotten_whole(graph, failed):
    run = graph.experience.run(failed)
    assert (run.episode.status, [part.kind for part in run.steps]) == ("failed", ["step", "tool_call"])
    assert (run.outcome.props["reward"], len(run.critiques), stored_anywhere("tr0ub4dor")) == (0.1, 1, False)
    assert (graph.experience.episodes("failed"), graph.experience.episodes("running")) == ([run.episode], [])
    for late in (lambda: graph.experience.step(failed, "More."), lambda: graph.experience.finish(failed, 1)):
        with pytest.raises(Conflict, match="has ended"):
            late()
    with pytest.raises(InvalidInput, match="from 0 to 1"):
        graph.experience.finish(failed, 7)
    assert graph.experience.run(failed) == run
    graph.forget(failed)
    assert graph.stats().kinds == {"goal": 1}


def test_the_lesson_of_a_like_failure_is_in_the_context(graph, failed):
    text = graph.context("upgrading the driver of our database").text
    assert all(words in text for words in ("(caution: failed)", "outcome (0.1)", "Read the changelog"))
    assert graph.context("what is for lunch?").text == ""


def test_the_causal_view_goes_from_a_call_to_its_run_and_outcome(graph, failed):
    hits = graph.search("ResolutionImpossible", recipe="causal").hits
    assert [hit.node.kind for hit in hits[:2]] == ["tool_call", "episode"]
    assert ({hit.node.kind for hit in hits[2:]}, hits[0].ties) == ({"outcome", "critique"}, (f"call of {failed.id}",))
    assert "Nothing was deployed" in graph.context("ResolutionImpossible", recipe="causal").text


def test_a_policy_comes_where_it_applies(graph):
    graph.ingest(write("pay.py", "def charge(): ...").parent)
    graph.experience.policy("Rehearse on staging.", when="schema migrations")
    graph.experience.policy("Two people must review it.", about=["pay.py"])
    standing = graph.experience.policy("Write the test first.", always=True)
    graph.experience.procedure("Rotate a key", ["Make the new one.", "Revoke the old."])
    for question, expected in [
        ("run the schema migrations", "Rehearse"),
        ("I will edit pay.py", "Two people"),
        ("rotate a key", "2. Revoke"),
    ]:
        text = graph.context(question).text
        assert [words for words in ("Rehearse", "Two people", "2. Revoke", "test first") if words in text] == [
            expected,
            "test first",
        ]
    graph.update(standing, lifecycle="archived")
    assert graph.context("lunch").text == ""


def test_a_prompt_has_versions_and_a_run_notes_which_it_had(graph, failed):
    graph.experience.prompt("Upgrader", "Upgrade it.")
    episode, (critique,) = graph.experience.begin("Again", prompt="upgrader"), graph.experience.run(failed).critiques
    second = graph.experience.prompt("upgrader", "Read first, then upgrade.", because=[critique])
    assert [old.body for old in graph.history(second)] == ["Upgrade it.", "Read first, then upgrade."]
    assert {(e.relation, e.props["revision"]) for e in graph.related(second).edges} == {
        ("uses", 1),
        ("motivated_by", 2),
    }
    assert len(graph.related(graph.experience.reflect("Upgrades need reading.", [failed, episode])).edges) == 2


def test_a_critique_names_and_brings_its_run_even_under_an_exclusive_pack(graph):
    graph.packs.choose("finance", "exclusive")
    episode = graph.experience.begin("Upgrade the driver")
    graph.experience.finish(episode, 0)
    graph.experience.critique(episode, "Read the changelog first.")
    text = graph.context("changelog").text
    assert (f"(critique of {episode.id})" in text, "(caution: failed)" in text) == (True, True)
