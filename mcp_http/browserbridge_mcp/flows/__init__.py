"""Flows: saved steps with expectations."""
