"""Where the hook notes each use of a tool, without opening the graph, until its exchange is recorded."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from loregraph.model.ids import random_id
from loregraph.model.work import Action
from loregraph.store.layout import make_folder
from loregraph.system.privacy import private_opener


def append(spool: Path, conversation: str, action: Action) -> None:
    """`conversation` is the id of its node."""
    make_folder(spool.parent)
    spool.mkdir(mode=0o700, exist_ok=True)
    with open(spool / f"{conversation}.work", "ab", buffering=0, opener=private_opener) as file:
        file.write(json.dumps(action._asdict()).encode() + b"\n")


def take(spool: Path | None, conversation: str = "*") -> Iterator[tuple[str, list[Action]]]:
    """Yields the actions of one conversation or of each. They are removed when the caller comes back for more."""
    if spool is None:
        return
    for path in spool.glob(f"{conversation}.work"):
        with suppress(FileNotFoundError):  # another process has taken it
            os.rename(path, path.with_suffix(f".{random_id()}.taken"))
    for path in sorted(spool.glob(f"{conversation}.*.taken")):
        try:
            lines = path.read_bytes().splitlines()
        except FileNotFoundError:
            continue
        actions = []
        for line in lines:
            with suppress(ValueError, TypeError):  # its hook was killed
                actions.append(Action(**json.loads(line)))
        yield path.name.partition(".")[0], actions
        path.unlink(missing_ok=True)
