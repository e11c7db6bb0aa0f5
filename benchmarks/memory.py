"""The prompt hook, a growing transcript and a large export. Usage: memory.py LOCOMO.json [--export-mb N]"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import locomo
from scale import write_turns

import loregraph

COMMAND = str(Path(sys.executable).with_name("loregraph"))


def timed(*command: str, given: object = None) -> tuple[float, bytes]:
    start = time.perf_counter()
    done = subprocess.run(command, input=json.dumps(given).encode(), capture_output=True, check=True)
    return 1000 * (time.perf_counter() - start), done.stdout


def prompt_hook(samples: list[locomo.Sample]) -> None:
    write_turns(samples, Path("turns"), 20_000)
    with loregraph.open() as graph:
        graph.ingest("turns", embed=False)
        bare, hooks, answered, before = [], [], 0, graph.stats().kinds["turn"]
        for question in random.Random(1).sample([q.text for sample in samples for q in sample.questions], 51):
            bare.append(timed(sys.executable, "-c", "pass")[0])
            taken, answer = timed(
                COMMAND, "hook", given={"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": question}
            )
            hooks.append(taken)
            answered += bool(answer)
        stored = graph.stats().kinds["turn"] - before
    print(
        f"prompt hook on 20,000 turns: {median(hooks):.0f} ms, {median(hooks) / median(bare):.1f} times python -c pass"
    )
    print(f"  of 51 prompts, {stored} were stored and {answered} got context")


def transcript(texts: list[str]) -> None:
    def rows(first: int, count: int) -> str:
        said = (
            {
                "type": "user",
                "sessionId": "long",
                "uuid": f"u{n}",
                "message": {"content": texts[n % len(texts)]},
                "padding": "x" * 5000,
            }
            for n in range(first, first + count)
        )
        return "".join(json.dumps(row) + "\n" for row in said)

    with loregraph.open("transcript.db") as graph:
        for name, first, count in (("a first reading", 0, 20_000), ("one more turn", 20_000, 1)):
            with open("long.jsonl", "a", encoding="utf-8") as file:
                file.write(rows(first, count))
            start = time.perf_counter()
            graph.ingest("long.jsonl", embed=False)
            seconds = time.perf_counter() - start
            print(f"transcript of {os.path.getsize('long.jsonl') / 1e6:.0f} MB, {name}: {seconds:.3f} s")


def export(texts: list[str], megabytes: int) -> None:
    """In ChatGPT's layout, with short questions, long answers, and the metadata that makes up much of a real one."""
    chance = random.Random(1)
    with open("conversations.json", "w", encoding="utf-8") as file:
        while file.tell() < megabytes * 1e6:
            mapping = {}
            for n in range(20):
                content = {"content_type": "text", "parts": [" ".join(chance.sample(texts, 8 if n % 2 else 1))]}
                message = {
                    "author": {"role": "assistant" if n % 2 else "user"},
                    "content": content,
                    "create_time": 1.7e9 + file.tell(),
                }
                mapping[str(n)] = {"parent": str(n - 1), "message": message | {"metadata": {"citations": "x" * 3000}}}
            file.write(
                ("," if file.tell() else "[")
                + json.dumps({"id": f"c{file.tell()}", "current_node": "19", "mapping": mapping})
            )
        file.write("]")
    start = time.perf_counter()
    process = subprocess.Popen(
        [COMMAND, "--graph", "export.db", "ingest", "conversations.json", "--no-embed"], stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    print(f"export of {megabytes} MB: {seconds:.0f} s, peak {usage.ru_maxrss / 1024:.0f} MB, exit {status}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--export-mb", type=int, default=500)
    arguments = parser.parse_args()
    samples = list(locomo.load(arguments.locomo))
    texts = [message["content"] for sample in samples for message in sample.messages]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["LOREGRAPH_HOME"] = os.path.join(scratch, "home")
        export(texts, arguments.export_mb)  # first, because a child's peak memory starts from its parent's
        prompt_hook(samples)
        transcript(texts)


if __name__ == "__main__":
    main()
