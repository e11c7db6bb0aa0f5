"""Turns the paths in an agent's actions into those of the project."""

import posixpath
from collections.abc import Sequence

from loregraph.engine.core import Engine
from loregraph.model.work import Action


class ProjectPaths:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def path_of(self, path: str, folder: str) -> str | None:
        """Returns it as a file's `props["path"]` has it, or None if it lies outside the project."""
        whole = posixpath.normpath(posixpath.join(folder, path))
        return whole.removeprefix(f"{folder}/") if whole.startswith(f"{folder}/") else None

    def placed(self, actions: Sequence[Action]) -> list[Action]:
        """Returns the actions with the project's paths, and without those on other files."""
        placed = []
        for action in actions:
            subject = self.path_of(action.subject, action.folder) if action.sort in ("read", "edit") else action.subject
            if subject:
                placed.append(action._replace(subject=subject, folder=""))
        return placed
