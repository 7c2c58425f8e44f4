"""The relay passes requests from MCP servers to browsers, and their answers back, unread.

`app.py` builds the server, and `hub.py` does the I/O for `router.py`, which has none of its own.
A connection is a `PeerSocket`, and becomes one of the router's peers once it has authenticated.
"""
