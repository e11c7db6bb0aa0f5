"""How each error shows on each surface."""

from typing import NamedTuple

from loregraph.model.errors import Conflict, Denied, InvalidInput, LoregraphError, NotFound, Unavailable


class Failure(NamedTuple):
    code: str
    """The `error` of an MCP tool's result."""
    exit_status: int


_FAILURES: dict[type[LoregraphError], Failure] = {
    NotFound: Failure("not_found", 1),
    InvalidInput: Failure("invalid_input", 1),
    Conflict: Failure("conflict", 1),
    Denied: Failure("denied", 1),
    Unavailable: Failure("unavailable", 1),
}


def failure_of(error: LoregraphError) -> Failure:
    return _FAILURES[type(error)]
