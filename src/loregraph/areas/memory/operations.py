"""`graph.memory` and `graph.profile`. Each operation imports its code when called."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from loregraph.areas.memory.results import (
    Category,
    Compacted,
    Conversation,
    Imported,
    Recorded,
    Report,
    Topic,
    Trait,
    Traits,
)
from loregraph.engine.core import Area
from loregraph.engine.project import local_path
from loregraph.model import checks, limits
from loregraph.model.nodes import Node, Ref
from loregraph.model.operations import Operation
from loregraph.model.results import Context, Forgotten, IngestResult, Progress

Path = str | os.PathLike[str]


class Memory(Area):
    """The project's conversations."""

    @Operation("memory", "writes", idempotent=False)
    def record(
        self,
        messages: Sequence[Mapping[str, Any] | object],
        conversation: str,
        *,
        learn: bool = False,
        idempotency_key: str | None = None,
    ) -> Recorded:
        """Adds messages to the end of a conversation.

        Args:
            messages: Each with role and content, as OpenAI, LangChain or AutoGen give them.
            conversation: Your name for it. A new name starts one.
            learn: Whether the user's messages are the person's own words, from which their profile may learn.
            idempotency_key: A retry with the same key stores nothing new.
        """
        from loregraph.areas.memory.recording import record

        return record(self._engine, messages, conversation, idempotency_key, learn)

    def catch_up(self, transcript: Path) -> IngestResult:
        """Reads what has been added to the person's own transcript. Unlike an ingest, it does not undo a wipe."""
        from loregraph.areas.memory.importing import catch_up

        return catch_up(self._engine, transcript)

    def recall(self, prompt: str, conversation: str, budget: int = 1000) -> Context:
        """Returns context for a prompt, by keywords, without what this conversation holds or was given before."""
        from loregraph.areas.memory.recalling import recall

        return recall(self._engine, prompt, conversation, budget)

    def recall_file(self, path: Path, conversation: str | None = None, budget: int = 300) -> Context:
        """Returns what is known of a file and its symbols, the newest first, as the hook tells it to an agent.

        Args:
            path: From the current folder, in any worktree.
            conversation: Leave out what this one has been given, and note what it is given now.
        """
        from loregraph.areas.memory.file_notes import recall_file
        from loregraph.areas.memory.turns import checked_conversation_id

        window = None if conversation is None else checked_conversation_id(conversation)
        checks.whole("budget", budget, 1, limits.BUDGET)
        return recall_file(self._engine, local_path("path", path), budget, window)

    @Operation("memory", "reads")
    def brief(self, conversation: str | None = None, budget: int = 400, *, compacted: bool = False) -> Context:
        """Returns where work stood, the open tasks, recurring errors and, locally, the profile.

        Args:
            conversation: The one to sum up, if not the latest.
            compacted: Whether the agent has lost that conversation's earlier turns, which may then be recalled.
        """
        from loregraph.areas.memory.briefs import brief

        return brief(self._engine, conversation, compacted, budget)

    @Operation("memory", "reads")
    def conversations(self, limit: int = 50) -> list[Conversation]:
        """Lists conversations, the latest first."""
        from loregraph.areas.memory.listing import conversations

        return conversations(self._engine, limit)

    @Operation("memory", "reads")
    def turns(self, ref: Ref, offset: int = 0, limit: int = 50) -> list[Node]:
        """Lists a conversation's turns in their order."""
        from loregraph.areas.memory.listing import turns

        return turns(self._engine, ref, offset, limit)

    @Operation("memory", "reads")
    def topics(self, limit: int = 50) -> list[Topic]:
        """Lists the topics and named things that most turns mention."""
        from loregraph.areas.memory.listing import topics

        return topics(self._engine, limit)

    @Operation("memory", "reads")
    def tasks(self, status: Literal["open", "done", "cancelled", "all"] = "open", limit: int = 50) -> list[Node]:
        """Lists the tasks found in conversations, the newest first. To close one, update its status to done."""
        from loregraph.areas.memory.listing import tasks

        return tasks(self._engine, status, limit)

    @Operation("inspect", "reads")
    def report(self) -> Report:
        """Analyses the conversations, in Markdown."""
        from loregraph.areas.memory.listing import report

        return report(self._engine)

    @Operation("admin", "writes")
    def compact(self, keep: int = 20) -> Compacted:
        """Covers old turns with summaries and archives them. Search still finds them.

        Args:
            keep: How many of the newest turns stay as they are.
        """
        from loregraph.areas.memory.compaction import compact

        return compact(self._engine, keep)

    def import_chats(
        self, path: Path, *, embed: bool = True, progress: Callable[[Progress], object] | None = None
    ) -> Imported:
        """Ingests the person's own transcripts or exports, and learns their profile from what they said there."""
        from loregraph.areas.memory.importing import import_files

        return import_files(self._engine, [local_path("the path to import", path)], embed, progress)

    def import_claude_code(
        self, project: Path | None = None, *, embed: bool = True, progress: Callable[[Progress], object] | None = None
    ) -> Imported:
        """Imports the Claude Code conversations of a project, by default the one around the current folder."""
        return self.import_host("claude-code", project, embed=embed, progress=progress)

    def import_host(
        self,
        host: str,
        project: Path | None = None,
        *,
        embed: bool = True,
        progress: Callable[[Progress], object] | None = None,
    ) -> Imported:
        """Imports a project's conversations in an agent host: claude-code, codex, gemini, opencode or copilot."""
        from loregraph.areas.memory.host_imports import import_host

        return import_host(self._engine, host, project, embed, progress)

    def import_agent_kg(self, path: Path | None = None, *, person: str | None = None) -> Imported:
        """Imports a graph or a profile of agent-kg, or a folder with either. By default, both from its folders."""
        from loregraph.areas.memory.agent_kg import import_agent_kg

        return import_agent_kg(self._engine, path, person)


class Profile(Area):
    """What is known about a person. `person` is by default the one at this machine."""

    @Operation("memory", "reads", personal=True)
    def show(self, *, person: str | None = None, all_projects: bool = False) -> Traits:
        """Returns the person's rules, preferences and background for this project, and those that were replaced.

        Args:
            all_projects: Also what holds only in another project. Not for agents.
        """
        from loregraph.areas.memory.traits import show

        return show(self._engine, person, all_projects=all_projects)

    @Operation("memory", "writes", personal=True)
    def set(self, category: Category, text: str, *, person: str | None = None) -> Trait:
        """Adds what the person has said of themselves, in place of what it contradicts. An agent's holds only here."""
        from loregraph.areas.memory.traits import set_one

        return set_one(self._engine, person, category, text)

    @Operation("memory", "destroys", personal=True)
    def remove(self, ref: str, *, person: str | None = None) -> Forgotten:
        """Erases one trait from the profile.

        Args:
            ref: Its id or its text.
        """
        from loregraph.areas.memory.traits import remove

        return remove(self._engine, person, ref)

    def wipe(self, *, confirm: bool = False, person: str | None = None) -> Forgotten:
        """Erases the whole profile, if `confirm` is true."""
        from loregraph.areas.memory.traits import wipe

        checks.confirmed(confirm)
        return wipe(self._engine.settings, person)
