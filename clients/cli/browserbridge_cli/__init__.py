"""The `browserbridge` command, which only wires the other packages together.

`main.py` lists the commands, and `commands/` has a file for each. The other modules do their work.
"""
