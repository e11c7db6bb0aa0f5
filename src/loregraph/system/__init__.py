"""The machine around the graph: git and its files. Nothing here knows what a graph holds."""
