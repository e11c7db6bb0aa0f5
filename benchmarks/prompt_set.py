"""The first prompts of real conversations with a coding assistant, and the files that each went on to change.

One project publishes them on a branch. The prompts of a few days are asked of the commit from before those days.
"""

import json
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from assistant_set import read_turns
from corpus import Corpus, Part
from grading import Answer, Question
from sources import Sources

import loregraph

REPOSITORY = "entireio/cli"
TRANSCRIPTS, CODE = "394f81fab87f71aa8938d91ff7a067c524ff344b", "f446dcfc09fda981a5c373a5f47c54363761fa6e"
"""The last commits of its two branches."""
PERIOD = 4 * 86_400  # seconds
FEWEST_PROMPTS = 8  # of a period, to be worth a graph
MOST_CHARACTERS = 8000


class Conversation(NamedTuple):
    started: float
    prompt: str
    paths: list[str]


def corpora(data: Path, sources: Sources, part: Part | None) -> Iterator[Corpus]:
    """The earlier half of the periods is the part to fit."""
    periods = [list(group) for _, group in groupby(_conversations(sources), lambda one: one.started // PERIOD)]
    periods = [period for period in periods if len(period) >= FEWEST_PROMPTS]
    for number, period in enumerate(periods):
        before = f"--before={period[0].started:.0f}"
        commit = sources.git(REPOSITORY, "rev-list", "-1", "--first-parent", before, CODE).strip()
        existing = set(sources.git(REPOSITORY, "ls-tree", "-r", "--name-only", commit).splitlines())
        questions = [
            Question("prompts", "prompt", one.prompt, answers, {"kinds": ["code"]})
            for one in period
            if (answers := tuple(Answer(path) for path in one.paths if path in existing and not path.endswith(".md")))
        ]
        its_part: Part = "fit" if number < len(periods) / 2 else "report"
        fill = partial(_fill, commit, sources)
        yield Corpus(f"prompts-{commit[:8]}", its_part, questions, fill, sources.work, hurry=True)


def _fill(commit: str, sources: Sources, graph: loregraph.Graph) -> None:
    graph.ingest(sources.checkout(REPOSITORY, commit), embed=False)


def _conversations(sources: Sources) -> list[Conversation]:
    """The oldest first. They are read once, and kept in the work folder."""
    kept = sources.work / "sources" / "prompts.json"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(sorted(_read(sources))), encoding="utf-8")
    return [Conversation(*one) for one in json.loads(kept.read_bytes())]


def _read(sources: Sources) -> Iterator[Conversation]:
    """A conversation has a copy of its transcript for each commit that it made. A partial clone may lack some."""
    absent = set(sources.git(REPOSITORY, "rev-list", "--objects", "--missing=print", "--no-walk", TRANSCRIPTS).split())
    transcripts: dict[str, str] = {}
    changed: dict[str, set[str]] = {}
    for entry in sources.git(REPOSITORY, "ls-tree", "-r", TRANSCRIPTS).splitlines():
        _, _, blob, path = entry.split()
        if path.endswith("/full.jsonl"):
            about = json.loads(
                sources.git(REPOSITORY, "show", f"{TRANSCRIPTS}:{Path(path).with_name('metadata.json')}")
            )
            changed.setdefault(about["session_id"], set()).update(about.get("files_touched") or ())
            if f"?{blob}" not in absent:
                transcripts.setdefault(about["session_id"], blob)
    for session, blob in transcripts.items():
        turns = read_turns(sources.git(REPOSITORY, "show", blob))
        first = next((turn for turn in turns if turn["role"] == "user"), None)
        if first and changed[session]:
            started = datetime.fromisoformat(first["timestamp"]).timestamp()
            yield Conversation(started, first["content"][:MOST_CHARACTERS], sorted(changed[session]))
