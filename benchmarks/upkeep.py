"""A full upkeep of 100,000 nodes that are 70 days old, beside another writer. Usage: upkeep.py LOCOMO.json"""

import json
import multiprocessing
import random
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import locomo
import time_machine

import loregraph


def fill(graph: loregraph.Graph, folder: Path) -> None:
    """60,000 turns, 20,000 concepts in trees, 15,000 logs, and episodes with their parts."""
    samples = locomo.load(Path(sys.argv[1]))
    texts = [turn["content"] for sample in samples for turn in sample.messages]
    chance = random.Random(0)
    for talk in range(600):
        turns = [{"role": "user", "content": chance.choice(texts)} for _ in range(100)]
        (folder / f"{talk}.json").write_text(json.dumps({"id": f"talk {talk}", "messages": turns}))
    graph.ingest(folder, embed=False)
    lines = [f"<urn:c:{at}> a <urn:loregraph:schema:concept> ." for at in range(20_000)]
    lines += [
        f"<urn:c:{at}> <urn:loregraph:schema:broader> <urn:c:{at - chance.randint(1, at % 20)}> ."
        for at in range(20_000)
        if at % 20
    ]
    (file := folder / "concepts.ttl").write_text("\n".join(lines))
    graph.ontology.load(file)
    for _ in range(15_000):
        graph.add(chance.choice(texts), "log")
    while graph.stats().nodes < 100_000:
        for _ in range(500):
            graph.experience.finish(graph.experience.begin(chance.choice(texts)), chance.random())


def write_on(location: str, stop, longest) -> None:
    with loregraph.open(location, embedding_model="none") as graph:
        while not stop.wait(0.05):
            start = time.perf_counter()
            graph.add("Meanwhile.")
            longest.value = max(longest.value, time.perf_counter() - start)


def main() -> None:
    spawning = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        loregraph.open(location := f"{folder}/graph.db", embedding_model="none") as graph,
    ):
        with time_machine.travel(timedelta(days=-70)):
            fill(graph, Path(folder))
        stats, stop, longest = graph.stats(), spawning.Event(), spawning.Value("d")
        (writer := spawning.Process(target=write_on, args=(location, stop, longest))).start()
        print(f"{stats.nodes:,} nodes, {stats.edges:,} edges")
        for name in ("first", "second"):
            jobs = graph.upkeep.run().jobs
            parts = ", ".join(
                f"{job.name} {job.seconds:.1f} s ({job.error or job.changed})" for job in jobs if job.seconds > 0.1
            )
            print(f"{name} run: {sum(job.seconds for job in jobs):.1f} s: {parts}")
        stop.set()
        writer.join()
        print(f"the other writer's longest write: {longest.value:.2f} s")


if __name__ == "__main__":
    main()
