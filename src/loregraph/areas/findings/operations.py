"""`graph.findings`. The docstrings are also the tools' descriptions."""

import os
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, get_args

from loregraph.areas.findings import (
    KINDS,
    NATIVE,
    ROLLUP,
    Closure,
    FindingType,
    Severity,
    Stance,
    Status,
    answers,
    digests,
    identity,
    notices,
    recording,
    rollups,
    searching,
    upkeep,
)
from loregraph.areas.findings.digests import View
from loregraph.areas.findings.results import Audit, Cleanup, Details, Found, Inbox, LoadedMemory, Saved, Synthesis
from loregraph.areas.findings.tags import normalised
from loregraph.engine.core import Area
from loregraph.engine.retrieval.request import filter_for, recipes_of, request_for
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import Lifecycle, Ref
from loregraph.model.operations import Operation

SearchedType = Literal[FindingType, "topic_rollup"]
_LEAST_BUDGET = 100


class Findings(Area):
    """A team's shared memory. A finding is a node, so `context`, `history`, `link` and `forget` work on it too."""

    @Operation("findings", "reads")
    def search(
        self,
        query: str | None = None,
        limit: int = 10,
        *,
        tags: Sequence[str] = (),
        type: SearchedType | None = None,
        severity: Severity | None = None,
        status: Status | None = None,
        author: str | None = None,
        after: str | datetime | None = None,
        before: str | datetime | None = None,
        order: Literal["relevance", "newest"] = "relevance",
        half_life: float | None = None,
        archived: bool | None = None,
        cold: bool | None = None,
        authority: Literal["ranked", "all"] = "ranked",
        view: View = "lean",
        details: bool | None = None,
        budget: int | None = None,
        recipe: str = "hybrid",
    ) -> Found:
        """Finds what the team has learned. Search before you start on something, and before you store.

        Args:
            query: Leave it out to list by the filters alone, the newest first.
            after: Only what was stored later than this ISO time.
            half_life: Halve a score for each this many days of age.
            archived: Whether to include these. By default they, and the cold, only fill a short page.
            authority: With all, imported memory and messages rank as findings do.
            view: lean and compact give three digests and then rows.
            details: Whether they are inline. By default they are, for up to three hits of a view other than lean.
            budget: The most tokens to return.
        """
        engine, view = self._engine, checks.one_of("view", view, get_args(View))
        by_authority = checks.one_of("authority", authority, ("ranked", "all")) == "ranked"
        budget = None if budget is None else checks.whole("budget", budget, _LEAST_BUDGET, limits.BUDGET)
        where = filter_for(engine.schema, [NATIVE], normalised(tags), author, after, before, False)
        where, hidden = _narrowed(where, type, severity, status, {"archived": archived, "cold": cold})
        if query is None:
            checks.one_of("order", order, ("relevance", "newest"))
            checks.one_of("recipe", recipe, recipes_of(engine))
            if half_life is not None:
                raise InvalidInput("a half-life weighs relevance, so it needs a query")
            limit = checks.whole("limit", limit, 1, limits.HITS)
            found = searching.listed(engine, where, limit, by_authority=by_authority)
        else:
            request = request_for(engine, query, where, limit, recipe, order, half_life)
            found = searching.matching(engine, request, hidden, by_authority=by_authority)
        asked: dict[str, object] = {"order": None if order == "relevance" else order, "half_life": half_life}
        asked |= {"after": where.after, "before": where.before}
        echo = {name: value for name, value in asked.items() if value}
        frame = Found((), asked=echo or None, news=notices.news(engine))
        return answers.answer(engine, found, frame, view, details, budget)

    @Operation("findings", "reads")
    def details(self, ref: Ref, offset: int = 0, length: int = 2000) -> Details:
        """Opens a finding: all of its fields, its replies, and a page of its details.

        Args:
            offset: In characters. Take it from next_offset, or from where its notes start.
        """
        checks.whole("offset", offset, 0, limits.BODY_CHARACTERS)
        checks.whole("length", length, 1, limits.BODY_CHARACTERS)
        return digests.details(self._engine, ref, offset, length, notices.news(self._engine))

    @Operation("findings", "writes", idempotent=False)
    def store(
        self,
        summary: str,
        type: FindingType = "note",
        tags: Sequence[str] = (),
        *,
        details: str = "",
        severity: Severity = "medium",
        about: Sequence[Ref] = (),
        supersedes: Ref | None = None,
        agent: str | None = None,
        idempotency_key: str | None = None,
    ) -> Saved:
        """Records a finding for every agent, and names the open ones that it may repeat.

        Args:
            summary: One line.
            tags: temp, test and the like expire after a week. notify-agent-NAME tells that agent.
            details: Evidence and impact, in Markdown.
            severity: Others may only close a high or critical finding, or reply to it.
            about: Refs of the code that it concerns. You get a notice when that changes.
            supersedes: The finding that it replaces.
            agent: A name to show beside the author's, which earns no credit.
        """
        props = {"type": type, "severity": severity, "agent": agent}
        return recording.store(
            self._engine, summary, details, tags, props, about, idempotency_key, supersedes=supersedes
        )

    @Operation("findings", "writes", idempotent=False)
    def note(
        self, summary: str, tags: Sequence[str] = (), *, agent: str | None = None, idempotency_key: str | None = None
    ) -> Saved:
        """Shares a quick note."""
        return self.store(summary, "note", tags, severity="low", agent=agent, idempotency_key=idempotency_key)

    @Operation("findings", "writes", idempotent=False)
    def reply(
        self,
        ref: Ref,
        summary: str,
        stance: Stance = "extend",
        *,
        type: FindingType = "note",
        tags: Sequence[str] = (),
        details: str = "",
        severity: Severity = "medium",
        agent: str | None = None,
        idempotency_key: str | None = None,
    ) -> Saved:
        """Records a finding as a reply to another, whose author gets a notice."""
        props = {"type": type, "severity": severity, "agent": agent}
        return recording.store(
            self._engine, summary, details, tags, props, (), idempotency_key, replies_to=(ref, stance)
        )

    @Operation("findings", "writes", idempotent=False)
    def update(
        self,
        ref: Ref,
        status: Status | None = None,
        notes: str | None = None,
        *,
        closure: Closure | None = None,
        evidence: Mapping[str, Any] | None = None,
        summary: str | None = None,
        details: str | None = None,
        type: FindingType | None = None,
        severity: Severity | None = None,
        tags: Sequence[str] | None = None,
        expected_revision: int | None = None,
    ) -> Saved:
        """Revises or closes a finding. What is left out stays.

        Args:
            notes: Appended to the details, with the date.
            closure: The standard by which it is closed.
            evidence: deployed and observed, for fix_verified; window and instrument_check, for unobserved.
            details: Replaces them, with their notes.
        """
        given = {"status": status, "notes": notes, "closure": closure, "evidence": evidence, "summary": summary}
        more = {"details": details, "type": type, "severity": severity, "tags": tags}
        return recording.update(self._engine, ref, {**given, **more}, expected_revision)

    @Operation("findings", "writes")
    def supersede(self, ref: Ref, by: Ref) -> Saved:
        """Says that a newer finding replaces this one. Reopening it undoes that."""
        return recording.supersede(self._engine, ref, by)

    @Operation("findings", "writes")
    def promote(
        self,
        ref: Ref,
        evidence: Sequence[Ref],
        summary: str,
        basis: str,
        standard: str,
        *,
        type: FindingType = "insight",
        severity: Severity = "medium",
    ) -> Saved:
        """Makes a governed claim of imported memory, which itself stays as it is.

        Args:
            evidence: Findings, code or documents that support it independently.
            summary: The claim, as far as you have verified it.
            basis: How you verified it.
            standard: What you required before you accepted it.
        """
        from loregraph.areas.findings.promotion import promote

        reasons, props = {"basis": basis, "standard": standard}, {"type": type, "severity": severity}
        return recording.saved(self._engine, promote(self._engine, ref, evidence, summary, reasons, props))

    @Operation("findings", "reads")
    def tags(self, limit: int = 50) -> dict[str, int]:
        """Counts the tags in use, the most first. Look before you invent one."""
        with self._engine.store.read() as tx:
            counts = tx.nodes.tags(Filter(kinds=KINDS))
        return dict(list(counts.items())[: checks.whole("limit", limit, 1, limits.HITS)])

    @Operation("findings", "reads")
    def notices(self) -> Inbox:
        """Lists your notices. Each points to a finding; read that before you act."""
        return notices.inbox(self._engine)

    @Operation("findings", "writes", for_readers=True)
    def acknowledge(self, revisions: Sequence[str] = (), *, gap: str | None = None, muted: bool | None = None) -> Inbox:
        """Stops the notices that you have dealt with from repeating.

        Args:
            revisions: Of those notices.
            gap: Its token, once you have looked at your findings again.
            muted: Whether to keep notices off other answers.
        """
        return notices.change(self._engine, revisions, gap, muted)

    @Operation("findings", "reads")
    def audit(self, limit: int = 20) -> Audit:
        """Reports the loops to close: stale findings, closures without a class, and findings whose code has changed."""
        identity.require_proof(self._engine, "an audit")
        return upkeep.audit(self._engine, checks.whole("limit", limit, 1, limits.HITS))

    @Operation("findings", "writes")
    def cleanup(self, *, dry_run: bool = True) -> Cleanup:
        """Archives the findings that have had their time, and evens out the spelling of tags."""
        identity.require_proof(self._engine, "a cleanup")
        return upkeep.cleanup(self._engine, dry_run=dry_run is not False)

    @Operation("findings", "writes")
    def synthesize(
        self, topic: str | None = None, *, min_members: int = rollups.MIN_MEMBERS, dry_run: bool = False
    ) -> Synthesis:
        """Rolls the findings under a tag up into one that cites them. By default, the queued and the densest tags."""
        identity.require_proof(self._engine, "a synthesis")
        least = checks.whole("min_members", min_members, 1, limits.HITS)
        return rollups.synthesize(
            self._engine, None if topic is None else normalised([topic])[0], least, dry_run=dry_run
        )

    @Operation("findings", "writes", files="path")
    def load(self, path: str | os.PathLike[str], provider: str | None = None) -> LoadedMemory:
        """Imports CLAUDE.md, AGENTS.md and memory folders as unreviewed context. Run it again to follow edits.

        Args:
            provider: For the tag source-PROVIDER-memory, if not what the path suggests.
        """
        from loregraph.areas.findings.importing import load

        return load(self._engine, path, provider)


def _narrowed(
    where: Filter, type: str | None, severity: str | None, status: str | None, asked: Mapping[Lifecycle, bool | None]
) -> tuple[Filter, tuple[Lifecycle, ...]]:
    """With the lifecycles that the caller has neither asked for nor ruled out."""
    props = []
    if type is not None:
        type = checks.one_of("type", type, (*get_args(FindingType), ROLLUP))
        props.append(("type", ("bug_found" if type == "bug" else type,)))
    if severity is not None:
        props.append(("severity", (checks.one_of("severity", severity, get_args(Severity)),)))
    lifecycles: tuple[Lifecycle, ...] = ("active", *(name for name in asked if asked[name]))
    where = replace(where, props=tuple(props), lifecycles=lifecycles, archived_kinds=())
    if status is None:
        return where, tuple(name for name in asked if asked[name] is None)
    checks.one_of("status", status, get_args(Status))
    put_away = tuple(name for name in asked if name == status)
    return replace(where, lifecycles=put_away) if put_away else replace(where, status=status), ()
