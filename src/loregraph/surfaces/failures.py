"""How each error shows on each surface."""

from typing import NamedTuple

from loregraph.model.errors import (
    Conflict,
    Denied,
    IdentityRequired,
    InvalidInput,
    LoregraphError,
    NotFound,
    Unavailable,
)


class TooLarge(InvalidInput):
    """The request is past the limit."""


class Failure(NamedTuple):
    code: str
    """The `error` of an MCP tool's result, or of an HTTP response."""
    exit_status: int
    http_status: int


FAILURES: dict[type[LoregraphError], Failure] = {
    IdentityRequired: Failure("identity_required", 1, 401),
    Denied: Failure("denied", 1, 403),
    NotFound: Failure("not_found", 1, 404),
    Conflict: Failure("conflict", 1, 409),
    TooLarge: Failure("too_large", 1, 413),
    InvalidInput: Failure("invalid_input", 1, 422),
    Unavailable: Failure("unavailable", 1, 503),
}


def failure_of(error: LoregraphError) -> Failure:
    return next(FAILURES[kind] for kind in type(error).__mro__ if kind in FAILURES)
