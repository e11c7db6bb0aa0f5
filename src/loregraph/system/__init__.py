"""HTTP requests, processes, git and graph algorithms. Nothing here knows what a graph holds."""
