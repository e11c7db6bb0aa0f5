"""The subjects of the graph, one folder each. A new area is one more line here."""

from loregraph.areas import library, memory

MANIFESTS = (
    library.MANIFEST,
    memory.MANIFEST,
)
