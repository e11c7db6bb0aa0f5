"""Recall@10 on LoCoMo beside plain BM25, and what `context` holds. Usage: recall.py LOCOMO.json [POSTGRESQL_URL]"""

import sys
import tempfile
import uuid
from collections import defaultdict
from pathlib import Path
from statistics import mean

import locomo
from bm25 import PlainBM25

import loregraph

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


def main(path: Path, database: str | None = None) -> None:
    recalls = defaultdict(list)
    tokens, quiet = defaultdict(list), defaultdict(list)

    def note(row: str, question: locomo.Question, found: list[str]) -> None:
        recalls[row].append((question.category, len(question.evidence.intersection(found)) / len(question.evidence)))

    for sample in locomo.load(path):
        baseline = PlainBM25({message["id"]: message["content"] for message in sample.messages})
        for question in sample.questions:
            note("plain BM25", question, baseline.top(question.text))
        location = f"{database}?graph=recall-{uuid.uuid4().hex}" if database else ":memory:"
        with tempfile.TemporaryDirectory() as folder, loregraph.open(location) as graph:
            sample.write(Path(folder))
            for name, embed in (("no vectors", False), ("hybrid", True)):
                result = graph.ingest(folder, embed=embed)
                if result.skipped or result.warnings:
                    sys.exit(f"the ingest was incomplete: {result.skipped or result.warnings}")
                ids = {node.id: node.props["message_id"] for node in graph.nodes(["turn"])}
                for question in sample.questions:
                    hits = graph.search(question.text, kinds=["turn"], limit=10).hits
                    note(f"search, {name}", question, [ids[hit.node.id] for hit in hits])
                    context = graph.context(question.text, budget=2000)
                    note(f"context, {name}", question, [ids[id] for id in context.sources])
                    tokens[name].append(context.tokens)
                quiet[name] += [not graph.context(query).text for query in OFF_TOPIC]

    print(f"{'':22}{'all':>7}" + "".join(f"{f'cat {category}':>7}" for category in range(1, 5)))
    for row, scores in recalls.items():
        by_category = [mean(score for of, score in scores if of == category) for category in range(1, 5)]
        print(f"{row:22}{mean(score for _, score in scores):7.3f}" + "".join(f"{x:7.3f}" for x in by_category))
    print(f"{len(recalls['plain BM25'])} questions")
    for name in tokens:
        print(
            f"context, {name}: {mean(tokens[name]):.0f} of 2000 tokens used; "
            f"empty for {mean(quiet[name]):.0%} of off-topic questions"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
