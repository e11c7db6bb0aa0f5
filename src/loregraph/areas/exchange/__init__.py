"""A graph over time and between places: snapshots, exports, bundles, and connectors to other people's graphs."""

from typing import TYPE_CHECKING

from loregraph.engine.manifest import Manifest
from loregraph.model.lazy import lazy

if TYPE_CHECKING:
    from loregraph.areas.exchange import snapshots

CONNECTORS = "connectors"
SAID = ("conversation", "turn", "topic", "task", "summary")
"""The kinds that hold what was said in conversations, which leave a graph only when they are named."""

MANIFEST = Manifest(bookmarks=lazy(lambda: snapshots.bookmarks), lasting_records=(CONNECTORS,))
