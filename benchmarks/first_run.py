"""How long `loregraph setup` takes in a real repository with real past conversations.

Usage: first_run.py WORK REPOSITORIES [--runs N]

The repository is entireio/cli, and the conversations are the last 50 that it had published by then, each at its
greatest length. Each run has a new clone, a new home folder and no graph. Vectors follow in the background, so the
runs are made without a model. The baseline is the time that Python takes to parse the same transcripts as JSON.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from prompt_set import CODE, REPOSITORY, TRANSCRIPTS
from sources import Sources

CONVERSATIONS = 50


def transcripts(sources: Sources) -> list[tuple[str, str]]:
    """Returns the id and the text of each."""
    absent = set(sources.git(REPOSITORY, "rev-list", "--objects", "--missing=print", "--no-walk", TRANSCRIPTS).split())
    latest: dict[str, tuple[str, str]] = {}
    for entry in sources.git(REPOSITORY, "ls-tree", "-r", TRANSCRIPTS).splitlines():
        _, _, blob, path = entry.split()
        if path.endswith("/full.jsonl") and f"?{blob}" not in absent:
            metadata = f"{TRANSCRIPTS}:{Path(path).with_name('metadata.json')}"
            about = json.loads(sources.git(REPOSITORY, "show", metadata))
            session = about["session_id"]
            latest[session] = max(latest.get(session, ("", "")), (about["created_at"], blob))
    newest = sorted(latest, key=latest.__getitem__, reverse=True)
    texts = ((session, sources.git(REPOSITORY, "show", latest[session][1])) for session in newest)
    of_claude_code = (pair for pair in texts if '"sessionId"' in pair[1] and '"parentUuid"' in pair[1])
    return [pair for _, pair in zip(range(CONVERSATIONS), of_claude_code, strict=False)]


def timed_runs(sources: Sources, conversations: list[tuple[str, str]], scratch: Path) -> Iterator[float]:
    """Yields the seconds of a first run, and of a second."""
    project, person = scratch / "project", scratch / "person"
    sources.switch(REPOSITORY, CODE, project)
    kept = person / ".claude" / "projects" / re.sub("[^A-Za-z0-9]", "-", str(project))
    kept.mkdir(parents=True)
    for session, text in conversations:
        moved = re.sub(r'"cwd":\s*"[^"]*"', lambda _: f'"cwd":{json.dumps(str(project))}', text)
        (kept / f"{session}.jsonl").write_text(moved, encoding="utf-8")
    path = os.pathsep.join([str(Path(sys.executable).parent), str(Path(shutil.which("git") or "").parent)])
    environment = {"HOME": str(person), "PATH": path, "LOREGRAPH_EMBEDDING_MODEL": "none"}
    for _ in range(2):
        start = time.perf_counter()
        command = ["loregraph", "setup", "--yes", "--host", "claude-code"]
        subprocess.run(command, cwd=project, env=environment, check=True, capture_output=True)
        yield time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("work", type=Path)
    parser.add_argument("repositories", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    sources = Sources(arguments.work, arguments.repositories)
    conversations = transcripts(sources)
    counts = sources.git(REPOSITORY, "grep", "-I", "-c", "", CODE, "--", "*.go").splitlines()
    lines = sum(int(count.rpartition(":")[2]) for count in counts)
    megabytes = sum(len(text.encode()) for _, text in conversations) / 1e6
    print(f"{lines:,} lines of Go; {len(conversations)} conversations in {megabytes:.0f} MB")
    for _ in range(arguments.runs):
        start = time.perf_counter()
        rows = sum(bool(json.loads(row)) for _, text in conversations for row in text.split("\n") if row)
        parsing = time.perf_counter() - start
        with tempfile.TemporaryDirectory() as scratch:
            first, second = timed_runs(sources, conversations, Path(scratch).resolve())
        print(f"setup {first:.1f} s, again {second:.1f} s; parsing the {rows:,} rows {parsing:.1f} s", flush=True)


if __name__ == "__main__":
    main()
