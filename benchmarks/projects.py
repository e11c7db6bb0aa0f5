"""Whether a question about a project finds the symbol or passage that answers it. Usage: projects.py FOLDER [GRAPHS]

FOLDER has the unpacked releases that `project_questions.jsonl` names. Their graphs are kept in GRAPHS, if it is given.
The questions and their answers are model-labelled. Tune on the set "tuning" alone.
"""

import json
import re
import sys
import tempfile
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from statistics import mean

from bm25 import PlainBM25

import loregraph

BUDGET = 2000
PASSAGE = 1000  # characters, for the baseline


def answers(wanted: list[str], node: loregraph.Node, text: str) -> bool:
    """An answer is `path::Qualified.name`, or `path#words of the passage`."""
    path, name = node.props.get("path"), "." + node.props.get("qualname", "")
    return any(
        (answer.startswith(f"{path}::") and name.endswith("." + answer.partition("::")[2]))
        or (answer.startswith(f"{path}#") and answer.partition("#")[2] in text)
        for answer in wanted
    )


def apart(text: str) -> str:
    """With the words of each name, for the baseline."""
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", text)


def pieces(node: loregraph.Node) -> list[str]:
    """A symbol is whole, and anything else is cut between paragraphs."""
    found = [""]
    for paragraph in node.body.split("\n\n"):
        if len(found[-1]) > PASSAGE and "qualname" not in node.props:
            found.append("")
        found[-1] += f"{paragraph}\n"
    return found


def measure(graph: loregraph.Graph, baseline: PlainBM25, question: str, wanted: list[str]) -> dict[str, bool]:
    plain = [answers(wanted, graph.get(id), text) for id, text in baseline.top(apart(question))]
    found = [answers(wanted, hit.node, hit.passage.text) for hit in graph.search(question, limit=5).hits]
    context = graph.context(question, BUDGET)
    return {
        "BM25 first": plain[0],
        "BM25 in 5": any(plain[:5]),
        "first": any(found[:1]),
        "in 5": any(found),
        "in context": any(answers(wanted, graph.get(id), context.text) for id in context.sources),
    }


def main(folder: Path, graphs: Path) -> None:
    lines = Path(__file__).with_name("project_questions.jsonl").read_text(encoding="utf-8").splitlines()
    rows = defaultdict(list)
    for project, cases in groupby(map(json.loads, lines), lambda case: case["project"]):
        with loregraph.open(graphs / f"{project}.db") as graph:
            graph.ingest(folder / project)
            texts = {
                (node.id, text): apart(f"{node.title} {text}")
                for node in graph.nodes(["code", "article"])
                for text in pieces(node)
            }
            baseline = PlainBM25(texts)
            for case in cases:
                measured = measure(graph, baseline, case["question"], case["answers"])
                rows[case["set"], case["type"]].append(measured)
                rows[case["set"], "all"].append(measured)
    print(f"{'':24}" + "".join(f"{column:>12}" for column in measured))
    for (part, type), row in sorted(rows.items()):
        shares = "".join(f"{mean(one[column] for one in row):12.2f}" for column in measured)
        print(f"{part:10}{type:10}{len(row):4}{shares}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(sys.argv[2] if sys.argv[2:] else scratch))
