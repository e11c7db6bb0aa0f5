"""Changes to several files of settings, which are all read and checked before any is written."""

import difflib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from loregraph.hosts.settings import Rewrite, Wiring
from loregraph.language.decoding import decode
from loregraph.language.secrets import mask
from loregraph.model.errors import InvalidInput, Unavailable, quoted
from loregraph.model.ids import random_id
from loregraph.system import git_files
from loregraph.system.worktrees import worktree_around


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    diff: str
    removed: bool


class SettingsFile:
    """A missing file has an empty text, and one whose text has become empty is removed."""

    def __init__(self, path: Path, top: Path, *, private: bool) -> None:
        """Folders below `top` are removed with their last file."""
        self.path, self._top, self._private = path, top, private
        self._new: str | None = None

    @cached_property
    def _bytes(self) -> bytes:
        return self._read()

    def _read(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    @cached_property
    def _old(self) -> str:
        with self._naming_faults():
            return decode(self._bytes)

    @property
    def text(self) -> str:
        return self._old if self._new is None else self._new

    @text.setter
    def text(self, text: str) -> None:
        self._new = text

    def rewritten(self, rewrite: Rewrite, wiring: Wiring | None) -> str:
        text = self.text
        with self._naming_faults():
            return rewrite(text, wiring)

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, TypeError, RecursionError, InvalidInput) as error:
            raise InvalidInput(f"cannot use {quoted(self.path)}, so nothing was changed: {error}") from None

    def edit(self, rewrite: Rewrite, wiring: Wiring | None) -> None:
        self.text = self.rewritten(rewrite, wiring)

    def has(self, rewrite: Rewrite, word: str = "") -> bool:
        """Whether it has what the rewrite would take out, and with `word`, whether that word is in it."""
        text, without = self.text, self.rewritten(rewrite, None)
        return text.count(word) > without.count(word) if word else text != without

    def is_tracked(self) -> bool:
        return self.path.exists() and self._place_in_git is not None

    def is_as_committed(self) -> bool:
        """Whether git has the very text that was read, which the person then need not have written."""
        if not self.path.exists() or self._place_in_git is None:
            return False
        return decode(next(git_files.stored_versions(*self._place_in_git), b"")) == self._old

    @cached_property
    def _place_in_git(self) -> tuple[Path, str] | None:
        """The top of its worktree and its path from there, if git tracks it."""
        worktree = worktree_around(self.path.parent)
        if worktree is None:
            return None
        inner = self.path.relative_to(worktree.folder).as_posix()
        with suppress(Unavailable):
            if inner in git_files.tracked_files(worktree.folder):
                return worktree.folder, inner
        return None

    def change(self) -> Change | None:
        if self._new is None or self._new == self._old:
            return None
        name = str(self.path)
        lines = difflib.unified_diff(self._old.splitlines(), self._new.splitlines(), name, name, lineterm="", n=1)
        return Change(name, mask("\n".join(lines)), not self._new)

    def check(self) -> None:
        """Raises an error if it cannot be saved, or if saving would undo what a running host has just written."""
        folder = next(folder for folder in self.path.parents if folder.exists())
        if not (self._mode() & stat.S_IWUSR and os.access(folder, os.W_OK)):
            raise Unavailable(f"{quoted(self.path)} is read-only, so nothing was changed")
        if self._read() != self._bytes:
            raise Unavailable(f"another program has just written {quoted(self.path)}; nothing was changed, try again")

    def _mode(self) -> int:
        if self.path.exists():
            return stat.S_IMODE(self.path.stat().st_mode)
        return 0o600 if self._private else 0o644

    def save(self) -> None:
        try:
            self._write() if self.text else self._remove()
        except OSError as error:
            raise Unavailable(f"cannot write {quoted(self.path)}: {error.strerror}") from None

    def _write(self) -> None:
        """The host never sees half a file."""
        partial = self.path.with_name(f".{random_id()}.partial")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        newline = "\r\n" if b"\r\n" in self._bytes else "\n"
        partial.touch(self._mode())
        try:
            partial.write_text(self.text, encoding="utf-8", errors="backslashreplace", newline=newline)
            partial.replace(self.path)
        finally:
            partial.unlink(missing_ok=True)

    def _remove(self) -> None:
        self.path.unlink(missing_ok=True)
        with suppress(OSError):  # at the first that is not empty
            for folder in self.path.parents:
                if folder == self._top or not folder.is_relative_to(self._top):
                    return
                folder.rmdir()
