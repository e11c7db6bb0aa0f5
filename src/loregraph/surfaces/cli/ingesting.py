"""Commands that read files and embed them."""

import json
import os
import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import NoReturn

import click

from loregraph.graph import Graph, engine_of
from loregraph.model.plain import plain
from loregraph.model.results import EmbedResult, IngestResult, Skipped
from loregraph.surfaces.cli import output, progress
from loregraph.surfaces.cli.commands import command, embedding, fail_after_output
from loregraph.surfaces.text.wording import count

_REASONS_SHOWN = 6
_CHANGES = {
    "added": "added",
    "removed": "removed",
    "signature": "with a new signature",
    "body": "with a new body",
    "cosmetic": "with new comments or layout",
}


def _show_ingest(result: IngestResult) -> None:
    pending = f", {result.pending_vectors:,} without a vector" if result.pending_vectors else ""
    output.say(
        f"{count(result.read, 'file')} read, {result.unchanged:,} unchanged, {result.removed:,} removed, "
        f"{len(result.skipped):,} skipped; {count(result.nodes, 'node')} written, "
        f"{count(result.embedded, 'passage')} embedded{pending}"
    )
    if result.commits:
        output.say(f"history: {count(result.commits, 'new commit')}")
    changes = Counter[str](change.change for change in result.changes if "::" in change.ref)
    if changes:
        counts = (f"{changes[change]:,} {words}" for change, words in _CHANGES.items() if changes[change])
        output.say(f"symbols: {', '.join(counts)}")
    if result.stale:
        output.say(f'{count(len(result.stale), "node")} may be out of date now; see "loregraph stale"')


def report_skipped(files: list[Skipped]) -> None:
    """Names each file that failed, and counts those that are of no kind that is read."""
    passed = Counter(skipped.reason for skipped in files if not skipped.failed)
    for skipped in files:
        if skipped.failed or (len(passed) <= _REASONS_SHOWN and passed[skipped.reason] == 1):
            output.tell(f"skipped {skipped.path}: {skipped.reason}")
    for reason, number in passed.most_common(_REASONS_SHOWN):
        if number > 1 or len(passed) > _REASONS_SHOWN:
            output.tell(f"skipped {count(number, 'file')}: {reason}")
    if rest := sum(number for _, number in passed.most_common()[_REASONS_SHOWN:]):
        output.tell(f"skipped {count(rest, 'other file')}; --json lists each")


def _report_left_out(files: list[Skipped]) -> None:
    """In one line."""
    from loregraph.language.exclusions import LABELS

    if len(files) == 1:
        report_skipped(files)
    elif files:
        by_label: dict[str, list[str]] = {}
        for skipped in files:
            by_label.setdefault(LABELS.get(skipped.reason, "other"), []).append(skipped.path)
        groups = sorted(by_label.items(), key=lambda group: (-len(group[1]), group[0]))
        said = (f"{label} ({paths[0] if len(paths) == 1 else f'{len(paths):,}'})" for label, paths in groups)
        output.tell(f"left out {count(len(files), 'file')}: {', '.join(said)}; --json lists each")


def _follow(graph: Graph, path: str, embed: bool, first: IngestResult) -> NoReturn:
    """Prints each result as it comes, as a line of JSON if that was asked for."""
    context, known = click.get_current_context(), set(first.skipped)
    with suppress(KeyboardInterrupt):
        later = (one for one in graph.watch(path, embed) if one.read or one.removed or one.changes or one.commits)
        for result in chain([first], later):
            report_skipped([skipped for skipped in result.skipped if skipped.failed and skipped not in known])
            known = set(result.skipped)
            if context.params["as_json"]:
                print(json.dumps(plain(result)))
            else:
                _show_ingest(result)
            output.warn(*result.warnings)
            sys.stdout.flush()
    context.exit(0)


@command(_show_ingest, creates=True)
@click.argument("path", type=click.Path(readable=False))
@embedding
@click.option("--restore", is_flag=True, help="Read every file again, and bring back what was forgotten.")
@click.option("--watch", is_flag=True, help="Go on, and follow each change until interrupted.")
def ingest(graph: Graph, path: str, embed: bool, restore: bool, watch: bool) -> IngestResult:
    """Read a file or folder, or catch up with its changes.

    Reads source code, every other text file, documents and conversations, and honours .gitignore. It is safe to
    interrupt: the next run goes on from there. Large manuals get better vectors afterwards, from a process of low
    priority.

    \b
    Examples:
      loregraph ingest .
      loregraph ingest examples/conversations --no-embed
    """
    from loregraph.surfaces.cli import background

    engine = engine_of(graph)
    if engine.path or engine.shared:
        engine.embedding.follow_up = partial(background.start, engine, click.get_current_context().obj)
    with progress.shown() as show:
        result = graph.ingest(path, embed, restore=restore, progress=show)
    report_skipped([skipped for skipped in result.skipped if skipped.failed])
    if not result.unchanged:
        _report_left_out([skipped for skipped in result.skipped if not skipped.failed])
    if watch:
        _follow(graph, path, embed, result)
    if result.skipped and not os.path.isdir(os.path.expanduser(path)):
        fail_after_output()
    return result


@command(lambda result: output.say(f"{count(result.embedded, 'passage')} embedded"))
def embed(graph: Graph) -> EmbedResult:
    """Give a vector to each passage that has none, or an outdated one.

    Run it after "ingest --no-embed", or after changing the model.

    \b
    Example:
      loregraph embed
    """
    with progress.shown() as show:
        return graph.embed(progress=show)
