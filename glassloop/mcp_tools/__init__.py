"""Tools from the MCP servers that `--mcp` lists."""
