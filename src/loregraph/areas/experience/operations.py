"""`graph.experience`. The docstrings are also the tools' descriptions."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from loregraph.areas.experience import runs
from loregraph.areas.experience.runs import Run, of_kind
from loregraph.engine.core import Area
from loregraph.engine.lookups import latest_ids, nodes_in
from loregraph.engine.write import editing
from loregraph.engine.write.entries import safe_props
from loregraph.engine.write.refs import resolve
from loregraph.engine.write.writer import Writer
from loregraph.model import checks, limits
from loregraph.model.errors import Conflict, InvalidInput, quoted
from loregraph.model.filters import Filter
from loregraph.model.ids import digest_of
from loregraph.model.nodes import Node, Ref
from loregraph.model.operations import Operation


class Experience(Area):
    """Each thing here is a node, so `update`, `history`, `link` and `forget` work on it too."""

    @Operation("experience", "writes", idempotent=False)
    def begin(
        self,
        task: str,
        *,
        goal: Ref | None = None,
        prompt: Ref | None = None,
        tags: Sequence[str] = (),
        about: Sequence[Ref] = (),
        idempotency_key: str | None = None,
    ) -> Node:
        """Begins an episode: a run at one task.

        Args:
            prompt: The prompt that it runs with, whose present version is noted.
            about: Refs of the code or files that it concerns.
        """
        edges: list[tuple[str, Node, dict[str, int]]] = []
        if goal is not None:
            edges.append(("pursues", of_kind(self._engine, goal, "goal"), {}))
        if prompt is not None:
            edges.append(("uses", used := of_kind(self._engine, prompt, "prompt"), {"revision": used.revision}))
        fields = {"body": _text("task", task), "tags": tags, "status": "running"}
        return editing.add(self._engine, "episode", fields, about, idempotency_key, edges)

    @Operation("experience", "writes", idempotent=False)
    def step(self, ref: Ref, text: str, *, idempotency_key: str | None = None) -> Node:
        """Records a step of an episode's reasoning."""
        return runs.add_part(self._engine, ref, "step", {"body": _text("text", text)}, idempotency_key)

    @Operation("experience", "writes", idempotent=False)
    def call(
        self,
        ref: Ref,
        tool: str,
        arguments: Mapping[str, Any] | None = None,
        result: str = "",
        *,
        failed: bool = False,
        idempotency_key: str | None = None,
    ) -> Node:
        """Records that an episode has called a tool."""
        name = checks.text("tool", tool, limits.TITLE_CHARACTERS // 2)
        props = safe_props({"tool": name, "arguments": checks.props(arguments or {})})
        written = f"{name}({json.dumps(props['arguments'], ensure_ascii=False)[:500]})"
        body = f"{written}\n{checks.text('result', result, limits.BODY_CHARACTERS, blank=True)}".strip()
        fields = {"body": body, "props": props, "status": "failed" if failed else "succeeded"}
        edges = runs.known_tool(self._engine, name)
        return runs.add_part(self._engine, ref, "tool_call", fields, idempotency_key, edges)

    @Operation("experience", "writes", idempotent=False)
    def finish(self, ref: Ref, reward: float, summary: str = "", *, idempotency_key: str | None = None) -> Run:
        """Ends an episode with its outcome. Give one that failed a critique.

        Args:
            reward: From 0 to 1. Below 0.5, it has failed.
        """
        if isinstance(reward, bool) or not isinstance(reward, int | float) or not 0 <= reward <= 1:
            raise InvalidInput(f"reward must be a number from 0 to 1, not {quoted(reward)}")
        said = checks.text("summary", summary, limits.BODY_CHARACTERS, blank=True).strip()
        episode = of_kind(self._engine, ref, "episode")
        fields = {"body": said or f"The reward was {reward}.", "props": {"reward": reward}}
        runs.add_part(self._engine, episode, "outcome", fields, idempotency_key)
        return runs.run_of(self._engine, episode)

    @Operation("experience", "writes", idempotent=False)
    def critique(self, ref: Ref, text: str, *, idempotency_key: str | None = None) -> Node:
        """Records what went wrong in an episode, and what to do instead. It comes into the context of like tasks."""
        return runs.add_part(self._engine, ref, "critique", {"body": _text("text", text)}, idempotency_key)

    @Operation("experience", "reads")
    def run(self, ref: Ref) -> Run:
        """Returns an episode with its steps, calls, outcome and critiques."""
        return runs.run_of(self._engine, ref)

    @Operation("experience", "reads")
    def episodes(self, status: Literal["running", "succeeded", "failed"] | None = None, limit: int = 20) -> list[Node]:
        """Lists episodes, the newest first."""
        chosen = None if status is None else checks.one_of("status", status, ("running", "succeeded", "failed"))
        with self._engine.store.read() as tx:
            where = Filter(kinds=("episode",), status=chosen)
            newest = latest_ids(tx, where, checks.whole("limit", limit, 1, limits.HITS))
            episodes = nodes_in(tx, Filter(ids=tuple(newest)))
        return sorted(episodes, key=lambda episode: episode.date, reverse=True)

    @Operation("experience", "reads")
    def lessons(self, error: str | None = None, limit: int = 20) -> list[Node]:
        """Lists the errors that commands have met, with what got past each, the latest first.

        Args:
            error: What a failed command printed, to get only its lesson.
        """
        from loregraph.areas.experience.known_errors import listed

        output = None if error is None else _text("error", error)
        return listed(self._engine, output, checks.whole("limit", limit, 1, limits.HITS))

    @Operation("experience", "writes", idempotent=False)
    def reflect(self, text: str, episodes: Sequence[Ref] = (), *, idempotency_key: str | None = None) -> Node:
        """Records a lesson that goes beyond one episode."""
        edges = [
            ("reflects_on", of_kind(self._engine, ref, "episode"), dict[str, str]())
            for ref in checks.several("episodes", episodes)
        ]
        return editing.add(self._engine, "reflection", {"body": _text("text", text)}, (), idempotency_key, edges)

    @Operation("experience", "writes", idempotent=False)
    def goal(self, text: str, *, parent: Ref | None = None, idempotency_key: str | None = None) -> Node:
        """Sets a goal. Update its status to reached or dropped when it is.

        Args:
            parent: The wider goal that it serves.
        """
        edges = [] if parent is None else [("pursues", of_kind(self._engine, parent, "goal"), dict[str, str]())]
        return editing.add(self._engine, "goal", {"body": _text("text", text)}, (), idempotency_key, edges)

    @Operation("experience", "writes")
    def prompt(self, name: str, text: str, *, because: Sequence[Ref] = ()) -> Node:
        """Stores a prompt, or its next version. Its revision is its version, and history has the earlier ones.

        Args:
            because: The critiques or reflections that led to this version.
        """
        engine, title = self._engine, " ".join(checks.text("name", name, limits.NAME_CHARACTERS).split())
        id, fields = digest_of("prompt", title.casefold()), {"body": _text("text", text)}
        with engine.store.read() as tx:
            reasons = [resolve(tx, ref) for ref in checks.several("because", because)]
        try:
            prompt = editing.add(engine, "prompt", fields | {"id": id, "title": title}, (), None)
        except Conflict:
            prompt = editing.update(engine, id, fields | {"title": title}, None)
        with engine.store.write() as tx:
            for reason in reasons:
                Writer(engine).link(tx, prompt, "motivated_by", reason, {"revision": prompt.revision})
        return prompt

    @Operation("experience", "writes", idempotent=False)
    def policy(
        self,
        text: str,
        *,
        when: str = "",
        about: Sequence[Ref] = (),
        always: bool = False,
        idempotency_key: str | None = None,
    ) -> Node:
        """Sets a rule, which comes into the context of the tasks that it applies to.

        Args:
            when: Those tasks, in plain words.
            about: Refs of the code that it applies to.
            always: Whether it belongs in every context.
        """
        condition = checks.text("when", when, limits.TITLE_CHARACTERS, blank=True).strip()
        body = _text("text", text) + f"\nApplies to: {condition}" * bool(condition)
        fields = {"body": body, "status": "always" if always else "conditional"}
        return editing.add(self._engine, "policy", fields, about, idempotency_key)

    @Operation("experience", "writes", idempotent=False)
    def procedure(
        self, title: str, steps: Sequence[str], *, about: Sequence[Ref] = (), idempotency_key: str | None = None
    ) -> Node:
        """Stores steps to follow in order."""
        if not (given := [_text("a step", step).strip() for step in checks.several("steps", steps)]):
            raise InvalidInput("a procedure needs at least one step")
        body = "\n".join(f"{number}. {' '.join(step.split())}" for number, step in enumerate(given, 1))
        fields = {"title": _text("title", title), "body": body}
        return editing.add(self._engine, "procedure", fields, about, idempotency_key)


def _text(name: str, value: object) -> str:
    return checks.text(name, value, limits.BODY_CHARACTERS)
