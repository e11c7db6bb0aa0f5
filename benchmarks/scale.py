"""Ingest and search of a large graph.

Usage: scale.py LOCOMO.json [--turns N] [--synthetic] [--keep FOLDER] [--postgres URL]

The turns are LoCoMo's sentences, dealt anew, so words are as common as in real talk and the questions are real
ones. Each stage runs in a process of its own, so that its memory is its own.
"""

import argparse
import json
import multiprocessing
import os
import random
import re
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median, quantiles

import locomo
import numpy as np

import loregraph
from loregraph.graph import engine_of

TURNS_PER_FILE, DIMENSIONS = 100, 384


def write_turns(samples: list[locomo.Sample], folder: Path, turns: int) -> None:
    chance = random.Random(1)
    talks = [
        (
            sorted({m["name"] for m in s.messages}),
            [part for m in s.messages for part in re.split(r"(?<=[.!?]) +", m["content"].strip())],
        )
        for s in samples
    ]
    folder.mkdir(parents=True, exist_ok=True)
    for file in range(turns // TURNS_PER_FILE):
        names, sentences = chance.choice(talks)
        day = datetime(2022, 1, 1, tzinfo=UTC) + timedelta(days=730 * file * TURNS_PER_FILE / turns)
        messages = [
            {
                "role": "user",
                "name": names[n % 2],
                "timestamp": day.isoformat(),
                "content": " ".join(chance.sample(sentences, chance.randint(1, 5))),
            }
            for n in range(TURNS_PER_FILE)
        ]
        (folder / f"{file:05}.json").write_text(json.dumps(messages), encoding="utf-8")


def megabytes() -> str:
    return f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"


def ingest(folder: Path, location: str) -> None:
    with loregraph.open(location) as graph:
        start = time.perf_counter()
        rate = graph.ingest(folder / "turns", embed=False).pending_vectors / (time.perf_counter() - start)
        print(f"ingest without vectors: {rate:,.0f} turns/s, {megabytes()}")
        start = time.perf_counter()
        graph.ingest(folder / "turns", embed=False)
        print(f"ingest with no change: {time.perf_counter() - start:.2f} s")


def embed(_: Path, location: str) -> None:
    with loregraph.open(location) as graph:
        start, cpu = time.perf_counter(), time.process_time()
        done = graph.embed().embedded
        seconds = time.perf_counter() - start
        busy = (time.process_time() - cpu) / seconds
        print(f"embedding: {done / seconds:,.0f} turns/s on {busy:.2f} of {os.cpu_count()} cores, {megabytes()}")


def invent_vectors(_: Path, location: str) -> None:
    """Random ones, in the real model's name. A search of them costs the same, and finds less."""
    with loregraph.open(location) as graph:
        engine, chance, before = engine_of(graph), np.random.default_rng(1), None
        engine.embedding.embed(fill=False)
        space = engine.embedding._model.record(engine.store, wait=True)
        while True:
            with engine.store.write() as tx:
                if not (ids := tx.vectors.pending(space.id, tx.passages.lanes(), before, 20_000)):
                    return
                vectors, before = chance.standard_normal((len(ids), DIMENSIONS), np.float32), min(ids)
                tx.vectors.put(space.id, ids, vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def timed(name: str, call, questions: list[str]) -> None:
    for question in questions[:20]:
        call(question)
    times = []
    for question in questions:
        start = time.perf_counter()
        call(question)
        times.append(1000 * (time.perf_counter() - start))
    print(f"{name}: median {median(times):,.1f} ms, 95th percentile {quantiles(times, n=20)[-1]:,.1f} ms")


def copy(folder: Path, url: str) -> None:
    with loregraph.open(folder / "graph.db") as graph:
        start = time.perf_counter()
        graph.copy(url, replace=True)
        print(f"copy to PostgreSQL, verified and indexed: {time.perf_counter() - start:.0f} s")


def agreement(folder: Path, url: str, questions: list[str]) -> None:
    with loregraph.open(folder / "graph.db") as file, loregraph.open(url) as database:
        hits = [
            [{hit.node.id for hit in graph.search(query).hits} for graph in (file, database)] for query in questions
        ]
    print(f"hits that both stores give: {sum(len(a & b) for a, b in hits) / sum(len(a) for a, _ in hits):.1%}")


def search(_: Path, location: str, questions: list[str]) -> None:
    print(f"in {'PostgreSQL' if '://' in location else 'SQLite'}:")
    with loregraph.open(location) as graph:
        if warnings := graph.search(questions[0]).warnings:
            sys.exit(warnings[0])
        timed("warm hybrid search", lambda query: graph.search(query, kinds=["turn"]), questions)
        timed("warm keyword search", lambda query: graph.search(query, kinds=["turn"], recipe="keyword"), questions)
        timed("warm context", graph.context, questions)
        print(f"searching: {megabytes()}; the store has {graph.stats().bytes / 1e6:.0f} MB")


def plain_index(folder: Path, questions: list[str]) -> None:
    """The baseline: SQLite's own full-text search over the same turns."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE turns USING fts5 (content, tokenize = porter)")
    for file in (folder / "turns").iterdir():
        db.executemany("INSERT INTO turns VALUES (:content)", json.loads(file.read_bytes()))

    def ask(query: str) -> None:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        db.execute("SELECT content FROM turns WHERE turns MATCH ? ORDER BY rank LIMIT 10", (words,)).fetchall()

    timed("baseline, plain FTS5", ask, questions[:100])


def start_up(folder: Path, questions: list[str]) -> None:
    with loregraph.open(folder / "graph.db") as graph:
        id = next(graph.nodes(["turn"])).id
    command = [str(Path(sys.executable).with_name("loregraph")), "--graph", str(folder / "graph.db")]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    times = {"python -c pass": [], "get": [], "search": []}
    for question in questions[:21]:
        runs = ([sys.executable, "-c", "pass"], [*command, "get", id], [*command, "search", question])
        for taken, arguments in zip(times.values(), runs, strict=True):
            start = time.perf_counter()
            subprocess.run(arguments, check=True, capture_output=True, env=environment)
            taken.append(1000 * (time.perf_counter() - start))
    bare = median(times["python -c pass"])
    for name, taken in times.items():
        print(f"fresh process, {name}: {median(taken):.0f} ms, {median(taken) / bare:.1f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--turns", type=int, default=100_000)
    parser.add_argument("--synthetic", action="store_true", help="random vectors, which are quick to make")
    parser.add_argument("--keep", type=Path, help="build the graph in this folder, or use the one that is there")
    parser.add_argument("--postgres", metavar="URL", help="also copy it over this graph, and search there")
    arguments = parser.parse_args()
    samples = list(locomo.load(arguments.locomo))
    questions = random.Random(1).sample([question.text for sample in samples for question in sample.questions], 300)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        file, url = str(folder / "graph.db"), arguments.postgres
        stages = [(search, file, questions), (plain_index, questions), (start_up, questions)]
        if url:
            stages += [(copy, url), (search, url, questions), (agreement, url, questions)]
        if not os.path.exists(file):
            write_turns(samples, folder / "turns", arguments.turns)
            stages = [(ingest, file), (invent_vectors if arguments.synthetic else embed, file), *stages]
        for stage, *more in stages:
            process = multiprocessing.get_context("spawn").Process(target=stage, args=(folder, *more))
            process.start()
            process.join()
            if process.exitcode:
                sys.exit(process.exitcode)


if __name__ == "__main__":
    main()
