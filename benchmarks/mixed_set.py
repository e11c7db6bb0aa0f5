"""A project's code and manual, with an invented team's notes, findings, skills, documents, tools and conversations.

All of `team_knowledge.jsonl` is model-written and model-labelled. An answer there is an item's id or a document's
path, and after `#` the words that the passage must hold.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from corpus import Corpus
from grading import Answer, Question, parse_answer
from sources import Sources

import loregraph

PROJECT_QUESTION_STEP = 4  # every fourth question about the project itself is asked here too

CHANGELOGS = {"httpx-0.29.0": "CHANGELOG.md", "scrapy-2.19.0": "docs/news.rst", "marshmallow-4.4.0": "CHANGELOG.rst"}
BUSY_ENTRIES = 600

Item = dict[str, Any]


def corpora(projects: Iterable[Corpus], sources: Sources) -> Iterator[Corpus]:
    """One for each of the corpora of project questions that has a team, and in the same part."""
    lines = Path(__file__).with_name("team_knowledge.jsonl").read_text(encoding="utf-8").splitlines()
    teams = {name: list(items) for name, items in groupby(map(json.loads, lines), lambda item: item["project"])}
    for project in projects:
        release = project.name.removeprefix("projects-")
        if release not in teams:
            continue
        items = teams[release]
        questions = [_question(item, items) for item in _of(items, "question")]
        questions += [
            replace(question, set="mixed", type="manual" if question.type == "usage" else "code")
            for question in project.questions[::PROJECT_QUESTION_STEP]
        ]
        fill = partial(_fill, project, items, sources.work / "sources" / f"team-{release}")
        yield Corpus(f"mixed-{release}", project.part, questions, fill, sources.work)


def busy_corpora(mixed: Iterable[Corpus], projects: Iterable[Corpus], sources: Sources) -> Iterator[Corpus]:
    """A mixed graph after months of use: with hundreds of notes and turns on its subject that answer nothing."""
    by_release = {project.name.removeprefix("projects-"): project for project in projects}
    for corpus in mixed:
        release = corpus.name.removeprefix("mixed-")
        if name := CHANGELOGS.get(release):
            own = [question for question in corpus.questions if question.type not in ("code", "manual")]
            questions = [replace(question, set="busy") for question in (*own, *by_release[release].questions)]
            fill = partial(_fill_busy, corpus, partial(sources.release, release), name)
            yield Corpus(f"busy-{release}", corpus.part, questions, fill, sources.work)


def _fill_busy(mixed: Corpus, folder: Callable[[], Path], changelog: str, graph: loregraph.Graph) -> None:
    """Each entry of the project's changelog becomes a note, or a request and its report."""
    mixed.fill(graph)
    entries = re.findall(r"(?m)^[-*] +(\S.*(?:\n +\S.*)*)", (folder() / changelog).read_text(encoding="utf-8"))
    entries = [" ".join(re.sub(r"\(\[?(?:#|:issue:|:pr:).*|:\w+:", "", entry, flags=re.S).split()) for entry in entries]
    entries = list(dict.fromkeys(entry for entry in entries if len(entry) > 20))[:BUSY_ENTRIES]
    for entry in entries[::2]:
        graph.add(entry, idempotency_key=entry[:200])
    for start in range(1, len(entries), 20):
        messages = [
            {"role": role, "content": text}
            for entry in entries[start : start + 20 : 2]
            for role, text in (("user", f"Next, please: {entry}"), ("assistant", f"Done, and tested. {entry}"))
        ]
        graph.memory.record(messages, f"work-{start}", idempotency_key=f"work-{start}")


def _question(case: Item, items: list[Item]) -> Question:
    texts = {item["id"]: item["text"] for item in items if "id" in item}

    def answer(label: str) -> Answer:
        id, _, words = label.partition("#")
        return Answer(opening=texts[id], words=words or None) if id in texts else parse_answer(label)

    answers = [answer(label) for label in case["answers"]]
    answers += [replace(answer(label), secondary=True) for label in case.get("secondary", ())]
    return Question("mixed", case["type"], case["text"], tuple(answers))


def _fill(project: Corpus, items: list[Item], folder: Path, graph: loregraph.Graph) -> None:
    project.fill(graph)
    _write_files(items, folder)
    graph.ingest(folder, embed=False)
    for note in _of(items, "note"):
        graph.add(note["text"], note["kind"], about=note.get("about", ()), idempotency_key=note["id"])
    for finding in _of(items, "finding"):
        graph.findings.store(
            finding["text"],
            finding["type"],
            details=finding["details"],
            about=finding.get("about", ()),
            idempotency_key=finding["id"],
        )
    for skill in _of(items, "skill"):
        graph.skills.add(skill["title"], skill["text"], idempotency_key=skill["id"])
    for name, turns in groupby(_of(items, "turn"), lambda turn: turn["conversation"]):
        messages = [{"role": turn["role"], "content": turn["text"], "timestamp": turn["time"]} for turn in turns]
        graph.memory.record(messages, name, idempotency_key=name)


def _write_files(items: list[Item], folder: Path) -> None:
    tools = _of(items, "tool")
    catalogue = {
        "server": tools[0]["server"],
        "tools": [{"name": tool["id"], "description": tool["text"]} for tool in tools],
    }
    files = {document["path"]: document["text"] for document in _of(items, "document")}
    for path, text in (files | {"tools.json": json.dumps(catalogue)}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")


def _of(items: list[Item], name: str) -> list[Item]:
    return [item for item in items if item["item"] == name]
