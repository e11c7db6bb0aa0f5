"""LoCoMo's conversations as message lists, and its questions with their evidence."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Question(NamedTuple):
    text: str
    category: int
    evidence: set[str]


class Sample(NamedTuple):
    sessions: dict[str, list[dict[str, str]]]
    questions: list[Question]

    @property
    def messages(self) -> list[dict[str, str]]:
        return [message for messages in self.sessions.values() for message in messages]

    def write(self, folder: Path) -> None:
        for name, messages in self.sessions.items():
            (folder / f"{name}.json").write_text(json.dumps(messages), encoding="utf-8")


def load(path: Path) -> Iterator[Sample]:
    for sample in json.loads(path.read_bytes()):
        talk = sample["conversation"]
        sessions = {
            name: [_message(turn, talk[f"{name}_date_time"]) for turn in turns]
            for name, turns in talk.items()
            if re.fullmatch(r"session_\d+", name)
        }
        ids = {message["id"] for messages in sessions.values() for message in messages}
        questions = [Question(q["question"], q["category"], _repaired(q["evidence"]) & ids) for q in sample["qa"]]
        yield Sample(sessions, [q for q in questions if q.category <= 4 and q.evidence])


def _message(turn: dict[str, str], date: str) -> dict[str, str]:
    photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return {
        "id": turn["dia_id"],
        "name": turn["speaker"],
        "role": "user",
        "timestamp": date,
        "content": turn["text"] + photo,
    }


def _repaired(evidence: list[str]) -> set[str]:
    return {f"D{int(session)}:{int(turn)}" for session, turn in re.findall(r"D:?(\d+):(\d+)", " ".join(evidence))}
