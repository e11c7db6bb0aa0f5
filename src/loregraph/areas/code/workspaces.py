"""Clones or updates the repositories that a workspace file lists, and ingests them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from loregraph.areas.code.results import Repository, Synced, SyncState
from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.ingest.run import ingest
from loregraph.engine.project import local_path
from loregraph.engine.reach import reachable
from loregraph.language.decoding import read_text
from loregraph.language.yaml import parse_yaml
from loregraph.model import limits
from loregraph.model.errors import Denied, InvalidInput, NotFound, cause_of, quoted
from loregraph.system.git import GitFailed, git
from loregraph.system.worktrees import worktree_at

_PROTOCOLS = "https:http:ssh:git:file"
_SHAPES: dict[type, str] = {list: "a list", dict: "names with values", str: "text"}


class _Listed(NamedTuple):
    url: str
    branch: str
    folder: Path


def sync(engine: Engine, file: object, embed: bool, report: Report | None) -> Synced:
    """A repository that fails does not stop the others, and what it has is ingested all the same."""
    path = local_path("the workspace file", file)
    listed = _listed(path)
    local = [e.url for e in listed if not re.match(r"(?:https?|ssh|git)://|[\w.-]+@[\w.-]+:", e.url)]
    if engine.caller.remote and local:
        raise Denied(f"a remote caller cannot have a folder of the server's cloned, such as {quoted(local[0])}")
    for url in local if not engine.caller.by_person else ():
        folder = unquote(urlsplit(url).path) if url.startswith("file://") else os.path.expanduser(url)
        for ending in ("", "/.git", ".git", ".git/.git", ".bundle"):  # git tries each
            reachable(engine, "a repository", path.parent / f"{folder.rstrip('/')}{ending}")
    with engine.store.write():  # a graph that cannot be written refuses before anything is cloned
        pass
    repositories, warnings = [], list[str]()
    for entry in listed:
        try:
            state, error = _update(entry, path.parent), ""
        except (GitFailed, OSError) as failure:
            state, error = "failed", str(failure)
        read = None
        if worktree_at(entry.folder):
            read = ingest(engine, entry.folder, embed=embed, restore=False, report=report)
        repositories.append(Repository(os.path.relpath(entry.folder, path.parent), state, error, read))
        warnings += read.warnings if read else ()
    return Synced(repositories, list(dict.fromkeys(warnings)))


def _update(entry: _Listed, base: Path) -> SyncState:
    """Only ever forward: local commits and edits are never undone."""
    url, branch, folder = entry
    if not worktree_at(folder):
        options = [f"--branch={branch}"] if branch else []
        git(base, "clone", "--quiet", *options, "--", url, str(folder), protocols=_PROTOCOLS)
        return "cloned"
    origin = os.fsdecode(git(folder, "config", "--default=", "remote.origin.url")).strip()
    if _plain(origin, folder) != _plain(url, base):
        raise GitFailed("the folder is a clone of another repository")
    head = git(folder, "rev-parse", "--abbrev-ref", "HEAD").decode(errors="replace").strip()
    if head == "HEAD":  # a tag, or a commit that someone has chosen
        return "current"
    if branch and head != branch:
        raise GitFailed(f"it is on the branch {head}, not {branch}, and was left so")
    before = git(folder, "rev-parse", "HEAD")
    git(folder, "pull", "--quiet", "--ff-only", "--no-rebase", "--no-recurse-submodules", protocols=_PROTOCOLS)
    return "current" if git(folder, "rev-parse", "HEAD") == before else "updated"


def _plain(url: str, base: Path) -> str:
    """One spelling for a repository's address."""
    if ":" not in url:
        return os.path.realpath(base / url).removesuffix(".git").rstrip("/")
    return re.sub(r"^(?:\w+://)?(?:[^@/]*@)?", "", url).replace(":", "/").rstrip("/").removesuffix(".git")


def _listed(path: Path) -> list[_Listed]:
    try:
        workspace = parse_yaml(read_text(path, limits.CODE_BYTES))
        top = _inside(path.parent, _text(workspace, "path"))
        listed = list(_entries(workspace, top, {}))
    except FileNotFoundError:
        raise NotFound(f"no workspace file {quoted(path)}") from None
    except (OSError, InvalidInput) as error:
        raise InvalidInput(f"cannot use the workspace file {quoted(path)}: {cause_of(error)}") from None
    if not listed:
        raise InvalidInput(f'{quoted(path)} lists no "repositories"')
    return listed


def _entries(group: Any, folder: Path, taken: dict[Path, str]) -> Iterator[_Listed]:
    for item in _part(group, "repositories", list):
        entry = {"url": item} if isinstance(item, str) else item
        if not (url := _text(entry, "url")) or url.startswith("-"):
            raise InvalidInput(f'a repository needs a "url", and has {quoted(url)}')
        name = _text(entry, "name") or re.split(r"[/:]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
        if (place := _inside(folder, name)) in taken or place == folder:
            raise InvalidInput(f'the folder {quoted(name)} is taken; give that repository another "name"')
        taken[place] = url
        yield _Listed(url, _text(entry, "branch"), place)
    for name, inner in _part(group, "subdirectories", dict).items():
        yield from _entries(inner, _inside(folder, str(name)), taken)


def _part(group: Any, name: str, kind: type) -> Any:
    if not isinstance(group, dict):
        raise InvalidInput(f"expected names with values, not {quoted(group)}")
    if not isinstance(value := group.get(name) or kind(), kind):
        raise InvalidInput(f'"{name}" must be {_SHAPES[kind]}, not {quoted(value)}')
    return value


def _text(group: Any, name: str) -> str:
    text: str = _part(group, name, str).strip()
    if not text.isprintable():
        raise InvalidInput(f'"{name}" has a control character: {quoted(text)}')
    return text


def _inside(folder: Path, name: str) -> Path:
    """A workspace file may come from anywhere, so it cannot have anything written outside its own folder."""
    place = local_path("a folder", folder / os.path.expanduser(name))
    if not place.is_relative_to(folder) or ".git" in map(str.lower, place.relative_to(folder).parts):
        raise InvalidInput(f"the folder {quoted(name)} lies outside {quoted(folder)}")
    return place
