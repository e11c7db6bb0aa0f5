"""Real conversations with a coding assistant, read from the clones of two projects that publish them.

A line of assistant_questions.jsonl is a corpus, with its transcripts, or a question. `D3:7` is the seventh turn of the
third transcript, so a change to what counts as a turn moves the labels.
"""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from corpus import Corpus
from grading import Answer, Question
from sources import Sources

import loregraph

ON_TOPIC = ("Run the tests and fix what fails",)  # off topic for LoCoMo, but every corpus here has such turns
ROLES = ("user", "assistant")
# What a host adds to a message, and the openings of messages that are wholly its own.
HOST_TAGS = re.compile(
    r"<(system-reminder|system[_-]instruction|ide_\w+|local-command-\w+|task-notification|environment_context"
    r"|turn_aborted|subagent_notification|skill|bash-\w+|teammate-message|current_datetime|reminder|command-message"
    r"|user_shell_command)\b.*?</\1>",
    re.DOTALL,
)
HOST_OPENINGS = (
    "# AGENTS.md",
    "[Request interrupted",
    "Caveat:",
    "This session is being continued",
    "Base directory for this skill",
    "<command-name>",
    "API Error",
    "No response requested",
    "<skill-context",
    "<permissions",
)


def corpora(sources: Sources, off_topic: Sequence[str]) -> Iterator[Corpus]:
    """Each corpus with its questions, and the `off_topic` prompts that its conversations do not bear on."""
    lines = Path(__file__).with_name("assistant_questions.jsonl").read_text(encoding="utf-8").splitlines()
    for name, (origin, *cases) in groupby(map(json.loads, lines), lambda line: line["corpus"]):
        questions = [
            Question(
                "assistant",
                case["type"],
                case["question"],
                tuple(Answer(message_id=id) for id in case["evidence"]),
                {"kinds": ["turn"]},
            )
            for case in cases
        ]
        questions += [Question("assistant", "off topic", text, ()) for text in off_topic if text not in ON_TOPIC]
        yield Corpus(f"assistant-{name}", origin["part"], questions, partial(_fill, origin, sources), sources.work)


def read_turns(transcript: str) -> list[dict[str, str]]:
    """What the person and the assistant said. The assistant's messages between two prompts are one turn."""
    turns: list[dict[str, str]] = []
    for line in transcript.split("\n"):
        try:
            row = json.loads(line)
        except json.JSONDecodeError:  # a few published lines are damaged
            continue
        role, text = speech_in(row)
        if not role:
            continue
        if role == "assistant" and turns and turns[-1]["role"] == role:
            turns[-1]["content"] += "\n\n" + text
        else:
            turns.append({"role": role, "content": text, "timestamp": row["timestamp"]})
    return turns


def speech_in(row: dict[str, Any]) -> tuple[str | None, str]:
    """The role and the words of the person or the assistant. Any other row has no role."""
    role, text = _message(row)
    text = HOST_TAGS.sub("", text).strip()
    return (role, text) if role in ROLES and text and not text.startswith(HOST_OPENINGS) else (None, "")


def _message(row: dict[str, Any]) -> tuple[str | None, str]:
    """The role and text of a row of Claude Code, Codex or Copilot. A tool's result or other event has no role."""
    kind = row.get("type")
    if kind in ROLES and not any(row.get(flag) for flag in ("isSidechain", "isMeta", "isCompactSummary")):
        content = row["message"]["content"]
        if isinstance(content, str):
            return kind, content
        if any(block["type"] == "tool_result" for block in content):
            return None, ""
        return kind, "\n\n".join(block["text"] for block in content if block["type"] == "text")
    if kind == "response_item" and row["payload"]["type"] == "message":
        return row["payload"]["role"], "\n\n".join(block.get("text", "") for block in row["payload"]["content"])
    if kind in ("user.message", "assistant.message") and not row["data"].get("parentToolCallId"):
        return kind.removesuffix(".message"), row["data"].get("content") or ""
    return None, ""


def _fill(origin: dict[str, Any], sources: Sources, graph: loregraph.Graph) -> None:
    folder = sources.work / "sources" / f"assistant-{origin['corpus']}"
    folder.mkdir(parents=True, exist_ok=True)
    for number, path in enumerate(origin["transcripts"], 1):
        turns = read_turns(sources.git(origin["repository"], "show", f"{origin['commit']}:{path}"))
        messages = [{"id": f"D{number}:{place}", **turn} for place, turn in enumerate(turns, 1)]
        (folder / f"session_{number}.json").write_text(json.dumps(messages), encoding="utf-8")
    graph.ingest(folder, embed=False)
