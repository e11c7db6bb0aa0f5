"""A graph over time and between places: snapshots, exports, bundles, and connectors to other people's graphs."""

from loregraph.engine.manifest import Manifest

CONNECTORS = "connectors"
SAID = ("conversation", "turn", "topic", "task", "summary")
"""The kinds that hold what was said in conversations, which leave a graph only when they are named."""

MANIFEST = Manifest(bookmarks=f"{__name__}.snapshots:bookmarks", lasting_records=(CONNECTORS,))
