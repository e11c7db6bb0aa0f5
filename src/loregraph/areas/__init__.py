"""The subjects of the graph, one folder each. `graph.MANIFESTS` lists them."""
