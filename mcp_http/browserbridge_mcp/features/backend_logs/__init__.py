"""Finds what the operator's log files and containers say about a failed request.

`diagnose` adds the lines from `report.py` to the browser's own evidence.
"""
