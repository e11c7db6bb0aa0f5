import pytest
from support import bodies, messages

from loregraph import InvalidInput


def tell(graph, *texts, role="user"):
    return graph.memory.record(messages(*texts, role=role), "talk").turns


def open_tasks(graph):
    return sorted(task.title for task in graph.memory.tasks())


PUT_OFF = {
    "TODO: rotate the keys": "Rotate the keys",
    "looks good, TODO: remove the feature flag": "Remove the feature flag",
    "Also remind me to renew the certificate tomorrow": "Renew the certificate tomorrow",
    "note for later: the importer ignores time zones": "The importer ignores time zones",
    "add a todo to drop the legacy endpoint": "Drop the legacy endpoint",
    "Fix the header now and leave the footer for later": "Footer (put off)",
    "push the index rebuild to next sprint, and just commit": "Index rebuild (put off to next sprint)",
    "just the GitHub login for now, Okta can wait": "Okta login (put off)",
    "dark mode can wait, can you do the sidebar first?": "Dark mode (put off)",
    "hold off on the rename until Maria is back": "Rename (put off until Maria is back)",
    "let's do the Windows installer in a follow-up": "Windows installer (put off for a follow-up)",
    "that's fine, we'll tighten the validation in a separate PR": "Tighten the validation in a separate PR",
    "Later, we should split the settings module.": "Split the settings module later",
    "get the parser working first and add the docs later": "Add the docs later",
    "we can migrate to vite later": "Migrate to vite later",
    "hardcode the URL for now, we'll fix it later": "Hardcode the URL for now; we'll fix it later",
    "for later: migrate the cron jobs": "Migrate the cron jobs",
    "Later: prune the backups": "Prune the backups",
    "TODO for tomorrow: bump the postgres image": "Bump the postgres image",
    "Note to self: renew the certificate": "Renew the certificate",
    "TODO later: throttle the uploads": "Throttle the uploads",
    "let's defer the i18n work": "I18n work (put off)",
    "leave the safari bug for now": "Safari bug (put off)",
    "the flaky socket test can be a follow-up": "Flaky socket test (put off for a follow-up)",
    "correctness first, caching later": "Caching (put off)",
    "The cache never expires. We can deal with that later.": "The cache never expires; we can deal with that later",
    "skip the avatars for now, we'll come back to them next week": "Avatars (put off)",
}
NOT_PUT_OFF = [
    "Fix the login bug",
    "Can you set up the staging database?",
    "we need to look into the flaky upload test",
    "don't forget to update the changelog",
    "Plan:\n- [ ] load test the API",
    "should we leave the footer for a follow-up?",
    "follow up: why does it keep coming back?",
    "add a button to retry later",
    "upgrade to Node 18 or later",
    "save the token for later",
    "defer the unlock",
    "leave the comment for now",
    "store the id so we can look it up later",
    "fix the bug that shows up later",
    "it passes now but fails later",
    "the client can wait until the server is ready",
    "defer the close until the handler returns",
    "fix the typo in a separate commit",
    "write the notes for the next release",
    "we can add an index later if it gets slow",
    "leave the rest for later",
    "do 3 and 4 later",
    "open a PR, I'll merge it tomorrow",
    "the todo app is broken",
    "remove the TODO comments",
    "// TODO: handle errors later",
    "```\nTODO: remove this hack\n```",
    "The ticket says:\nTODO: fix the login bug.",
]


def exchange(graph, prompt):
    graph.memory.record([*messages(prompt), *messages("All green.", role="assistant")], prompt[:40])


def test_what_is_put_off_is_a_task_once_in_words_that_stand_alone(graph):
    for prompt in [*PUT_OFF, *PUT_OFF]:
        exchange(graph, prompt)
    assert open_tasks(graph) == sorted(PUT_OFF.values())


def test_orders_questions_pastes_and_other_senses_of_later_are_no_tasks(graph):
    for prompt in NOT_PUT_OFF:
        exchange(graph, prompt)
    assert graph.memory.tasks("all") == []


@pytest.mark.one_store
def test_what_the_program_is_always_to_do_is_no_rule(graph):
    said = ["always return an empty list when nothing matches", "never call close twice in the handler"]
    learned = graph.memory.record(messages(*said, "Never log passwords"), "talk", learn=True).learned
    assert [trait.text for trait in learned] == ["Never log passwords"]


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
    tell(graph, f"TODO: {EXPORT}", f"TODO: {LOGIN}")
    tell(graph, text, role="assistant")
    assert open_tasks(graph) == left


def test_a_task_is_searched_only_by_kind_and_is_forgotten_with_its_turn(graph):
    (turn,) = tell(graph, f"TODO: {LOGIN}.")
    assert (bodies(graph.search("login")), bodies(graph.search("login", ["task"]))) == ([turn.body], [LOGIN])
    graph.forget(turn)
    assert graph.stats().kinds == {"conversation": 1}


@pytest.mark.parametrize(
    ("talk", "statuses"),
    [
        (["We need to rotate the keys"], ["open"]),
        (["We need to rotate the keys", "A Noted.", "What time is it?", "A Ten."], ["open"]),
        (["We need to rotate the keys", "A I rotated the keys."], []),
        (["We need to rotate the keys", "Forget it, we don't need to rotate the keys"], ["cancelled"]),
        ([f"TODO: {LOGIN}", "A I fixed the login bug.", "no, the login bug is still there"], ["open"]),
        (["TODO: add tests for the export job", "the export job is done"], ["open"]),
        (["TODO:\n- rotate keys\n- bump node", "A Done."], ["open", "open"]),
        (["TODO: support the Retry-After header", "A I implemented the Retry-After header."], ["done"]),
        (["leave the PDF export for later", "A The export is done.", "A Added a TODO for the PDF export."], ["open"]),
        (["let's do the docs in a separate PR", "update the login docs", "A The docs are done."], ["open"]),
        (["TODO: drop the legacy table", "A Dropped the legacy table in migration 42."], ["done"]),
        (["leave the PDF export for a follow-up", "now the PDF one", "A The PDF export is in place."], ["done"]),
    ],
)
def test_a_task_follows_the_talk(graph, talk, statuses):
    for text in talk:
        tell(graph, text.removeprefix("A "), role="assistant" if text.startswith("A ") else "user")
    assert [task.status for task in graph.memory.tasks("all")] == statuses


def test_a_task_that_is_added_is_open_until_it_is_given_a_known_status(graph):
    task = graph.add("Write the user guide.", "task")
    assert (graph.memory.tasks(), graph.context("what are the open tasks?").sources) == ([task], [task.id])
    with pytest.raises(InvalidInput, match=r"a task's status .*open, done"):
        graph.update(task, status="finished")
    graph.memory.record(messages("OK, I wrote the user guide."), "talk")
    assert graph.get(task).status == "done"
