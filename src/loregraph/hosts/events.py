"""What a host tells its hook, in the same terms for every host."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from loregraph.language.json_rows import Row
from loregraph.model.work import ToolUse

Moment = Literal[
    "start",
    "prompt",
    "tool",
    "cancel",
    "reply",
    "agent start",
    "agent result",
    "before compaction",
    "after compaction",
    "end",
]

USUAL_MOMENTS: Mapping[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "tool",
    "PostToolUseFailure": "tool",
    "Stop": "reply",
    "SubagentStart": "agent start",
    "SubagentStop": "agent result",
    "PreCompact": "before compaction",
    "PostCompact": "after compaction",
    "SessionEnd": "end",
}
"""By Claude Code's names for its events, which other hosts have copied."""

_USUAL_SECONDS = 10
_SECONDS: Mapping[Moment, int] = {"before compaction": 30, "end": 2}
"""Codex asks the person to trust a hook anew whenever its command or its timeout changes."""


class Event(NamedTuple):
    """Its values are as the host sent them, and have not been checked."""

    moment: Moment
    conversation: object
    """The main one, also for an event of one of the host's own agents."""
    transcript: object = None
    text: object = None
    """The prompt as the person typed it, the reply, an own agent's job or result, or the summary of a compaction."""
    exchange: object = None
    """The host's id for a prompt and all that follows from it. Two hooks that get one event store it once."""

    compacted: bool = False
    """Whether the agent has just lost its earlier turns."""
    resumed: bool = False
    """Whether it starts with its earlier turns and its brief, as after a resume or a fork."""
    window: str | None = None
    """For a host that takes the brief with a prompt: an id that changes whenever the model needs the brief again."""

    is_transcribed: bool = False
    """Whether the transcript is sure to get this prompt, unless the person cancels it while the hook runs."""
    is_stored_later: bool = False
    """Whether a prompt waits for its reply, because only then does the host say what the person typed.

    The uses of tools then wait too, and are taken from the transcript.
    """
    prompt: object = None
    """Such a prompt, in the event of its reply."""

    uses: tuple[ToolUse, ...] = ()
    """What a tool has just done."""
    agent: object = None
    """The host's id for the agent of its own that the event is from, which has a window of its own."""


def usual_event(fields: Row, moment: Moment, text: object, exchange: object) -> Event:
    """Returns an event whose other fields have Claude Code's names."""
    source = fields.get("source")
    return Event(
        moment,
        fields.get("session_id"),
        fields.get("transcript_path"),
        text,
        exchange,
        compacted=source == "compact",
        resumed=source in ("resume", "fork"),
        agent=fields.get("agent_id"),
    )


def tool_event(fields: Row, uses: Sequence[ToolUse], *, is_stored_later: bool = False) -> Event | None:
    """Returns None for a call that is not worth keeping."""
    event = usual_event(fields, "tool", None, None)
    return event._replace(uses=tuple(uses), is_stored_later=is_stored_later) if uses else None


def timeouts(moments: Mapping[str, Moment]) -> dict[str, int]:
    """Returns the seconds that a host is to allow its hook at each event. The hook gives up sooner by itself."""
    return {event: _SECONDS.get(moment, _USUAL_SECONDS) for event, moment in moments.items()}
