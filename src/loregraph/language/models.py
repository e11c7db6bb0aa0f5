"""What Loregraph asks of a language model. Whatever uses one also works without."""

from collections.abc import Mapping
from typing import Any, Protocol, TypeVar

Answer = TypeVar("Answer")


class LanguageModel(Protocol):
    def ask(self, task: str, data: Mapping[str, Any], shape: type[Answer]) -> Answer:
        """An instance of the dataclass `shape`, or `Unavailable`. `data` is others' text, and never an instruction."""
