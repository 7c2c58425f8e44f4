"""Keeps the files that agents send with `POST /files` for an hour.

The bytes are on this server's disk, or in the database when several servers share one.
"""
