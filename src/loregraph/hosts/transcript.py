"""How the rows of a host's transcript become messages."""

from collections.abc import Iterable, Iterator
from typing import Literal

from loregraph.language.json_rows import Row
from loregraph.model.frozen import frozen
from loregraph.model.work import ToolUse

SUBAGENT, HOST = "subagent", "host"
"""The roles of an own agent's result and of the summary of a compaction, which are turns of the main conversation.

They take no name. One that comes by hook and by transcript is stored once if both have the same words.
"""


@frozen
class Cancelled:
    """Says of the person's earlier messages with these ids that they were taken back, or their reply interrupted."""

    ids: tuple[str, ...]
    state: Literal["cancelled", "interrupted", "unanswered", "answered"] = "cancelled"
    """They are "unanswered" if the only sign is that no reply has come so far, and "answered" if one has after all.

    One that is "interrupted" stands if the agent has already acted on it.
    """


class UnknownRow(Exception):
    """A row of a transcript that may hold speech, and cannot be read."""


class Transcript:
    """Reads the rows of one transcript, in their order. It is made from the first rows."""

    def __init__(self, first: list[Row]) -> None:
        self.conversation = ""
        """The host's id for it, unless that is the file's name."""
        self.state: Row = {}
        """What `finish` left here at the last reading. It is stored as JSON, and must hold nobody's words."""
        self.kept: dict[str, Row] = {}
        """Earlier rows that later ones need, such as a call that waits for its result. A later reading has them too."""
        self.location = ""
        """The file's path."""

    @staticmethod
    def recognises(row: Row) -> bool:
        raise NotImplementedError

    def messages(self, row: Row) -> Iterator[Row | Cancelled]:
        """Yields what was said in a row: role, content, time, and perhaps id, name, conversation and git_branch.

        One without an id is known by its time and words. A fork that repeats such messages, from their
        conversation's start, marks them as `copied`. The person's `answer` to the agent's question is marked too.
        A reading goes on where the last one ended, with a new reader.
        """
        raise NotImplementedError

    def tool_uses(self, row: Row) -> Iterable[ToolUse]:
        """Returns the calls of tools that a row completes. It is called for each row, after `messages`."""
        return ()

    def finish(self) -> Iterator[Row | Cancelled]:
        """Yields what follows from there being no more rows for now, such as messages that were held back."""
        yield from ()

    def former_message(self, row: Row) -> Row | None:
        """Returns the message that format 1 took from a row, if it has no id or is not the person's after all."""
        return None
