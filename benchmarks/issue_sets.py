"""Real issues, grouped onto a few snapshots of each project that hold none of their fixes."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from corpus import Corpus, Part
from grading import Answer, Question
from sources import Sources

FIT = ("django/django", "scikit-learn/scikit-learn", "pydata/xarray", "astropy/astropy")
# The issues whose base commits fall in these months are asked of the earliest of those commits.
PERIODS = (
    ("pallets/flask", "2021-05", "2023-04"),
    ("mwaskom/seaborn", "2022-06", "2023-06"),
    ("pydata/xarray", "2019-07", "2020-01"),
    ("astropy/astropy", "2017-12", "2019-06"),
    ("astropy/astropy", "2022-03", "2023-06"),
    ("sympy/sympy", "2017-07", "2018-12"),
    ("sympy/sympy", "2019-12", "2021-09"),
)
# Projects whose clones are very large are taken from PyPI. The numbers are of pull requests opened after the release.
RELEASES = (
    ("scikit-learn/scikit-learn", "scikit-learn-0.20.0", 12400, 13800),
    ("scikit-learn/scikit-learn", "scikit-learn-1.2.0", 25200, 26400),
    ("matplotlib/matplotlib", "matplotlib-3.6.0", 23950, 26500),
    ("django/django", "django-3.0a1", 11800, 12900),
    ("django/django", "django-3.1a1", 12950, 13900),
    ("django/django", "django-4.1a1", 15720, 16460),
)

Issue = dict[str, Any]


def issues_at_base(data: Path) -> list[Issue]:
    lines = (data / "code-search" / "issues-at-base.jsonl").read_text(encoding="utf-8").split("\n")
    return [json.loads(line) for line in lines if line]


def question_of(issue: Issue) -> Question:
    answers = [Answer(gold["path"], symbols=tuple(issue["symbols"].get(gold["path"], ()))) for gold in issue["gold"]]
    return Question("issues", "issue", issue["query"], tuple(answers))


def corpora(data: Path, sources: Sources, part: Part | None) -> Iterator[Corpus]:
    """No issue is asked twice."""
    asked = set()
    for file in sorted((data / "code-search").glob("issues-*.json")):
        labels = json.loads(file.read_bytes())
        asked.update(issue["id"] for issue in labels["queries"])
        if part in (None, part_of(labels["repository"])):
            folder = sources.checkout(labels["repository"], labels["commit"])
            yield _corpus(labels["name"], labels["repository"], folder, labels["queries"], sources)
    others = [
        issue
        for issue in issues_at_base(data)
        if issue["id"] not in asked and part in (None, part_of(issue["repository"]))
    ]
    for repository, first, last in PERIODS:
        dated = [
            (sources.commit_time(repository, issue["commit"]), issue)
            for issue in others
            if issue["repository"] == repository
        ]
        group = [issue for time, issue in sorted(dated, key=lambda pair: pair[0]) if first <= _month(time) <= last]
        if group:
            folder = sources.checkout(repository, group[0]["commit"])
            yield _corpus(f"{Path(repository).name}-{first}", repository, folder, group, sources)
    for repository, release, first, last in RELEASES:
        group = [issue for issue in others if issue["repository"] == repository and first <= _number(issue) <= last]
        if group:
            yield _corpus(release, repository, sources.release(release), group, sources)


def _corpus(name: str, repository: str, folder: Path, issues: list[Issue], sources: Sources) -> Corpus:
    questions = [question_of(issue) for issue in issues]
    return Corpus(
        f"issues-{name}",
        part_of(repository),
        [question for question in questions if all((folder / path).exists() for path in question.gold_files)],
        lambda graph: graph.ingest(folder, embed=False),
        sources.work,
        hurry=True,
    )


def part_of(repository: str) -> Part:
    return "fit" if repository in FIT else "report"


def _month(time: int) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m}"


def _number(issue: Issue) -> int:
    return int(issue["id"].rpartition("-")[2])
