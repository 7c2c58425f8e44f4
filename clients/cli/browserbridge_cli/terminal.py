"""What the commands share when they write to a terminal."""

import json
import os
import shlex
import shutil
import sys


def say(line: str) -> None:
    print(escaped(line), flush=True)


def escaped(line: str) -> str:
    """A page wrote some of this, so whatever a terminal might obey, or XML refuse, is escaped."""
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in line)


def own_command() -> str:
    """What the person types. After `scripts/run`, `browserbridge` is not on PATH."""
    if is_in_container():
        return "docker compose exec bridge browserbridge"
    program = sys.argv[0]
    if program.endswith("__main__.py"):
        return f"{shlex.quote(sys.executable)} -m browserbridge_cli"
    on_path = shutil.which("browserbridge")
    if not os.path.isfile(program) or (on_path and os.path.samefile(on_path, program)):
        return "browserbridge"
    return shlex.quote(os.path.normpath(program))


def is_in_container() -> bool:
    # Our Dockerfile sets this.
    return os.environ.get("container") == "browserbridge"  # noqa: SIM112
