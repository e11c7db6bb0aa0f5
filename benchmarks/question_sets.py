"""Every set of questions on the scoreboard, in one shape, and split by repository into a part to fit and one to report.

Run it to build the graphs without asking them anything.
"""

import argparse
import json
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Any

import assistant_set
import issue_sets
import locomo
import mixed_set
import prompt_set
import repository_sets
from corpus import Corpus, Part
from grading import Answer, Question, parse_answer
from sources import Sources

import loregraph

SHORT_FIT = ("axios", "axum", "chi", "click", "redux", "requests")
BEHAVIOUR_FIT = ("flask-qa",)
SHORT_RELEASES = {"axios": "axios-1.15.0"}  # the published figures are for this package, not for the labels' commit
LOCOMO_FIT = 3  # the first conversations
OFF_TOPIC = (
    "How do I rotate the TLS certificate on the load balancer?",
    "What is the capital of Mongolia?",
    "Why does the linker report an undefined symbol?",
    "Convert 30 degrees Celsius to Fahrenheit",
    "Which index speeds up this SQL join?",
    "Explain how photosynthesis works",
    "Refactor the payment module to use async calls",
    "Who won the battle of Hastings?",
    "Run the tests and fix what fails",
    "What is the derivative of a logarithm?",
)


def corpora(
    data: Path, work: Path, repositories: Path, sets: Sequence[str] | None = None, part: Part | None = None
) -> list[Corpus]:
    """The corpora of the named sets, by default of all. No graph is built until it is opened.

    Args:
        data: The folder of public data, with `code-search` and `locomo` in it.
        work: Where the projects' files and the graphs are kept.
        repositories: A folder of git clones, as OWNER/NAME.
    """
    sources = Sources(work.resolve(), repositories.resolve())
    return [
        corpus for name in sets or SETS for corpus in SETS[name](data, sources, part) if part in (None, corpus.part)
    ]


def _short(data: Path, sources: Sources, part: Part | None) -> Iterator[Corpus]:
    for file in sorted((data / "code-search").glob("semble-*.json")):
        labels = json.loads(file.read_bytes())
        yield _labelled("short", "fit" if labels["name"] in SHORT_FIT else "report", labels, sources)


def _behaviour(data: Path, sources: Sources, part: Part | None) -> Iterator[Corpus]:
    for file in sorted((data / "code-search").glob("sweqa-*.json")):
        labels = json.loads(file.read_bytes())
        yield _labelled("behaviour", "fit" if labels["name"] in BEHAVIOUR_FIT else "report", labels, sources)


def _labelled(set: str, part: Part, labels: dict[str, Any], sources: Sources) -> Corpus:
    release = SHORT_RELEASES.get(labels["name"])

    def fill(graph: loregraph.Graph) -> None:
        top = sources.release(release) if release else sources.checkout(labels["repository"], labels["commit"])
        graph.ingest(top / labels["root"], embed=False)

    root = PurePosixPath("." if release else labels["root"])  # in a repository, a path starts at its top
    questions = []
    for case in labels["queries"]:
        answers = [
            Answer(
                str(root / place["path"]),
                symbols=tuple(case.get("symbols", {}).get(place["path"], ())),
                lines=tuple(place["lines"]) if "lines" in place else None,
                secondary=rank == "secondary",
            )
            for rank in ("gold", "secondary")
            for place in case.get(rank, ())
        ]
        questions.append(Question(set, case["type"], case["query"], tuple(answers)))
    return Corpus(f"{set}-{labels['name']}", part, questions, fill, sources.work)


def _projects(data: Path, sources: Sources, part: Part | None) -> Iterator[Corpus]:
    def fill(release: str, graph: loregraph.Graph) -> None:
        graph.ingest(sources.release(release), embed=False)

    lines = Path(__file__).with_name("project_questions.jsonl").read_text(encoding="utf-8").splitlines()
    for (release, split), cases in groupby(map(json.loads, lines), lambda case: (case["project"], case["set"])):
        questions = [
            Question("projects", case["type"], case["question"], tuple(map(parse_answer, case["answers"])))
            for case in cases
        ]
        its_part = "fit" if split == "tuning" else "report"
        yield Corpus(f"projects-{release}", its_part, questions, partial(fill, release), sources.work)


def _mixed(data: Path, sources: Sources, part: Part | None) -> Iterator[Corpus]:
    return mixed_set.corpora(_projects(data, sources, part), sources)


def _busy(data: Path, sources: Sources, part: Part | None) -> Iterator[Corpus]:
    return mixed_set.busy_corpora(_mixed(data, sources, part), _projects(data, sources, part), sources)


def _locomo(data: Path, sources: Sources, part: Part | None) -> Iterator[Corpus]:
    def fill(sample: locomo.Sample, folder: Path, graph: loregraph.Graph) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        sample.write(folder)
        graph.ingest(folder, embed=False)

    samples = [sample for file in sorted((data / "locomo").glob("*.json")) for sample in locomo.load(file)]
    for number, sample in enumerate(samples):
        questions = [
            Question(
                "locomo",
                f"category {question.category}",
                question.text,
                tuple(Answer(message_id=id) for id in sorted(question.evidence)),
                {"kinds": ["turn"]},
            )
            for question in sample.questions
        ]
        questions += [Question("locomo", "off topic", text, ()) for text in OFF_TOPIC]
        name, its_part = f"locomo-{number}", "fit" if number < LOCOMO_FIT else "report"
        yield Corpus(name, its_part, questions, partial(fill, sample, sources.work / "sources" / name), sources.work)


def _assistant(data: Path, sources: Sources, part: Part | None) -> Iterator[Corpus]:
    return assistant_set.corpora(sources, OFF_TOPIC)


SETS = {
    "locomo": _locomo,
    "assistant": _assistant,
    "short": _short,
    "projects": _projects,
    "mixed": _mixed,
    "busy": _busy,
    "behaviour": _behaviour,
    "issues": issue_sets.corpora,
    "repositories": repository_sets.questions,
    "commits": repository_sets.later_commits,
    "prompts": prompt_set.corpora,
}


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    """The arguments that choose corpora and say how to build them."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("work", type=Path, help="where the projects' files and the graphs are kept")
    parser.add_argument("repositories", type=Path, help="a folder of git clones, as OWNER/NAME")
    parser.add_argument("--sets", nargs="+", choices=SETS, help="by default, all")
    parser.add_argument("--part", choices=("fit", "report"), help="by default, both")
    parser.add_argument("--no-embed", dest="embed", action="store_false", help="compute no vectors")
    parser.add_argument("--refresh", action="store_true", help="ingest into the kept graphs again")
    parser.add_argument("--rebuild", action="store_true", help="build the graphs from nothing")
    return parser


def main() -> None:
    given = argument_parser(__doc__).parse_args()
    for corpus in corpora(given.data, given.work, given.repositories, given.sets, given.part):
        start = time.perf_counter()
        corpus.build(embed=given.embed, refresh=given.refresh, rebuild=given.rebuild)
        seconds = time.perf_counter() - start
        print(f"{corpus.name:32}{corpus.part:8}{len(corpus.questions):4} questions{seconds:7.1f} s", flush=True)


if __name__ == "__main__":
    main()
