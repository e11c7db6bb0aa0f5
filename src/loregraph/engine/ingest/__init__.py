"""Reads files into the graph, and keeps the graph in step with them."""
