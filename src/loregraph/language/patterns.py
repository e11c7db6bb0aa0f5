"""Regular expressions that are compiled when first used. A hook needs few of them, and compiling is slow."""

import re
from functools import cache
from typing import Any, cast

compiled = cache(re.compile)
"""For a constant pattern in a hot loop, where the lookup in `re.compile` would show."""


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Returns a stand-in for `re.compile(pattern, flags)`, for a module's constant."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, getattr(re.compile(self.pattern, self._flags), name))
        return getattr(self, name)
