"""Search and load over HTTP. Usage: serving.py LOCOMO.json [--know-do-graph COMMAND] [--seconds N]

The entries are LoCoMo's sentences dealt anew, and the queries are two or three words of their titles.
"""

import argparse
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

import httpx2
import locomo

import loregraph


def client_of(url: str) -> httpx2.Client:
    return httpx2.Client(base_url=url, trust_env=False, timeout=120)


@contextmanager
def running(command: list, **options: object) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, "--host", "127.0.0.1", "--port", str(port)], **quiet, **options) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def served(graph: Path, **settings: str):
    return running([sys.executable, "-m", "loregraph", "--graph", graph, "serve"], env=os.environ | settings)


def entries(sentences: list[str], count: int) -> list[dict]:
    chance = random.Random(1)
    titles = (
        f"{' '.join(re.findall('[A-Za-z]{4,}', ' '.join(chance.sample(sentences, 3)))[:5])} {n}" for n in range(count)
    )
    return [{"title": title, "content": " ".join(chance.sample(sentences, 5))} for title in titles]


def search_time(url: str, stored: list[dict]) -> float:
    chance, times = random.Random(2), []
    with client_of(url) as client:
        for entry in chance.sample(stored, min(320, len(stored))):
            query, start = " ".join(entry["title"].split()[: chance.randint(2, 3)]), time.perf_counter()
            client.get("/entries/search", params={"q": query, "limit": 10}).raise_for_status()
            times.append(1000 * (time.perf_counter() - start))
    return median(times[20:])


def ours(graph: Path, stored: list[dict]) -> None:
    with loregraph.open(graph) as opened:
        for entry in stored:
            opened.add(entry["content"], "skill", entry["title"])
        opened.embed()
    for name, settings in (("with", {}), ("without", {"LOREGRAPH_EMBEDDING_MODEL": "none"})):
        with served(graph, **settings) as url:
            print(f"Loregraph {name} vectors, {len(stored):,} entries: {search_time(url, stored):.1f} ms")


def theirs(command: str, folder: Path, stored: list[dict]) -> None:
    environment = os.environ | {"KDG_DB_PATH": str(folder / "theirs.db")}
    with running([command, "serve"], env=environment, cwd=folder) as url, client_of(url) as client:
        for entry in stored:
            client.post("/entries/", json=entry).raise_for_status()
        print(f"know-do-graph, {len(stored):,} entries: {search_time(url, stored):.1f} ms")


def load(graph: Path, seconds: float) -> None:
    def one(number: int) -> Counter:
        seen, end = Counter(), time.monotonic() + seconds
        with client_of(url) as client:
            while time.monotonic() < end:
                made = client.post("/entries/", json={"title": f"Load {number} {seen['made']}", "tags": ["load"]})
                said = client.post(f"/entries/{made.json().get('id')}/feedback", json={"verdict": "works"})
                found = client.get("/entries/search", params={"q": "painting with friends"})
                seen.update([made.status_code, said.status_code, found.status_code, "made"])
        return seen

    with served(graph) as url, ThreadPoolExecutor(16) as clients:
        seen = sum(clients.map(one, range(16)), Counter())
    with loregraph.open(graph) as opened:
        kept = len(list(opened.nodes(tags=["load"]))), len(list(opened.nodes(["feedback"])))
    print(f"16 clients for {seconds:.0f} s: {dict(seen)}; entries and reports kept: {kept}")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--know-do-graph", metavar="COMMAND")
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000, 20_000])
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    texts = (message["content"] for sample in locomo.load(arguments.locomo) for message in sample.messages)
    sentences = [sentence for text in texts for sentence in re.split(r"(?<=[.!?]) +", text)]
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.know_do_graph:
            theirs(arguments.know_do_graph, Path(scratch), entries(sentences, arguments.sizes[0]))
        for size in arguments.sizes:
            ours(Path(scratch, f"{size}.db"), entries(sentences, size))
        load(Path(scratch, f"{arguments.sizes[0]}.db"), arguments.seconds)


if __name__ == "__main__":
    main()
