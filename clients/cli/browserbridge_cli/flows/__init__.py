"""The work of `browserbridge flow` and `browserbridge spec`.

It runs saved flows and checks specs through the MCP server, and reports on them at the terminal
and as JUnit XML.
"""
