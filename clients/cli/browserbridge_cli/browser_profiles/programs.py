"""Chooses the browser's program, and refuses one that would start without the extension."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from browserbridge_cli import chromium
from browserbridge_cli.browser_profiles.profile import Kind
from browserbridge_cli.errors import CommandError
from browserbridge_cli.unpacked_extension import built_extension
from browserbridge_shared.own_command import command

# Those that will not do come last, so that the refusal can say why.
_PROGRAMS: dict[Kind, tuple[str, ...]] = {
    "chromium": (
        *chromium.PROGRAMS,
        "google-chrome",
        "google-chrome-stable",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        r"%PROGRAMFILES%\Google\Chrome\Application\chrome.exe",
    ),
    "firefox": (
        "firefox-esr",
        "firefox",
        "/Applications/Firefox.app/Contents/MacOS/firefox",
        r"%PROGRAMFILES%\Mozilla Firefox\firefox.exe",
    ),
}
_NOT_INSTALLED: dict[Kind, str] = {
    "chromium": "Chromium is not installed. Install it (Debian: sudo apt-get install chromium), "
    "name it with --program, or choose --browser firefox.",
    "firefox": "Firefox ESR is not installed. Install it (Debian: sudo apt-get install "
    "firefox-esr), or name it with --program.",
}
_VERSION_SECONDS = 30


@dataclass(frozen=True)
class Program:
    path: str
    kind: Kind


def choose_program(kind: Kind | None, named: str | None) -> Program:
    if named is None:
        path = chromium.first_installed(_PROGRAMS[kind or "chromium"])
        if path is None:
            raise CommandError(_NOT_INSTALLED[kind or "chromium"])
    elif (path := shutil.which(named)) is None:
        raise CommandError(f"{named} is not a program. Name the browser's with --program.")
    path = os.path.abspath(path)

    version = _version_of(path)
    found: Kind = "firefox" if "Firefox" in version else "chromium"
    if kind not in (None, found):
        raise CommandError(f"{path} is {version}, and this profile is for {kind}.")
    _check_takes_extension(path, version)
    _check_age(path, version, found)
    return Program(path, found)


def _version_of(path: str) -> str:
    """As `--version` prints it, such as "Mozilla Firefox 153.9.0esr"."""
    if sys.platform == "win32" and "firefox" not in Path(path).name.lower():
        # There, --version opens a window. Each maker installs to a folder of its own.
        return "Google Chrome" if r"\google\chrome\application" in path.lower() else "Chromium"
    try:
        done = subprocess.run(
            [path, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_VERSION_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CommandError(f"{path} does not run: {error}") from None
    version = done.stdout.decode(errors="replace").strip().rpartition("\n")[2]
    if not re.search(r" \d+\.\d", version):
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise CommandError(f"{path} does not tell a browser's version. {said}".strip())
    return version


def _check_takes_extension(path: str, version: str) -> None:
    if version.startswith("Google Chrome") and "for Testing" not in version:
        raise CommandError(
            f"{path} is Google Chrome, which ignores --load-extension. Install Chromium, or name "
            "Chrome for Testing with --program. To use Chrome itself, run "
            f"{command('setup')} and load its folder at chrome://extensions."
        )
    if "Firefox" in version and not _takes_unsigned(path, version):
        raise CommandError(
            f"{path} is {version}, which installs only add-ons that Mozilla has signed. Install "
            "Firefox ESR, or name it with --program. To use this Firefox, run "
            f"{command('extension DIR --browser firefox')} and load DIR at about:debugging until "
            "it closes, or have Mozilla sign the zip that scripts/package builds."
        )


def _takes_unsigned(path: str, version: str) -> bool:
    """ESR and Nightly do. So does Developer Edition, whose version reads as Beta's."""
    return version.endswith(("esr", "a1")) or bool(re.search(r"developer|devedition", path, re.I))


def _check_age(path: str, version: str, kind: Kind) -> None:
    manifest = json.loads((built_extension(kind) / "manifest.json").read_bytes())
    if kind == "firefox":
        oldest = manifest["browser_specific_settings"]["gecko"]["strict_min_version"]
    else:
        oldest = manifest["minimum_chrome_version"]
    major = re.search(r" (\d+)\.\d", version)
    if major and int(major[1]) < float(oldest):
        raise CommandError(f"{path} is {version}, and the extension needs {oldest} or newer.")
