import pytest
from support import bodies, messages, write

from loregraph import InvalidInput, NotFound


def tell(graph, *texts, role="user", conversation="talk", **fields):
    return graph.memory.record(messages(*texts, role=role, **fields), conversation).turns


def open_tasks(graph):
    return sorted(task.title for task in graph.memory.tasks())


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


@pytest.mark.parametrize(
    ("text", "task"),
    [
        ("TODO: rotate the keys", "Rotate the keys"),
        ("Looks good. We still need to update the changelog.", "Update the changelog"),
        ("Remind me to renew the certificate tomorrow", "Renew the certificate tomorrow"),
        ("Also remind me to rotate the upload key.", "Rotate the upload key"),
        ("Oh, and then we need to drop Python 3.8.", "Drop Python 3.8"),
        ("Set up the staging database", "Set up the staging database"),
        ("We need to look into the flaky upload test.", "Look into the flaky upload test"),
        ("Can you fix the login bug?", "Fix the login bug"),
        ("Plan:\n- [ ] load test the API\n- [x] write docs", "Load test the API"),
        ("Do we need to update the changelog?", None),
        ("We don't need to update the changelog.", None),
        ("Build failed on the main branch.", None),
        ("Fix it.", None),
        ("Add tests whenever you touch a module.", None),
        ("```\n# TODO: remove this hack\n```", None),
        ("The ticket says:\nFix the login bug.", None),
    ],
)
def test_a_task_opens_only_when_one_is_meant(graph, text, task):
    tell(graph, text, text)
    assert open_tasks(graph) == ([task] if task else [])


EXPORT, LOGIN = "Write the export job for the auditors", "Fix the login bug"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("the export job is done", [LOGIN]),
        ("I fixed the login bug, and added a test.", [EXPORT]),
        ("It is not fixed yet", [LOGIN, EXPORT]),
        ("The login bug isn't fixed.", [LOGIN, EXPORT]),
        ("Is the export job done?", [LOGIN, EXPORT]),
        ("Tell me when the export job is done.", [LOGIN, EXPORT]),
        ("The export job is almost done.", [LOGIN, EXPORT]),
        ("The import job is done.", [LOGIN, EXPORT]),
        ("I documented the login bug.", [LOGIN, EXPORT]),
        ("Done.", [LOGIN, EXPORT]),
    ],
)
def test_only_the_task_that_is_said_to_be_done_closes(graph, text, left):
    tell(graph, f"{EXPORT}. {LOGIN}.")
    tell(graph, text, role="assistant")
    assert open_tasks(graph) == left


@pytest.mark.parametrize(("asked", "still_open"), [(LOGIN, 0), ("Remind me to fix the login bug", 1)])
def test_a_bare_done_closes_only_what_was_just_ordered(graph, asked, still_open):
    tell(graph, asked)
    tell(graph, "Done.", role="assistant")
    assert (len(open_tasks(graph)), len(graph.memory.tasks("all"))) == (still_open, 1)


def test_a_task_is_searched_only_by_kind_and_is_forgotten_with_its_turn(graph):
    (turn,) = tell(graph, f"{LOGIN}.")
    assert (bodies(graph.search("login")), bodies(graph.search("login", ["task"]))) == ([turn.body], [LOGIN])
    graph.forget(turn)
    assert graph.stats().kinds == {"conversation": 1}


@pytest.mark.parametrize(
    ("talk", "statuses"),
    [
        (["add a retry to the webhook handler", "A Added exponential backoff with 3 retries."], ["done"]),
        ([LOGIN, "A I'll look at it.", "A Fixed. The cookie was expired."], ["done"]),
        ([LOGIN, "A Added some logging."], ["open"]),
        ([LOGIN, "A Here is what I found."], ["open"]),
        (["Write a function that parses dates", "A Here it is: ..."], ["done"]),
        (["We need to rotate the keys", "Forget it, we don't need to rotate the keys"], ["cancelled"]),
        ([LOGIN, "A I fixed the login bug.", "no, the login bug is still there"], ["open"]),
        (["We need to add tests for the export job", "the export job is done"], ["open"]),
        (["TODO:\n- rotate keys\n- bump node", "A Done."], ["open", "open"]),
    ],
)
def test_a_task_follows_the_talk(graph, talk, statuses):
    for text in talk:
        tell(graph, text.removeprefix("A "), role="assistant" if text.startswith("A ") else "user")
    assert [task.status for task in graph.memory.tasks("all")] == statuses


def test_a_name_with_hyphens_is_whole_and_casts_no_doubt(graph):
    tell(graph, "Add support for the Retry-After header and X-Forwarded-For, if I may.")
    assert {topic.node.title for topic in graph.memory.topics() if topic.node.kind == "entity"} == {
        "Retry-After",
        "X-Forwarded-For",
    }
    tell(graph, "I added Retry-After support.", role="assistant")
    assert open_tasks(graph) == []


def test_a_task_that_is_added_is_open_until_it_is_given_a_known_status(graph):
    task = graph.add("Write the user guide.", "task")
    assert (graph.memory.tasks(), graph.context("what are the open tasks?").sources) == ([task], [task.id])
    with pytest.raises(InvalidInput, match=r"a task's status .*open, done"):
        graph.update(task, status="finished")
    graph.memory.record(messages("OK, I wrote the user guide."), "talk")
    assert graph.get(task).status == "done"
