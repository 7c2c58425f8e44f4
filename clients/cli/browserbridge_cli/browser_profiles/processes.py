"""Finds the browser that runs on a profile, and stops it.

No process id is stored: it could be another program's after a crash, and a browser that restarts
itself gets a new one.
"""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from browserbridge_cli.browser_profiles.profile import Profile, profile_names
from browserbridge_cli.errors import CommandError
from browserbridge_shared.settings import Settings

STOP_SECONDS = 30
_PAGE_SECONDS = 3
_KILL_SECONDS = 10
# Firefox writes local storage 5 s after a change, and its session sooner.
_FIREFOX_SAVE_SECONDS = 6
_POLL_SECONDS = 0.1


def find_browser(profile: Profile) -> psutil.Process | None:
    """The main process of a browser that has the profile's files open."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if _runs_on(process, profile.data):
                return process
    return None


def stop(profile: Profile) -> bool:
    """Whether it was running."""
    with profile.locked():
        browser = find_browser(profile)
        if browser and not close(browser):
            print(
                f"{profile.name} did not close within {STOP_SECONDS} s, and was killed. "
                "Its newest logins may be lost.",
                file=sys.stderr,
            )
        return browser is not None


def stop_all(settings: Settings) -> list[str]:
    """The names of those that were running."""
    return [name for name in profile_names(settings) if stop(Profile(settings, name))]


def close(browser: psutil.Process) -> bool:
    """Asks first, so that it writes its cookies out. False if it had to be killed."""
    family = [browser]
    with suppress(psutil.NoSuchProcess):
        family += browser.children(recursive=True)
        _ask_to_close(browser)
        if not _have_ended([browser], _PAGE_SECONDS):
            _end_pages(browser)
    if _have_ended([browser], STOP_SECONDS):
        # Its helpers may still be writing. A program that it opened for the person may stay.
        _have_ended(family, 3)
        return True
    with suppress(psutil.NoSuchProcess):
        browser.kill()
    if not _have_ended([browser], _KILL_SECONDS):
        raise CommandError(f"The browser, process {browser.pid}, does not end.")
    return False


def _runs_on(process: psutil.Process, data: Path) -> bool:
    # Joined, because Chromium rewrites its arguments as one string.
    line = " ".join(process.cmdline())
    if " --type=" in line or " -contentproc" in line:
        return False
    # Firefox drops its --profile when it restarts itself, so its lock has to tell.
    if _is_firefox(process):
        locks = (data / ".parentlock", data / "parent.lock")
        return any(Path(file.path) in locks for file in process.open_files())
    return f" --user-data-dir={data}" in line and any(
        Path(file.path).is_relative_to(data) for file in process.open_files()
    )


def _ask_to_close(browser: psutil.Process) -> None:
    """Before it sends a signal, psutil checks that the id is still this process's."""
    if sys.platform == "win32":
        # Without /F it closes the windows, where any signal would kill the process.
        subprocess.run(["taskkill", "/PID", str(browser.pid)], capture_output=True, timeout=10)
    elif _is_firefox(browser):
        # No signal makes Firefox save: https://bugzilla.mozilla.org/show_bug.cgi?id=2086801
        time.sleep(_FIREFOX_SAVE_SECONDS)
        browser.terminate()
    else:
        # On SIGTERM, Chromium with a window drops its newest cookies.
        browser.send_signal(signal.SIGINT)


def _end_pages(browser: psutil.Process) -> None:
    """A page that asks whether to leave holds Chromium open, until its process has gone."""
    for child in browser.children(recursive=True):
        with suppress(psutil.Error):
            if " --type=renderer" in " ".join(child.cmdline()):
                child.kill()


def _is_firefox(process: psutil.Process) -> bool:
    return process.name().startswith("firefox")


def _have_ended(processes: list[psutil.Process], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while any(map(_is_alive, processes)):
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _is_alive(process: psutil.Process) -> bool:
    """In a container with no init process, what has ended stays as a zombie."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
