"""The code that the relay, the MCP server and the clients share.

It holds the wire models, limits, settings and credentials, and what both servers need to serve HTTP
and open a database. It imports none of our other packages.
"""
