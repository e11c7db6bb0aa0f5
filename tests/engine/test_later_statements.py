import pytest
from support import commit, git

import loregraph

S3 = "let's store replay chunks in S3 instead of postgres"
DB = "actually forget S3, self-hosters wont have it. keep them in the db"
WHERE = "where do we store replay chunks?"


def say(graph, day, text, role="user", conversation=None):
    message = {"role": role, "content": text, "timestamp": f"2026-03-{day:02}"}
    return graph.memory.record([message], conversation or f"day {day}").turns[0]


@pytest.fixture(params=["context", "hook"])
def ask(request, graph):
    if request.param == "context":
        return graph.context
    return lambda question, budget=1000: graph.memory.recall(question, "asking", budget)


def test_decision_comes_after_its_reversal_which_has_no_word_of_the_question(graph, ask):
    old, new = say(graph, 1, S3), say(graph, 2, DB)
    found = ask(WHERE)
    assert found.sources == [new.id, old.id]
    assert f"[{new.id}] 2026-03-02 user (later, on S3)\n> {DB}" in found.text
    assert "supersede" not in found.text


@pytest.mark.one_store
def test_room_for_one_goes_to_the_later(graph, ask):
    old, new = say(graph, 1, S3), say(graph, 2, DB)
    for budget in range(30, 130, 5):
        found = graph.context(WHERE, budget)
        assert found.sources in ([], [new.id], [new.id, old.id])
        assert found.tokens <= budget
    assert ask(WHERE, 70).sources == [new.id]


def test_later_mentions_do_not_hide_the_reversal(graph, ask):
    say(graph, 1, S3)
    new = say(graph, 2, DB)
    say(graph, 3, "the S3 bill arrived")
    say(graph, 4, "Ana gave a talk on S3")
    unwanted = [
        say(graph, 5, "Let me check that S3 is not in the compose file.", "assistant"),
        say(graph, 5, "The disk is full.", "assistant"),
        say(graph, 6, "is S3 still in go.mod?"),
        say(graph, 7, "how big is the S3 client"),
        graph.update(say(graph, 8, "put S3 back"), props={"cancelled": True}),
        say(graph, 9, "let's store the logo in the repository instead"),
    ]
    sources = ask(WHERE).sources
    assert sources[0] == new.id
    assert not {turn.id for turn in unwanted} & set(sources)


@pytest.mark.one_store
@pytest.mark.parametrize("last", [S3, "the db is too slow for self-hosters, switch to minio"])
def test_reversal_of_a_reversal_comes_first(graph, ask, last):
    say(graph, 1, S3)
    second, third = say(graph, 2, DB), say(graph, 3, last)
    assert ask(WHERE).sources[0] == third.id
    assert last == S3 or second.id in graph.context(WHERE).sources


def test_reversal_is_found_among_many_mentions(graph):
    say(graph, 1, S3)
    new = say(graph, 2, DB)
    mentions = [{"role": "user", "content": f"S3 bucket {n} is full", "timestamp": "2026-03-03"} for n in range(80)]
    graph.memory.record(mentions, "buckets")
    assert graph.memory.recall(WHERE, "asking").sources[0] == new.id


def test_correction_in_the_next_prompt_needs_no_shared_word(graph, ask):
    say(graph, 1, "hash passwords with scrypt")
    say(graph, 1, "Done.", "assistant")
    new = say(graph, 1, "actually, argon2id")
    assert new.id in ask("how do we hash passwords?").sources


@pytest.mark.one_store
def test_commit_is_a_later_word_on_a_note(graph, project, ask):
    note = graph.add("Invoices are rendered with weasyprint.", "decision", occurred_at="2020-01-01")
    git("init")
    commit("Replace weasyprint with typst", {"pdf.py": "ENGINE = 1\n"})
    graph.ingest(project)
    found = ask("how are invoices rendered?")
    assert found.text.index("Replace weasyprint with typst") < found.text.index(note.body)


def test_note_on_a_file_comes_with_a_reversal_that_does_not_name_the_file(graph, project):
    (project / "chunks.py").write_text("def save(): ...\n")
    graph.ingest(project)
    old = graph.add("Replay chunks go to S3.", "decision", about=["chunks.py"], occurred_at="2026-03-01")
    new = say(graph, 2, DB)
    found = graph.memory.recall_file("chunks.py")
    assert found.sources == [new.id, old.id]
    assert f"(see the later {new.id})" in found.text


def test_filters_hold_for_later_statements(graph):
    old = say(graph, 1, S3)
    say(graph, 3, DB)
    note = graph.add("No S3 in this project.", occurred_at="2026-03-05")
    assert graph.context(WHERE, before="2026-03-02").sources == [old.id]
    assert note.id in graph.context(WHERE).sources
    assert note.id not in graph.context(WHERE, kinds=["turn"]).sources


def test_old_statement_stays_out_of_the_conversation_that_reversed_it(graph):
    say(graph, 1, S3)
    say(graph, 2, DB, conversation="here")
    found = graph.memory.recall(WHERE, "here")
    assert (found.text, found.warnings) == ("", [])


@pytest.mark.one_store
def test_conversation_that_was_given_a_decision_is_given_its_reversal(graph):
    old = say(graph, 1, S3)
    assert graph.memory.recall(WHERE, "here").sources == [old.id]
    new = say(graph, 2, DB)
    assert graph.memory.recall(WHERE, "here").sources == [new.id]
    assert graph.memory.recall(WHERE, "here").sources == []


@pytest.mark.one_store
def test_asking_prompt_is_no_later_statement(graph):
    old, prompt = say(graph, 1, S3), "do not forget to store the replay chunks in S3"
    say(graph, 2, prompt, conversation="here")
    found = graph.memory.recall(prompt, "here")
    assert found.sources == [old.id]
    assert "later" not in found.text


def test_notes_that_conflict_come_newest_first(graph, ask):
    old = graph.add("The session timeout is 30 minutes.", occurred_at="2026-01-01")
    new = graph.add("The session timeout is 10 minutes since the audit.", occurred_at="2026-02-01")
    assert ask("what is the session timeout?").sources == [new.id, old.id]
    assert [hit.node.id for hit in graph.search("session timeout").hits] == [new.id, old.id]


def test_superseded_note_never_comes_without_its_successor(graph, ask):
    old = graph.add("Replay chunks are stored in S3.")
    new = graph.add("Everything lives in the database, for the sake of those who host it themselves.", supersedes=old)
    for budget in range(40, 140, 10):
        assert graph.context(WHERE, budget).sources in ([], [new.id], [new.id, old.id])
    assert ask(WHERE).sources[0] == new.id


def test_new_note_names_the_few_that_it_may_replace(graph):
    old = graph.add("We deploy on Fridays.", "decision", occurred_at="2026-01-01")
    assert not graph.add("Use pytest.").warnings
    assert not graph.add("Use ruff.").warnings
    graph.add("The staging mock of the partner listens on port 8443, and is wiped every night at two.")
    assert not graph.add("Log lines must omit the query string, where the partner puts customer numbers.").warnings
    named, advice = graph.add("We deploy on Tuesdays.").warnings
    assert named == f'this may replace {old.id} (2026-01-01): "We deploy on Fridays."'
    assert "supersedes" in advice
    for day in ("Mondays", "Sundays", "Saturdays"):
        last = graph.add(f"We deploy on {day}.")
    assert len(last.warnings) == 4


def test_same_text_with_supersedes_stores_no_copy(graph):
    old, new = graph.add("We deploy on Fridays."), graph.add("We deploy on Tuesdays.", "decision")
    for _ in range(2):
        again = graph.add(new.body, supersedes=[old.id])
        assert again == new
        assert not again.warnings
    assert graph.search("Fridays").hits[1].cautions == (f"superseded by {new.id}",)
    back = graph.add(old.body, supersedes=new.id)
    assert back.id != old.id
    assert graph.context("when do we deploy?").sources[0] == back.id


def test_add_that_cannot_supersede_stores_nothing(graph, project):
    (project / "cart.py").write_text("def total(): ...\n")
    graph.ingest(project)
    old, other = graph.add("We deploy on Fridays."), graph.add("The cache is Redis.")
    new = graph.add("We deploy on Tuesdays.", supersedes=old)
    for ref, error, message in (
        ("no such note", loregraph.NotFound, "no such note"),
        ("total", loregraph.InvalidInput, "cannot supersede the function .*; give it as about"),
        (old, loregraph.Conflict, f"already superseded by {new.id}"),
    ):
        with pytest.raises(error, match=message):
            graph.add("We never deploy.", supersedes=[other, ref])
    assert len(list(graph.nodes(["note"]))) == 3
    assert not graph.search("Redis").hits[0].cautions


@pytest.mark.one_store
@pytest.mark.parametrize("kind", ["rule", "dead end"])
def test_rule_or_dead_end_is_a_decision(graph, kind):
    assert graph.add("Threads did not help.", kind).kind == "decision"


@pytest.mark.one_store
def test_a_mention_does_not_break_a_chain(graph, ask):
    say(graph, 1, "we'll host the docs on Netlify")
    say(graph, 2, "netlify got too pricey, moving to Cloudflare")
    last = say(graph, 3, "cloudflare keeps breaking the redirects, go with github")
    say(graph, 4, "the netlify invoice arrived")
    assert last.id in ask("where do we host the docs?").sources


@pytest.mark.one_store
def test_a_quantity_is_a_distinctive_thing(graph):
    graph.memory.record([{"role": "user", "content": "session tokens should expire after 24 hours"}], "first")
    graph.memory.record([{"role": "user", "content": "24 hours is too short. make it 30 days"}], "second")
    assert "30 days" in graph.memory.recall("when do session tokens expire?", "third").text
