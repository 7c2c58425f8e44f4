"""The one way in which a command fails."""


class CommandError(Exception):
    """Printed as one line, with exit status 1. The message names the cause and the remedy."""
