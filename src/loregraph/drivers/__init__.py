"""Other databases than the graph's own: those that it is copied into, and those that are read into it."""
