"""Reads the YAML files that people write: flows, specs and a workspace's config.

`reader.py` gives nodes that know their line, and `fields.py` checks their form.
"""
