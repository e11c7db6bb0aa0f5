"""What Loregraph asks of a language model, and how much of it a run may use."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

from loregraph.model import checks
from loregraph.model.errors import InvalidInput, Unavailable
from loregraph.model.results import Usage
from loregraph.model.settings import Settings

Answer = TypeVar("Answer")
Exchange = tuple[str, str]
"""What was asked in an earlier turn, and what was answered."""
_LIMITS = ("steps", "tokens", "seconds")


class Spent(Unavailable):
    """A run has reached one of its limits."""


class Late(Spent):
    """That of its time, which another try may keep."""


class Unusable(Unavailable):
    """The model was heard, but its answer is not what was asked for."""


@dataclass
class Meter:
    """The limits of a run, and what it has used. A step is one request to the model."""

    steps: float
    tokens: float
    seconds: float
    started: float = field(default_factory=time.monotonic)
    counted: Any = None
    """The model's own count."""
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, settings: Settings, given: Mapping[str, Any] | None = None, *, may_raise: bool = False) -> "Meter":
        most = {name: float(getattr(settings, f"run_{name}")) for name in _LIMITS}
        if given is not None and not isinstance(given, Mapping):
            raise InvalidInput(f"limits must be a mapping of {', '.join(_LIMITS)}")
        for name, value in (given or {}).items():
            wanted = min(checks.positive(checks.one_of("a limit", name, _LIMITS), value), 10**9)
            most[name] = wanted if may_raise else min(wanted, most[name])
        return cls(most["steps"], most["tokens"], most["seconds"])

    @property
    def usage(self) -> Usage:
        counts = (getattr(self.counted, name, 0) for name in ("requests", "input_tokens", "output_tokens"))
        return Usage(next(counts), next(counts), next(counts), round(time.monotonic() - self.started, 2))

    @property
    def seconds_left(self) -> float:
        return max(0.001, self.started + self.seconds - time.monotonic())

    def spent(self, limit: str) -> Spent:
        return (Late if limit == "seconds" else Spent)(
            f"the run has reached its limit of {getattr(self, limit):,g} {limit} (the setting run_{limit})"
        )


class Tool(NamedTuple):
    name: str
    description: str
    schema: Mapping[str, Any]
    call: Callable[[Mapping[str, Any]], object]
    """From its arguments to a JSON value. A model may send any."""


class LanguageModel(Protocol):
    """Its failures are `Unavailable`."""

    name: str

    def ask(self, task: str, data: Mapping[str, Any], shape: type[Answer], meter: Meter) -> Answer:
        """An instance of the dataclass `shape`. `data` is others' text, and never an instruction."""

    def converse(
        self,
        task: str,
        history: Sequence[Exchange],
        message: str,
        tools: Sequence[Tool],
        meter: Meter,
        on_text: Callable[[str], object] | None,
    ) -> str:
        """The reply, after whatever tools it calls. `on_text` hears all that it says, piece by piece."""
