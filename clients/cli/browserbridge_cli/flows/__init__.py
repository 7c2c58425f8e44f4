"""The work of `browserbridge flow`."""
