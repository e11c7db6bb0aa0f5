"""What a person sees of the graph: pictures of it, and a page for each node."""
