"""Readies a Chromium profile that lasts."""

import shutil
from contextlib import suppress

from browserbridge_cli.browser_profiles.profile import Profile
from browserbridge_cli.chromium import chromium_flags


def prepare(profile: Profile, headless: bool) -> list[str]:
    """Gives the program's arguments."""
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
