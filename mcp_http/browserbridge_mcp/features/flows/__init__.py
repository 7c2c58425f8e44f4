"""Reads and writes flows, which are YAML files of steps and checks.

`flow.py` validates a file, `batch.py` turns it into a request, and `draft.py` writes one from the
steps that an agent took. `caution.py` says what puts a passed flow in doubt, and
`spec_steps.py` judges its `check_specs` steps.
"""
