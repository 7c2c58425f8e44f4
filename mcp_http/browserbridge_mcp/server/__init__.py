"""The transports: MCP over HTTP and stdio, `/rpc`, and the other HTTP routes.

`runtime.py` puts the lower layers together, and `app.py` puts the guards in front of them.
"""
