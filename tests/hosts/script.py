"""What the scripted model does, in terms that hold for every host. Each step answers one request."""

from dataclasses import dataclass, field

FULL = 990_000
"""As the `tokens` of a step, it makes the host compact before its next request."""


@dataclass(frozen=True)
class Step:
    tokens: int = field(default=100, kw_only=True)  # what the model reports as the size of the request


@dataclass(frozen=True)
class Say(Step):
    """Replies, which ends the turn."""

    text: str


@dataclass(frozen=True)
class Shell(Step):
    command: str


@dataclass(frozen=True)
class Call(Step):
    """Calls a tool of Loregraph's MCP server, by the name that the server gives it."""

    tool: str
    arguments: dict = field(default_factory=dict)


@dataclass(frozen=True)
class HostTool(Step):
    """Calls one of the host's own tools, such as Claude Code's `Read`."""

    tool: str
    arguments: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Agent(Step):
    """Starts one of the host's own agents, which follows its own script, and waits for it."""

    order: str
    script: list[Step]


@dataclass(frozen=True)
class Summary(Step):
    """Answers the request for a compaction."""

    text: str
