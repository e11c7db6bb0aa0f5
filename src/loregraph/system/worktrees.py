"""Finds repositories and their worktrees. Git's files are read, and git is never run."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from loregraph.model.ids import digest_of

FOLDER_NOTE = "loregraph/project"
"""Our file in a git directory that lies apart from its main worktree. It names that, which git does not."""
USUAL_TRUNKS = ("main", "master")


class Worktree(NamedTuple):
    folder: Path
    main: Path
    """The folder of the repository's main worktree, which is `folder` unless this one is linked."""
    git: Path
    """The repository's own folder, which its worktrees share."""


def worktree_at(folder: Path) -> Worktree | None:
    """Like git, it passes over a `.git` that is no repository, such as the empty one that a sandbox mounts."""
    git = folder / ".git"
    if os.path.isdir(git):
        return Worktree(folder, folder, git) if is_repository(git) else None
    if not _is_link_to_repository(git):
        return None
    with suppress(OSError, ValueError):  # a submodule has no `commondir`, and stands alone
        git = _path_in(git)
        shared = _path_in(git / "commondir").resolve()
        return Worktree(folder, _main_of(shared), shared)
    return Worktree(folder, folder, git)


def is_repository(git: Path) -> bool:
    """Whether the folder has what git asks of its own."""
    return os.path.lexists(git / "HEAD") and os.path.isdir(git / "objects") and os.path.isdir(git / "refs")


def _is_link_to_repository(file: Path) -> bool:
    with suppress(OSError):
        return os.path.isfile(file) and file.read_bytes().startswith(b"gitdir:")
    return False


def noted_folder(git: Path) -> Path | None:
    with suppress(OSError):
        return Path(os.path.normpath(git / os.fsdecode((git / FOLDER_NOTE).read_bytes())))
    return None


def _main_of(git: Path) -> Path:
    """A bare repository stands for its own main worktree, as does one whose main worktree is unknown."""
    if git.name == ".git":
        return git.parent
    config = _config_of(git)
    if re.search(r"^\s*bare *= *true", config, re.M):
        return git
    named = re.search(r"^\s*worktree *= *(.+?)\s*$", config, re.M)  # as a submodule has it
    return Path(os.path.normpath(git / named[1])) if named else noted_folder(git) or git


def _config_of(git: Path) -> str:
    with suppress(OSError):
        return (git / "config").read_text("utf-8", "replace")
    return ""


def repository_of(worktree: Worktree | None) -> str:
    """A hash of where it was cloned from, which is the same over SSH and HTTPS; or nothing."""
    config = _config_of(worktree.git) if worktree else ""
    found = re.search(r'^\[remote "origin"\][^\[]*?^\s*url *= *(?:\w+://)?(?:\S*@)?(.+?)(?:\.git)?/?\s*$', config, re.M)
    return digest_of(re.sub(r":(?:\d+/)?", "/", found[1], count=1).casefold()) if found else ""


def current_branch(worktree: Worktree | None) -> str:
    """Returns the branch that is checked out or being rebased, or nothing. It cannot be read from a reftable."""
    if worktree is None:
        return ""
    with suppress(OSError, ValueError):
        own = _own_directory(worktree)
        for name in ("HEAD", "rebase-merge/head-name", "rebase-apply/head-name"):
            head = (own / name).read_text("utf-8", "replace") if os.path.isfile(own / name) else ""
            if branch := head.partition("refs/heads/")[2].strip():
                return "" if branch == ".invalid" else branch
    return ""


def branch_since(worktree: Worktree | None, time: float) -> str:
    """Returns the current branch if it was already checked out at that Unix time, and otherwise nothing."""
    with suppress(OSError, ValueError):
        if worktree and (_own_directory(worktree) / "HEAD").stat().st_mtime <= time:
            return current_branch(worktree)
    return ""


def _own_directory(worktree: Worktree) -> Path:
    own = worktree.folder / ".git"
    return _path_in(own) if os.path.isfile(own) else own


def worktree_around(folder: Path) -> Worktree | None:
    return next(filter(None, map(worktree_at, (folder, *folder.parents))), None)


def outermost_worktree(folder: Path) -> Worktree | None:
    """The worktree that holds the folder, or if that is a submodule's, the worktree that holds the submodule."""
    found = worktree_around(folder)
    if found is None or found.folder != found.main or os.path.isdir(found.folder / ".git"):
        return found
    outer = outermost_worktree(found.folder.parent) if found.folder.parent != found.folder else None
    return outer if outer and found.git.resolve().is_relative_to(outer.git.resolve()) else found


def linked_worktree_around(folder: Path) -> Worktree | None:
    found = outermost_worktree(folder)
    return found if found and found.folder != found.main else None


def in_main_worktree(folder: Path) -> Path:
    """The place that the folder has in the main worktree, where it need not exist."""
    linked = linked_worktree_around(folder)
    return linked.main / folder.relative_to(linked.folder) if linked else folder


def name_of(linked: Worktree) -> str:
    """Lasts as long as the linked worktree does, wherever it is moved. One that is made anew has another."""
    with suppress(OSError, ValueError):
        return _name(_path_in(linked.folder / ".git"))
    return digest_of(str(linked.folder))


def find_again(last_seen: Worktree, name: str) -> Worktree | None:
    """The linked worktree of that name, wherever git has moved it. None if it has been removed.

    Git loses track of one that was moved by hand, which works all the same.
    """
    in_place = worktree_at(last_seen.folder)
    if in_place and name_of(in_place) == name:
        return in_place
    folder = linked_folders(last_seen.git).get(name)
    if folder is None:
        return None
    return worktree_at(folder) or last_seen._replace(folder=folder)


def linked_folders(git: Path) -> dict[str, Path]:
    """A repository's linked worktrees by their names, without any whose folder has been deleted."""
    folders = {}
    for directory in git.glob("worktrees/*"):
        with suppress(OSError, ValueError):
            link = Path(os.path.normpath(_path_in(directory / "gitdir")))
            if os.path.exists(link) or os.path.exists(directory / "locked"):  # as one on a removable disk is
                folders[_name(directory)] = link.parent
    return folders


def _name(directory: Path) -> str:
    return digest_of(directory.name, str((directory / "commondir").stat().st_mtime_ns))


def _path_in(file: Path) -> Path:
    return file.parent / os.fsdecode(file.read_bytes()).removeprefix("gitdir:").strip()
