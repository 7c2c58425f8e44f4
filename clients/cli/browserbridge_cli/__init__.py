"""The `browserbridge` command."""
