"""Turns the paths in an agent's actions into those of the project."""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from loregraph.engine.core import Engine
from loregraph.engine.sources import roots
from loregraph.engine.write.blocklist import FORGOTTEN
from loregraph.language.decoding import clean
from loregraph.language.names import exact_key
from loregraph.language.patterns import lazy_pattern
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Source
from loregraph.model.work import Action
from loregraph.store.layout import is_of_project
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label
from loregraph.system.worktrees import in_main_worktree, repository_of, worktree_around

_WINDOWS = lazy_pattern(r"[A-Za-z]:[\\/]|\\\\")
_NESTED_WORKTREE = lazy_pattern(r"(?:\.\w+/worktrees|\.worktrees)/[^/]+(?:/|$)")
_PATH_IN_TEXT = lazy_pattern(r"(?:[A-Za-z]:)?[\w@+~-]*[./\\][\w.@+/\\-]*[\w/]")
_STAND_IN = "[ignored]"
_SURE_FIT = 6


class ProjectPaths:
    """A path is as a file's `props["path"]` has it. If another root has the same, it is written `root:path`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._project = roots.base(engine) if engine.path and is_of_project(engine.path) else None
        with engine.store.read() as tx:
            self._roots = {root.folder: root.name for root in roots.registered(engine, tx) if root.whole}
        self._tops = list(dict.fromkeys(filter(None, [self._project, *self._roots])))
        self._checkouts: dict[str, Path] = {}
        """The folders that stood for a top in a transcript: on another machine, or in a worktree that has gone."""
        self._certain: set[str] = set()
        """The working folders whose checkout is beyond doubt."""
        self._places: dict[str, tuple[Path, str] | None] = {}
        self._in_main = cache(in_main_worktree)
        self._ignore_tests: dict[tuple[Path, bool], Callable[[str], bool]] = {}

    def path_of(self, path: str, folder: str) -> str | None:
        """Returns the project's path of a file, or None if it lies outside. The top itself has the empty path."""
        place = self._place(path, folder)
        if place is None:
            return None
        top, inner = place
        others = [other for other in self._tops if other != top] if top != self._project and top in self._roots else []
        return f"{self._roots[top]}:{inner}" if any(os.path.isfile(other / inner) for other in others) else inner

    def files(self, tx: Transaction, paths: Collection[str]) -> dict[str, Label]:
        """Returns the file at each of these paths that the graph has."""
        named, found = tx.nodes.named([exact_key(path) for path in paths]), {}
        main = self._roots.get(self._project) if self._project else None
        for path in paths:
            files = [label for label in named.get(exact_key(path), ()) if label.lifecycle != "gone"]
            files = [label for label in files if label.source and label.source.root == main] or files
            if len(files) == 1:
                found[path] = files[0]
        return found

    def placed(self, actions: Sequence[Action]) -> list[Action]:
        """Returns the actions with the project's paths, and without those on other, ignored or forgotten files."""
        on_files = [action for action in actions if action.sort in ("read", "edit")]
        for folder in dict.fromkeys(action.folder for action in (*on_files, *actions)):
            self._find_checkout(folder, [action.subject for action in on_files if action.folder == folder])
        hidden = self._hidden({(action.subject, action.folder) for action in on_files}, by_git=True)
        hidden |= self._hidden({pair for action in actions for pair in _named_by(action)}, by_git=False)
        placed = []
        for action in actions:
            if action.sort not in ("read", "edit"):
                names = {name for name, folder in _named_by(action) if (name, folder) in hidden}
                action = without_names(action, names)._replace(discards=self._discards(action))
            elif (action.subject, action.folder) not in hidden:
                action = action._replace(subject=self.path_of(action.subject, action.folder) or "")
            else:
                continue
            if action.subject:
                placed.append(action._replace(folder=self.path_of(".", action.folder) or ""))
        return placed

    def _discards(self, action: Action) -> list[str]:
        from loregraph.areas.experience.commands import discarded_paths

        if "git" not in action.subject or re.search(r"pathspec|^fatal:|^usage: git", action.error, re.MULTILINE):
            return []
        found = []
        for entered, name in discarded_paths(action.subject):
            folder = _joined(action.folder, entered)
            path = self.path_of("." if name == ":/" else name, folder)
            if path is not None and "$" not in entered:
                found.append("/" if name == ":/" else f"{path}/" if name.endswith("/") else path)
        return found

    def _place(self, path: str, folder: str) -> tuple[Path, str] | None:
        whole = _joined(folder, path)
        if whole not in self._places:
            self._places[whole] = self._on_this_machine(whole, folder) or self._in_checkout(whole)
        return self._places[whole]

    def _on_this_machine(self, whole: str, folder: str) -> tuple[Path, str] | None:
        if not os.path.isabs(whole):
            return None
        with suppress(OSError, ValueError):
            real = Path(os.path.realpath(whole))
            real = self._in_main(real) if os.path.isdir(real) else self._in_main(real.parent) / real.name
            tops = [top for top in self._tops if real.is_relative_to(top)]
            if not tops and self._project is None and os.path.isdir(folder):  # a folder that is yet to be ingested
                start = self._in_main(Path(os.path.realpath(folder)))
                worktree = worktree_around(start)
                tops = [top for top in [worktree.folder if worktree else start] if real.is_relative_to(top)]
            if tops:
                top = max(tops, key=lambda top: len(top.parts))
                return _inside(top, "/".join(real.relative_to(top).parts))
        return None

    def _in_checkout(self, whole: str) -> tuple[Path, str] | None:
        for checkout in sorted(self._checkouts, key=len, reverse=True):
            if (inner := _below(checkout, whole)) is not None:
                return _inside(self._checkouts[checkout], inner)
        return None

    def _find_checkout(self, given: str, paths: Sequence[str]) -> None:
        """Works out, from the files that were used in a folder elsewhere, which folder above it was the top."""
        folder = _joined(given, ".")
        if folder in self._certain or self._on_this_machine(folder, given):
            return
        wholes = {_joined(given, path) for path in paths}
        fits = {
            (above, top): _fit(top, above, folder, wholes)
            for above in _with_ancestors(folder)
            for top in self._tops
            if not os.path.isdir(given) or _is_copy(Path(above), top)
        }
        best = max(fits, key=fits.__getitem__, default=None)
        is_placed = any(_below(checkout, folder) is not None for checkout in self._checkouts)
        if best and (fits[best] > is_placed or os.path.isdir(given)):
            self._checkouts[best[0]] = best[1]
            if fits[best] >= _SURE_FIT:
                self._certain.add(folder)
        elif not self._checkouts and not os.path.isdir(given):
            self._checkouts[folder] = self._tops[0] if self._tops else Path(folder)
        self._places.clear()

    def _hidden(self, pairs: Collection[tuple[str, str]], *, by_git: bool) -> set[tuple[str, str]]:
        """Returns those paths, each with its folder, that are forgotten or ignored. Git's rules count if `by_git`."""
        places = {pair: place for pair in pairs if (place := self._place(*pair)) and place[1]}
        if not places:
            return set()
        sources = {place: Source(self._roots.get(place[0], ""), place[1]) for place in places.values()}
        ids = {id: place for place, source in sources.items() for id in self._engine.file_ids(source)}
        hidden = {place for place in places.values() if self._is_ignored(*place, by_git=False)}
        omitted = {place for place in places.values() if by_git and self._is_ignored(*place, by_git=True)}
        with self._engine.store.read() as tx:
            hidden |= {ids[id] for id in tx.records.get(FORGOTTEN, ids)}
            tracked = self.files(tx, {inner for _, inner in omitted}) if omitted else {}
        hidden |= {place for place in omitted if place[1] not in tracked}
        return {pair for pair, place in places.items() if place in hidden}

    def _is_ignored(self, top: Path, inner: str, *, by_git: bool) -> bool:
        from loregraph.engine.ingest.ignoring import ignore_test

        try:
            if (top, by_git) not in self._ignore_tests:
                self._ignore_tests[top, by_git] = ignore_test(top, by_git=by_git)
            return self._ignore_tests[top, by_git](inner)
        except InvalidInput:  # rules that cannot be read may be meant to keep it out
            return True


def names_in(text: str) -> list[str]:
    """Returns the words of a command or an error that may be paths."""
    return _PATH_IN_TEXT.findall(text)


def without_names(action: Action, names: Collection[str]) -> Action:
    """Returns a command whose words and error name none of these paths."""

    def hide(text: str) -> str:
        return _PATH_IN_TEXT.sub(lambda found: _STAND_IN if found[0] in names else found[0], text)

    return action._replace(subject=hide(action.subject), error=hide(action.error)) if names else action


def _named_by(action: Action) -> Iterator[tuple[str, str]]:
    if action.sort in ("command", "call"):
        yield from ((name, action.folder) for name in names_in(f"{action.subject}\n{action.error}"))


def _joined(folder: str, path: str) -> str:
    """Returns the whole path with forward slashes, and with a drive's letter in upper case."""
    if _WINDOWS.match(folder) or _WINDOWS.match(path):
        folder, path = (re.sub(r"^//\?/", "", part.replace("\\", "/")) for part in (folder, path))
        folder, path = (re.sub(r"^/(?:mnt/)?([A-Za-z])/", r"\1:/", part) for part in (folder, path))
    if path.startswith("~"):
        path = os.path.expanduser(path)
    whole = posixpath.normpath(path if _WINDOWS.match(path) else posixpath.join(folder, path))
    return whole[0].upper() + whole[1:] if _WINDOWS.match(whole) else whole


def _with_ancestors(folder: str) -> list[str]:
    found = [folder]
    while (above := posixpath.dirname(found[-1])).strip("/"):
        found.append(above)
    return found


def _below(folder: str, whole: str) -> str | None:
    if folder == ".":  # the host names no folder
        return None if re.match(r"/|\.\./|\w:", whole) else "" if whole == "." else whole
    start = whole[: len(folder)]
    is_same = start == folder or (bool(_WINDOWS.match(folder)) and start.casefold() == folder.casefold())
    return whole[len(folder) + 1 :] if is_same and whole[len(folder) : len(folder) + 1] in ("", "/") else None


def _inside(top: Path, inner: str) -> tuple[Path, str] | None:
    inner = clean(_without_worktree(top, inner))
    return None if inner.partition("/")[0] in (".git", ".loregraph") else (top, inner)


def _without_worktree(top: Path, inner: str) -> str:
    """Takes off the folder of a worktree that was kept inside the project, and has been removed.

    It is known by its name, or as a hidden folder that has gone and that held a folder of the project's.
    """
    if nested := _NESTED_WORKTREE.match(inner):
        return inner[nested.end() :]
    parts = inner.split("/")
    for start in (2, 3) if inner.startswith(".") else ():
        is_copy = len(parts) > start + 1 and os.path.isdir(top.joinpath(*parts[start:-1]))
        if is_copy and not os.path.exists(top.joinpath(*parts[: start - 1])):
            return "/".join(parts[start:])
    return inner


def _fit(top: Path, checkout: str, folder: str, wholes: Collection[str]) -> int:
    """Counts the signs that `checkout` stood for `top`: files that it has, and folders below its own."""
    places = filter(None, (_inside(top, inner) for whole in wholes if (inner := _below(checkout, whole))))
    working = _inside(top, _below(checkout, folder) or "")
    if not working or not os.path.isdir(top / working[1]):
        return 0
    signs = int(bool(working[1]))
    for _, inner in places:
        signs += 2 * os.path.isfile(top / inner) + ("/" in inner and os.path.isdir((top / inner).parent))
    return signs


def _is_copy(folder: Path, top: Path) -> bool:
    """Whether another folder of this machine is a checkout of the same project: by its origin, or else its name."""
    theirs, ours = worktree_around(folder), worktree_around(top)
    if theirs and theirs.folder != folder:
        return False
    origins = repository_of(theirs), repository_of(ours)
    return origins[0] == origins[1] if all(origins) else folder.name == top.name
