"""The rules of the graph: writing, ingest, retrieval and background jobs."""
