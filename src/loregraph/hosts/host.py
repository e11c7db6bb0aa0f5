"""What a host's file tells the rest of the package."""

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from loregraph.hosts.settings import Part, Rewrite

Row = dict[str, Any]
Moment = Literal[
    "start", "prompt", "cancel", "reply", "agent start", "agent result", "before compaction", "after compaction", "end"
]

SUBAGENT, HOST = "subagent", "host"
"""The roles of an own agent's result and of the summary of a compaction, which are turns of the main conversation.

They take no name. One that comes by hook and by transcript is stored once if both have the same words.
"""


class Window(NamedTuple):
    """What the model has in view, from a conversation's start or from a compaction on."""

    id: str
    compacted: bool = False


class Event(NamedTuple):
    """What a hook was told, in the same terms for every host. Nothing in it has been checked."""

    moment: Moment
    conversation: object
    """The main one, also for an event of one of the host's own agents."""
    transcript: object = None
    text: object = None
    """The prompt as the person typed it, the reply, an own agent's job or result, or the summary of a compaction."""
    compacted: bool = False
    """Whether the agent has just lost its earlier turns."""
    resumed: bool = False
    """Whether it starts with its earlier turns and its brief, as after a resume or a fork."""
    exchange: object = None
    """The host's id for a prompt and all that follows from it, by which two hooks that get one event store it once."""
    is_transcribed: bool = False
    """Whether the transcript is sure to get this prompt, unless the person cancels it while the hook runs."""
    window: Window | None = None
    """For a host that takes the brief with a prompt. The first prompt in each window gets it."""
    is_stored_later: bool = False
    """Whether a prompt waits for its reply, because only then does the host say what the person typed."""
    prompt: object = None
    """Such a prompt, in the event of its reply."""


class Cancelled(NamedTuple):
    """Says of the person's earlier messages with these ids that they were taken back, or their reply interrupted."""

    ids: tuple[str, ...]
    holds: bool = True
    """False if a reply has come after all."""


class UnknownRow(Exception):
    """A row of a transcript that may hold speech, and cannot be read."""


class Transcript:
    """Reads the rows of one transcript, in their order. It is made from the first rows."""

    def __init__(self, first: list[Row]) -> None:
        self.conversation = ""
        """The host's id for it, unless that is the file's name."""
        self.state: Row = {}
        """What `finish` left here at the last reading. It is stored as JSON, and must hold nobody's words."""

    @staticmethod
    def recognises(row: Row) -> bool:
        raise NotImplementedError

    def messages(self, row: Row) -> Iterator[Row | Cancelled]:
        """Yields what was said in a row: role, content, time, and perhaps id, name and conversation.

        One without an id is known by its time and words. A fork that repeats such messages, from their
        conversation's start, marks them as `copied`. A reading goes on where the last one ended, with a new reader.
        """
        raise NotImplementedError

    def finish(self) -> Iterator[Row | Cancelled]:
        """Yields what follows from there being no more rows for now, such as messages that were held back."""
        yield from ()

    def former_message(self, row: Row) -> Row | None:
        """Returns the message that format 1 took from a row, if it has no id or is not the person's after all."""
        return None


class Host:
    name: ClassVar[str]
    title: ClassVar[str]
    program: ClassVar[str]
    """The command that starts it."""
    usual_folder: ClassVar[str]
    folder_variable: ClassVar[str] = ""
    approvals: ClassVar[str] = ""
    """What the person must still do in the host after an install into a project, as an order."""
    moments: ClassVar[Mapping[str, Moment]] = {}
    """The events that are hooked, by the host's names for them."""
    transcript: ClassVar[type[Transcript] | None] = None
    runs_claude_codes_hooks: ClassVar[bool] = False
    """Whether it reads Claude Code's settings beside its own. Our hook in those then does nothing."""
    needs_user_settings: ClassVar[bool] = False
    """Whether a project's settings miss its subfolders or its new worktrees, so that the person's own must serve it."""
    has_database: ClassVar[bool] = False
    """Whether its transcripts are no files: each is the database's path and then an id, and is read with `rows`."""

    @property
    def folder(self) -> Path:
        """Where it keeps the person's settings."""
        return Path(os.path.expanduser(os.environ.get(self.folder_variable) or self.usual_folder))

    def parts(self) -> list[Part]:
        raise NotImplementedError

    def repository_settings(self, project: Path, main: Path) -> dict[Path, Rewrite]:
        """Returns the person's own files that an install into a repository also edits. `main` is its main worktree."""
        return {}

    def has_sent(self, fields: Row) -> bool:
        """Whether an event is plainly this host's, though it came to the hook that was set up for Claude Code."""
        return False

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
        """Returns those of the conversations that began in or below these folders."""
        return []

    def rows(self, transcript: Path) -> Iterator[Row]:
        """Yields those of a conversation in its database. `transcripts` lists a fork after its parent."""
        raise NotImplementedError

    def memory_files(self, folders: Collection[Path]) -> list[Path]:
        """Returns the Markdown files, outside the project, in which the host keeps its own notes on these folders."""
        return []
