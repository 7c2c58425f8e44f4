"""The tools, independent of MCP: `table` lists them, and `dispatch` runs one."""
