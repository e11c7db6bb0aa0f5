"""The conversations whose last prompt has had no reply. No hook runs when the person cancels a prompt.

They are noted in the person's home, where neither a cloned repository nor a shared graph can name a file to read.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from loregraph.engine.configuration import home
from loregraph.engine.hook_files import UNANSWERED
from loregraph.model.ids import conversation_id, digest_of
from loregraph.system.privacy import private_opener

_KEPT_SECONDS = 86_400


class Unanswered:
    """The note on one conversation. Without it, the conversation's own next hook is the first to read it."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self.transcript, self._size = "", 0
        self.prompts: list[str] = []
        """The turns that count as cancelled unless the transcript has them."""
        with suppress(OSError, ValueError, TypeError):  # there is none, or it is damaged
            self.transcript, self._size, self.prompts = json.loads(file.read_bytes())

    @classmethod
    def of(cls, graph: str, conversation: str) -> "Unanswered":
        return cls(home() / UNANSWERED / digest_of(graph) / conversation_id(conversation))

    def others(self) -> list["Unanswered"]:
        with suppress(OSError):
            return [Unanswered(file) for file in self._file.parent.iterdir() if file != self._file]
        return []

    def add(self, transcript: str, prompts: list[str]) -> None:
        self.transcript, self.prompts = transcript, self.prompts + prompts
        self._size = self._present_size()
        self._save()

    def note_reply(self) -> None:
        self.prompts = self.prompts[:-1]
        if self.prompts:
            self._save()
        else:
            self._remove()

    def is_due(self, most_bytes: int) -> bool:
        """Whether the transcript may show something new, and has not grown by more than can be read."""
        size = self._present_size()
        return size > 0 and (size > self._size or bool(self.prompts)) and size - self._size <= most_bytes

    def note_read(self) -> None:
        if self.transcript and Unanswered(self._file).prompts == self.prompts:  # or else a prompt has come meanwhile
            self.prompts, self._size = [], self._present_size()
            self._save()

    def expire(self) -> None:
        with suppress(OSError):
            if time.time() - self._file.stat().st_mtime > _KEPT_SECONDS:
                self._remove()

    def _present_size(self) -> int:
        with suppress(OSError):
            return os.path.getsize(self.transcript)
        return 0

    def _save(self) -> None:
        with suppress(OSError):
            for folder in reversed(self._file.parents[:3]):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(self._file, "w", encoding="utf-8", opener=private_opener) as file:
                json.dump([self.transcript, self._size, self.prompts], file)

    def _remove(self) -> None:
        with suppress(OSError):
            self._file.unlink()
