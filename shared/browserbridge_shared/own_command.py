"""Spells the command line so that it works in this install, from any terminal and folder.

The answer depends on where the package is installed, and not on how this process was started. A
service, a stdio server and a program that uses the library all name the same command.
"""

import filecmp
import os
import re
import shlex
import shutil
import site
import sys
import sysconfig
from pathlib import Path

_NAME = "browserbridge"
_IN_CONTAINER = f"docker compose exec bridge {_NAME}"


def own_command(platform: str = sys.platform) -> str:
    """What the person types. It may hold a path, so show it only to those who are let in."""
    if is_in_container():
        return _IN_CONTAINER
    script = _installed_script()
    if script is None:
        return f"{quote_program(sys.executable, platform)} -m browserbridge_cli"
    return _NAME if _is_on_path(script) else quote_program(str(script), platform)


def captured_command(platform: str = sys.platform) -> str:
    """For a line that keeps the output. Docker's terminal would add standard error and a CR."""
    if is_in_container():
        return _IN_CONTAINER.replace(" exec ", " exec -T ")
    return own_command(platform)


def command(arguments: str) -> str:
    """A command as a sentence names it, in backticks."""
    return f"`{own_command()} {arguments}`"


def public_command(arguments: str) -> str:
    """As `command`, for a public page or a caller that has not authenticated. It has no path."""
    if own_command() in (_NAME, _IN_CONTAINER):
        return command(arguments)
    return f"BrowserBridge's `{arguments}` command"


def is_in_container() -> bool:
    # Our Dockerfile sets this.
    return os.environ.get("container") == _NAME  # noqa: SIM112


def quote_program(path: str, platform: str = sys.platform) -> str:
    """The first word of a command line, for a POSIX shell, or on Windows for PowerShell."""
    if platform != "win32":
        return shlex.quote(path)
    if re.fullmatch(r"[\w.:\\-]+", path):
        return path
    # PowerShell only prints a quoted string unless `&` calls it. Curly quotes end one too.
    return "& '" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", path) + "'"


def _installed_script() -> Path | None:
    is_for_user = Path(__file__).is_relative_to(site.getusersitepackages())
    scheme = sysconfig.get_preferred_scheme("user" if is_for_user else "prefix")
    name = f"{_NAME}.exe" if sys.platform == "win32" else _NAME
    script = Path(sysconfig.get_path("scripts", scheme), name)
    return script if script.is_file() else None


def _is_on_path(script: Path) -> bool:
    # Activating a virtual environment, `uv run` and `uvx` extend PATH for one terminal at most.
    passing = script.parent.resolve() if sys.prefix != sys.base_prefix else None
    folders = [
        folder
        for folder in os.get_exec_path()
        if os.path.isabs(folder) and Path(os.path.realpath(folder)) != passing
    ]
    found = shutil.which(_NAME, path=os.pathsep.join(folders))
    # pipx and uv link to the script, and on Windows they copy it.
    return found is not None and os.access(found, os.R_OK) and filecmp.cmp(found, script, False)
