"""Each file here defines one command and its options.

A command imports slow modules inside its function, so that the other commands start quickly.
"""
