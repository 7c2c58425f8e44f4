"""The MCP server: the tool table, its transports and the link to the relay."""
