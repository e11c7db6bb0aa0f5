"""Keeps files out of git's sight, through the repository's own list, which is never committed."""

import os
import re
from pathlib import Path

from loregraph.system.worktrees import Worktree, linked_folders

_MARK = b"# added by loregraph\n"


def exclude(worktree: Worktree, path: Path) -> None:
    file, lines = _exclude_file(worktree), _lines_for(worktree, path)
    listed = file.read_bytes() if file.exists() else b""
    if lines not in listed:
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(listed + (b"\n" if listed and not listed.endswith(b"\n") else b"") + lines)


def stop_excluding(worktree: Worktree, path: Path) -> None:
    """The list holds for all worktrees, so a path stays in it while another has such a file."""
    file, lines = _exclude_file(worktree), _lines_for(worktree, path)
    others = {worktree.main, *linked_folders(worktree.git).values()} - {worktree.folder}
    if any((other / path.relative_to(worktree.folder)).exists() for other in others):
        return
    if file.exists() and lines in file.read_bytes():
        file.write_bytes(file.read_bytes().replace(lines, b""))


def _exclude_file(worktree: Worktree) -> Path:
    return worktree.git / "info" / "exclude"


def _lines_for(worktree: Worktree, path: Path) -> bytes:
    pattern = re.sub(r"[\\*?[]", r"\\\g<0>", path.relative_to(worktree.folder).as_posix()).replace("\n", "?")
    return _MARK + os.fsencode(f"/{pattern}\n")
