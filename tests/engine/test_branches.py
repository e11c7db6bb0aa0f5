import re

import pytest
from support import commit, git, hook, lines, messages, row, write

import loregraph

SAID, ASKED = "Let's keep the replay chunks in S3.", "where do we keep the replay chunks?"
UNMERGED = ["on branch ana/s3, not merged"]


@pytest.fixture(autouse=True)
def repository():
    git("init", "-q", "-b", "main")
    commit("Begin", {"store.txt": "one\ntwo\nthree\nfour\nfive\n"})
    git("checkout", "-q", "-b", "ana/s3")


def work_and_leave(graph):
    """Makes two commits on the branch, and one on main in the same file."""
    graph.memory.record([{"role": "user", "content": SAID, "time": "2020-03-01", "git_branch": "ana/s3"}], "talk")
    commit("Add a bucket", {"store.txt": "one\ntwo\nthree\nfour\nbucket\n"})
    commit("Add its keys", {"keys.txt": "keys\n"})
    git("checkout", "-q", "main")
    commit("Go on", {"store.txt": "one\ntwo\nTHREE\nfour\nfive\n"})


def cautions(graph):
    text = graph.context(ASKED).text
    assert SAID in text
    return re.findall(r"\(caution: (.*?)\)", text)


def test_words_from_another_branch_name_it_until_it_is_merged(graph):
    work_and_leave(graph)
    assert cautions(graph) == UNMERGED
    git("checkout", "-q", "ana/s3")
    assert cautions(graph) == []
    git("checkout", "-q", "main")
    git("merge", "-q", "--no-edit", "ana/s3")
    assert cautions(graph) == []


@pytest.mark.one_store
@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ("merge --no-edit ana/s3", []),
        ("merge --squash ana/s3; commit -m Chunks", []),
        ("cherry-pick main..ana/s3", []),
        ("cherry-pick ana/s3", UNMERGED),
        ("status", UNMERGED),
    ],
)
def test_a_branch_is_judged_the_same_after_it_is_deleted(graph, commands, expected):
    work_and_leave(graph)
    for command in commands.split(";"):
        git(*command.split())
    assert cautions(graph) == expected
    git("branch", "-D", "ana/s3")
    assert cautions(graph) == expected


@pytest.mark.one_store
@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Merge pull request #7 from team/ana/s3", []),
        ("Merge pull request #7 from team/ana/s3-again", ["on branch ana/s3, perhaps never merged"]),
    ],
)
def test_a_branch_that_git_has_lost_is_known_only_by_a_merge_that_names_it(graph, message, expected):
    work_and_leave(graph)
    git("merge", "-m", message, git("rev-parse", "ana/s3").strip())
    git("branch", "-D", "ana/s3")
    git("reflog", "expire", "--expire=all", "--all")
    assert cautions(graph) == expected


@pytest.mark.one_store
def test_later_work_on_a_branch_does_not_undo_its_merge(graph):
    work_and_leave(graph)
    git("merge", "-q", "--no-edit", "ana/s3")
    git("checkout", "-q", "ana/s3")
    commit("Add more", {"more.txt": "more\n"})
    git("checkout", "-q", "main")
    assert cautions(graph) == []


@pytest.mark.one_store
def test_a_branch_without_a_commit_was_never_merged(graph):
    graph.memory.record(messages(SAID), "talk")
    git("checkout", "-q", "main")
    assert cautions(graph) == UNMERGED
    git("branch", "-D", "ana/s3")
    assert cautions(graph) == UNMERGED


@pytest.mark.one_store
def test_the_hook_notes_the_branch_and_a_transcript_without_one_leaves_it(graph):
    hook("UserPromptSubmit", prompt=SAID)
    graph.memory.catch_up(write("../talk.jsonl", lines(row("1", "user", SAID, gitBranch="HEAD"))))
    git("checkout", "-q", "main")
    assert UNMERGED[0] in hook("UserPromptSubmit", "later", prompt=ASKED)


@pytest.mark.one_store
@pytest.mark.parametrize(
    "rows",
    [
        [row("1", "user", SAID, gitBranch="ana/s3")],
        [
            {"type": "session_meta", "payload": {"id": "talk", "git": {"branch": "ana/s3"}}},
            {"type": "event_msg", "payload": {"type": "user_message", "message": SAID}},
        ],
    ],
)
def test_a_transcript_gives_the_branch_which_is_named_also_away_from_the_repository(rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with loregraph.open(":memory:") as graph:
        graph.memory.catch_up(write("talk.jsonl", lines(*rows)))
        assert cautions(graph) == ["on branch ana/s3"]
