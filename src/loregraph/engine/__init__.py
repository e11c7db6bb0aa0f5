"""The rules of the graph: the one write path, refs, links, anchors, ingest, search and context."""
