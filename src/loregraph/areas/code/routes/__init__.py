"""Finds the handler of an HTTP route, from the index and the edges that there are."""

from collections.abc import Iterator

from loregraph.areas.code.routes.candidates import MOST_FILES, likely_sources
from loregraph.areas.code.routes.files import file_routes
from loregraph.areas.code.routes.fitting import Fit, Mounts
from loregraph.areas.code.routes.handlers import Handlers, Route
from loregraph.areas.code.routes.patterns import Segments, segments, split_off
from loregraph.areas.code.routes.registrations import Registration
from loregraph.areas.code.routes.statements import registrations
from loregraph.store.protocol import Transaction

_MOST_HANDLERS = 5


def find_routes(tx: Transaction, method: str, path: str) -> list[Route]:
    """Returns the routes that match best, or none if many do equally. Without a `method`, those of every method."""
    asked = segments(path)
    for lane in ("code", "example"):
        found = list(_registered(tx, method, asked, lane))
        if lane == "code":
            found += [((fit, bool(method)), route) for fit, route in file_routes(tx, method, asked)]
        best = max((rank for rank, _ in found), default=None)
        routes = {(route.handler.id, route.lines): route for rank, route in reversed(found) if rank == best}
        if routes:
            return list(reversed(routes.values())) if len(routes) <= _MOST_HANDLERS else []
    return []


def _registered(tx: Transaction, method: str, asked: Segments, lane: str) -> Iterator[tuple[tuple[Fit, bool], Route]]:
    """Yields each route that matches, with its fit and whether it is for the very method."""
    sources, handlers, mounts = likely_sources(tx, method, asked, lane), Handlers(tx, method), Mounts(asked)
    found: list[Registration] = []
    for source in sources:  # grows by the files that a prefix of the path leads to
        for one in registrations(handlers.nodes_of(source)):
            found.append(one)
            if not one.own or one.methods or one.is_annotation:
                continue
            targets = handlers.mounted(one)
            mounts.add(one, targets)
            if any(split_off(asked[: end + 1], one.own) is not None for end in range(len(asked))):
                sources += [new for new in dict.fromkeys(target.source for target in targets) if new not in sources]
                del sources[2 * MOST_FILES :]
    for one in found:
        if one.is_group or (method and one.methods and method not in one.methods):
            continue
        if fit := mounts.fit(one.pattern, len(one.prefix), one):
            for route in handlers.routes(one):
                yield (fit, bool(method and one.methods)), route
