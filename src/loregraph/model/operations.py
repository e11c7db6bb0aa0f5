"""The mark that makes a method an operation, from which the MCP tools and HTTP routes are derived."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, Literal, TypeVar, cast

from loregraph.model.errors import Interrupted
from loregraph.model.frozen import frozen
from loregraph.model.masking import noting, with_warning

Method = TypeVar("Method", bound=Callable[..., Any])
Role = Literal["reader", "writer", "admin"]
ROLES: tuple[Role, ...] = ("reader", "writer", "admin")
"""Each may do what those before it may."""
_RETRIES = 2


@frozen
class Operation:
    """What a surface must know about a method."""

    toolset: str
    effect: Literal["reads", "writes", "destroys"]
    idempotent: bool = True
    files: str = ""
    """The argument that names a local file or folder which it reads or writes, if it has one."""
    for_admins: tuple[str, ...] = ()
    """The arguments that only an admin may set."""
    open_world: bool = False
    """Whether it calls other programs, which may do anything."""
    for_readers: bool = False
    """Whether all that it writes is the caller's own."""
    personal: bool = False
    """Whether it is about the person's profile, which no remote caller may reach."""

    @property
    def role(self) -> Role:
        """The least that a remote caller needs."""
        if self.effect == "reads" or self.for_readers:
            return "reader"
        return "admin" if self.toolset == "admin" or self.effect == "destroys" else "writer"

    def __call__(self, method: Method) -> Method:
        method.__dict__["operation"] = self

        def saying_what_was_masked(*arguments: Any, **named: Any) -> Any:
            with noting() as noted:
                return with_warning(method(*arguments, **named), noted)

        def again_if_interrupted(*arguments: Any, **named: Any) -> Any:
            for _ in range(_RETRIES):
                with suppress(Interrupted):
                    return method(*arguments, **named)
            return method(*arguments, **named)

        wrapper = again_if_interrupted if self.effect == "reads" else saying_what_was_masked
        return cast(Method, wraps(method)(wrapper))
