"""Whole jobs in real apps, done by each tool under the same rules."""
