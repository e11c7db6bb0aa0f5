"""The published conversations of two projects, prepared once for replaying and kept in the work folder."""

import argparse
import json
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import prompt_set
from corpus import Part
from replay_events import Row, events_in, host_of
from sources import Sources

CHECKOUT = "/@checkout"
"""Stands for the project's folder in what is kept."""


class Project(NamedTuple):
    repository: str
    transcripts: str
    code: str
    """With `transcripts`, the last commits of its two branches."""
    split: float
    """The conversations that began before this time are the part to fit."""

    @property
    def name(self) -> str:
        return Path(self.repository).name

    def part_at(self, time: float) -> Part:
        return "fit" if time < self.split else "report"


PROJECTS = {
    "cli": Project(
        prompt_set.REPOSITORY, prompt_set.TRANSCRIPTS, prompt_set.CODE, datetime(2026, 2, 4, tzinfo=UTC).timestamp()
    ),
    "agentv": Project(
        "EntityProcess/agentv",
        "47dca0eea369e545808f72dd9473c846f66dd79f",
        "58f316ca24e3abcdd253efafbc240882f39dc5b0",
        0,
    ),
}


class Conversation(NamedTuple):
    id: str
    host: str
    started: float
    origin: str
    """Its own id, or that of the conversation which it was forked from."""
    edited: list[str]


class Step(NamedTuple):
    time: float
    written: int
    """How many characters the transcript has by then."""
    branch: str
    fields: Row
    error: str


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("work", type=Path, help="where the conversations, the graphs and the observations are kept")
    parser.add_argument("repositories", type=Path, help="a folder of git clones, as OWNER/NAME")
    return parser


def folder_of(project: Project, sources: Sources) -> Path:
    """Has each conversation's transcript as ID.jsonl, and its steps as ID.steps."""
    return sources.work / "sources" / f"replay-{project.name}"


def conversations(project: Project, sources: Sources) -> list[Conversation]:
    """The oldest first."""
    index = folder_of(project, sources) / "index.json"
    if not index.exists():
        index.parent.mkdir(parents=True, exist_ok=True)
        index.write_text(json.dumps(list(_prepare(project, sources))), encoding="utf-8")
    return sorted((Conversation(*one) for one in json.loads(index.read_bytes())), key=lambda one: one.started)


def _prepare(project: Project, sources: Sources) -> Iterator[Conversation]:
    """A fork repeats rows of the conversation that it came from. They are replayed only with that one."""
    files = sources.git(project.repository, "log", "--format=", "--name-only", "--no-renames", project.code)
    known = {str(path) for file in set(files.splitlines()) for path in (Path(file), *Path(file).parents)}
    texts = {id: sources.git(project.repository, "show", blob) for id, blob in _longest_copies(project, sources)}
    times = {id: re.findall(r'"timestamp":"(\d{4}-[^"]+)"', text) for id, text in texts.items()}
    origins: dict[str, str] = {}  # by the uuid of a row
    for id in sorted(filter(times.get, texts), key=lambda id: (min(times[id]), max(times[id]))):
        rows = _rows(_relocated(texts.pop(id), project.name, known))
        copied = (origins[row["uuid"]] for row in rows if row.get("type") == "assistant" and row.get("uuid") in origins)
        origin = next(copied, id)
        rows = [row for row in rows if row.get("uuid") not in origins]
        origins |= {row["uuid"]: origin for row in rows if "uuid" in row}
        if rows:
            yield from _keep(folder_of(project, sources), id, origin, rows)


def _longest_copies(project: Project, sources: Sources) -> Iterator[tuple[str, str]]:
    """Yields each conversation's id and blob. There is a copy for each commit. A partial clone may lack some."""
    repository, commit = project.repository, project.transcripts
    absent = set(sources.git(repository, "rev-list", "--objects", "--missing=print", "--no-walk", commit).split())
    copies: dict[str, list[tuple[int, str]]] = {}
    for entry in sources.git(repository, "ls-tree", "-r", commit).splitlines():
        _, _, blob, path = entry.split()
        if path.endswith("/full.jsonl") and f"?{blob}" not in absent:
            about = json.loads(sources.git(repository, "show", f"{commit}:{Path(path).with_name('metadata.json')}"))
            id = about["session_id"][-36:]  # early ones have a date before it
            copies.setdefault(id, []).append((int(sources.git(repository, "cat-file", "-s", blob)), blob))
    return ((id, max(own)[1]) for id, own in copies.items())


def _rows(transcript: str) -> list[Row]:
    rows = []
    for line in transcript.split("\n"):
        with suppress(json.JSONDecodeError):  # a few published lines are damaged
            rows.append(json.loads(line))
    return [row for row in rows if isinstance(row, dict) and "type" in row]


def _relocated(transcript: str, name: str, known: Collection[str]) -> str:
    """Replaces the folders of the project's clones and worktrees. `known` has the paths that it has ever had."""
    folders = set(re.findall(r'"(?:cwd|workdir)\\?":\\?"(/[^"\\]+)', transcript))
    files = set(re.findall(r'(?:"(?:file_path|path)":"|\*\*\* \w+ File: )(/[^"\\]+)', transcript))
    roots = {_root(folder, name, known) or folder for folder in folders if name in folder}
    roots |= {root for file in files if (root := _root(file, name, known)) and Path(file).parent != Path(root)}
    if not roots:
        return transcript
    longest_first = "|".join(map(re.escape, sorted(roots, key=len, reverse=True)))
    return re.sub(rf"(?:{longest_first})(?![\w-])", CHECKOUT, transcript)


def _root(path: str, name: str, known: Collection[str]) -> str | None:
    splits = ((path[: slash.start()], path[slash.end() :]) for slash in re.finditer("/", path))
    return next((root for root, rest in splits if name in root and rest in known), None)


def _keep(folder: Path, id: str, origin: str, rows: Sequence[Row]) -> Iterator[Conversation]:
    events = events_in(rows)
    if not events:
        return
    rows = [row | {"sessionId": id} if "sessionId" in row else row for row in rows]
    lines = [json.dumps(row, separators=(",", ":")) + "\n" for row in rows]
    offsets = [0, *accumulate(map(len, lines))]
    times = list(accumulate(map(_time, rows), max))
    branches = list(accumulate(map(_branch, rows), lambda earlier, branch: branch or earlier))
    steps = []
    for event in events:
        at = event.row - 1 if event.fields["hook_event_name"] in ("Stop", "SessionEnd") else event.row
        steps.append(Step(times[at], offsets[event.row], branches[at], event.fields, event.error))
    (folder / f"{id}.jsonl").write_text("".join(lines), encoding="ascii", newline="")
    (folder / f"{id}.steps").write_text("".join(json.dumps(step) + "\n" for step in steps), encoding="ascii")
    paths = {posixpath.join(CHECKOUT, path) for event in events for path in event.edited}
    edited = sorted(path.removeprefix(f"{CHECKOUT}/") for path in paths if path.startswith(f"{CHECKOUT}/"))
    yield Conversation(id, host_of(rows), steps[0].time, origin, edited)


def _time(row: Row) -> float:
    return datetime.fromisoformat(row["timestamp"]).timestamp() if "timestamp" in row else 0.0


def _branch(row: Row) -> str:
    if row["type"] == "session_meta":
        return row["payload"].get("git", {}).get("branch", "")
    if row["type"] == "session.start":
        return row["data"]["context"].get("branch", "")
    return row.get("gitBranch", "")
