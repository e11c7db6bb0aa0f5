"""The process of low priority that makes the vectors for which the `ingest` command has not waited."""

import os
import subprocess
import sys
from contextlib import suppress

from loregraph.engine.core import Engine
from loregraph.engine.jobs.leases import is_held
from loregraph.engine.jobs.runner import EMBED, embed_in_turn
from loregraph.graph import engine_of
from loregraph.graph import open as open_graph
from loregraph.model.errors import LoregraphError, NotFound
from loregraph.model.results import Progress

_NICENESS = 10  # any higher, and on a busy machine it would hold the graph's lock for long


def start(engine: Engine, named_graph: str | None) -> None:
    """Does nothing if a server or an earlier such process is at work. A later ingest makes up for a failure."""
    with engine.store.read() as tx:
        if is_held(tx, EMBED):
            return
    location = str(engine.path or named_graph or engine.settings.graph)
    with suppress(OSError):
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | {"LOREGRAPH_GRAPH": location},  # an argument would show a URL's password to all
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    with suppress(LoregraphError), open_graph(create=False) as graph:
        engine = engine_of(graph)

        def go_on(_: Progress) -> None:
            if engine.path and not engine.path.exists():
                raise NotFound("the graph has been deleted")

        embed_in_turn(engine, go_on, patience=0)


if __name__ == "__main__":
    main()
