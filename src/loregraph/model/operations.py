"""The mark that makes a method an operation, from which the MCP tools are derived."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(frozen=True)
class Operation:
    """What a surface must know about a method."""

    toolset: str
    effect: Literal["reads", "writes", "destroys"]
    idempotent: bool = True
    files: bool = False
    """Whether it reads or writes local files at a path that the caller names."""

    def __call__(self, method: Method) -> Method:
        method.__dict__["operation"] = self
        return method
