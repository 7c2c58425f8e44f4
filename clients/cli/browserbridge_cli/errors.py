"""The one way in which a command fails."""

# Starts the line with which a command ends in failure.
PREFIX = "browserbridge: "


class CommandError(Exception):
    """Printed as one line, with exit status 1. The message names the cause and the remedy."""
