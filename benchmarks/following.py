"""The cost of several servers and worktrees on one repository. Usage: following.py REPOSITORY OLDER_COMMIT

It works on a clone, without vectors. Real `mcp --refresh` servers follow a switch to the older commit and back, and the
graph is then compared with a fresh ingest. The baseline for five servers is one, and for a worktree, the first ingest.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import loregraph

COMMAND = [sys.executable, "-P", "-m", "loregraph"]
QUIET_SECONDS = 4
IDLE_CPU_SECONDS = 0.1  # of a server in that time


def git(*arguments: str) -> None:
    subprocess.run(["git", *arguments], check=True, capture_output=True)


def ingest(folder: Path) -> float:
    """CPU seconds."""
    process = subprocess.Popen(
        [*COMMAND, "ingest", "."], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0
    return usage.ru_utime + usage.ru_stime


def cpu_once_idle(servers: list[subprocess.Popen[bytes]]) -> float:
    """The CPU seconds of the servers and their finished children, as Linux reports them."""

    def used() -> float:
        fields = (Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()[11:15] for server in servers)
        return sum(int(ticks) for four in fields for ticks in four) / os.sysconf("SC_CLK_TCK")

    while True:
        before = used()
        time.sleep(QUIET_SECONDS)
        if used() - before < IDLE_CPU_SECONDS * len(servers):
            return before


def contents(graph: loregraph.Graph) -> set[str]:
    nodes = {f"{node.id} {node.digest} {node.body}" for node in graph.nodes(["code", "article"])}
    return nodes | {f"{edge.id} {edge.props}" for edge in graph.edges(["calls", "references", "imports"])}


def differences() -> int:
    with loregraph.open() as graph, loregraph.open(":memory:") as fresh:
        fresh.ingest(".")
        return len(contents(graph) ^ contents(fresh))


def follow(count: int, older: str) -> None:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    servers = [subprocess.Popen([*COMMAND, "mcp", "--refresh"], **pipes) for _ in range(count)]
    try:
        start = cpu_once_idle(servers)
        git("checkout", older)
        spent = cpu_once_idle(servers) - start
        for pause in (0.3, 0.6, 1.0, 1.5, 0):
            git("checkout", "-")
            time.sleep(pause)
        cpu_once_idle(servers)
    finally:
        for server in servers:
            server.communicate()
    ingest(Path.cwd())
    print(f"{count} servers: {spent:.1f} s of CPU for a switch; {differences()} wrong nodes and edges after five more")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("older")
    arguments = parser.parse_args()
    os.environ["LOREGRAPH_EMBEDDING_MODEL"] = "none"
    with tempfile.TemporaryDirectory() as scratch:
        clone, linked = Path(scratch, "clone"), Path(scratch, "linked")
        git("clone", arguments.repository, str(clone))
        os.chdir(clone)
        first = ingest(clone)
        with loregraph.open() as graph:
            size = graph.stats().bytes
            git("worktree", "add", "--detach", str(linked))
            second = ingest(linked)
            print(f"first ingest: {first:.1f} s of CPU, {size / 1e6:.1f} MB")
            print(f"a new worktree: {second:.1f} s of CPU, {(graph.stats().bytes - size) / 1e6:.2f} MB more")
        git("worktree", "remove", str(linked))
        for count in (1, 5):
            follow(count, arguments.older)


if __name__ == "__main__":
    main()
