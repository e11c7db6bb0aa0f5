"""Reads the ingested folders again, so that knowledge is anchored to code as it is on disk."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress

from loregraph.engine.core import Engine
from loregraph.engine.symbols import sole_symbols
from loregraph.engine.write.refs import resolve
from loregraph.model.errors import Conflict, InvalidInput, NotFound
from loregraph.model.nodes import Ref
from loregraph.model.results import IngestResult

_REST = 4
_LONGEST_REST = 10  # seconds


class _Pace:
    """After a look at every file, a run of writes goes on for some times as long before the next."""

    due = 0.0


def refresh(engine: Engine, patience: float = math.inf) -> IngestResult:
    from loregraph.engine.ingest import folders
    from loregraph.engine.ingest.run import ingest_again

    start = time.monotonic()
    with engine.store.read() as tx:
        known = folders.ingested(engine, tx)
    result = ingest_again(engine, known, patience)
    end = time.monotonic()
    engine.kept(_Pace).due = 0.0 if result.read else end + min(_LONGEST_REST, _REST * (end - start))
    return result


def catch_up(engine: Engine, refs: Sequence[Ref], names: Sequence[str] = ()) -> None:
    """Refreshes if the file of a ref has changed, a ref is unknown, or a name may be that of new code."""
    if not (refs or names) or engine.caller.remote or engine.caller.meter:
        return
    from loregraph.engine.ingest import folders

    with engine.store.read() as tx:
        if not (known := folders.ingested(engine, tx)):
            return
        try:
            sources = {symbol.source for symbol in sole_symbols(tx, names).values()}
            sources |= {node.source for ref in refs if (node := resolve(tx, ref)).origin == "extracted"}
            behind = any(folders.is_behind(tx, folder, source) for folder in known for source in sources if source)
        except NotFound:
            behind = True
        except InvalidInput:  # the write itself will say what is wrong with the ref
            return
    if behind or (names and time.monotonic() >= engine.kept(_Pace).due):
        with suppress(Conflict):  # another ingest is taking long, and the write is worth more than a fresh anchor
            refresh(engine, engine.settings.timeout)
