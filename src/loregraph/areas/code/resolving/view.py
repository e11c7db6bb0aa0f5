"""The project as one file sees it, with a note of all that it has looked at.

A file's edges stand for as long as its own facts and all that it looked at are the same. That is how a run after
an edit knows which files to leave alone.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from loregraph.areas.code.facts import LOCAL, Facts, Scope
from loregraph.model.ids import digest_of

if TYPE_CHECKING:
    from loregraph.areas.code.resolving.project import Project, Question

_written = json.JSONEncoder(check_circular=False).encode

Seen = dict[str, Any]
"""What a view has looked at, as it is stored."""


class View:
    def __init__(self, project: "Project", file: str, answer: Callable[["Question"], Any] | None = None) -> None:
        self.file = file
        self.language = project.language(file)
        self._project = project
        self._files = project.files
        self._answer = answer or project.answer
        self._asked: dict[Question, Any] = {}
        self._read = defaultdict[str, dict[str, None]](dict)

    def scope(self, file: str, key: str) -> Scope:
        """Its names must be read through `bound`."""
        if file != self.file:
            self._read[file][key] = None
        return self._files[file].scopes[key]

    def bound(self, file: str, key: str, name: str) -> list[str] | None:
        scope = self._files[file].scopes[key]
        if file != self.file:
            self._read[file][key if scope.kind in LOCAL else f"{key}\t{name}"] = None
        return scope.names.get(name)

    @property
    def facts(self) -> Facts:
        return self._files[self.file]

    def ask(self, *question: str) -> Any:
        if question not in self._asked:
            self._asked[question] = self._answer(question)
        return self._asked[question]

    def seen(self) -> Seen:
        return {
            "digest": self._files[self.file].digest,
            "read": {
                file: (self._files[file].digest, _what_is_at(self._project, file, places), "\n".join(places))
                for file, places in self._read.items()
            },
            "asked": list(self._asked),
            "answers": digest_of(*map(self._project.written, self._asked)),
        }


def still_holds(project: "Project", file: str, seen: Seen) -> bool:
    if project.files[file].digest != seen["digest"]:
        return False
    for other, (digest, found, places) in seen["read"].items():
        if other not in project.files:
            return False
        if project.files[other].digest != digest and _what_is_at(project, other, places.split("\n")) != found:
            return False
    try:
        return bool(digest_of(*map(project.written, map(tuple, seen["asked"]))) == seen["answers"])
    except KeyError:  # it asked about a file or scope that is gone
        return False


def _what_is_at(project: "Project", file: str, places: Iterable[str]) -> str:
    scopes, found = project.files[file].scopes, list[object]()
    for place in places:
        key, _, name = place.partition("\t")
        scope = scopes.get(key)
        found.append(scope and (scope.names.get(name) if name else scope[: 4 if scope.kind in LOCAL else 3]))
    return digest_of(_written(found))
