"""Presents findings. How to ask for more differs by surface, so the caller tells that, and the news."""

from loregraph.areas.findings.results import Details, Finding, Found, Saved
from loregraph.surfaces.text import Output, wording


def _finding(output: Output, finding: Finding) -> None:
    standing = [finding.type, finding.status, finding.lifecycle, finding.severity, finding.authority]
    facts = [word for word in standing if word not in (None, "active", "finding")] + [finding.date, finding.author]
    facts += [finding.agent and f"(as {finding.agent})", *(f"#{tag}" for tag in finding.tags)]
    output.line(output.styled(finding.id, fg="cyan", bold=True), output.styled(" ".join(filter(None, facts)), dim=True))
    output.line("", output.styled(finding.summary))
    notes, reply = finding.notes, finding.replies_to
    for remark in (
        *(f"superseded by {id}" for id in finding.superseded_by),
        finding.closure and f"closure: {finding.closure}",
        *(f"{name}: {value}" for name, value in {**(finding.evidence or {}), **(finding.receipt or {})}.items()),
        reply and f"replies to {reply.id} ({reply.stance})",
        notes and f"{wording.count(notes.count, 'note')}, the latest at offset {notes.latest_offset}",
        finding.imported and f"unreviewed memory, imported {wording.count(finding.imported.age_days, 'day')} ago",
        finding.idle_days and f"idle for {finding.idle_days} days",
        *(f"caution: {caution}" for caution in finding.cautions),
    ):
        if remark:
            output.line("", output.styled(remark, fg="yellow"))
    if finding.details:
        output.say(f"\n{finding.details}\n")


def listing(output: Output, found: Found) -> None:
    for finding in (*found.findings, *found.more):
        _finding(output, finding)
    if not found.findings and not found.omitted:
        output.tell("no findings")


def whole(output: Output, details: Details) -> None:
    _finding(output, details.finding)
    for remark in (
        *(f"about {ref}" for ref in details.about),
        *(f"reply {r.id} ({r.stance})" for r in details.replies),
    ):
        output.line("", output.styled(remark, dim=True))
    if details.text:
        output.say(f"\n{details.text}")


def receipt(output: Output, saved: Saved) -> None:
    output.say(saved.node.id)
    for other in saved.duplicates:
        output.tell(f"it may repeat {other.id}: {other.summary}")
    if saved.queued_topics:
        output.tell(f"queued for a rollup: {', '.join(saved.queued_topics)}")
    for hint in saved.hints:
        output.tell(hint)
