"""A graph over time and between places: snapshots, exports, bundles, and connectors to other people's graphs."""

from loregraph.engine.manifest import Manifest

CONNECTORS = "connectors"

MANIFEST = Manifest(lasting_records=(CONNECTORS,))
