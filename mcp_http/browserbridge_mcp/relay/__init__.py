"""The server's side of the connection to the relay.

`link.py` holds the WebSocket, and `directory.py` chooses the browser that a call goes to.
"""
