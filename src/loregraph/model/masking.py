"""Lets a write say what it has masked, however deep inside it that happened."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from loregraph.model.frozen import field, frozen, replace

_MOST_NAMED = 3
_noted: ContextVar[dict[str, str] | None] = ContextVar("masked", default=None)


@frozen
class Written:
    """A value that a write may return. Its `warnings` are about that write, and are neither stored nor compared."""

    warnings: Sequence[str] = field(default=(), kw_only=True, compare=False, repr=False)


def note(secrets: Iterable[tuple[str, str]]) -> None:
    """Takes each masked value with its label."""
    if (noted := _noted.get()) is not None:
        noted.update(secrets)


@contextmanager
def noting(*, pass_on: bool = True) -> Iterator[dict[str, str]]:
    """Gathers what is masked inside the block, and by default passes it on to the block around it."""
    noted: dict[str, str] = {}
    token = _noted.set(noted)
    try:
        yield noted
    finally:
        _noted.reset(token)
        if pass_on:
            note(noted.items())


def warning(count: int, places: Iterable[str], preposition: str = "") -> str:
    names = list(dict.fromkeys(places))
    named = ", ".join(names[:_MOST_NAMED]) + (" and more" if len(names) > _MOST_NAMED else "")
    secrets = "1 secret" if count == 1 else f"{count:,} secrets"
    return f"masked {secrets} {preposition} {named}" if preposition else f"masked {secrets} ({named})"


def with_warning(result: Any, noted: dict[str, str]) -> Any:
    """The result of a write, which says so if anything was masked."""
    if not noted or "warnings" not in getattr(result, "__dataclass_fields__", ()):
        return result
    text = warning(len(noted), noted.values())
    if text in result.warnings:  # an operation inside this one has said it
        return result
    return replace(result, warnings=[*result.warnings, text])
