"""Benchmarks. Run one at a time, from the repository's root, on an idle machine."""
