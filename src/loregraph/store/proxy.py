"""Stands in for a store or a part of one, with some of its methods replaced."""

from typing import Any


class Proxy:
    """Has the given attributes, and all others of the inner object."""

    def __init__(self, inner: Any, **own: Any) -> None:
        vars(self).update(own, _inner=inner)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)
