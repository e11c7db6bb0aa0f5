"""The projects that rely on Loregraph's hook and server in the person's own settings for a host."""

import json
import os
from contextlib import suppress

from loregraph.surfaces.hosts.settings_files import SettingsFile


class ProjectList:
    """A file in the host's folder, with the path of each project's marker as a line of JSON.

    A marker holds its own line, by which it is still found in the list after its project has moved.
    """

    def __init__(self, file: SettingsFile, marker: SettingsFile) -> None:
        """The marker is the current project's."""
        self._file, self._marker = file, marker

    @property
    def markers(self) -> list[str]:
        return _paths_in(self._file.text)

    def join(self) -> None:
        self._file.text = _lines([*self._others(), str(self._marker.path)])
        self._marker.text = _lines([str(self._marker.path)])

    def leave(self) -> None:
        self._file.text, self._marker.text = _lines(self._others()), ""

    def drop_missing(self) -> None:
        self._file.text = _lines([marker for marker in self.markers if os.path.exists(marker)])

    def _others(self) -> list[str]:
        ours = {str(self._marker.path), *_paths_in(self._marker.text)}
        return [marker for marker in self.markers if marker not in ours]


def _lines(paths: list[str]) -> str:
    return "".join(json.dumps(path) + "\n" for path in sorted(paths))


def _paths_in(text: str) -> list[str]:
    """A damaged line is passed over."""
    paths = []
    for line in text.splitlines():
        with suppress(ValueError):
            paths.append(str(json.loads(line)))
    return paths
