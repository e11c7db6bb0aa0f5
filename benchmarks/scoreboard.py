"""How well search and context find the right thing, on every set of questions. docs/benchmarks.md has the method."""

import argparse
import sys
import uuid
from collections import defaultdict
from collections.abc import Sequence
from statistics import mean

import lite
from corpus import Corpus
from issue_sets import issues_at_base, part_of
from metrics import Scores, measure
from question_sets import SETS, argument_parser, corpora
from rankers import RANKERS
from sources import Sources

import loregraph

ALL = "all"


class Table:
    """Mean scores, in a row for each part, group of questions and ranker."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.rows: dict[tuple[str, str, str], list[Scores]] = defaultdict(list)

    def add(self, part: str, groups: Sequence[str], ranker: str, scores: Scores) -> None:
        if scores:
            for group in groups:
                self.rows[part, group, ranker].append(scores)

    def __str__(self) -> str:
        columns = list(dict.fromkeys(name for row in self.rows.values() for scores in row for name in scores))
        lines = [f"{self.title:45}{'':10}{'n':>5}" + "".join(f"{name:>15}" for name in columns)]
        for part, group, ranker in sorted(self.rows, key=lambda key: (key[0], key[1] != ALL, *key[1:])):
            row = self.rows[part, group, ranker]
            values = ([scores[name] for scores in row if name in scores] for name in columns)
            cells = "".join(f"{mean(column):15.3f}" if column else " " * 15 for column in values)
            lines.append(f"  {part:8}{group:35}{ranker:10}{len(row):5}{cells}".rstrip())
        return "\n".join(lines) + "\n"


def score_set(name: str, given: argparse.Namespace) -> Table:
    table = Table(name)
    for corpus in corpora(given.data, given.work, given.repositories, [name], given.part):
        print(corpus.name, file=sys.stderr)
        has_types = len({question.type for question in corpus.questions}) > 1
        with _graph(corpus, given) as graph:
            for ranker_name in given.rankers:
                ranker = RANKERS[ranker_name](graph)
                for question in corpus.questions:
                    groups = [ALL] if question.answers else []
                    if given.by == "corpus" and question.answers:
                        groups.append(corpus.name)
                    elif has_types:
                        groups.append(question.type)
                    table.add(corpus.part, groups, ranker_name, measure(question, ranker))
    return table


def score_lite(given: argparse.Namespace) -> Table:
    sources = Sources(given.work.resolve(), given.repositories.resolve())
    issues = [issue for issue in issues_at_base(given.data) if issue["lite"]]
    left_out = lite.left_out(issues, sources)
    for repository, reason in left_out.items():
        print(f"left out: {repository} ({reason})")
    table = Table("SWE-bench Lite")
    for repository in lite.PROJECTS:
        part = part_of(repository)
        if repository in left_out or given.part not in (None, part):
            continue
        its = [issue for issue in issues if issue["repository"] == repository]
        for result in lite.results(
            repository, its, sources, given.rankers, refresh=given.refresh, rebuild=given.rebuild
        ):
            for ranker, scores in result.items():
                table.add(part, [ALL, repository], ranker, scores)
                if given.part is None:
                    table.add("both", [ALL], ranker, scores)
    return table


def _graph(corpus: Corpus, given: argparse.Namespace) -> loregraph.Graph:
    embed = "vectors" in given.rankers
    if not given.postgres:
        corpus.build(embed=embed, refresh=given.refresh, rebuild=given.rebuild)
        return corpus.open()
    graph = loregraph.open(f"{given.postgres}?graph=scoreboard-{uuid.uuid4().hex}")
    corpus.fill(graph)
    if embed:
        graph.embed()
    return graph


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--rankers", nargs="+", choices=RANKERS, default=list(RANKERS), help="by default, all")
    parser.add_argument("--by", choices=("type", "corpus"), default="type", help="what a row is for")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--postgres", metavar="URL", help="build each graph anew in this database")
    instead.add_argument("--lite", action="store_true", help="only SWE-bench Lite, each issue at its base commit")
    given = parser.parse_args()
    if not given.embed:
        given.rankers = [name for name in given.rankers if name != "vectors"]
    if given.lite:
        print(score_lite(given))
        return
    for name in given.sets or SETS:
        print(score_set(name, given), flush=True)


if __name__ == "__main__":
    main()
