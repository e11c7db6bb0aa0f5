"""The graph as MCP tools."""
