"""What an erasure does after its commit: the graph's indexes and log, and the files that areas keep beside it.

The commit notes that this is owed, so the next process that can write finishes what a killed one has left.
"""

from collections.abc import Collection

from loregraph.engine.core import Engine
from loregraph.model.errors import Unavailable
from loregraph.model.ids import digest_of, random_id
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction

OWED = "erasing"


def note_owed(engine: Engine, tx: Transaction, nodes: Collection[Node]) -> None:
    ids: dict[str, list[str]] = {}
    for node in nodes:
        ids.setdefault(node.kind, []).append(node.id)
    tx.records.put(OWED, {_prefix(engine) + random_id(): ids})


def erase_owed(engine: Engine) -> list[str]:
    """Returns the places that may still hold the text."""
    with engine.store.read() as tx:
        owed = tx.records.all(OWED, _prefix(engine))
    if not owed:
        return []
    engine.conclude(retracting=True)
    hooks = [area.after_forget for area in engine.manifests if area.after_forget]
    places = [place for record in owed.values() for erase in hooks for place in erase(engine, record.value)]
    try:
        places += engine.store.erase()
        with engine.store.write() as tx:
            tx.records.delete(OWED, owed)
    except Unavailable as error:  # the nodes are gone all the same, and a retry would not find them
        places.append(f"unused parts of the graph's file, until it is next opened for writing ({error})")
    return list(dict.fromkeys(places))


def _prefix(engine: Engine) -> str:
    """Of those who share a graph, only the one who forgot can reach their own profile and captures."""
    return f"{digest_of(str(engine.settings.home))} " if engine.shared else ""
