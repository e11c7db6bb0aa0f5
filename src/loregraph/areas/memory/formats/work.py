"""Collects what the agent did in a transcript, by the prompt that each action followed."""

import posixpath
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from loregraph.areas.memory.exchanges import record_actions
from loregraph.areas.memory.turns import Message
from loregraph.engine.core import Engine
from loregraph.engine.ingest.host_stores import project_folders
from loregraph.hosts.transcript import HOST
from loregraph.language.actions import action_from
from loregraph.language.dates import parse_time
from loregraph.language.json_rows import Row
from loregraph.model.errors import InvalidInput
from loregraph.model.ids import conversation_id
from loregraph.model.work import Action, ToolUse
from loregraph.system.worktrees import branch_since, worktree_around


class Work:
    """It is told of each message as that is read, and later of the turn that the message has become."""

    def __init__(self, engine: Engine, conversation: str, state: Row) -> None:
        """`state` is as the last reading left it."""
        self._engine = engine
        self._conversation: str = state.get("conversation", conversation)
        self._turns: list[str] = [state.get("prompt", "")]
        """Those of the prompts, from the last one of the last reading."""
        self._actions: list[list[Action]] = [[]]
        """What followed each of them."""
        self._unstored: list[Message] = []
        self._had_acted = bool(state.get("acted"))
        """On the last prompt of the last reading."""

    @property
    def state(self) -> Row:
        return {
            "conversation": self._conversation,
            "prompt": self._turns[-1],
            "acted": self.has_acted_on(self._turns[-1]),
        }

    def has_acted_on(self, prompt: str) -> bool:
        """Whether a tool has been used since the turn with this id."""
        first = self._turns.index(prompt) if prompt in self._turns else 0
        return any(self._actions[first:]) or (first == 0 and self._had_acted)

    @cached_property
    def _project(self) -> Path:
        return project_folders(self._engine, None)[0]

    def note_message(self, conversation: str, message: Message) -> None:
        """Before the person has spoken, the request is the plan or the summary that the host began with."""
        is_first = self._turns == [""] and not self._unstored
        self._conversation = conversation
        if (message.role == "user" and not message.is_answer) or (message.role == HOST and is_first):
            self._unstored.append(message)
            self._actions.append([])

    def note_turn(self, message: Message, turn: str) -> None:
        if self._unstored and self._unstored[0] is message:
            del self._unstored[0]
            self._turns.append(turn)

    def note_use(self, use: ToolUse) -> None:
        time, branch = "", use.branch
        with suppress(InvalidInput):
            moment = parse_time(use.time)
            time = moment.isoformat()
            if not branch and Path(use.folder).is_absolute():
                branch = branch_since(worktree_around(Path(use.folder)), moment.timestamp())
        if not re.match(r"[/\\]|\w:", use.folder):  # it does not say where it began
            use = use._replace(folder=posixpath.normpath((self._project / use.folder).as_posix()))
        self._actions[-1].append(action_from(use._replace(time=time, branch=branch)))

    def record(self) -> None:
        by_prompt: dict[str, list[Action]] = {}
        for turn, actions in zip(self._turns, self._actions, strict=True):
            if turn or actions:
                by_prompt.setdefault(turn or conversation_id(self._conversation), []).extend(actions)
        record_actions(self._engine, self._conversation, by_prompt, "transcript")
