"""Runs Datalog queries over what a tab showed, for `query_facts` and for specs.

`compiler.py` checks a query, and `engine.py` runs it with Mangle in a process of its own.
`gather.py` gets the facts, and `library.py` a workspace's rules.
"""
