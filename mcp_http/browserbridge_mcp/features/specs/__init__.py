"""Specs are a project's named invariants, each checked by a query on a live tab.

`files.py` reads them into the models of `spec.py`, and `selection.py` finds those that govern a
change. `check.py` evaluates them. `scope.py` and `landing.py` say whether this is a spec's page,
and `window.py` which events count. `gaps.py` says which facts may be missing, so that no spec
passes for lack of them.
"""
