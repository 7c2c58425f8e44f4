"""The work of `browserbridge flow`.

It runs saved flows through the MCP server, and reports on them at the terminal and as JUnit XML.
"""
