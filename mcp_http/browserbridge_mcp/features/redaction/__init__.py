"""Removes secrets from text that the server adds to a result, such as a backend's log line.

The extension redacts all that comes from a page.
"""
