"""Gives different symbols to definitions that would have one qualified name.

A definition's plain name has only the classes, functions and named objects around it. Its path also has the inline
functions and the keys on the way. The first definition with a plain name keeps it. A later one, and any inline
function, is named by its path, or if that is taken too, with a number before its last name: `parse._2.read`.
"""

from collections.abc import Collection
from itertools import count


class Namesakes:
    def __init__(self, reserved: Collection[str]) -> None:
        self._reserved = reserved
        self._holders: dict[str, str] = {}
        self._by_path: set[str] = set()
        self.contested: set[str] = set()
        """Plain names that a path took first. They must be `reserved`, and the file named again."""

    def name(self, plain: str | None, prefix: str, name: str, holder: str, *, in_class: bool) -> str:
        """The qualified name of a definition. Those in one holder, such as overloads, get the same.

        A class's own member always has its plain name, which it may then share with an earlier namesake.
        """
        if plain in self._by_path and self._holders[plain] != holder:
            self.contested.add(plain)
        elif plain and (self._holders.setdefault(plain, holder) == holder or in_class):
            return plain
        paths = (f"{prefix}_{number}.{name}" if number > 1 else prefix + name for number in count(1))
        free = next(p for p in paths if p not in self._reserved and self._holders.get(p, holder) == holder)
        if free not in self._holders:
            self._holders[free] = holder
            self._by_path.add(free)
        return free
