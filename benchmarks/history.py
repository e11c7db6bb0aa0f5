"""What history costs, and how well it foretells the files that change together.

Usage: history.py cost REPOSITORY [--files FOLDER]
       history.py cochange REPOSITORY ... [--sweep]

`cost` works on a clone. It gives the CPU time of the history's step, git's included, and that of the whole ingest,
without vectors. With --files, the clone also gets that folder's files, to see the cost in a graph of that size.

`cochange` replays each repository's commits from the oldest, and knows at each only those before it. It asks about the
newer half. A named file is right if the commit really changed it. An alarm is false if a whole commit lacks nothing,
and a file is named all the same.
"""

import argparse
import resource
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean, median
from unittest import mock

import loregraph
from loregraph.areas.code.history import cochange, messages, reading
from loregraph.engine.core import Engine
from loregraph.engine.ingest.repositories import Repository
from loregraph.system import git_log
from loregraph.system.git import git

COMMITS = 5000
RUNS = 3


def cpu() -> float:
    """With that of the child processes that have ended, such as git."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def cost(repository: Path, files: Path | None, scratch: Path) -> None:
    clone, read, spent = scratch / "clone", reading.read, list[float]()
    git(scratch, "clone", "--shared", str(repository.resolve()), str(clone), protocols="file")
    if files:
        shutil.copytree(files, clone / "more")

    def timed(engine: Engine, repository: Repository) -> list[str]:
        start = cpu()
        warnings = read(engine, repository)
        spent.append(cpu() - start)
        return warnings

    def report(name: str, runs: int, before: Callable[[int], None] = lambda _: None) -> None:
        totals = []
        for run in range(runs):
            before(run)
            start = cpu()
            with loregraph.open(scratch / "graph.db") as graph:
                commits = graph.ingest(clone, embed=False).commits
            totals.append(cpu() - start)
        print(f"{name}: {commits:,} commits, {median(spent[-runs:]):.3f} s of {median(totals):.2f} s", flush=True)

    def commit(number: int) -> None:
        (clone / f"note{number}.md").write_text(f"# Note {number}\n")
        git(clone, "add", f"note{number}.md")
        git(clone, "commit", "-m", f"Add note {number}", settings={"user.name": "A", "user.email": "a@example.com"})

    with mock.patch.object(reading, "read", timed):
        report("first ingest", 1)
        report("a new commit", RUNS, commit)
        report("no change", RUNS)


def replay(commits: list[git_log.Commit]) -> Iterator[dict[int, list[set[int]]]]:
    """For each commit of the newer half, its files, each with the files of its latest earlier commits."""
    ids: dict[str, int] = {}
    earlier, deleted, count = defaultdict[int, list[set[int]]](list), set[int](), 0
    for at, commit in enumerate(reversed(commits)):
        files = set()
        for change in commit.changes or ():
            if change.old_path in ids:
                ids[change.path] = ids.pop(change.old_path)
            count += 1
            files.add(ids.setdefault(change.path, count))
        if len(files) <= cochange.MOST_FILES and not messages.is_noise(commit):
            if 2 * at >= len(commits) and files:
                yield {file: [one - deleted for one in earlier[file][-cochange.RECENT :]] for file in files}
            for file in files:
                earlier[file].append(files)
        deleted |= {ids.pop(change.path) for change in commit.changes or () if change.status == "D"}


def graded(cases: list[dict[int, list[set[int]]]], threshold: cochange.Threshold) -> tuple[float, float, float]:
    """The precision for one file, the share of left-out files that are named, and that of false alarms."""
    counts = Counter[str]()
    for case in cases:
        named = {file: cochange.partners(commits, threshold).keys() - {file} for file, commits in case.items()}
        everything = set[int]().union(*named.values())
        counts["alarms"] += bool(everything - case.keys())
        counts["named"] += len(everything)
        counts["right"] += len(everything & case.keys())
        counts["files"] += len(case) if len(case) > 1 else 0
    return counts["right"] / max(1, counts["named"]), counts["right"] / counts["files"], counts["alarms"] / len(cases)


def cochanges(repositories: list[Path], *, sweep: bool) -> None:
    cases = {
        top.name: list(replay(git_log.read_commits(top, git_log.newest_commits(top, git_log.head(top), COMMITS))))
        for top in map(Path.resolve, repositories)
    }
    grid = [cochange.Threshold(support, share / 10) for support in (3, 4, 5, 8) for share in (5, 6, 7, 8, 9)]
    print("repository, support, confidence: precision, recall, false alarms")
    for threshold in grid if sweep else (cochange.USUALLY, cochange.OFTEN):
        figures = {name: graded(some, threshold) for name, some in cases.items()}
        means = tuple(map(mean, zip(*figures.values(), strict=True)))
        for name, row in (({} if sweep else figures) | {"mean": means}).items():
            print(f"{name}, {threshold.support}, {threshold.confidence}:", *(f"{figure:.2f}" for figure in row))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["cost", "cochange"])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--files", type=Path)
    parser.add_argument("--sweep", action="store_true")
    arguments = parser.parse_args()
    if arguments.what == "cochange":
        cochanges(arguments.repositories, sweep=arguments.sweep)
        return
    with tempfile.TemporaryDirectory() as scratch:
        cost(arguments.repositories[0], arguments.files, Path(scratch))


if __name__ == "__main__":
    main()
