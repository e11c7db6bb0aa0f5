"""Goes through a project's conversations step by step, and keeps the code and the transcripts as they then stood."""

import heapq
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from replay_events import Row
from replay_hook import Hook
from replay_set import CHECKOUT, Conversation, Project, Step, folder_of
from sources import Sources

import loregraph
from loregraph.engine.configuration import home

_DAY = 86_400
_LANES_OF_CODE, _ALL_PASSAGES = ("code", "config", "test", "example"), 1_000_000


class Timeline:
    """Making one empties `folder`, and gives this process a home in it, so that nothing of the person's is read."""

    def __init__(self, project: Project, sources: Sources, folder: Path, *, days: int, vectors: bool) -> None:
        """The checkout moves forward every so many `days`."""
        self._project, self._sources, self._folder = project, sources, folder
        self._days, self._vectors = days, vectors
        self._period, self._commit, self._branch = -1, "", ""
        self._written: dict[str, int] = {}
        self._starts: dict[str, int] = {}
        self._unread: dict[Path, None] = {}
        self.checkout = folder / project.name
        self.hook = Hook()
        shutil.rmtree(folder, ignore_errors=True)
        for inner in (self.checkout, folder / "transcripts", folder / "home"):
            inner.mkdir(parents=True)
        (folder / "home" / "models").symlink_to((home() / "models").resolve())
        homes = ("LOREGRAPH_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME")
        os.environ.update(dict.fromkeys(homes, str(folder / "home")))
        os.environ.pop("LOREGRAPH_GRAPH", None)
        os.chdir(self.checkout)

    def steps(self, conversations: Sequence[Conversation]) -> Iterator[tuple[Conversation, Step]]:
        """Those of conversations that overlap are interleaved, so that nothing is known before its time."""
        for conversation, step in heapq.merge(*map(self._steps_of, conversations), key=lambda pair: pair[1].time):
            self.hook.time = step.time
            if step.fields.get("source") == "startup":
                self._starts[conversation.id] = step.written
                self._move_forward(step.time)
            self._switch_branch(step.branch or "main")
            self._write_transcript(conversation, step.written)
            yield conversation, step

    def send(self, conversation: Conversation, step: Step) -> str:
        """Returns what the hook says."""
        transcript = str(self._transcript(conversation))
        common: Row = {"session_id": conversation.id, "transcript_path": transcript, "cwd": str(self.checkout)}
        return self.hook.send(conversation.host, common | step.fields)

    def import_transcripts(self, graph: loregraph.Graph) -> None:
        """Reads what they have gained, which is much quicker than sending the events."""
        for transcript in self._unread:
            graph.memory.catch_up(transcript)
        self._unread.clear()

    def open(self) -> loregraph.Graph:
        return loregraph.open(embedding_model=None if self._vectors else "none")

    def files_to_find(self, conversation: Conversation, step: Step) -> list[str]:
        """At a first prompt, the existing files that will be edited, apart from manuals. A fork has no first prompt."""
        if "prompt" not in step.fields or step.written > self._starts[conversation.id]:
            return []
        if conversation.origin != conversation.id:
            return []
        existing = (path for path in conversation.edited if (self.checkout / path).is_file())
        return [path for path in existing if not path.endswith((".md", ".mdx"))]

    def _steps_of(self, conversation: Conversation) -> Iterator[tuple[Conversation, Step]]:
        with open(folder_of(self._project, self._sources) / f"{conversation.id}.steps", encoding="ascii") as lines:
            for line in lines:
                yield conversation, Step(*json.loads(line.replace(CHECKOUT, self.checkout.as_posix())))

    def _move_forward(self, time: float) -> None:
        period = int(time // (self._days * _DAY))
        if period == self._period:
            return
        repository, before = self._project.repository, f"--before={time:.0f}"
        commit = self._sources.git(repository, "rev-list", "-1", "--first-parent", before, self._project.code).strip()
        self._period, self._commit, self._branch = period, commit, ""
        self._sources.switch(repository, commit, self.checkout)
        self._switch_branch("main")
        with self.open() as graph:
            graph.ingest(self.checkout, embed=False)
            graph._engine.embedding.ready(_ALL_PASSAGES, _LANES_OF_CODE)  # the model would take long over the turns

    def _switch_branch(self, branch: str) -> None:
        """Only its name changes, since the commits of most branches are not published."""
        if branch != self._branch:
            self._branch, git = branch, self.checkout / ".git"
            with suppress(OSError):  # there cannot be both "a" and "a/b"
                (git / "refs" / "heads" / branch).parent.mkdir(parents=True, exist_ok=True)
                (git / "refs" / "heads" / branch).write_text(f"{self._commit}\n", encoding="utf-8")
                (git / "HEAD").write_text(f"ref: refs/heads/{branch}\n", encoding="utf-8")

    def _transcript(self, conversation: Conversation) -> Path:
        prefix = "rollout-" if conversation.host == "codex" else ""
        return self._folder / "transcripts" / f"{prefix}{conversation.id}.jsonl"

    def _write_transcript(self, conversation: Conversation, length: int) -> None:
        start = self._written.get(conversation.id, 0)
        if length <= start:
            return
        with open(folder_of(self._project, self._sources) / f"{conversation.id}.jsonl", "rb") as whole:
            whole.seek(start)
            rows = whole.read(length - start).replace(CHECKOUT.encode(), self.checkout.as_posix().encode())
        with open(self._transcript(conversation), "ab") as transcript:
            transcript.write(rows)
        self._written[conversation.id] = length
        self._unread[self._transcript(conversation)] = None
