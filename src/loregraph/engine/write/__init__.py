"""Everything that changes the graph: the writer, links, anchors, a kind's rules, and forgetting."""
