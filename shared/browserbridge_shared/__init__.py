"""What the relay, the MCP server and the clients agree on."""
