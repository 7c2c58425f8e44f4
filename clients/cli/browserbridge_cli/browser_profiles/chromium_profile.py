"""Readies a Chromium profile that lasts."""

import shutil
import socket
import sys
from contextlib import suppress

from browserbridge_cli.browser_profiles.profile import Profile
from browserbridge_cli.chromium import chromium_flags
from browserbridge_cli.errors import CommandError


def prepare(profile: Profile, headless: bool) -> list[str]:
    """Gives the program's arguments."""
    _check_not_locked_elsewhere(profile)
    if headless:
        # Nobody would ever close the tabs that came back.
        with suppress(FileNotFoundError):
            shutil.rmtree(profile.data / "Default" / "Sessions")
    return [
        *chromium_flags(profile.data, profile.extension),
        # This also keeps the cookies that have no expiry date, as those of many logins.
        "--restore-last-session",
        *(["--headless", "--window-size=1280,900", "about:blank"] if headless else []),
    ]


def _check_not_locked_elsewhere(profile: Profile) -> None:
    """Chromium breaks the lock of a crash only under the same host name. Containers change it."""
    lock = profile.data / "SingletonLock"
    if sys.platform == "linux" and lock.is_symlink():
        host = str(lock.readlink()).rpartition("-")[0]
        if host != socket.gethostname():
            raise CommandError(
                f"{profile.name} runs on the machine {host!r}, or crashed there. If it no longer "
                f"runs, delete {lock}."
            )
