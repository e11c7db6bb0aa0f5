"""The code of every root, and the questions that span its files. Each answer follows from the facts alone."""

import posixpath
import weakref
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from loregraph.areas.code.facts import ANY, FILE, MODULE, OUTER, SPACE, Facts
from loregraph.areas.code.languages import Language, language_named
from loregraph.areas.code.resolving.hierarchy import Hierarchy

Place = tuple[str, str]
"""A file, as `root/path`, and the key of a scope in it."""
Question = tuple[str, ...]
"""The name of a method of `Project` or of its `Hierarchy`, and the arguments."""
Value = TypeVar("Value")

_ABOUT_CLASSES = ("members", "following", "whole", "extended", "bases", "overridden")


class Project:
    def __init__(
        self, files: Mapping[str, Facts], settings: Mapping[str, Any], folders: Mapping[str, str] = {}
    ) -> None:
        """`folders` has the folder of each root. Those that are not absolute start from the same place."""
        self._folders = {root: posixpath.normpath(posixpath.join("/_", folder)) for root, folder in folders.items()}
        self.files = dict(sorted(files.items()))
        self.settings = dict(sorted(settings.items()))
        """What was read from each file such as `tsconfig.json`."""
        self._answers: dict[Question, Any] = {}
        self._written: dict[Question, str] = {}
        self._once: dict[object, Any] = {}
        self._names: dict[tuple[str, str], dict[str, list[Place]]] = {}
        self._modules: dict[str, dict[str, list[Place]]] = {}
        self._languages: dict[str, Language] = {}
        for file, facts in self.files.items():
            self._register(file, facts)
        self._hierarchy = Hierarchy(weakref.proxy(self))  # a cycle would leave all the facts to the collector

    def answer(self, question: Question) -> Any:
        if question not in self._answers:
            subject = self._hierarchy if question[0] in _ABOUT_CLASSES else self
            self._answers[question] = getattr(subject, question[0])(*question[1:])
        return self._answers[question]

    def written(self, question: Question) -> str:
        if question not in self._written:
            self._written[question] = repr(self.answer(question))
        return self._written[question]

    def once(self, index: Callable[["Project"], Value]) -> Value:
        if index not in self._once:
            self._once[index] = index(self)
        value: Value = self._once[index]
        return value

    def language(self, file: str) -> Language:
        return language_named(self.files[file].language)

    def modules(self, family: str) -> dict[str, list[Place]]:
        """The scopes that make up each module, by its id. One that only holds others has none."""
        return self._modules.get(family, {})

    def folders_by_name(self, settings_file: str) -> dict[str, list[str]]:
        """Of the packages that files such as `go.mod` name."""
        if settings_file not in self._once:
            found = self._once[settings_file] = {}
            for file, settings in self.settings.items():
                folder, _, file_name = file.rpartition("/")
                for name in settings["name"] if file_name == settings_file else ():
                    found.setdefault(name, []).append(folder)
        folders: dict[str, list[str]] = self._once[settings_file]
        return folders

    def across_roots(self, path: str) -> str:
        """Where a path leads that goes into another root, such as a submodule, or out of its own with `..`."""
        root, _, rest = path.partition("/")
        if len(self._folders) < 2 or root not in self._folders:
            return path
        place = posixpath.normpath(f"{self._folders[root]}/{rest}")
        around = [(folder, root) for root, folder in self._folders.items() if f"{place}/".startswith(f"{folder}/")]
        folder, root = max(around, default=("", ""))
        return root + place[len(folder) :] if root else path

    def file_at(self, path: str) -> str | None:
        """The file of code that a path leads to, in whichever root."""
        places = (self.across_roots(path), path)
        return next((place for place in map(posixpath.normpath, places) if place in self.files), None)

    def on_disk(self, file: str) -> str:
        """Its path with the folder of its root in place of the root's name."""
        root, _, rest = file.partition("/")
        return f"{self._folders.get(root, root)}/{rest}"

    def module(self, file: str, spelled: str) -> str | None:
        language = self.language(file)
        found = language.module(self, file, spelled)
        return found if found in self.modules(language.family) or found in self.files else None

    def space(self, file: str, key: str) -> str:
        """The id of the module or namespace that a scope lies in."""
        scope = self.files[file].scopes[key]
        outer = self.language(file).space(file) if key == FILE else self.space(file, scope.parent)
        return "/".join((outer, *scope.names.get(SPACE, ())))

    def inside(self, family: str, module: str, name: str) -> tuple[list[Place], str | None]:
        """The scopes of a module that offer a name, and the module of that name inside it."""
        if (names := self._names.get((family, module))) is None:
            names = self._names[family, module] = self._offered(family, module)
        inner = self._languages[family].submodule(self, module, name)
        return names.get(name, []), inner if inner in self.modules(family) else None

    def visible(self, file: str, module: str, name: str) -> list[Place]:
        language = self.language(file)
        root = module.partition("/")[0]
        roots = self._nested_with(root) if language.spans_roots else [root]
        answers = (self.answer(("inside", language.family, other + module[len(root) :], name)) for other in roots)
        return language.visible(self, file, name, [place for places, _ in answers for place in places])

    def parts(self, family: str, module: str) -> list[str]:
        """The files of a module."""
        if module in self.files:
            return [module]
        return list(dict.fromkeys(file for file, _ in self.modules(family).get(module, ())))

    def _nested_with(self, root: str) -> list[str]:
        """The root, and those that lie inside it or around it."""
        own = self.on_disk(root)
        others = {other: f"{folder}/" for other, folder in sorted(self._folders.items()) if other != root}
        return [root, *(other for other, folder in others.items() if folder.startswith(own) or own.startswith(folder))]

    def _register(self, file: str, facts: Facts) -> None:
        language = self.language(file)
        self._languages.setdefault(language.family, language)
        modules = self._modules.setdefault(language.family, {"": []})
        if library := language.library(file):
            modules.setdefault(library, []).append((file, FILE))
        for key in (key for key, scope in facts.scopes.items() if scope.kind in ("file", "namespace")):
            module = self.space(file, key)
            modules.setdefault(module, []).append((file, key))
            while (module := module.rpartition("/")[0]) not in modules:
                modules[module] = []

    def _offered(self, family: str, module: str) -> dict[str, list[Place]]:
        offered: dict[str, list[Place]] = {}
        reexports = self._languages[family].reexports
        for file, key in self.modules(family).get(module, ()):
            for name, chains in self.files[file].scopes[key].names.items():
                if reexports or not (name == ANY or any(chain[0] == MODULE for chain in chains)):
                    offered.setdefault(name.removeprefix(OUTER), []).append((file, key))
        return offered
