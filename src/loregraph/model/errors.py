"""The errors that Loregraph raises. Each message is one line that names the cause."""

import errno
from collections.abc import Callable, Iterable


class LoregraphError(Exception):
    """The base of every error that Loregraph raises."""


class NotFound(LoregraphError):
    """No such node, edge, file or graph."""


class InvalidInput(LoregraphError):
    """An argument or a file is malformed, ambiguous or past a limit."""


class LeftOut(InvalidInput):
    """A reader passes over a file that is sound, and not worth reading."""


class Conflict(LoregraphError):
    """The write would overwrite something that the caller has not seen."""


class Denied(LoregraphError):
    """The write is not allowed: the graph is read-only, or the node belongs to its file or to someone else."""


class IdentityRequired(Denied):
    """The caller has no valid token, and this needs one."""


class Unavailable(LoregraphError):
    """The graph or the model cannot be used: it is locked, damaged, too new or out of reach."""


class Interrupted(Unavailable):
    """A transaction was cut off and undone, and can be run again at once."""


class ModelFailure(Unavailable):
    """The embedding model cannot be used. Keywords can stand in for it, as nothing can for the graph."""


def quoted(value: object) -> str:
    """Someone's input as it appears in a message: short, on one line, with no control characters."""
    text = str(value)
    text = text if len(text) <= 200 else f"{text[:100]}…{text[-60:]}"
    return '"' + "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text) + '"'


def did_you_mean(word: str, known: Iterable[str], closeness: float = 0.7, shown: Callable[[str], str] = str) -> str:
    """A suggestion to append to a message, or nothing when no known word is close."""
    from difflib import get_close_matches

    close = get_close_matches(word[:200], list(known), n=1, cutoff=closeness)
    return f"; did you mean {quoted(shown(close[0]))}?" if close else ""


def cause_of(error: Exception) -> str:
    """Its message. That of an `OSError` comes without its number and path."""
    return getattr(error, "strerror", None) or str(error)


def needs_extra(what: str, extra: str) -> Unavailable:
    return Unavailable(f'{what} needs an extra; in a clone of Loregraph, run: pip install ".[{extra}]"')


def unwritable(what: str, error: OSError) -> LoregraphError:
    """A full or failing disk may recover. Any other cause lies in the path that was given."""
    fault = Unavailable if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO) else InvalidInput
    return fault(f"cannot write {what}: {error.strerror}")
