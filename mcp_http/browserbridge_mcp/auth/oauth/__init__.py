"""An OAuth 2.1 authorization server, for clients that cannot be given a fixed token.

A client registers and opens the consent page, which shows a code. The person types that code into a
paired extension, and the client gets its tokens. `routes.py` lists the endpoints.
"""
