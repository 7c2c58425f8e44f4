"""Finds an installed Chromium, and says how to start it with our extension."""

import os
import shutil
from pathlib import Path

from browserbridge_cli.errors import CommandError

# Branded Chrome is left out: it ignores --load-extension.
PROGRAMS = (
    "chromium",
    "chromium-browser",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)


def chromium_command(profile: Path, extension: Path) -> list[str]:
    """For a throwaway profile: no debugging port, and no traffic of the browser's own."""
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        raise CommandError(
            "Chromium is not on PATH. Install it (Debian: sudo apt-get install chromium). "
            "Google Chrome will not do here: it cannot load an extension from the command line."
        )
    command = [
        program,
        f"--user-data-dir={profile}",
        f"--load-extension={extension}",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-gpu",
        "--disable-quic",
        "--disable-sync",
        "--no-default-browser-check",
        "--no-first-run",
        "--password-store=basic",
        "--use-mock-keychain",
    ]
    # Chromium refuses to start as root with its sandbox on.
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")
    return command
