"""`graph.skills`. The docstrings are also the tools' descriptions."""

import builtins
import os
from collections.abc import Sequence
from typing import Literal, get_args

from loregraph.areas.skills import SkillType, Status, Verdict, assets, following, guard, retrieval, traces, verification
from loregraph.areas.skills.pages import skill_at
from loregraph.areas.skills.results import Attached, Expansion, Exported, Feedback, Followed, Loaded, Skill
from loregraph.engine.core import Area
from loregraph.engine.lookups import nodes_in
from loregraph.engine.write import editing
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput
from loregraph.model.frozen import replace
from loregraph.model.nodes import Node, Ref
from loregraph.model.operations import Operation
from loregraph.model.results import SearchResult

Path = str | os.PathLike[str]


class Skills(Area):
    """The wiki of know-how. A skill is a node, so `update`, `link`, `search` and `forget` work on it too."""

    @Operation("skills", "writes", idempotent=False)
    def add(
        self,
        title: str,
        body: str = "",
        type: SkillType = "generic",
        *,
        on: Sequence[Ref] = (),
        tags: Sequence[str] = (),
        aliases: Sequence[str] = (),
        about: Sequence[Ref] = (),
        idempotency_key: str | None = None,
    ) -> Skill:
        """Adds a page of know-how. It warns when the title is too specific or overlaps another.

        Args:
            title: The general task, not one case of it.
            body: Markdown. A [[Title]] links to that page.
            on: For a heuristic or a constraint, the skills that it applies to.
            about: Refs of the code or files that it concerns.
        """
        title = checks.text("title", title, limits.TITLE_CHARACTERS)
        fields = {"title": title, "body": body, "tags": tags, "aliases": aliases, "props": {"type": type}}
        if (targets := checks.several("on", on)) and type not in traces.ATTACHING:
            raise InvalidInput("only a heuristic or a constraint is on a skill; link a step with decomposes_to")
        with self._engine.store.read() as tx:
            links = [(traces.ATTACHING[type], skill_at(tx, target), dict[str, str]()) for target in targets]
        return self.get(editing.add(self._engine, "skill", fields, about, idempotency_key, links))

    @Operation("skills", "reads")
    def get(self, ref: Ref) -> Skill:
        """Returns a skill, its trust, and how many heuristics, constraints and steps it has.

        Args:
            ref: Its id, slug, title or alias.
        """
        with self._engine.store.read() as tx:
            node = skill_at(tx, ref)
            return retrieval.described(tx, [node], {node.id: guard.concerns(tx, node)})[0]

    @Operation("skills", "reads")
    def plan(self, goal: str, limit: int = 5, *, procedures: bool = True) -> SearchResult:
        """Finds the capabilities and procedures for a goal. Deprecated ones are left out, and bugged ones flagged."""
        return retrieval.plan(self._engine, goal, limit, procedures=procedures)

    @Operation("skills", "reads")
    def heuristics(self, ref: Ref, query: str | None = None, limit: int = 5) -> Attached:
        """Returns the advice that is attached to a skill: the most trusted, or what matches a query."""
        return self._attached(ref, "heuristic_for", query, limit)

    @Operation("skills", "reads")
    def constraints(self, ref: Ref, query: str | None = None, limit: int = 5) -> Attached:
        """Returns the limits and known failures of a skill: the most trusted, or what matches a query."""
        return self._attached(ref, "constraint_on", query, limit)

    @Operation("skills", "reads")
    def expand(self, ref: Ref, limit: int = 5) -> Expansion:
        """Returns a skill with all of its steps in order, its best heuristics, and its and their constraints."""
        skill = self.get(ref)
        steps = self._attached(skill.node, "decomposes_to", None, limits.HITS).nodes
        limited = (skill.node, *(step for step in steps if step.kind == "skill"))
        constraints = {node.id: node for page in limited for node in self.constraints(page, None, limit).nodes}
        skill = replace(skill, warnings=skill.warnings + retrieval.unsound_steps(self._engine, skill.node))
        return Expansion(skill, steps, self.heuristics(skill.node, None, limit).nodes, list(constraints.values()))

    @Operation("skills", "writes", idempotent=False)
    def feedback(
        self,
        ref: Ref,
        verdict: Verdict,
        note: str = "",
        *,
        evidence: str = "",
        agent: str | None = None,
        idempotency_key: str | None = None,
    ) -> Skill:
        """Reports how it went with a skill. Do so whenever you have used one.

        Args:
            verdict: peer_works is for a skill of someone else's that you have checked.
            evidence: A log's excerpt, or a link.
            agent: Who reports, if not the author of your writes.
        """
        verdict = checks.one_of("verdict", verdict, get_args(Verdict))
        evidence = checks.text("evidence", evidence, limits.QUERY_CHARACTERS, blank=True)
        agent = None if agent is None else checks.text("agent", agent, limits.NAME_CHARACTERS).strip()
        node = verification.report(self._engine, ref, verdict, note, evidence, agent, idempotency_key)
        with self._engine.store.read() as tx:
            return retrieval.described(tx, [node], {})[0]

    @Operation("skills", "reads")
    def log(self, ref: Ref, limit: int = 50) -> builtins.list[Feedback]:
        """Lists the feedback on a skill, the newest first."""
        with self._engine.store.read() as tx:
            return verification.log(tx, skill_at(tx, ref))[::-1][: checks.whole("limit", limit, 1, limits.HITS)]

    @Operation("skills", "writes")
    def attach(self, ref: Ref, path: str, content: str, description: str = "") -> Node:
        """Adds a script or other text file to a skill, or replaces the one at that path.

        Args:
            path: Its name within the skill, such as scripts/run.sh.
        """
        summary = checks.text("description", description, limits.TITLE_CHARACTERS, blank=True)
        return assets.attach(self._engine, ref, path, content, {"summary": summary} if summary else {})

    @Operation("skills", "reads")
    def asset(self, ref: Ref, path: str) -> Node:
        """Returns a skill's file, with its content as the body."""
        with self._engine.store.read() as tx:
            return assets.asset_at(tx, ref, path)

    @Operation("skills", "destroys")
    def detach(self, ref: Ref, path: str) -> Node:
        """Deletes a skill's file, with its history."""
        return assets.detach(self._engine, ref, path)

    @Operation("skills", "writes", idempotent=False)
    def trace(
        self,
        body: str,
        conversation: str,
        *,
        tags: Sequence[str] = (),
        success: bool | None = None,
        idempotency_key: str | None = None,
    ) -> Node:
        """Notes something from a conversation that may become a skill later."""
        return traces.note(self._engine, body, conversation, tags, {"success": success}, key=idempotency_key)

    @Operation("skills", "reads")
    def traces(self, conversation: str | None = None, limit: int = 50) -> builtins.list[Node]:
        """Lists the traces of one conversation or of all, the newest first."""
        return traces.listed(self._engine, conversation, "active", checks.whole("limit", limit, 1, limits.HITS))

    @Operation("skills", "writes", idempotent=False)
    def submit(
        self,
        body: str,
        title: str = "",
        *,
        tags: Sequence[str] = (),
        conversation: str = "inbox",
        idempotency_key: str | None = None,
    ) -> Node:
        """Leaves know-how in the inbox. It stays out of search and context until someone promotes it."""
        return traces.note(self._engine, body, conversation, tags, {}, title=title, pending=True, key=idempotency_key)

    @Operation("skills", "reads")
    def inbox(self, limit: int = 50) -> builtins.list[Node]:
        """Lists the submissions that wait, the newest first. To reject one, update its lifecycle to cold."""
        return traces.listed(self._engine, None, "pending", checks.whole("limit", limit, 1, limits.HITS))

    @Operation("skills", "writes")
    def promote(
        self,
        ref: Ref,
        type: SkillType = "generic",
        *,
        title: str = "",
        tags: Sequence[str] = (),
        expected_revision: int | None = None,
    ) -> Skill:
        """Makes a skill of a trace, or accepts a submission. The skill says where it came from."""
        return self.get(traces.promote(self._engine, ref, type, title, tags, expected_revision))

    @Operation("admin", "writes", files="path")
    def export(self, path: Path, format: Literal["markdown", "yaml", "skills"] = "markdown") -> Exported:
        """Writes the wiki into a new or empty folder: for Obsidian, as YAML, or as SKILL.md folders."""
        from loregraph.areas.skills.exporting import export

        return export(self._engine, path, checks.one_of("format", format, ("markdown", "yaml", "skills")))

    @Operation("admin", "writes", files="path")
    def load(self, path: Path) -> Loaded:
        """Imports Markdown files, SKILL.md folders, an export, or a know-do-graph database. Pages that exist stay."""
        from loregraph.areas.skills.loading import load

        return load(self._engine, path)

    def load_starter(self) -> Loaded:
        """Imports a few general skills to begin with."""
        return self.load(os.path.join(os.path.dirname(__file__), "starter"))

    def _attached(self, ref: Ref, relation: str, query: str | None, limit: int) -> Attached:
        return retrieval.attached(self._engine, ref, relation, query, checks.whole("limit", limit, 1, limits.HITS))

    @Operation("skills", "writes", open_world=True)
    def follow(self, ref: Ref, url: str, *, every: int | None = 3600, now: bool = True) -> Followed:
        """Ties a skill to the URL of some Markdown, which becomes its text.

        Args:
            every: The seconds between a running server's checks, or 0 for none.
            now: Whether to fetch it at once.
        """
        skill = following.follow(self._engine, ref, url, every or None)
        return (self.refresh(skill) if now else following.followed(self._engine, skill))[0]

    @Operation("skills", "writes", open_world=True)
    def refresh(self, ref: Ref | None = None) -> builtins.list[Followed]:
        """Fetches a skill's URL again, or those of all that follow one."""
        return [following.refresh(self._engine, page) for page in following.followed(self._engine, ref)]

    @Operation("skills", "reads")
    def followed(self) -> builtins.list[Followed]:
        """Lists the skills that follow a URL, and how the last check went."""
        return following.followed(self._engine)

    @Operation("skills", "writes")
    def unfollow(self, ref: Ref) -> Followed:
        """Unties a skill from its URL. Its text stays."""
        return following.unfollow(self._engine, ref)

    @Operation("skills", "reads")
    def list(
        self,
        type: SkillType | None = None,
        status: Status | None = None,
        *,
        too_specific: bool = False,
        limit: int = 50,
    ) -> builtins.list[Skill]:
        """Lists skills, the newest first.

        Args:
            too_specific: Only those whose titles need generalising, each with the reasons.
        """
        types = () if type is None else (("type", (checks.one_of("type", type, get_args(SkillType)),)),)
        where = replace(guard.PAGES, props=types, status=status and checks.one_of("status", status, get_args(Status)))
        checks.whole("limit", limit, 1, limits.HITS)
        with self._engine.store.read() as tx:
            concerns = guard.concerns_of_all(tx) if too_specific else {}
            nodes = nodes_in(tx, replace(where, ids=tuple(concerns)) if too_specific else where, limit)
            return retrieval.described(tx, nodes, concerns)
