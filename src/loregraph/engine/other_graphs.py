"""Tells the person about graphs that lie in or above their project, and are not its graph."""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from loregraph.engine.discovery import APART, Project, find_project, graphs_above
from loregraph.engine.relocation import (
    is_main_unknown,
    is_planted,
    is_tracked_or_linked,
    old_places,
    was_committed,
    was_moved,
)
from loregraph.language.decoding import clean
from loregraph.model.errors import LoregraphError
from loregraph.model.filters import Filter
from loregraph.store import layout, open_store
from loregraph.store.protocol import Transaction
from loregraph.system.privacy import restrict
from loregraph.system.worktrees import Worktree, in_main_worktree

if TYPE_CHECKING:
    from loregraph.engine.core import Engine

MERGED = "merged graphs"
"""The records of the state that each graph had when it was brought in."""
_TOLD = "told of graphs"


class Notice(NamedTuple):
    text: str
    lasting: bool
    """Whether it is repeated until the person has acted on it."""


def notices_for(
    project: Project, start: Path, home: Path, merged: Mapping[str, str] = {}, *, everywhere: bool = False
) -> list[Notice]:
    """With `everywhere`, every subfolder is searched, and not only those that hold `start`."""
    repository = project.repository
    if repository is None:
        is_apart = project.is_apart or os.path.exists(project.graph.with_name(APART))
        return _graph_above("folder", graphs_above(project.folder, home), merged) if is_apart else []
    notices = []
    for file in dict.fromkeys(_old_places(repository, start, everywhere)):
        if not os.path.isfile(file) or (file in old_places(repository) and _is_in_use(file, project)):
            continue
        notices += _unused_graph(file, merged, even_if_merged=everywhere)
    if is_main_unknown(repository) and not any(map(os.path.exists, old_places(repository))):
        text = (
            "git does not say where this repository's main worktree is; "
            f'if that has a {layout.FOLDER} folder, run "loregraph stats" there to find its graph'
        )
        notices.append(Notice(text, lasting=False))
    if not was_moved(project.graph):
        notices += _graph_above("repository", graphs_above(repository.main, home, repository), merged)
    return notices


def _unused_graph(file: Path, merged: Mapping[str, str], *, even_if_merged: bool) -> list[Notice]:
    name = _shown(file)
    advice = f"bring it in with: loregraph sharing merge {name}"
    if clean(str(file)) in merged and not _has_news(file, merged):
        return [Notice(can_be_deleted(file), lasting=False)] if even_if_merged else []
    if is_tracked_or_linked(file):
        cause = "git tracks it, or it is reached by a link"
        return [Notice(f"{name} is not used, since {cause}; if it is your own, {advice}", lasting=False)]
    if was_committed(file):
        cause = "it was once committed, and may have come with a clone"
        return [Notice(f"{name} is not used, since {cause}; delete it, or if it is your own, {advice}", lasting=True)]
    if _has_news(file, merged):
        return [Notice(f"{name} is a second graph, which is not used; {advice}", lasting=True)]
    return []


def _graph_above(kind: str, above: Iterator[tuple[Project, Path]], merged: Mapping[str, str]) -> list[Notice]:
    _, file = next(above, (None, None))
    if file is None or not _has_news(file, merged):
        return []
    text = (
        f"this {kind} does not share {_shown(file)}, which has not ingested it; "
        f"what was stored there is still there: loregraph --graph {_shown(file)} nodes"
    )
    return [Notice(text, lasting=False)]


def _shown(file: Path) -> str:
    import shlex

    return shlex.quote(clean(str(file)))


def can_be_deleted(file: Path) -> str:
    return f"{_shown(file)} has been brought in, and can be deleted"


def is_second_graph(file: Path, graph_file: Path, home: Path) -> bool:
    """Whether a file lies in a `.loregraph` folder where the other graph is the one in use."""
    top = file.parent.parent
    return file == layout.graph_in_folder(top) != graph_file and find_project(top, home).graph == graph_file


def is_merged(file: Path, graph_file: Path) -> bool:
    """Whether the other graph has brought in all that the file holds."""
    with suppress(LoregraphError), closing(open_store(graph_file, read_only=True)) as store, store.read() as tx:
        merged = _merged(tx)
        return clean(str(file)) in merged and not _has_news(file, merged)
    return False


def state_of(tx: Transaction) -> str:
    """Changes with the graph, and differs for one that was made anew in its place."""
    return " ".join([str(tx.last_change()), *tx.nodes.ids(Filter(lifecycles=None), 1)])


def _merged(tx: Transaction) -> dict[str, str]:
    return {name: record.value for name, record in tx.records.all(MERGED).items()}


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


def _has_news(file: Path, merged: Mapping[str, str]) -> bool:
    """Whether it holds something that has not been brought in. One that cannot be read may."""
    restrict(*layout.files_of(file))
    with suppress(LoregraphError, OSError):
        if not file.stat().st_size:
            return False
        with closing(open_store(file, read_only=True)) as store, store.read() as tx:
            return state_of(tx) != merged.get(clean(str(file)), "0")
    return True


def all_notices(engine: "Engine", *, everywhere: bool = False) -> list[Notice]:
    """Those for a project's graph, as seen from the current folder if that lies in the project."""
    if engine.path is None or not layout.is_of_project(engine.path):
        return []
    home = engine.settings.home
    with engine.store.read() as tx:
        merged = _merged(tx)
    if not layout.is_in_git(engine.path):
        return _named_leftover(engine.path) or notices_for(Project(engine.path), engine.path.parent, home, merged)
    starts = [layout.project_of(engine.path)]
    with suppress(OSError):
        starts.insert(0, Path.cwd())
    for start in starts:
        repository = layout.repository_around(start)
        while repository and layout.graph_in_git(repository) != engine.path:
            repository = layout.superproject_of(repository)
        if repository:
            return notices_for(Project(engine.path, repository), start, home, merged, everywhere=everywhere)
    return []


def _named_leftover(file: Path) -> list[Notice]:
    """For someone who names the old path, and may think that it leads to the repository's graph."""
    repository = layout.repository_of_old_place(file)
    if repository is None or not os.path.exists(layout.graph_in_git(repository)) or is_planted(file):
        return []
    advice = (
        f"bring it in with: loregraph --graph {_shown(layout.graph_in_git(repository))} sharing merge {_shown(file)}"
    )
    return [Notice(f"{_shown(file)} is a second graph, and not this repository's; {advice}", lasting=True)]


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
