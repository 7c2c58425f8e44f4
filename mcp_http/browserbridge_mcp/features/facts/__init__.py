"""Runs Datalog queries over what a tab showed, for `query_facts`.

`compiler.py` checks a query, and `engine.py` runs it with Mangle in a process of its own.
"""
