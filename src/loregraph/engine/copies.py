"""Remembers where the graph's text has been written to, so that `forget` can name those places."""

import os
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from loregraph.engine.core import Engine
from loregraph.language.decoding import clean
from loregraph.model.errors import Conflict, Denied, quoted, unwritable
from loregraph.store.protocol import Transaction
from loregraph.system.privacy import write_private

Kind = Literal["backup", "export", "copy"]
NAMESPACES: dict[Kind, str] = {"backup": "backups", "export": "exports", "copy": "copies"}
"""The records of when each was made, by its path or its database's name."""


def note(engine: Engine, kind: Kind, place: object) -> None:
    """A read-only graph can be copied, though it cannot note where to."""
    with suppress(Denied), engine.store.write() as tx:
        tx.records.put(NAMESPACES[kind], {clean(str(place)): time.time()})


def export_folder(engine: Engine, folder: Path, files: Iterable[tuple[str, str]]) -> None:
    """Writes each text under its path into a new or empty folder, and notes that. A script is made executable."""
    if os.path.lexists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise Conflict(f"{quoted(folder)} is not an empty folder; an export overwrites nothing")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in files:
            file = folder / path
            file.parent.mkdir(parents=True, exist_ok=True)
            write_private(file, text.encode())
            if text.startswith("#!"):
                file.chmod(file.stat().st_mode | stat.S_IXUSR)
    except OSError as error:
        raise unwritable(quoted(error.filename or folder), error) from None
    note(engine, "export", folder)


def made_since(tx: Transaction, moment: float) -> list[str]:
    """Describes those that are still there. One in a database is taken to be."""
    return [
        f"the {kind} {place}"
        for kind, namespace in NAMESPACES.items()
        for place, made, _ in tx.records.all(namespace).values()
        if made >= moment and (os.path.exists(place) or not os.path.isabs(place))
    ]
