"""Holds what a page sends against the contract of its API.

`explore/` runs the page's actions and keeps the evidence in an `Audit`. A report is worked out from
that record whenever it is asked for: `contract/` finds the faults, and `source/` their places.
"""
