import pytest
from support import bodies, messages, write

from loregraph import NotFound


def tell(graph, *texts, role="user", conversation="talk", **fields):
    return graph.memory.record(messages(*texts, role=role, **fields), conversation).turns


def test_a_turn_is_joined_to_its_topics_and_entities_for_as_long_as_it_names_them(graph):
    first, second = tell(
        graph, "Ask Maria Lopez why the export job in `cron.yaml` fails.", "The export job uses PostgreSQL."
    )
    found = {(topic.node.kind, topic.node.title): topic.turn_count for topic in graph.memory.topics()}
    assert found == {
        ("topic", "export job"): 2,
        ("entity", "Maria Lopez"): 1,
        ("entity", "cron.yaml"): 1,
        ("entity", "PostgreSQL"): 1,
    }
    assert graph.related("export job").nodes[1:] == [first, second]
    graph.forget(first)
    graph.update(second, body="The export job uses SQLite.")
    assert [topic.node.title for topic in graph.memory.topics()] == ["export job", "SQLite"]
    with pytest.raises(NotFound):
        graph.get("Maria Lopez")


def test_a_note_outranks_an_entity_of_its_name(graph):
    tell(graph, "We like Redis.")
    note = graph.add("A cache.", title="Redis")
    assert graph.get("redis") == note


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("Thanks a lot!", "pleasantry"),
        ("ok, go ahead", "confirmation"),
        ("No, use the other one", "correction"),
        ("Could you look at this?", "request"),
        ("Why is it slow?", "question"),
        ("We decided on Postgres.", "decision"),
        ("The build is broken.", "problem"),
        ("Good tests are rare.", "statement"),
    ],
)
def test_a_turn_has_an_intent(graph, text, intent):
    assert tell(graph, text)[0].props["intent"] == intent


def test_relative_dates_count_from_the_turn(graph):
    (turn,) = tell(graph, "It crashed yesterday, as it did last Monday and last month.", timestamp="2026-03-13")
    assert turn.props["dates"] == {
        "yesterday": "2026-03-12",
        "last monday": "2026-03-09",
        "last month": "2026-02-01/2026-02-28",
    }
    assert "2026-03-13 user (yesterday = 2026-03-12)" in graph.context("crashed").text
    tell(graph, "It crashed, as it does so very often around here.", timestamp="2026-03-10", conversation="other")
    assert graph.search("what crashed on 9 March 2026?").hits[0].node == turn


@pytest.mark.parametrize("one_conversation", [True, False])
def test_a_move_from_one_thing_to_another_leads_and_dates_the_older_statement(graph, one_conversation):
    old = messages("We use Redis for the cache.", "Redis was down for an hour.", timestamp="2026-01-05")
    new = messages("We moved from Redis to Valkey.", timestamp="2026-03-01")
    write("a.json", old + new * one_conversation)
    write("b.json", [] if one_conversation else new)
    graph.ingest(".")
    text = graph.context("what do we use for the cache?").text
    assert text.index("Valkey") < text.index("2026-01-05 user (caution: superseded by") < text.index("We use Redis")
    assert graph.search("Redis down").hits[0].cautions == ()
    newer, older = (hit.node for hit in graph.search("cache").hits[:2])
    graph.unlink(newer, "supersedes", older)
    assert bodies(graph.search("cache"))[0] == older.body


def test_a_name_with_hyphens_is_whole(graph):
    tell(graph, "Add support for the Retry-After header and X-Forwarded-For, if I may.")
    names = {topic.node.title for topic in graph.memory.topics() if topic.node.kind == "entity"}
    assert names == {"Retry-After", "X-Forwarded-For"}
