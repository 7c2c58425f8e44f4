"""Runs another program's command."""

import subprocess
from pathlib import Path

from browserbridge_cli.errors import CommandError

_SECONDS = 90
_QUOTED_CHARS = 300


def run_program(*command: str) -> None:
    """In the user's home folder, so that no project has a say in it."""
    name = " ".join([Path(command[0]).name, *command[1:3]])
    try:
        done = subprocess.run(
            command,
            cwd=Path.home(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=_SECONDS,
        )
    except OSError as error:
        raise CommandError(f"`{name}` cannot be run: {error.strerror}.") from None
    except subprocess.TimeoutExpired:
        raise CommandError(f"`{name}` did not end within {_SECONDS} s.") from None
    if done.returncode:
        output = " ".join(done.stdout.split())[-_QUOTED_CHARS:]
        raise CommandError(f"`{name}` failed: {output or f'exit status {done.returncode}'}")


def succeeds(*command: str) -> bool:
    try:
        run_program(*command)
    except CommandError:
        return False
    return True
