"""Search and store among many findings. Usage: findings.py LOCOMO.json [--findings N] [--keep FILE]

The findings are LoCoMo's sentences dealt anew, and the queries are its questions.
"""

import argparse
import json
import random
import re
import sqlite3
import tempfile
from pathlib import Path
from statistics import median

import locomo
from scale import timed

import loregraph
from loregraph.language.tokens import count_tokens
from loregraph.model.plain import plain

TYPES = ("bug_found", "insight", "learning", "note", "observation", "pattern")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--findings", type=int, default=50_000)
    parser.add_argument("--keep", type=Path, help="build the graph in this file, or use the one that is there")
    arguments = parser.parse_args()
    samples, chance = list(locomo.load(arguments.locomo)), random.Random(1)
    texts = (message["content"].strip() for sample in samples for message in sample.messages)
    sentences = [sentence for text in texts for sentence in re.split(r"(?<=[.!?])\s+", text) if len(sentence) > 20]
    questions = chance.sample([question.text for sample in samples for question in sample.questions], 300)

    def words(count: int) -> str:
        return " ".join(chance.sample(sentences, count))

    def tags() -> list[str]:
        return [f"topic-{int(chance.paretovariate(0.7)) % 500}" for _ in range(2)]

    with tempfile.TemporaryDirectory() as scratch, loregraph.open(arguments.keep or Path(scratch, "graph.db")) as graph:
        for _ in range(graph.stats().nodes, arguments.findings):
            summary = words(2)
            graph.add(f"{summary}\n\n{words(3)}", "finding", summary, tags(), props={"type": chance.choice(TYPES)})
        graph.embed()
        findings = graph.findings
        timed("lean search", findings.search, questions)
        answers = [findings.search(question) for question in questions]
        sizes = [count_tokens(json.dumps(plain(answer), ensure_ascii=False)) for answer in answers]
        whole = sum(len(answer.findings + answer.more) == 10 for answer in answers)
        print(
            f"  {median(sizes):.0f} tokens (median), at most {max(sizes)}; {whole} of {len(answers)} have ten results"
        )
        timed("with a tag and a type", lambda query: findings.search(query, tags=tags()[:1], type="insight"), questions)
        timed("listing by filters", lambda _: findings.search(tags=tags()[:1], status="open"), questions)
        timed("store", lambda _: findings.store(words(2), tags=tags(), details=words(3)), questions)
        index = sqlite3.connect(":memory:")
        index.execute("CREATE VIRTUAL TABLE findings USING fts5 (body, tokenize = porter)")
        index.executemany("INSERT INTO findings VALUES (?)", ((node.body,) for node in graph.nodes()))

    def ask(query: str) -> None:
        terms = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        index.execute("SELECT body FROM findings WHERE findings MATCH ? ORDER BY rank LIMIT 10", (terms,)).fetchall()

    timed("baseline, plain FTS5", ask, questions[:100])


if __name__ == "__main__":
    main()
