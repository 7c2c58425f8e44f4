"""Specs are a project's named invariants, each checked by a query on a live tab.

`files.py` reads them into the models of `spec.py`, and `selection.py` finds those that govern a
change. `check.py` evaluates them. `scope.py` says whether a spec applies to the page, and to which
events. `gaps.py` says which facts may be missing, so that no spec passes for lack of them.
"""
