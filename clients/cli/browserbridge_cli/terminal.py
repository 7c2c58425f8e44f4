"""What the commands share when they write to a terminal."""

import json


def say(line: str) -> None:
    print(escaped(line), flush=True)


def escaped(line: str) -> str:
    """A page wrote some of this, so whatever a terminal might obey, or XML refuse, is escaped."""
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in line)
