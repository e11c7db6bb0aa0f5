"""Prints results: styled on a terminal, as plain lines in a pipe, or as JSON. Stored text is never markup."""

import io
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import click

from loregraph.language.decoding import clean, printable
from loregraph.model.nodes import Node
from loregraph.model.plain import plain
from loregraph.model.results import Context, Diagnosis, Forgotten
from loregraph.surfaces.text.wording import count

THERE_IS_MORE = "there is more; raise --limit to see it"


def prepare_streams() -> None:
    """A pipe gets UTF-8 whatever the locale. A console keeps its encoding, and shows what it can."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def say(text: str = "") -> None:
    print(printable(clean(text)) if sys.stdout.isatty() else clean(text))


def styled(text: str, **style: Any) -> str:
    """One piece of a line for `line`."""
    return click.style(printable(text), **style)


def line(*pieces: str) -> None:
    click.echo("  ".join(pieces))


def tell(text: str) -> None:
    print(printable(clean(text)), file=sys.stderr)


def as_json(result: Any) -> None:
    if not isinstance(result, Iterator):
        print(json.dumps(plain(result), indent=2))
        return
    print("[", end="")
    for place, item in enumerate(result):
        print("," if place else "", json.dumps(plain(item)), sep="\n", end="")
    print("\n]")


def warn(*warnings: str) -> None:
    for warning in warnings:
        tell(f"warning: {warning}")


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str = "") -> None:
    """`empty` is told if there is no row."""
    cells = ([" ".join(printable(clean(str(cell))).split()) for cell in row] for row in rows)
    if (first := next(cells, None)) is not None:
        _draw(columns, chain([first], cells))
    elif empty:
        tell(empty)


def section(heading: str, rows: Sequence[Sequence[object]]) -> None:
    if rows:
        line(styled(heading, bold=True))
        table([""] * len(rows[0]), rows)
        line()


def fact(name: str, value: str) -> None:
    line(styled(f"{name:7}", dim=True), styled(value, bold=name == "title"))


def _draw(columns: Sequence[str], cells: Iterable[list[str]]) -> None:
    """The last column gives way when the terminal is narrow. In a pipe, a row is a line with tabs."""
    if not sys.stdout.isatty():
        for row in cells:
            print(*row, sep="\t")
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(columns))
    for place, column in enumerate(columns):
        grid.add_column(column, style="" if place else "cyan", overflow="fold", no_wrap=place < len(columns) - 1)
    for row in cells:
        grid.add_row(*map(Text, row))
    Console().print(grid)


def id_of(node: Node) -> None:
    say(node.id)


def forgotten(result: Forgotten) -> None:
    say(f"forgot {count(len(result.ids), 'node')}")
    for copy in result.copies:
        say(f"the text may remain in {copy}")
    if result.stale:
        say(f'{count(len(result.stale), "node")} may be out of date now; see "loregraph stale"')


def diagnosis(found: Diagnosis) -> None:
    table(("check", "state", "detail"), ((check.name, check.state, check.detail) for check in found.checks))


def context(result: Context) -> None:
    if result.text:
        say(result.text)
    else:
        tell("nothing relevant")
