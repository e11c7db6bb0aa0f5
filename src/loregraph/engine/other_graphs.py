"""Tells the person about graphs that lie in or above their repository, and are not its graph."""

import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from loregraph.engine.discovery import Project, graphs_above
from loregraph.engine.relocation import is_planted, old_places, was_moved
from loregraph.language.decoding import clean
from loregraph.model.errors import LoregraphError
from loregraph.store import layout, open_store
from loregraph.system.privacy import restrict
from loregraph.system.worktrees import Worktree, in_main_worktree

if TYPE_CHECKING:
    from loregraph.engine.core import Engine

MERGED = "merged graphs"
"""The records of the last change that each graph had when it was brought in."""
_TOLD = "told of graphs"


class Notice(NamedTuple):
    text: str
    lasting: bool
    """Whether it is repeated until the person has acted on it."""


def notices_for(
    project: Project, start: Path, home: Path, merged: Mapping[str, int] = {}, *, everywhere: bool = False
) -> list[Notice]:
    """With `everywhere`, every subfolder is searched, and not only those that hold `start`."""
    repository = project.repository
    if repository is None:
        return []
    notices = []
    for file in dict.fromkeys(_old_places(repository, start, everywhere)):
        if not os.path.isfile(file) or (file in old_places(repository) and _is_in_use(file, project)):
            continue
        name = shlex.quote(clean(str(file)))
        if is_planted(file):
            cause = "git tracks it, or it is reached by a link"
            notices.append(Notice(f"{name} is not used, since {cause}; --graph can name it", lasting=False))
        elif _has_news(file, merged):
            advice = f"bring it in with: loregraph sharing merge {name}"
            notices.append(Notice(f"{name} is a second graph, which is not used; {advice}", lasting=True))
    if not was_moved(project.graph):
        for _, file in graphs_above(repository, home):
            if _has_news(file, merged):
                name = shlex.quote(clean(str(file)))
                text = (
                    f"this repository does not share {name}, which has not ingested it; "
                    f"what was stored there is still there: loregraph --graph {name} nodes"
                )
                notices.append(Notice(text, lasting=False))
            break
    return notices


def _is_in_use(file: Path, project: Project) -> bool:
    return not os.path.exists(project.graph) and not is_planted(file)


def _old_places(repository: Worktree, start: Path, everywhere: bool) -> Iterator[Path]:
    yield from old_places(repository)
    for inner, top in ((start, repository.folder), (in_main_worktree(start), repository.main)):
        yield from (layout.graph_in_folder(folder) for folder in (inner, *inner.parents) if folder.is_relative_to(top))
    yield layout.graph_in_folder(repository.git.resolve())
    for pointer in repository.git.glob("worktrees/*/gitdir"):
        with suppress(OSError, ValueError):
            yield layout.graph_in_folder((pointer.parent / os.fsdecode(pointer.read_bytes()).strip()).resolve().parent)
    if everywhere:
        from loregraph.system.git import git

        with suppress(LoregraphError):
            listed = git(repository.folder, "ls-files", "-z", "--others", "--", f"*/{layout.FOLDER}/{layout.FILE}")
            yield from (repository.folder / os.fsdecode(path) for path in listed.split(b"\0") if path)


def _has_news(file: Path, merged: Mapping[str, int]) -> bool:
    """Whether it holds something that has not been brought in. One that cannot be read may."""
    restrict(*layout.files_of(file))
    with suppress(LoregraphError, OSError):
        if not file.stat().st_size:
            return False
        with closing(open_store(file, read_only=True)) as store, store.read() as tx:
            return tx.last_change() != merged.get(clean(str(file)), 0)
    return True


def all_notices(engine: "Engine", *, everywhere: bool = False) -> list[Notice]:
    """Those for a repository's graph, as seen from the current folder if that lies in the repository."""
    if engine.path is None or not layout.is_in_git(engine.path):
        return []
    starts = [layout.project_of(engine.path)]
    with suppress(OSError):
        starts.insert(0, Path.cwd())
    for start in starts:
        repository = layout.repository_around(start)
        if repository and layout.graph_in_git(repository) == engine.path:
            with engine.store.read() as tx:
                merged = {name: record.value for name, record in tx.records.all(MERGED).items()}
            project = Project(engine.path, repository)
            return notices_for(project, start, engine.settings.home, merged, everywhere=everywhere)
    return []


def untold_notices(engine: "Engine", channel: str) -> list[str]:
    """One that needs no action is given once in each channel. Without a channel, all are given."""
    try:
        notices = all_notices(engine)
        once = {f"{channel} {notice.text}": notice for notice in notices if channel and not notice.lasting}
        with engine.store.read() as tx:
            told = tx.records.get(_TOLD, once) if once else {}
    except LoregraphError:  # the caller's own use of the graph will say what is wrong
        return []
    if once.keys() - told.keys():
        with suppress(LoregraphError), engine.store.write(wait=False) as tx:
            tx.records.put(_TOLD, dict.fromkeys(once))
    return [notice.text for notice in notices if f"{channel} {notice.text}" not in told]
