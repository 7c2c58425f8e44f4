"""The work that the server does itself, where most tools only forward a request.

Each feature is a package of its own. Its handlers are in `tools/`.
"""
