"""Finds an installed Chromium, and says how to start it with our extension."""

import os
import shutil
import sys
from pathlib import Path

from browserbridge_cli.errors import CommandError

# Branded Chrome is left out: it ignores --load-extension.
PROGRAMS = (
    "chromium",
    "chromium-browser",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"%LOCALAPPDATA%\Chromium\Application\chrome.exe",
)
# No traffic of the browser's own, and no question about a keyring. A profile that lasts must not
# have these: they stop the updates of Safe Browsing, and leave its cookies all but unencrypted.
_THROWAWAY_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--password-store=basic",
    "--use-mock-keychain",
)


def first_installed(programs: tuple[str, ...]) -> str | None:
    return next(filter(None, (shutil.which(os.path.expandvars(name)) for name in programs)), None)


def has_screen() -> bool:
    return sys.platform != "linux" or bool(os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY"))


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def chromium_command(profile: Path, extension: Path) -> list[str]:
    """For a throwaway profile."""
    program = first_installed(PROGRAMS)
    if program is None:
        raise CommandError(
            "Chromium is not on PATH. Install it (Debian: sudo apt-get install chromium). "
            "Google Chrome will not do here: it cannot load an extension from the command line."
        )
    return [program, *chromium_flags(profile, extension), *_THROWAWAY_FLAGS]


def chromium_flags(profile: Path, extension: Path) -> list[str]:
    """For any profile. None of them opens a debugging port."""
    if "," in str(extension):
        raise CommandError(f"Chromium cannot load {extension}, because its path has a comma.")
    return [
        f"--user-data-dir={profile}",
        f"--load-extension={extension}",
        "--no-default-browser-check",
        "--no-first-run",
        # Chromium refuses to start as root with its sandbox on.
        *(["--no-sandbox"] if is_root() else []),
    ]
