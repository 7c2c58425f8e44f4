"""The work of `browserbridge demo`.

It starts the servers and a throwaway Chromium, and then fills in the test page through MCP.
"""
