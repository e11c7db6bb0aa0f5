"""The cost of indexing a Python project. Usage: indexing.py FOLDER [--edit PATH ... | --vectors]

It works on a copy of the folder's `.py` files. Each ingest is the command in a fresh process, without vectors, and its
CPU time includes that of its workers. The baseline parses the same files with tree-sitter and does nothing else.

With --vectors it compares `ingest` with `ingest --no-embed` instead, on all files of the folder itself.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import mean, median, quantiles

import tree_sitter_python
from tree_sitter import Language, Parser

import loregraph
from loregraph.engine.jobs.leases import leased
from loregraph.engine.jobs.runner import EMBED
from loregraph.graph import engine_of

SETTLING = 2.1  # seconds after which a file's times are trusted


def bare_parse(files: list[Path]) -> float:
    parser, start = Parser(Language(tree_sitter_python.language())), time.process_time()
    for file in files:
        parser.parse(file.read_bytes())
    return time.process_time() - start


def resident(pid: int) -> int:
    """The bytes of a process and its children, as Linux reports them."""
    try:
        children = [
            int(c) for task in Path(f"/proc/{pid}/task").iterdir() for c in (task / "children").read_text().split()
        ]
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(resident, children))


def ingest(folder: Path, graph: Path, option: str = "--no-embed") -> tuple[float, float, int]:
    """CPU seconds, seconds on the clock, and the most memory that all of its processes held at once."""
    command = [sys.executable, "-P", "-m", "loregraph", "--graph", graph, "ingest", option, folder]
    start, peak, ended = time.perf_counter(), [0], threading.Event()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def watch() -> None:
        while not ended.wait(0.05):
            peak.append(resident(process.pid))

    threading.Thread(target=watch).start()
    _, process.returncode, usage = os.wait4(process.pid, 0)
    ended.set()
    assert process.returncode == 0
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, max(*peak, usage.ru_maxrss * 1024)


def report(name: str, files: list[Path], runs: Iterable[tuple[float, float, int]]) -> None:
    """The baseline is taken before and after each run, since a shared machine's speed wanders."""
    parses, done = [bare_parse(files)], []
    for run in runs:
        done.append(run)
        parses += [bare_parse(files), bare_parse(files)]
    cpu, clock, memory = (mean(run[at] for run in done) for at in range(3))
    figures = f"{cpu:.2f} s of CPU against {mean(parses):.2f}; {clock:.2f} s on the clock, {memory / 1e6:.0f} MB"
    print(f"{name}: {cpu / mean(parses):.2f} times, {figures}")


def edited(folder: Path, graph: Path, file: Path, number: int) -> tuple[float, float, int]:
    """A line at the top moves every symbol, and a function at the end adds a name."""
    file.write_bytes(b"# %d\n%s\n\ndef added_%d():\n    return %d\n" % (number, file.read_bytes(), number, number))
    return ingest(folder, graph)


def impacts(graph: Path) -> None:
    with loregraph.open(graph) as opened:
        symbols, times = list(opened.nodes(["symbol"])), []
        central = [ranked.node for ranked in opened.code.map(limit=50).central]
        for symbol in [*random.Random(1).sample(symbols, min(250, len(symbols))), *central]:
            start = time.perf_counter()
            opened.code.impact(symbol)
            times.append(1000 * (time.perf_counter() - start))
    print(
        f"impact: median {median(times):.1f} ms, 95th centile {quantiles(times, n=20)[-1]:.0f}, most {max(times):.0f}"
    )


def cost_of_vectors(folder: Path, scratch: Path, runs: int) -> None:
    """The vectors that the command leaves to the background are held back, and then made and timed here."""
    cpu: dict[str, list[float]] = {"--no-embed": [], "--embed": []}
    for run in range(runs):
        for option, times in cpu.items():
            with loregraph.open(file := scratch / f"graph{option}{run}.db") as graph, leased(engine_of(graph), EMBED):
                times.append(ingest(folder, file, option)[0])
    without, with_vectors = map(median, cpu.values())
    print(f"vectors: {with_vectors / without:.2f} times, {with_vectors:.1f} s of CPU against {without:.1f}", flush=True)
    with loregraph.open(file) as graph:
        stats, start = graph.stats(), time.process_time()
        print(f"{stats.passages:,} passages, {stats.pending_vectors:,} without a vector", flush=True)
        print(f"afterwards: {graph.embed().embedded:,} passages in {time.process_time() - start:.0f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--edit", nargs="*", default=[], help="Files to change besides a random five.")
    parser.add_argument("--vectors", action="store_true", help="Measure what vectors add to a full ingest.")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.vectors:
            cost_of_vectors(arguments.folder, Path(scratch), arguments.runs)
            return
        folder, graph = Path(scratch, "code"), Path(scratch, "graph0.db")
        for file in arguments.folder.rglob("*.py"):
            (copy := folder / file.relative_to(arguments.folder)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
        files = sorted(folder.rglob("*.py"))
        time.sleep(SETTLING)
        report("full", files, (ingest(folder, Path(scratch, f"graph{run}.db")) for run in range(arguments.runs)))
        report("no change", files, (ingest(folder, graph) for _ in range(5)))
        report("one file", files, (edited(folder, graph, file, 0) for file in random.Random(1).sample(files, 5)))
        for path in arguments.edit:
            report(path, files, (edited(folder, graph, folder / path, number) for number in range(1, 4)))
        impacts(graph)


if __name__ == "__main__":
    main()
