"""What an agent did with its tools: as its host reports it, and as it is kept."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Sort = Literal["read", "edit", "command", "call", "plan"]
"""A "plan" changes the agent's own to-do list, and is no part of an episode. A "call" is one of any other tool."""
Todo = tuple[str, str, str]
"""An item of such a list: the host's id for it, its words and its state. Each may be empty."""
WHOLE_LIST = "list"
"""The subject of a plan that replaces all items."""
Way = Literal["live", "transcript"]

ERRORS = "errors"
"""The records of each time that an error was met, under its key, which is also the id of its lesson."""
WINDOWS = "windows"
"""The records of what each agent has been given, under its `window_id`: a position, and a list of ids."""


class ToolUse(NamedTuple):
    """A finished call of a tool, in the same terms for every host. It is not masked, and is never stored.

    A call that touches several files is one of these for each. One that was refused, or never ran, is none.
    """

    sort: Sort
    subject: str
    """The file's path as the host gave it, the command, or the tool's name."""
    id: str = ""
    time: str = ""
    """In ISO 8601."""
    folder: str = ""
    """The working folder."""
    branch: str = ""
    output: str = ""
    failed: bool | None = None
    """None if the host does not say."""
    exit_code: int | None = None
    old_text: str = ""
    new_text: str = ""
    """What an edit replaced, and what it wrote. A read of only a part of a file has that part as `old_text`."""
    todos: Sequence[Todo] = ()


class Action(NamedTuple):
    """What is kept of a `ToolUse`. It is masked, and holds no file's content."""

    sort: Sort
    subject: str
    id: str = ""
    time: str = ""
    folder: str = ""
    branch: str = ""
    failed: bool = False
    exit_code: int | None = None
    error: str = ""
    """The telling lines of a failure."""
    removed: Sequence[str] = ()
    added: Sequence[str] = ()
    """The digests of the lines that an edit changed."""
    unchanged: Sequence[str] = ()
    """Those of a few lines beside them, or of the part of a file that was read."""
    commit: str = ""
    """The hash of the commit that a command made, as git printed it."""
    todos: Sequence[Todo] = ()
    symbols: Sequence[str] = ()
    """The names of those that it touched. This and the rest are found when it is recorded."""
    discards: Sequence[str] = ()
    """The paths whose changes a command threw away. A folder ends in a slash."""
    undone_by: str = ""
    """The id of the episode that took an edit back."""
    undoes: bool = False
    """Whether an edit takes an earlier one back."""
    renamed_to: str = ""
    """The path that its file has had since."""


class Exchange(NamedTuple):
    """A request, and what was done about it since it was last recorded."""

    request: str
    actions: Sequence[Action]
    way: Way = "live"
    reply: str = ""
    conversation: str = ""
    prompt_turn: str = ""
    reply_turn: str = ""
    """The ids of these nodes, if it took place in a conversation."""
    recorder: Literal["host", "gateway", "dispatcher"] = "host"
    earlier_request: str = ""
    """The one before it, where that is no turn of the graph."""


class FilesUsed(NamedTuple):
    """The project's files in one recorded exchange, by their paths."""

    edited: Sequence[str]
    read: Sequence[str]
    conversation: str
    branch: str
    likeness: float
    """How like the request of a search it is, from 0 to 1."""
