"""Whether two servers lose a write when one is killed and the database crashes. Usage: team.py [--writes N]

It starts a PostgreSQL of its own with scripts/postgres. A client that gets no answer asks the other server, with the
same idempotency key.
"""

import argparse
import re
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import httpx2

import loregraph

SCRIPT = Path(__file__).parent.parent / "scripts/postgres"
CLIENTS = 32


def start_server(url: str, stack: ExitStack) -> tuple[subprocess.Popen, str]:
    command = [sys.executable, "-m", "loregraph", "--graph", url, "serve", "--port", "0"]
    process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
    stack.callback(process.terminate)
    address = re.search(r"http://\S+", process.stderr.readline())[0]
    threading.Thread(target=lambda: sys.stderr.writelines(process.stderr), daemon=True).start()
    return process, address


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writes", type=int, default=10_000)
    writes = parser.parse_args().writes
    said = dict(re.findall(r"TEST_POSTGRES_(\w+)=(.*)", subprocess.check_output([SCRIPT, "start"], text=True)))
    acknowledged, answers, seconds = {}, [], []

    def client(number: int) -> None:
        turn = number
        with httpx2.Client(trust_env=False, timeout=120) as http:
            for n in range(number, writes, CLIENTS):
                note, start = {"body": f"Write number {n}.", "idempotency_key": str(n)}, time.perf_counter()
                while n not in acknowledged:
                    try:
                        answers.append((answer := http.post(f"{servers[turn % 2][1]}/api/add", json=note)).status_code)
                    except httpx2.TransportError:
                        answers.append("no answer")
                        turn += 1
                        continue
                    if answer.status_code != 503:
                        acknowledged[n] = answer.raise_for_status().json()["id"]
                seconds.append(time.perf_counter() - start)

    def once(share: float) -> None:
        while len(acknowledged) < share * writes and not all(one.done() for one in clients):
            time.sleep(0.01)

    with ExitStack() as stack:
        stack.callback(subprocess.run, [SCRIPT, "stop", said["FOLDER"]], check=True)
        servers, start = [start_server(said["URL"], stack) for _ in range(2)], time.perf_counter()
        clients = [stack.enter_context(ThreadPoolExecutor(1)).submit(client, n) for n in range(CLIENTS)]
        for share in (0.3, 0.7):
            once(share)
            for command in ("crash", "resume"):
                subprocess.run([SCRIPT, command, said["FOLDER"]], check=True)
            if share < 0.5:
                once(0.5)
                servers[0][0].kill()
        for one in clients:
            one.result()
        print(f"{len(acknowledged):,} writes in {time.perf_counter() - start:.0f} s: {dict(Counter(answers))}")
        print(f"a write took {1000 * median(seconds):.0f} ms (median), and at most {max(seconds):.1f} s")
        with loregraph.open(said["URL"]) as graph:
            stored = {node.id: node.body for node in graph.nodes()}
            lost = sum(stored.get(id) != f"Write number {n}." for n, id in acknowledged.items())
            print(f"lost: {lost}; stored twice: {len(stored) - len(set(stored.values()))}; sound: {graph.doctor().ok}")


if __name__ == "__main__":
    main()
