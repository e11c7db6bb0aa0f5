"""The interface of an agent host. Each host implements it in a file of its own."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import ClassVar

from loregraph.hosts.events import Event
from loregraph.hosts.settings import Part, Rewrite
from loregraph.hosts.transcript import Transcript
from loregraph.language.json_rows import Row


class Host:
    """Has a host's settings, the input and output of its hooks, and its stored conversations, in that order."""

    name: ClassVar[str]
    """As in `loregraph install NAME`."""
    title: ClassVar[str]
    program: ClassVar[str]
    """The command that starts it."""
    usual_folder: ClassVar[str]
    """Not needed if `folder` is overridden."""
    folder_variable: ClassVar[str] = ""
    """The environment variable that replaces the usual folder."""
    approvals: ClassVar[str] = ""
    """What the person must still do in the host after an install into a project, as an order."""
    transcript: ClassVar[type[Transcript] | None] = None
    tool_hook: ClassVar[str] = ""
    """A word that our part of its settings has if the hook runs after its tools."""
    needs_user_settings: ClassVar[bool] = False
    """Whether a project's settings miss its subfolders or its new worktrees, so that the person's own must serve it."""
    has_database: ClassVar[bool] = False
    """Whether its transcripts are no files: each is the database's path and then an id, and is read with `rows`."""

    @property
    def folder(self) -> Path:
        """Where it keeps the person's settings."""
        return Path(os.path.expanduser(os.environ.get(self.folder_variable) or self.usual_folder))

    def parts(self) -> list[Part]:
        """Returns what `install` puts into its settings."""
        raise NotImplementedError

    def repository_settings(self, project: Path, main: Path) -> dict[Path, Rewrite]:
        """Returns the person's own files that an install into a repository also edits. `main` is its main worktree."""
        return {}

    def working_folder(self, fields: Row) -> object:
        """The folder in which a hook's event took place."""
        return fields.get("cwd")

    def event(self, fields: Row) -> Event | None:
        """Returns what a hook's input means, or None if there is nothing to do."""
        return None

    def answer(self, fields: Row, context: str, notice: str) -> Row | None:
        """Returns a hook's output, with context for the model and a notice for the person."""
        answer: Row = {"systemMessage": notice} if notice else {}
        if context or notice:
            answer["hookSpecificOutput"] = {"hookEventName": fields["hook_event_name"], "additionalContext": context}
        return answer or None

    @property
    def stores(self) -> list[Path]:
        """The folders and files in which it keeps the conversations and notes of all projects.

        The ingest of a folder reads in them only what `transcripts` and `memory_files` return for the project.
        """
        return []

    def transcripts(self, folders: Collection[Path]) -> list[Path]:
        """Returns the transcripts of the conversations that began in or below these folders."""
        return []

    def rows(self, transcript: Path) -> Iterator[Row]:
        """Yields the rows of a conversation in its database. `transcripts` lists a fork after its parent."""
        raise NotImplementedError

    def memory_files(self, folders: Collection[Path]) -> list[Path]:
        """Returns the Markdown files, outside the project, in which the host keeps its own notes on these folders."""
        return []
