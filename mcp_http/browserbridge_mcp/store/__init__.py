"""The server's database, its migrations, and the files that agents upload.

Every other package declares its own tables in a `tables.py`.
"""
