"""The work of language models. It spans the areas, and its tools are the graph's own operations."""
