"""The cost of servers and worktrees on one repository. Usage: following.py REPOSITORY [OLDER_COMMIT]

It works on a clone, without vectors. Real `mcp --refresh` servers follow a switch to the older commit and back, and the
graph is then compared with a fresh ingest. The baseline for five servers is one, and for a worktree, the first ingest.
The installed server's start is measured beside a bare import of the SDK.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import loregraph
from loregraph.hosts.settings import Wiring, server_arguments

COMMAND = [sys.executable, "-P", "-m", "loregraph"]
QUIET_SECONDS = 4
IDLE_CPU_SECONDS = 0.1  # of a server in that time
STARTS = 9
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
LISTING = [
    {"id": 1, "method": "initialize", "params": HELLO},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
]
CALL = {"id": 3, "method": "tools/call", "params": {"name": "context", "arguments": {"query": "how is it tested?"}}}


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


def cpu_of(servers: list[subprocess.Popen[bytes]]) -> float:
    """The CPU seconds of the servers and their finished children, as Linux reports them."""
    fields = (Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()[11:15] for server in servers)
    return sum(int(ticks) for four in fields for ticks in four) / os.sysconf("SC_CLK_TCK")


def until_answered(command: list[str], messages: list[dict]) -> tuple[float, float]:
    """The CPU and wall seconds from a program's start until it has answered each request with a line."""
    began = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for message in messages:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            if "id" in message:
                assert b"result" in server.stdout.readline()
        spent = cpu_of([server]), time.perf_counter() - began
        server.kill()
    return spent


def starts() -> None:
    installed = [*COMMAND, *server_arguments([], Wiring(["loregraph"]))]
    sdk = [sys.executable, "-u", "-c", "import mcp.server.stdio; input(); print('result'); input()"]
    cases = {
        "a bare import of the SDK": (sdk, LISTING[:1]),
        "the tools are listed": (installed, LISTING),
        "the tools are listed, with two more toolsets": ([*installed, "--toolsets", "findings,skills"], LISTING),
        "a first call is answered": (installed, [*LISTING, CALL]),
    }
    rounds = [[until_answered(*case) for case in cases.values()] for _ in range(STARTS)]
    for name, times in zip(cases, zip(*rounds, strict=True), strict=True):
        cpu, wall = map(median, zip(*times, strict=True))
        print(f"{name}: {cpu:.2f} s of CPU, {wall:.2f} s")


def cpu_once_idle(servers: list[subprocess.Popen[bytes]]) -> float:
    while True:
        before = cpu_of(servers)
        time.sleep(QUIET_SECONDS)
        if cpu_of(servers) - before < IDLE_CPU_SECONDS * len(servers):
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
    parser.add_argument("older", nargs="?")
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
        starts()
        for count in (1, 5) if arguments.older else ():
            follow(count, arguments.older)


if __name__ == "__main__":
    main()
