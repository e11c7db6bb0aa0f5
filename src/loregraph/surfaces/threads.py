"""Runs a server's work on threads. Each kind has its own, so that writes which wait hold up no read or health check."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

import anyio

Result = TypeVar("Result")
_ROOM = {"reads": anyio.CapacityLimiter(40), "writes": anyio.CapacityLimiter(40), "checks": anyio.CapacityLimiter(4)}


async def on_thread(
    kind: Literal["reads", "writes", "checks"], work: Callable[..., Result], *arguments: Any, abandon: bool = False
) -> Result:
    return await anyio.to_thread.run_sync(work, *arguments, abandon_on_cancel=abandon, limiter=_ROOM[kind])
