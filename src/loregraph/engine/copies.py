"""Remembers where the graph's text has been written to, so that `forget` can name those places."""

import os
import time
from contextlib import suppress
from typing import Literal

from loregraph.engine.core import Engine
from loregraph.language.decoding import clean
from loregraph.model.errors import Denied
from loregraph.store.protocol import Transaction

Kind = Literal["backup", "export", "copy"]
NAMESPACES: dict[Kind, str] = {"backup": "backups", "export": "exports", "copy": "copies"}
"""The records of when each was made, by its path or its database's name."""


def note(engine: Engine, kind: Kind, place: object) -> None:
    """A read-only graph can be copied, though it cannot note where to."""
    with suppress(Denied), engine.store.write() as tx:
        tx.records.put(NAMESPACES[kind], {clean(str(place)): time.time()})


def made_since(tx: Transaction, moment: float) -> list[str]:
    """Describes those that are still there. One in a database is taken to be."""
    return [
        f"the {kind} {place}"
        for kind, namespace in NAMESPACES.items()
        for place, made, _ in tx.records.all(namespace).values()
        if made >= moment and (os.path.exists(place) or not os.path.isabs(place))
    ]
