"""Holds requests against an OpenAPI document. Only names and types are known, never a value.

`document.py` reads the document, `routes.py` finds a request's operation, and `check.py` judges the
request by `credentials.py` and `shapes.py`, and by what the server answered.
"""
