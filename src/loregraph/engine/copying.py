"""Copies a whole graph to another place."""

from collections.abc import Callable
from contextlib import closing

from loregraph.engine import copies
from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.project import locate
from loregraph.engine.sources import roots
from loregraph.engine.worktrees import without_views
from loregraph.language.decoding import clean
from loregraph.model.errors import Conflict, InvalidInput, quoted
from loregraph.model.results import Copied, Progress
from loregraph.store.copying import held, transfer
from loregraph.store.protocol import Transaction


def copy(engine: Engine, location: object, *, replace: bool, report: Report | None) -> Copied:
    if location is None or (place := locate(location, engine.settings, create=True)) is None:
        raise InvalidInput("a copy needs a file or a postgresql:// URL to go to")
    if str(place) == engine.location:
        raise InvalidInput(f"{quoted(place)} is the graph itself")
    other = Engine(place, engine.settings, engine.manifests, read_only=False)
    with closing(other.store), other.store.write() as target, engine.seen_from(None).store.read() as source:
        if (tables := held(target)) and not replace:
            raise Conflict(
                f"{quoted(place)} is not empty: it has {tables[0]}; name a new graph, or erase this one with --replace"
            )
        target = without_views(target)
        target.archive.clear()
        counts = transfer(source, target, _telling(source, report))
        roots.register(other, target, roots.registered(engine, source))  # they are named from where the graph is
    copies.note(engine, "copy", other.location)
    return Copied(clean(other.location), **{str(table): count for table, count in counts.items() if table != "labels"})


def _telling(source: Transaction, report: Report | None) -> Callable[[int], object]:
    """The total is a guess, which grows if it must."""
    totals, done = source.totals(), 0
    rows = 2 * sum(totals.kinds.values()) + sum(totals.relations.values()) + 2 * source.passages.count()
    total = rows + source.last_change()

    def tell(more: int) -> None:
        nonlocal done
        done += more
        if report:
            report(Progress("copying", done, max(done, total)))

    return tell
