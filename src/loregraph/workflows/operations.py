"""`graph.agents`. The docstrings are also the tools' descriptions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, get_args

from loregraph.engine.arguments import signature_of
from loregraph.engine.core import Area
from loregraph.engine.jobs.leases import leased
from loregraph.model import checks
from loregraph.model import limits as most
from loregraph.model.errors import Denied
from loregraph.model.nodes import Node, Ref
from loregraph.model.operations import Operation
from loregraph.model.plain import plain
from loregraph.model.results import Progress, Usage
from loregraph.workflows import (
    POLICY,
    QUEUE,
    batches,
    chatting,
    distilling,
    enriching,
    improving,
    proposing,
    queue,
    reading,
    reviewing,
)
from loregraph.workflows.batches import Batch
from loregraph.workflows.chatting import Agent, Chat
from loregraph.workflows.enriching import What
from loregraph.workflows.policy import Policy, stored_policy
from loregraph.workflows.results import Answer, Audit, Handled, OnStep, Queued, Report
from loregraph.workflows.reviewing import Strategy
from loregraph.workflows.runs import Run, amended, required_model

Tell = Callable[[Progress], object] | None
Limits = Mapping[str, Any] | None
Work = Literal["instruct", "dispatch", "review", "review_traces", "distil", "sweep", "improve", "enrich"]


class Agents(Area):
    """Work by a language model. Each run has limits, reports its usage, and can be undone as a batch."""

    def chat(self, agent: Agent = "reader", *, on_step: OnStep = None, limits: Limits = None) -> Chat:
        """Begins a conversation, with `send` and `reset`. `on_step` hears the text as it comes, and each tool's use."""
        required_model(self._engine)
        return Chat(self._engine, agent, on_step, limits)

    @Operation("agents", "reads", idempotent=False)
    def ask(
        self, question: str, *, conversation: str | None = None, limits: Limits = None, on_step: OnStep = None
    ) -> Answer:
        """Has the language model answer from the graph, with citations that are checked. It has no tool that writes.

        Args:
            conversation: A name under which the turns are remembered for a day.
            limits: Lower limits on steps, tokens and seconds.
        """
        return chatting.in_conversation(self.chat("reader", on_step=on_step, limits=limits), conversation, question)

    @Operation("agents", "writes", idempotent=False)
    def instruct(
        self,
        request: str,
        agent: Literal["writer", "reviewer", "orchestrator"] = "writer",
        *,
        conversation: str | None = None,
        limits: Limits = None,
        on_step: OnStep = None,
    ) -> Answer:
        """Has the language model change the graph as it is asked to. The other arguments are as in ask."""
        chosen: Agent = checks.one_of("agent", agent, ("writer", "reviewer", "orchestrator"))
        return chatting.in_conversation(self.chat(chosen, on_step=on_step, limits=limits), conversation, request)

    @Operation("agents", "writes", idempotent=False, open_world=True)
    def dispatch(
        self, request: str, *, conversation: str | None = None, limits: Limits = None, on_step: OnStep = None
    ) -> Answer:
        """Answers a request directly, or with just those tools and A2A agents of the catalogue that it needs."""
        return chatting.in_conversation(self.chat("dispatcher", on_step=on_step, limits=limits), conversation, request)

    @Operation("agents", "writes", for_readers=True)
    def reset(self, conversation: str) -> bool:
        """Forgets the turns of one of your conversations. Returns whether it had any."""
        return chatting.end(self._engine, conversation)

    @Operation("agents", "writes", idempotent=False, for_admins=("policy",))
    def review(
        self,
        limit: int = 10,
        strategy: Strategy = "auto",
        *,
        instructions: str = "",
        policy: Mapping[str, Any] | None = None,
        progress: Tell = None,
    ) -> Report:
        """Reviews some skills and concepts: keeps, edits, merges, links, generalises or archives each.

        Args:
            strategy: seed goes outward from one node; global takes the least reviewed, the isolated and the hubs.
            policy: Parts of the graph's policy to replace for this run.
        """
        chosen = checks.one_of("strategy", strategy, get_args(Strategy))
        return reviewing.review(
            Run(self._engine, "reviewer", None, policy), chosen, _count(limit), _told(instructions), progress
        )

    @Operation("agents", "writes", idempotent=False)
    def review_traces(
        self, conversation: str | None = None, limit: int = 10, *, instructions: str = "", progress: Tell = None
    ) -> Report:
        """Turns raw traces into capabilities, procedures, heuristics and constraints, or finds them noise, or skips."""
        nodes = distilling.waiting(self._engine, conversation, "active", _count(limit))
        return distilling.distil(Run(self._engine, "distiller"), nodes, _told(instructions), progress)

    @Operation("agents", "writes", idempotent=False)
    def distil(
        self, conversation: str | None = None, limit: int = 20, *, dry_run: bool = False, progress: Tell = None
    ) -> Report:
        """Turns the inbox's submissions into skills.

        Args:
            dry_run: Only show what the model would be given. This needs no model.
        """
        nodes = distilling.waiting(self._engine, conversation, "pending", _count(limit))
        if dry_run:
            return Report(
                [Handled(one.id, one.title, "waiting", one.body) for one in nodes], None, Usage(0, 0, 0, 0), []
            )
        return distilling.distil(Run(self._engine, "distiller"), nodes, "", progress)

    @Operation("agents", "writes", idempotent=False)
    def sweep(self, limit: int = 10, *, progress: Tell = None) -> Report:
        """Proposes fixes for the skills that are bugged, too specific or unverified."""
        return proposing.sweep(Run(self._engine, "sweeper"), _count(limit), progress)

    @Operation("agents", "writes", idempotent=False)
    def improve(self, limit: int = 10, *, progress: Tell = None) -> Report:
        """Writes a critique of each failed episode that has none, and proposes better prompts and missing skills."""
        return improving.improve(Run(self._engine, "improver"), _count(limit), progress)

    @Operation("agents", "writes", idempotent=False)
    def enrich(self, what: Sequence[What] = (), limit: int = 20, *, progress: Tell = None) -> Report:
        """Rewrites summaries and rollups, reads articles for their claims, and episodes for their relations.

        Args:
            what: By default, all four.
        """
        chosen = [checks.one_of("what", one, get_args(What)) for one in checks.several("what", what)]
        return enriching.enrich(Run(self._engine, "enricher"), chosen or get_args(What), _count(limit), progress)

    @Operation("agents", "reads", idempotent=False)
    def audit(self, name: str) -> Audit:
        """Judges the suspected contradictions of a knowledge base, and says what it lacks."""
        return reading.audit(Run(self._engine, "auditor"), name)

    @Operation("agents", "reads")
    def proposals(self) -> list[Node]:
        """Lists the proposed fixes, prompts and skills that wait for approval."""
        return proposing.pending(self._engine)

    @Operation("admin", "writes")
    def approve(self, ref: Ref) -> Node:
        """Carries out a proposal, and returns the skill or prompt."""
        return proposing.decide(self._engine, ref, approved=True)

    @Operation("admin", "writes")
    def reject(self, ref: Ref) -> Node:
        """Archives a proposal."""
        return proposing.decide(self._engine, ref, approved=False)

    @Operation("agents", "reads")
    def batches(self, limit: int = 20) -> list[Batch]:
        """Lists the runs that have changed the graph, the newest first."""
        with self._engine.store.read() as tx:
            return batches.latest(tx, _count(limit))

    @Operation("agents", "writes", for_admins=("force",))
    def undo(self, batch: str, *, force: bool = False) -> Batch:
        """Takes back all that one run has changed.

        Args:
            force: Also revert the nodes that have been edited since.
        """
        return batches.undo(self._engine, batch, force=force is True)

    @Operation("agents", "reads")
    def policy(self) -> Policy:
        """Returns what models may change in this graph."""
        with self._engine.store.read() as tx:
            return stored_policy(tx)

    @Operation("admin", "writes")
    def set_policy(self, policy: Mapping[str, Any]) -> Policy:
        """Replaces some of the lists excluded_types, protected_statuses, assignable_statuses and actions."""
        with self._engine.store.write() as tx:
            tx.records.put(POLICY, plain(new := amended(self._engine, stored_policy(tx), policy)))
        return new

    @Operation("agents", "writes", idempotent=False)
    def research(self, topic: str, depth: int = 2, tokens: int = 50_000) -> Queued:
        """Queues research into a topic's concepts and their analogies.

        Args:
            depth: 1 stops at the topic's own concepts.
            tokens: The most that all of it may cost.
        """
        checks.text("topic", topic, most.TITLE_CHARACTERS)
        checks.whole("depth", depth, 1, most.DEPTH)
        checks.whole("tokens", tokens, 1, 10**9)
        return queue.add(self._engine, "research", {"topic": topic, "depth": depth, "tokens": tokens})

    @Operation("agents", "writes", idempotent=False, open_world=True)
    def start(self, work: Work, arguments: Mapping[str, Any] | None = None) -> Queued:
        """Queues another of these operations, and returns at once with a job to poll."""
        method = getattr(Agents, checks.one_of("work", work, get_args(Work)))
        given = signature_of(method).checked(checks.props({} if arguments is None else arguments))
        _count(given.get("limit", 1))
        if self._engine.caller.remote and "policy" in given:
            raise Denied("a queued review follows the graph's policy")
        return queue.add(self._engine, work, given)

    @Operation("agents", "reads")
    def job(self, id: str) -> Queued:
        """Returns how far a queued job has come, and at its end its result or error."""
        return queue.get(self._engine, id)

    def work(self) -> list[Queued]:
        """Does the queued jobs now, as a running server would."""
        required_model(self._engine)
        with leased(self._engine, QUEUE, self._engine.settings.timeout) as check:
            return queue.work(self._engine, check, at_once=True)


def _count(limit: int) -> int:
    return checks.whole("limit", limit, 1, most.HITS)


def _told(instructions: str) -> str:
    return checks.text("instructions", instructions, most.QUERY_CHARACTERS, blank=True)
