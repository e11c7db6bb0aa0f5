from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import bodies, messages, write

import loregraph
from loregraph import InvalidInput

TEXTS = {
    "don't": "Please don’t restart it",
    "C++": "Written in C++ long ago",
    "C#": "Ported to C# later",
    "std::vector": "Prefer std::vector<int> here",
    "NOT": "This is NOT ready",
    "a-b": "Compute a-b first",
    '"': 'An odd " mark',
    "*": "Select * always",
    "v1.2.3": "Fixed in v1.2.3.",
    "v1.3.2": "Broke in v1.3.2.",
    "user@example.com": "Mail user@example.com soon",
    "get user by id": "Call getUserById(7)",
    "parseHttpHeader": "Use parse_http_header there",
    "备份": "我们每天备份数据库",
    "東京": "来週は東京に行きます",
    "猫": "他家的猫很大",
    "백업": "매일 백업을 합니다",
    "cafe": "Meet at the café",
    "GRÖSSE": "Die Größe stimmt",
    "किताब": "यह किताब अच्छी है",
    "🚀": "Launched 🚀 at noon",
    "oauth": "Log in with OAuth2",
    "buying": "She bought two",
    "/etc/hosts": "/etc/hosts has the name",
    "dash item": "- dash item",
}


def ago(days):
    return datetime.now(UTC) - timedelta(days=days)


@pytest.mark.parametrize("kind", ["note", "turn"])
def test_a_query_is_words_and_finds_the_text_that_holds_it(graph, kind):
    if kind == "turn":
        graph.ingest(write("chat.json", messages(*TEXTS.values())))
    for text in TEXTS.values() if kind == "note" else ():
        graph.add(text)
    assert {query: bodies(graph.search(query))[0] for query in TEXTS} == TEXTS


@given(st.text(st.characters() | st.sampled_from("\"'*-:^(){}\\ \0\ud800"), min_size=1, max_size=30))
def test_any_text_can_be_asked_for_and_finds_itself(query):
    with loregraph.open(":memory:") as graph:
        if not query.strip():
            with pytest.raises(InvalidInput, match="blank"):
                graph.search(query)
            return
        node = graph.add(f"before {query} after", title="Title")
        hits = graph.search(query).hits
        assert graph.context(query, 200).tokens <= 200
        if any(char.isalnum() or "!" <= char <= "~" for char in query):
            assert [hit.node for hit in hits] == [node]


def test_a_long_query_is_answered_and_nonsense_is_not(real_model, graph):
    graph.ingest(write("chat.json", messages(*TEXTS.values(), "The connection pool leaks under load", "ok", "x9f3 kq")))
    long = " ".join(f"filler{n}" for n in range(397)) + " connection pool leaks"
    assert bodies(graph.search(long))[0] == "The connection pool leaks under load"
    for nonsense in ("xqzvt blorfk wmmpl", "asdfghjkl qwertyuiop", "zzzzqqq", "flibbertigibbet snorklewacker"):
        assert graph.search(nonsense).hits == []


def test_a_paraphrase_is_found_by_its_meaning(real_model, graph):
    for text in ("We deploy on Fridays.", "My automobile broke down on the motorway.", "Lunch is at noon."):
        graph.add(text)
    result = graph.search("car trouble")
    assert (bodies(result), result.warnings) == (["My automobile broke down on the motorway."], [])
    assert graph.search("car trouble", recipe="keyword").hits == []


def test_the_exact_title_or_a_tag_of_the_newest_of_2000_similar_entries_comes_first(graph):
    for n in range(1999):
        write(f"{n}.md", f"# Deploy the canary service {n}\n\nDeploy the service. Deploy the service, canary first.")
    graph.ingest(".")
    node = graph.add("How it is done, at some length. " * 5, title="Deploy the service", tags=["canary"])
    assert graph.search("Deploy the service").hits[0].node == graph.search("canary").hits[0].node == node


def test_filters_find_what_the_crowd_would_hide(graph):
    graph.ingest(write("chat.json", messages(*(f"backup backup {n}" for n in range(300)), timestamp="2026-01-01")))
    wanted = graph.add("the backup, among many other words", "fact", tags=["Ops"], occurred_at="2025-06-01")
    for filters in ({"kinds": ["note"]}, {"tags": ["ops"]}, {"author": "TESTER"}, {"before": "2026-01-01"}):
        assert [hit.node for hit in graph.search("backup", limit=3, **filters).hits] == [wanted]
    assert graph.search("backup", after="2026-01-01").hits == []


def test_among_common_words_the_passage_with_all_of_them_is_found(graph):
    crowd = [f"{word} {word}" for word in ("red", "green", "blue") for _ in range(5100)]
    graph.add("Once red, among much else.")
    graph.ingest(write("chat.json", messages("green and blue and red, with more besides", *crowd)))
    assert bodies(graph.search("red", ["note"])) == ["Once red, among much else."]
    assert bodies(graph.search("red green blue"))[0].startswith("green and blue")


def test_one_long_node_does_not_crowd_out_the_rest(graph):
    graph.add("backup " * 60_000)
    graph.add("one backup among many other words")
    assert len(graph.search("backup").hits) == 2


def test_newest_first_and_a_half_life_bring_the_recent_up(graph):
    for n in range(120):
        graph.add(f"pool leak {n}", occurred_at=ago(300 + n))
    graph.add("pool only", occurred_at=ago(1))
    new = graph.add("a leak, somewhere in or near the pool, we think", occurred_at=ago(10))
    assert graph.search("pool leak").hits[0].node != new
    newest = graph.search("pool leak", order="newest", limit=3)
    assert bodies(newest) == [new.body, "pool leak 0", "pool leak 1"]
    aged = graph.search("pool leak", half_life=30).hits[0]
    assert aged.node == new
    assert aged.score == pytest.approx((aged.score - aged.why["age"]) * 0.5 ** (10 / 30))


def test_a_hit_explains_its_whole_score(tiny_model, graph):
    graph.add("the car is red")
    (hit,) = graph.search("red car").hits
    assert hit.why["keyword"] > 0 < hit.why["vector"]
    assert sum(hit.why.values()) == pytest.approx(hit.score)


def test_a_named_speaker_and_a_named_date_pick_the_turn(graph):
    for name in ("Ana Silva", "bo"):
        for month in (3, 7):
            write(f"{name}{month}.json", messages("I fixed the build", name=name, timestamp=f"2025-0{month}-14"))
    graph.ingest(".")
    for query, author, month in [("What did Ana fix in July 2025?", "Ana Silva", 7), ("Bo's fix on 14 March", "bo", 3)]:
        node = graph.search(query).hits[0].node
        assert (node.author, node.date.month) == (author, month)
    assert {hit.node.author for hit in graph.search("Ana").hits} == {"Ana Silva"}
    assert {hit.node.date.month for hit in graph.search("what happened on 2025-07-14?").hits} == {7}


def test_a_speakers_name_still_finds_the_notes_about_them(graph):
    graph.ingest(write("chat.json", messages("good morning", name="Ana")))
    graph.add("Ana is allergic to nuts")
    assert bodies(graph.search("tell me about Ana"))[0] == "Ana is allergic to nuts"


def test_an_answer_is_found_by_its_question_and_a_node_by_its_neighbour(graph):
    graph.ingest(write("chat.json", messages("Which port does billing use?", "8443", "a", "b", "c", "far away")))
    found = bodies(graph.search("billing port"))
    assert "8443" in found
    assert "far away" not in found
    graph.link(graph.add("Checkout is slow"), "depends_on", graph.add("Redis cluster", "system"))
    assert bodies(graph.search("checkout")) == ["Checkout is slow", "Redis cluster"]


def test_what_supersedes_leads_and_the_old_names_it(graph):
    old, new = graph.add("The cache is Redis"), graph.add("We moved to Valkey")
    graph.link(new, "supersedes", old)
    hits = graph.search("cache").hits
    assert [(hit.node, hit.cautions) for hit in hits] == [(new, ()), (old, (f"superseded by {new.id}",))]
    assert graph.context("cache").sources == [new.id, old.id]
    graph.unlink(new, "supersedes", old)
    assert bodies(graph.search("cache")) == [old.body]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"query": None}, "must be text"),
        ({"query": "x" * 100_001}, "the limit is 100,000"),
        ({"limit": 0}, "from 1 to 1,000"),
        ({"kinds": ["trun"]}, 'did you mean "turn"'),
        ({"after": "2026-02-01", "before": "2026-01-01"}, "must be earlier"),
        ({"half_life": 0}, "above 0"),
        ({"half_life": 3, "order": "newest"}, "cannot be combined"),
        ({"recipe": "magic"}, "one of hybrid, keyword, vector"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_senseless_search_is_refused_with_its_cause(graph, arguments, cause):
    with pytest.raises(InvalidInput, match=cause):
        graph.search(**{"query": "text"} | arguments)


def test_a_title_that_is_the_texts_own_heading_finds_it(graph):
    note = graph.add("# Walrus care\n\nFeed daily.")
    assert [(hit.node, hit.passage.heading) for hit in graph.search("walrus").hits] == [(note, "Walrus care")]


@pytest.mark.parametrize("kind", ["turn", "note", "finding"])
def test_a_manual_does_not_drown_what_we_did(graph, kind):
    pages = (f"## Part {n}\n\nThe exporter writes invoices, and files invoices." for n in range(120))
    graph.ingest(write("manual.md", "\n\n".join(pages)))
    done = "I changed the exporter so that it sends the invoices in batches of fifty."
    if kind == "turn":
        graph.ingest(write("chat.json", messages(done)))
    else:
        (graph.add if kind == "note" else graph.findings.store)(done)
    assert "article" in [hit.node.kind for hit in graph.search("how is the exporter used for invoices?", limit=2).hits]
    assert graph.search("what did we do to the exporter of invoices?").hits[0].node.kind == kind


def test_the_kind_that_a_question_asks_for_leads_among_equals(graph):
    graph.ingest(write("keys.py", 'def rotate_keys():\n    """Rotates the signing keys."""\n'))
    graph.skills.add("Key rotation", "Rotates the signing keys.")
    graph.add("Rotates the signing keys.")
    for question, kind in (
        ("which function rotates signing keys?", "function"),
        ("how do I rotate signing keys?", "skill"),
    ):
        assert graph.search(question).hits[0].node.kind == kind


def test_a_number_matches_its_plural(graph):
    notes = {graph.add("The edge gives 502s.").id, graph.add("One 502 came at noon.").id}
    for query in ("502", "502s"):
        assert {hit.node.id for hit in graph.search(query).hits} == notes


@pytest.mark.parametrize("path", ["CHANGELOG.md", "docs/releases/1.2.md", "HISTORY.rst"])
def test_a_changelog_stands_aside_unless_the_question_is_of_the_past(graph, path):
    write(path, "# 1.2\n\nThe upload limit is a setting.")
    write("guide.md", "# Guide\n\nThere is a limit on each upload.")
    graph.ingest(".")
    questions = ("Change the upload limit", "Add a new upload limit", "when did the upload limit come?")
    assert [graph.search(question).hits[0].node.source.path for question in questions] == ["guide.md", "guide.md", path]


@pytest.mark.parametrize(
    ("question", "version"),
    [
        ("what changed in 2.5.0?", "2.5.0"),
        ("what's new in v2.5?", "2.5.0"),
        ("what changed in 2.5.1?", "2.5.1"),
        ("in which version was --offline added?", "2.0.0"),
    ],
)
def test_a_question_about_a_release_gets_that_release(graph, question, version):
    entries = {
        "2.5.1": "Fixed a crash of 2.5.0.",
        "2.5.0": "Uploads are resumed.",
        "2.0.0": "`--offline` builds a request without sending it.",
        "0.9.2": "Changed the version that is shown. Added a new version check, and changed what was added.",
    }
    graph.ingest(write("CHANGELOG.md", "\n\n".join(f"## {name}\n\n{text}" for name, text in entries.items())))
    assert graph.search(question).hits[0].passage.heading.endswith(version)


@pytest.mark.parametrize("name", [None, "Claude"])
@pytest.mark.parametrize(
    ("words", "role"),
    [
        ("what did I say", "user"),
        ("did you remember what I said", "user"),
        ("what did you say", "assistant"),
        ("what did you say when I asked", "assistant"),
    ],
)
def test_i_is_the_person_and_you_the_assistant(graph, name, words, role):
    graph.memory.record(messages("Cap the upload size at ten megabytes."), "one")
    graph.memory.record(messages("The upload size is capped in the proxy.", role="assistant", name=name), "another")
    assert graph.search(f"{words} about upload size?", ["turn"]).hits[0].node.props["role"] == role
