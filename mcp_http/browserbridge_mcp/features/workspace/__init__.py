"""A project's `.browserbridge/` folder: its config, flows, rules and specs.

A workspace comes with a cloned repository, so it is not trusted. `workspace.py` finds one and keeps
every path inside its project, `config.py` reads its config, and `template.py` writes a new one.
Nothing is cached, so an edit counts from the next call.
"""
