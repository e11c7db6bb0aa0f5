"""Tells how well a route matches the path that is asked for, given the prefixes that are put before it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from loregraph.areas.code.routes.patterns import REST, Segments, literals, split_off
from loregraph.areas.code.routes.registrations import Registration
from loregraph.store.values import Label

_USUAL_PREFIX = re.compile(r"api|rest|v\d+")  # often set where no text shows it, as in a setting or a proxy
_PACKAGE_FILE = re.compile(r"(?:__init__|index|mod)\.\w+$")


class Fit(NamedTuple):
    """How well a pattern matches a path. The greater is the better."""

    literals: int
    is_whole: bool
    """False if the question leaves out a prefix."""
    certainty: int
    """Less for each segment that only a convention explains."""
    is_exact: bool
    """False for a pattern that takes any rest."""


class Mounts:
    """The statements that put a prefix before the routes of a function, a variable or a file."""

    def __init__(self, asked: Segments) -> None:
        self._asked = asked
        self._mounts: list[tuple[Registration, set[str]]] = []

    def add(self, one: Registration, targets: Sequence[Label]) -> None:
        keys = {_mount_key(target) for target in targets} | {f"{one.holder.source} {name}" for name in one.names}
        self._mounts.append((one, keys))

    def fit(self, pattern: Segments, optional: int, one: Registration | None) -> Fit | None:
        """A question may leave out the first `optional` segments, since they are not written with the rest."""
        asked, is_exact = self._asked, REST not in pattern
        head = split_off(asked, pattern)
        if head is not None:
            explained = self._explained(head, one)
            count = len(literals(pattern)) + (explained[0] if explained else 0)
            if explained and (count or pattern == asked):
                return Fit(count, True, explained[1], is_exact)
        left_out, rest = pattern[: -len(asked)], pattern[-len(asked) :]
        if left_out and literals(rest) and split_off(asked, rest) == () and _is_usual(left_out[optional:]):
            return Fit(len(literals(rest)), False, 0, is_exact)
        return None

    def _explained(self, head: Segments, one: Registration | None) -> tuple[int, int] | None:
        """Returns the literal segments and the certainty with which other statements put `head` before a route."""
        mounts = self._mounts_of(one) if one else []
        found = []
        for mount in mounts if head else ():
            rest = split_off(head, mount.pattern)
            if rest is not None and (further := self._explained(rest, mount)):
                found.append((len(literals(mount.pattern)) + further[0], further[1]))
        if found:
            return max(found)
        if _is_usual(head):
            return 0, -len(head) - bool(mounts)
        folders = re.split(r"[/.]", one.holder.props["path"].lower()) if one and not mounts else []
        if head[-1] in folders and _is_usual(head[:-1]):  # as where a folder of routes is loaded whole
            return 1, -len(head)
        return None

    def _mounts_of(self, one: Registration) -> list[Registration]:
        path = str(one.holder.source)
        for key in (one.holder.id, f"{path} {one.receiver}", path, path.rpartition("/")[0]):
            if found := [mount for mount, keys in self._mounts if key in keys and mount is not one]:
                return [mount for mount in found if mount.holder.id != one.holder.id or key != one.holder.id]
        return []


def _mount_key(target: Label) -> str:
    """A package's first file stands for its folder."""
    if target.parent:
        return target.id
    path = str(target.source)
    return path.rpartition("/")[0] if _PACKAGE_FILE.search(path) else path


def _is_usual(prefix: Sequence[str]) -> bool:
    return all(map(_USUAL_PREFIX.fullmatch, prefix))
