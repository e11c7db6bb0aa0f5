"""The issues of SWE-bench Lite, each asked of its own base commit."""

import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from issue_sets import Issue, question_of
from metrics import Scores, measure
from rankers import RANKERS
from sources import Sources

import loregraph

PROJECTS = (
    "astropy/astropy",
    "django/django",
    "matplotlib/matplotlib",
    "mwaskom/seaborn",
    "pallets/flask",
    "psf/requests",
    "pydata/xarray",
    "pylint-dev/pylint",
    "pytest-dev/pytest",
    "scikit-learn/scikit-learn",
    "sphinx-doc/sphinx",
    "sympy/sympy",
)


def left_out(issues: Sequence[Issue], sources: Sources) -> dict[str, str]:
    """The projects that cannot be measured, each with the reason."""
    known = {issue["repository"] for issue in issues}
    reasons = {}
    for repository in PROJECTS:
        if repository not in known:
            reasons[repository] = "not in the data"
        elif not sources.has_clone(repository):
            reasons[repository] = "no clone"
    return reasons


def results(
    repository: str, issues: Sequence[Issue], sources: Sources, rankers: Sequence[str], *, refresh: bool, rebuild: bool
) -> Iterator[dict[str, Scores]]:
    """Each issue's scores by ranker. One graph follows the base commits in order of time, and scores are kept.

    Args:
        refresh: Drop the scores that were kept.
        rebuild: Drop the graph too.
    """
    folder = sources.work / "lite" / Path(repository).name
    kept, checkout = folder / "scores", folder / Path(repository).name
    if refresh or rebuild:
        shutil.rmtree(folder if rebuild else kept, ignore_errors=True)
    kept.mkdir(parents=True, exist_ok=True)
    with loregraph.open(folder / "graph.db") as graph:
        for issue in sorted(issues, key=lambda issue: sources.commit_time(repository, issue["commit"])):
            file = kept / f"{issue['id']}.json"
            scores = json.loads(file.read_bytes()) if file.exists() else {}
            missing = [name for name in rankers if name not in scores]
            if missing:
                print(issue["id"], file=sys.stderr)
                sources.switch(repository, issue["commit"], checkout)
                graph.ingest(checkout, embed=False)
                if "vectors" in missing:
                    graph._engine.embedding.embed(hurry=True)  # as the `ingest` command does
                scores |= {name: measure(question_of(issue), RANKERS[name](graph)) for name in missing}
                file.write_text(json.dumps(scores), encoding="utf-8")
            yield {name: scores[name] for name in rankers}
