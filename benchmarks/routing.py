"""The router on ToolE, and its speed. Usage: routing.py TOOLE_FOLDER

The folder has plugin_des.json, queries.csv and no-tool-needed.json.
"""

import csv
import json
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from bm25 import PlainBM25
from scale import timed

import loregraph

USES, DRAWS, MANY = 5, 3, 10_000


def ingest(graph: loregraph.Graph, folder: Path, servers: dict[str, dict[str, str]]) -> None:
    for server, tools in servers.items():
        listed = [{"name": name, "description": text} for name, text in tools.items()]
        (folder / f"{server}.json").write_text(json.dumps({"server": server, "tools": listed}))
    graph.ingest(folder)


def ranks(found: list[list[str]], queries: list[tuple[str, str]]) -> str:
    pairs = list(zip(found, (tool for _, tool in queries), strict=True))
    first, among = (mean(tool in names[:count] for names, tool in pairs) for count in (1, 5))
    return f"top-1 {first:.3f}, recall@5 {among:.3f}"


def measure(name: str, graph: loregraph.Graph, queries: list[tuple[str, str]], others: list[str]) -> None:
    routes = [graph.tools.route(query) for query, _ in queries]
    kept, refused = mean(r.needs_tools for r in routes), mean(not graph.tools.route(q).needs_tools for q in others)
    print(f"{name}: {ranks([[tool.title for tool in route.tools] for route in routes], queries)}; ", end="")
    print(f"kept {kept:.3f}, turned away {refused:.3f}; {dict(Counter(route.tier for route in routes))}", flush=True)


def accuracy(tools: dict[str, str], queries: list[tuple[str, str]], others: list[str]) -> None:
    baseline = PlainBM25({name: f"{name} {text}" for name, text in tools.items()})
    print(f"plain BM25: {ranks([baseline.top(query) for query, _ in queries], queries)}")
    for draw in range(-1, DRAWS + 1):
        by_tool = defaultdict(list)
        for query, tool in random.Random(draw).sample(queries, len(queries)):
            by_tool[tool].append(query)
        used = {(query, tool) for tool, asked in by_tool.items() for query in asked[:USES] if draw > 0}
        model = "none" if draw < 0 else None
        with tempfile.TemporaryDirectory() as folder, loregraph.open(":memory:", embedding_model=model) as graph:
            ingest(graph, Path(folder), {"plugins": tools})
            for query, tool in sorted(used):
                graph.tools.record(query, f"plugins/{tool}")
            name = "without vectors" if model else f"{USES} uses a tool, draw {draw}" if used else "descriptions"
            recorded = {query for query, _ in used}
            measure(name, graph, [pair for pair in queries if pair[0] not in recorded], others)


def speed(tools: dict[str, str], queries: list[str]) -> None:
    chance, texts = random.Random(1), list(tools.values())
    words = sorted({word.lower() for text in texts for word in text.split() if word.isalpha() and len(word) > 3})
    servers = {
        f"{chance.choice(words)[:4]}{n}-mcp": {
            "_".join(chance.sample(words, 3)): " ".join(chance.sample(texts, 2)) for _ in range(50)
        }
        for n in range(MANY // 50)
    }
    named = [(server, chance.choice(list(listed))) for server, listed in servers.items()]
    with tempfile.TemporaryDirectory() as folder, loregraph.open(Path(folder, "graph.db")) as graph:
        ingest(graph, Path(folder), servers)
        start = time.perf_counter()
        graph.tools.route(queries[0])
        print(f"{MANY:,} tools, the first route: {time.perf_counter() - start:.1f} s")
        for tier, requests in {
            "structural": ["thanks!", "ok, go ahead", "/review the last commit"] * 50,
            "lexical": [
                f"Can you {tool.replace('_', ' the ', 1).replace('_', ' for ')} on {server[:-4]}?"
                for server, tool in named
            ],
            "semantic": queries,
        }.items():
            timed(tier, graph.tools.route, [text for text in requests if graph.tools.route(text).tier == tier])


def main(folder: Path) -> None:
    tools, others = (json.loads((folder / name).read_bytes()) for name in ("plugin_des.json", "no-tool-needed.json"))
    with (folder / "queries.csv").open(encoding="utf-8", newline="") as file:
        queries = [(row["Query"], row["Tool"]) for row in csv.DictReader(file)]
    speed(tools, [query for query, _ in random.Random(1).sample(queries, 300)])
    accuracy(tools, queries, others)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
