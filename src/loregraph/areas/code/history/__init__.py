"""The commits of each ingested repository."""
