"""Which folders a graph has read. It needs only a transaction, so a graph can be asked before it is chosen."""

import os
from pathlib import Path

from loregraph.engine.sources import ledger
from loregraph.language.decoding import clean
from loregraph.store.protocol import Transaction

ROOTS, FOLDERS = "roots", "folders"


def whole_folders(tx: Transaction, project: Path) -> dict[Path, str]:
    """The whole roots' names by their folders."""
    records = tx.records.all(ROOTS).values()
    return {project / in_locale(value["folder"]): name for name, value, _ in records if value["whole"]}


def named_in(tx: Transaction, root: str) -> list[str]:
    """The folders of a root that were ingested, as paths inside it."""
    return [inner for record in tx.records.get(FOLDERS, [root]).values() for inner in record.value]


def has_read(tx: Transaction, project: Path, folder: Path) -> bool:
    """Whether a folder holds a file that was read, or lies in an ingested folder other than the project's own."""
    for top, root in whole_folders(tx, project).items():
        if folder.is_relative_to(top):
            named = [top / inner for inner in named_in(tx, root)]
            if any(place != project and folder.is_relative_to(place) for place in named):
                return True
            if ledger.readings(tx, root, inner_path(top, folder)):
                return True
    return False


def inner_path(top: Path, location: Path) -> str:
    return "" if location == top else clean(location.relative_to(top).as_posix())


def in_locale(stored: str) -> str:
    """A stored path as this locale spells it."""
    return os.fsdecode(stored.encode(errors="surrogateescape"))
