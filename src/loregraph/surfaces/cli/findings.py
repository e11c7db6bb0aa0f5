"""Commands for a team's findings."""

from typing import Any, get_args

import click

from loregraph.areas.findings import ROLLUP, Closure, FindingType, Severity, Stance, Status
from loregraph.areas.findings.results import (
    Audit,
    Cleanup,
    Details,
    Found,
    Inbox,
    LoadedMemory,
    News,
    Saved,
    Synthesis,
)
from loregraph.graph import Graph
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import (
    Function,
    command,
    fail_after_output,
    limit,
    options,
    parse_props,
    remarked,
    text_or_input,
)
from loregraph.surfaces.cli.ingesting import report_skipped
from loregraph.surfaces.cli.output import styled
from loregraph.surfaces.text import findings as presenters
from loregraph.surfaces.text import wording


def _choice(name: str, words: Any, default: str | None, help: str) -> Function:
    return click.option(name, type=click.Choice(words), default=default, show_default=bool(default), help=help)


_ref = click.argument("ref")
_tags = click.option("--tag", "tags", multiple=True, help="May be repeated.")
_agent = click.option("--agent", help="A name to show beside the author's.")
_new = options(
    _choice("--type", get_args(FindingType), "note", "What kind of finding it is."),
    _tags,
    click.option("--details", default="", help="Evidence and impact; - reads standard input."),
    _choice("--severity", get_args(Severity), "medium", "Others may only close a high or critical one."),
    _agent,
    click.option("--idempotency-key", help="A retry with the same key stores nothing new."),
)


def _show_news(news: News | None) -> None:
    for notice in news.notices if news else ():
        output.tell(f'notice: {notice.id} ({notice.reason}); "loregraph findings acknowledge {notice.revision}"')
    if news and (news.more or news.gap):
        output.tell('notice: there is more; see "loregraph findings notices"')


def _show_found(found: Found) -> None:
    presenters.listing(output, found)
    if found.omitted:
        output.tell(f"{found.omitted} more did not fit; try --view full, or a larger --budget")
    if found.imported_omitted:
        output.tell(f"{found.imported_omitted} of imported memory are left out; --authority all lists them")
    _show_news(found.news)


@command(_show_found)
@click.argument("query", nargs=-1)
@limit(10)
@click.option("--tag", "tags", multiple=True, help="Only findings with this tag. Repeat it to need several.")
@_choice("--type", (*get_args(FindingType), ROLLUP), None, "Only this type.")
@_choice("--severity", get_args(Severity), None, "Only this severity.")
@_choice("--status", get_args(Status), None, "Only this status.")
@click.option("--author", help="Only this agent's.")
@click.option("--after", metavar="DATE", help="Only what was stored later than this.")
@click.option("--before", metavar="DATE", help="Only what was stored earlier than this.")
@_choice("--order", ("relevance", "newest"), "relevance", "What comes first.")
@click.option("--half-life", type=float, metavar="DAYS", help="Halve a score for each this many days of age.")
@click.option("--archived/--no-archived", default=None, help="By default they only fill a short page.")
@click.option("--cold/--no-cold", default=None, help="Likewise.")
@_choice("--authority", ("ranked", "all"), "ranked", "With all, imported memory ranks as findings do.")
@_choice("--view", ("lean", "compact", "full"), "lean", "How much of each to show.")
@click.option("--details/--no-details", default=None, help="Whether to show them, in a view other than lean.")
@click.option("--budget", type=int, help="In tokens.")
@click.option("--recipe", default="hybrid", help="hybrid (the default), keyword or vector.")
def search(graph: Graph, query: tuple[str, ...], **arguments: Any) -> Found:
    """Search findings, or without a query list them."""
    return graph.findings.search(" ".join(query) if query else None, **arguments)


def _show_details(details: Details) -> None:
    presenters.whole(output, details)
    if details.next_offset:
        output.tell(f"there is more; add --offset {details.next_offset}")
    _show_news(details.news)


@command(_show_details)
@_ref
@click.option("--offset", default=0, help="Where to start, in characters.")
@click.option("--length", default=2000, show_default=True, help="How many characters.")
def details(graph: Graph, ref: str, **arguments: Any) -> Details:
    """Show a finding, with a page of its details."""
    return graph.findings.details(ref, **arguments)


def _show_saved(saved: Saved) -> None:
    presenters.receipt(output, saved)
    _show_news(saved.news)


@command(_show_saved, creates=True)
@click.argument("summary")
@_new
@click.option("--about", multiple=True, metavar="REF", help="The code or file that it concerns.")
@click.option("--supersedes", metavar="REF", help="The finding that it replaces.")
def store(graph: Graph, summary: str, details: str, **arguments: Any) -> Saved:
    """Record a finding, and print its id."""
    saved = graph.findings.store(text_or_input(summary) or "", details=text_or_input(details) or "", **arguments)
    return remarked(graph, saved)


@command(_show_saved, creates=True)
@click.argument("summary")
@_tags
@_agent
def note(graph: Graph, summary: str, **arguments: Any) -> Saved:
    """Share a quick note."""
    saved = graph.findings.note(text_or_input(summary) or "", **arguments)
    return remarked(graph, saved)


@command(_show_saved)
@_ref
@click.argument("summary")
@_choice("--stance", get_args(Stance), "extend", "How it bears on the other.")
@_new
def reply(graph: Graph, ref: str, summary: str, details: str, **arguments: Any) -> Saved:
    """Record a finding as a reply to another."""
    saved = graph.findings.reply(ref, text_or_input(summary) or "", details=text_or_input(details) or "", **arguments)
    return remarked(graph, saved)


@command(_show_saved)
@_ref
@_choice("--status", get_args(Status), None, "open and disputed reopen it.")
@click.option("--notes", help="Appended to the details; - reads standard input.")
@_choice("--closure", get_args(Closure), None, "The standard by which it is closed.")
@click.option("--evidence", metavar="JSON", help="For the closure, as an object.")
@click.option("--summary", help="In place of the old one.")
@click.option("--details", help="In place of the old ones and their notes.")
@_choice("--type", get_args(FindingType), None, "In place of the old one.")
@_choice("--severity", get_args(Severity), None, "In place of the old one.")
@click.option("--tag", "tags", multiple=True, help="In place of the old ones. May be repeated.")
@click.option("--expected-revision", type=int, help="Fail if it is no longer at this revision.")
def update(graph: Graph, ref: str, tags: tuple[str, ...], evidence: str | None, **arguments: Any) -> Saved:
    """Revise or close a finding. What is left out stays."""
    arguments |= {name: text_or_input(arguments[name]) for name in ("notes", "details")}
    saved = graph.findings.update(ref, tags=tags or None, evidence=parse_props(evidence, "--evidence"), **arguments)
    return remarked(graph, saved)


@command(_show_saved)
@_ref
@click.argument("by")
def supersede(graph: Graph, ref: str, by: str) -> Saved:
    """Say that the finding REF is replaced by the newer BY."""
    return graph.findings.supersede(ref, by)


@command(_show_saved)
@_ref
@click.argument("summary")
@click.option("--evidence", multiple=True, required=True, metavar="REF", help="What supports it independently.")
@click.option("--basis", required=True, help="How you verified it.")
@click.option("--standard", required=True, help="What you required before you accepted it.")
@_choice("--type", get_args(FindingType), "insight", "Of the claim.")
@_choice("--severity", get_args(Severity), "medium", "Of the claim.")
def promote(graph: Graph, ref: str, **arguments: Any) -> Saved:
    """Make a governed claim of imported memory."""
    return graph.findings.promote(ref, **arguments)


@command(lambda counts: output.table(("tag", "findings"), counts.items()))
@limit(50)
def tags(graph: Graph, limit: int) -> dict[str, int]:
    """Count the tags in use."""
    return graph.findings.tags(limit)


def _show_inbox(inbox: Inbox) -> None:
    output.table(("finding", "reason", "revision"), ((n.id, n.reason, n.revision) for n in inbox.notices))
    if inbox.gap:
        output.tell(f"some were lost; look at your findings again, and acknowledge with --gap {inbox.gap}")
    if inbox.muted or not inbox.notices:
        output.tell("notices are muted" if inbox.muted else "no notices")


@command(_show_inbox)
def notices(graph: Graph) -> Inbox:
    """List your notices."""
    return graph.findings.notices()


@command(_show_inbox)
@click.argument("revisions", nargs=-1)
@click.option("--gap", metavar="TOKEN", help="Say that you have made up for the lost notices.")
@click.option("--muted/--no-muted", default=None, help="Whether to keep notices off other answers.")
def acknowledge(graph: Graph, **arguments: Any) -> Inbox:
    """Stop notices from repeating."""
    return graph.findings.acknowledge(**arguments)


def _show_audit(audit: Audit) -> None:
    output.say(", ".join(f"{count:,} {status}" for status, count in audit.statuses.items()) or "no findings")
    rows = [(entry.id, f"idle for {entry.idle_days} days", entry.summary) for entry in audit.idle]
    rows += [(id, "closed without a class", "") for id in audit.undeclared]
    output.table(("finding", "why", "summary"), [*rows, *((id, "its code has changed", "") for id in audit.stale)])
    if unlisted := audit.idle_total + audit.undeclared_total - len(rows):
        output.tell(f"{unlisted:,} more; raise --limit")
    if audit.queued_topics:
        output.say(f"queued for a rollup: {', '.join(audit.queued_topics)}")


@command(_show_audit)
@limit(20)
def audit(graph: Graph, limit: int) -> Audit:
    """Report the loops that nobody has closed."""
    return graph.findings.audit(limit)


def _show_cleanup(done: Cleanup) -> None:
    rows = [(id, what) for what in ("retagged", "expired", "archived", "cold") for id in getattr(done, what)]
    output.table(("finding", "would be" if done.dry_run else "is now"), rows)
    if done.dry_run or not rows:
        output.tell("this was a dry run; add --no-dry-run to do it" if rows else "nothing to clean up")


@command(_show_cleanup)
@click.option("--dry-run/--no-dry-run", default=True, help="By default, it only says what it would do.")
def cleanup(graph: Graph, dry_run: bool) -> Cleanup:
    """Archive the findings that have had their time."""
    return graph.findings.cleanup(dry_run=dry_run)


def _show_synthesis(synthesis: Synthesis) -> None:
    for rollup in synthesis.rollups:
        state = "unchanged" if not rollup.changed else "would be written" if synthesis.dry_run else "written"
        output.line(styled(rollup.id, fg="cyan", bold=True), styled(state, dim=True))
        output.say(f"{rollup.text}\n")
    if not synthesis.rollups:
        output.tell("no topic has enough findings")


@command(_show_synthesis)
@click.argument("topic", required=False)
@click.option("--min-members", default=3, show_default=True, help="The fewest findings that make a topic.")
@click.option("--dry-run", is_flag=True, help="Write nothing.")
def synthesize(graph: Graph, **arguments: Any) -> Synthesis:
    """Roll up the findings under a tag, or under the queued and densest ones."""
    return graph.findings.synthesize(**arguments)


def _show_loaded(loaded: LoadedMemory) -> None:
    counts = (f"{getattr(loaded, name):,} {name}" for name in ("added", "updated", "unchanged", "archived"))
    output.say(f"read {wording.count(loaded.files, 'file')}: {', '.join(counts)}")
    report_skipped(loaded.skipped)


@command(_show_loaded, creates=True)
@click.argument("path", type=click.Path())
@click.option("--provider", help="For the tag source-PROVIDER-memory.")
def load(graph: Graph, **arguments: Any) -> LoadedMemory:
    """Import CLAUDE.md, AGENTS.md and memory folders as unreviewed context."""
    loaded = graph.findings.load(**arguments)
    if any(entry.failed for entry in loaded.skipped):
        fail_after_output()
    return loaded


@click.group(
    commands=[
        *(search, details, store, note, reply, update, supersede, promote),
        *(tags, notices, acknowledge, audit, cleanup, synthesize, load),
    ]
)
def findings() -> None:
    """Share what you learn with a team of agents, and close the loop.

    \b
    Examples:
      loregraph findings store "The pool leaks connections." --type bug_found --tag database
      loregraph findings search "connection leak"
      loregraph findings update "The pool leaks connections." --status resolved --notes "Fixed in 4f2a."
    """
