"""The `browserbridge` command. It only wires the other packages together."""
