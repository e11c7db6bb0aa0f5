"""Typed references to code that is imported when it is first used.

A reference is a lambda whose body is one dotted name. Import its module under `TYPE_CHECKING`, so that mypy and
import-linter check it. The name starts with `loregraph`, or with a module of the package in which it is written:

    if TYPE_CHECKING:
        from loregraph.areas.skills import folders

    read = lazy(lambda: folders.read)
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, TypeVar, cast

Target = TypeVar("Target")


def lazy(reference: Callable[[], Target]) -> Target:
    """Returns a stand-in for a function, class or module. It can be pickled without importing anything."""
    return cast(Target, _StandIn(_path_of(reference)))


def load(reference: Callable[[], Target]) -> Target:
    """Imports and returns the thing itself."""
    return cast(Target, _imported(_path_of(reference)))


class _StandIn:
    def __init__(self, path: tuple[str, ...]) -> None:
        self._path = path

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return _imported(self._path)(*args, **keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # as pickle and copy look for
            raise AttributeError(name)
        return getattr(_imported(self._path), name)


def _path_of(reference: Callable[[], object]) -> tuple[str, ...]:
    """The lambda is read and never called, since its names are not imported at run time."""
    names = reference.__code__.co_names
    return names if names[0] == "loregraph" else (*reference.__globals__["__package__"].split("."), *names)


@cache
def _imported(path: tuple[str, ...]) -> Any:
    module = import_module(".".join(path[:-1]))
    return getattr(module, path[-1]) if hasattr(module, path[-1]) else import_module(".".join(path))
