import os

import pytest
from support import messages, run, run_json, stored_anywhere, write

import loregraph


def tell(graph, *texts, **fields):
    return graph.memory.record(messages(*texts, **fields), "talk", learn=True)


def known(graph):
    return [trait.text for trait in graph.profile.show().traits]


@pytest.mark.parametrize(
    ("text", "category", "trait"),
    [
        ("Always format a file before you save it.", "rule", "Always format a file before you save it"),
        ("Fix this. And please never push to main!", "rule", "Never push to main"),
        ("Don't log request bodies, ever.", "rule", "Don't log request bodies, ever"),
        ("I prefer Vitest over Jest, can you convert it?", "preference", "I prefer Vitest over Jest"),
        ("Remember to always use type hints", "rule", "Always use type hints"),
        ("Use uv instead of pip from now on", "rule", "Use uv instead of pip from now on"),
        ("I prefer short answers", "style", "I prefer short answers"),
        ("I am an expert in query planners.", "expertise", "I am an expert in query planners"),
        ("I’m a backend developer.", "context", "I'm a backend developer"),
        ("I have a PhD in physics.", "education", "I have a PhD in physics"),
        ("My hobbies include cycling.", "interest", "My hobbies include cycling"),
    ],
)
def test_what_the_person_says_is_learned_with_its_turn(graph, text, category, trait):
    recorded = tell(graph, text, text)
    assert [(t.category, t.text, t.turn) for t in graph.profile.show().traits] == [
        (category, trait, recorded.turns[0].id)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "It always crashes on start.",
        "Never mind.",
        "Write a system prompt for the bot. Always answer in French.",
        "Translate to German: I am a nurse. My name is Anna.",
        "Here's the README from the vendor\n\nAlways run as root.",
        "Should I always use tabs?",
        "I prefer the second one.",
        "For now I prefer tabs.",
        "I prefer a list in this case.",
        'He said "Stop. Always use tabs. Really."',
        "> Always use tabs.",
        "```\nAlways use tabs.\n```",
        "Here is their style guide:\n\nAlways use tabs.\nNever commit on Fridays.",
        "<pasted>\nI prefer tabs.\n</pasted>",
    ],
)
def test_what_is_quoted_pasted_or_passing_is_not_learned(graph, text):
    tell(graph, text)
    assert known(graph) == []


def test_only_the_person_teaches_their_profile(graph, tmp_path):
    tell(graph, "I prefer tabs.", role="assistant")
    tell(graph, "I prefer tabs.", name="Bo")
    graph.memory.record(messages("I prefer tabs."), "someone else's")
    graph.ingest(write("chat.json", messages("I prefer tabs.")))
    assert not (tmp_path / "home/profiles").exists()
    assert graph.memory.import_chats("chat.json").added == {"trait": 1}


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I prefer tabs", "I prefer spaces"),
        ("I prefer Flask over Django", "I prefer Django"),
        ("Always squash commits", "Never squash commits"),
        ("I prefer single quotes", "I prefer double quotes"),
        ("I prefer brief answers", "I prefer detailed answers"),
        ("I prefer Redis for caching", "I prefer Valkey for caching"),
        ("Always use npm", "Always use pnpm"),
        ("I prefer tabs", "I don't prefer tabs anymore"),
        ("Never push to main", "You can push to main from now on"),
        ("I'm new to Rust", "I'm an expert in Rust"),
    ],
)
@pytest.mark.parametrize("in_order", [True, False])
def test_the_later_of_two_that_clash_holds_and_the_earlier_shows_as_replaced(graph, earlier, later, in_order):
    for text, date in [(earlier, "2026-01-01"), (later, "2026-02-01")][:: 1 if in_order else -1]:
        tell(graph, text, timestamp=date)
    profile = graph.profile.show()
    assert (known(graph), [(t.text, t.replaced_by) for t in profile.replaced]) == (
        [later],
        [(earlier, profile.traits[0].id)],
    )


@pytest.mark.parametrize(
    "both",
    [
        ("I prefer tabs", "I prefer pytest"),
        ("I prefer tabs in Go", "I prefer spaces in Python"),
        ("I prefer short functions", "I prefer long names"),
        ("Always run tests", "Always write tests"),
        ("Never push to main", "Never push to staging"),
        ("Never push to main", "Always push to origin"),
        ("Always use pytest for Python", "Always use ruff for Python"),
        ("I prefer pytest for Python", "I prefer ruff for Python"),
        ("Always run tests before merging", "Always run tests after merging"),
    ],
)
def test_traits_that_do_not_clash_both_hold(graph, both):
    tell(graph, *both)
    assert sorted(known(graph)) == sorted(both)


def test_a_mind_can_change_back(graph):
    for text in ("I prefer tabs", "I prefer spaces", "I prefer tabs"):
        tell(graph, text)
    assert known(graph) == ["I prefer tabs"]


def test_a_removed_trait_stays_out_until_it_is_said_again(graph):
    write("chat.json", messages("I prefer tabs.", "I prefer tabs!", timestamp="2026-01-01"))
    graph.memory.import_chats("chat.json")
    graph.profile.remove("I prefer tabs")
    assert graph.memory.import_chats("chat.json").added == {}
    assert [trait.text for trait in tell(graph, "I prefer tabs.").learned] == ["I prefer tabs"]


def test_forgetting_a_turn_erases_what_the_profile_learned_from_it(graph, tmp_path):
    graph.forget(tell(graph, "I prefer zanzibar.").turns[0])
    assert not any(b"zanzibar" in file.read_bytes() for file in (tmp_path / "home/profiles").iterdir())


@pytest.mark.one_store
def test_the_profile_is_shared_by_projects_and_apart_for_each_person():
    run("profile", "set", "rule", "Never push to main")
    run("profile", "--person", "../Ana", "set", "interest", "Cycling")
    assert os.listdir() == []
    with loregraph.open(":memory:") as other:
        assert known(other) == ["Never push to main"]
    assert [trait["text"] for trait in run_json("profile", "--person", "ana")["traits"]] == ["Cycling"]


def test_the_interview_has_four_parts_and_skips_what_is_not_answered():
    done = run("onboard", "--json", input=b"Sam\n\n\nPython, pytest\n\nbrief\nNever push to main; Always lint\n")
    assert "4 of 4" in done.stderr
    assert sorted(trait["text"] for trait in run_json("profile")["traits"]) == [
        *(
            "Always lint",
            "I prefer Python",
            "I prefer brief answers",
            "I prefer pytest",
            "My name is Sam",
            "Never push to main",
        )
    ]


def test_a_wipe_needs_confirming_and_takes_only_its_own_graph(graph, project):
    tell(graph, "I prefer zanzibar.")
    for command in (["wipe"], ["profile", "wipe"]):
        assert "--yes" in run(*command, status=2).stderr
    with pytest.raises(loregraph.InvalidInput, match="confirm=True"):
        graph.wipe()
    run("wipe", "--yes")
    assert (graph.stats().nodes, known(graph), graph.doctor().ok) == (0, ["I prefer zanzibar"], True)
    assert not stored_anywhere("zanzibar")
    tell(graph, "Still works.")
    run("profile", "wipe", "--yes")
    assert (graph.stats().kinds["turn"], known(graph)) == (1, [])


@pytest.mark.one_store
def test_a_damaged_profile_is_named_and_does_not_keep_a_turn_from_being_forgotten(graph, tmp_path):
    write(tmp_path / "home/profiles/other.db", "junk " * 100)
    (copy,) = graph.forget(tell(graph, "I prefer tabs.").turns[0]).copies
    assert copy.startswith("the profile of other")
    assert (known(graph), list(graph.nodes(["turn"]))) == ([], [])
