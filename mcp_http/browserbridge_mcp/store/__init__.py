"""The server's database, its migrations, and the files that agents upload.

`tables.py` has the whole schema. The queries are in the packages that use each table.
"""
