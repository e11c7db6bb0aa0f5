"""Whole repositories with their history, each at one commit.

They are asked the questions in repository_questions.jsonl, and the messages of the commits that came next.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from corpus import Corpus, Part
from grading import Answer, Question, parse_answer
from sources import Sources

SNAPSHOTS: dict[str, tuple[Part, str]] = {
    "honojs/hono": ("fit", "16c4e3885f51376cb6cbddc80eeae0202cd86234"),
    "junegunn/fzf": ("fit", "9f8294de62aa9cda0935e3b9f9a7a8af70f1dcdb"),
    "httpie/cli": ("fit", "25bd817bb2ea3dddbb9682766948495bb0b4efe3"),
    "EntityProcess/agentv": ("fit", "ff03404dcd072047201c4eafc4f367155c89df86"),
    "miniflux/v2": ("report", "fc68e33681fd1621aa856861b7b9e088fdb8b658"),
    "umami-software/umami": ("report", "a3733b0424727ebe02b97aecf732e3891d677b76"),
    "rack/rack": ("report", "9b21ee83ab8d12322b649804fdc695db3b2ef68f"),
}
MOST_COMMITS, MOST_FILES, FEWEST_WORDS = 50, 3, 5
NO_ANSWER = re.compile(r"(?i)\.(?:md|rst|txt|lock|sum)$|-lock\.|(?:^|[/._])(?:tests?|spec)[/._]|translations/|lang/")
"""What changes along with a fix, and is not the place to make it."""
NO_REQUEST = re.compile(r"(?i)\b(?:bump|release|version|revert|typos?|changelog|deps)\b")
TRAILER = re.compile(r"(?m)^[\w-]+-[Bb]y:.*$")


def questions(data: Path, sources: Sources, part: Part | None) -> Iterator[Corpus]:
    lines = Path(__file__).with_name("repository_questions.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    for repository in SNAPSHOTS:
        its = [
            Question("repositories", case["type"], case["question"], tuple(map(parse_answer, case["answers"])))
            for case in cases
            if case["repository"] == repository
        ]
        yield _corpus(repository, its, sources)


def later_commits(data: Path, sources: Sources, part: Part | None) -> Iterator[Corpus]:
    """A commit's message is the question, and the few files that it changed are the answers."""
    for repository, (its_part, snapshot) in SNAPSHOTS.items():
        if part not in (None, its_part):
            continue
        existing = set(sources.git(repository, "ls-tree", "-r", "--name-only", snapshot).splitlines())
        options = ("--reverse", "--no-merges", "--no-renames", "--name-only", "--format=%x01%B%x02")
        its = []
        for entry in sources.git(repository, "log", *options, f"{snapshot}..HEAD").split("\x01")[1:]:
            message, _, changed = entry.partition("\x02")
            message = TRAILER.sub("", message).strip()
            paths = [path for path in changed.splitlines() if path and not NO_ANSWER.search(path)]
            is_request = len(message.split()) >= FEWEST_WORDS and not NO_REQUEST.search(message.partition("\n")[0])
            if is_request and 0 < len(paths) <= MOST_FILES and existing.issuperset(paths):
                its.append(Question("commits", "commit", message, tuple(map(Answer, paths))))
        yield _corpus(repository, its[:MOST_COMMITS], sources)


def _corpus(repository: str, its_questions: list[Question], sources: Sources) -> Corpus:
    part, commit = SNAPSHOTS[repository]
    return Corpus(
        f"repositories-{repository.replace('/', '-').lower()}",
        part,
        its_questions,
        lambda graph: graph.ingest(sources.checkout(repository, commit), embed=False),
        sources.work,
        hurry=True,
    )
