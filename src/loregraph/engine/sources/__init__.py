"""What a graph remembers of the folders and files that it has read."""
