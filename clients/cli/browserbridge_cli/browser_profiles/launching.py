"""Starts a profile's browser, and waits until it is paired and online."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass

import psutil

from browserbridge_cli.browser_profiles import chromium_profile, firefox_profile
from browserbridge_cli.browser_profiles.presence import require_relay
from browserbridge_cli.browser_profiles.processes import close, find_browser
from browserbridge_cli.browser_profiles.profile import Kind, Profile, Record
from browserbridge_cli.browser_profiles.programs import choose_program
from browserbridge_cli.chromium import has_screen
from browserbridge_cli.errors import CommandError
from browserbridge_cli.paired_extension import (
    has_pairing,
    wait_until_online,
    write_paired_extension,
)
from browserbridge_cli.pairing import revoke_if_live
from browserbridge_cli.presets import Presets
from browserbridge_cli.terminal import escaped
from browserbridge_cli.unpacked_extension import bundled_build
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import Settings

START_SECONDS = 90
_HELPERS_COMPLAINT = re.compile(r":ERROR:(dbus|content/zygote)/")


@dataclass(frozen=True)
class Options:
    """What is None here or in `presets` stays as the profile remembers it, unless `reset`."""

    kind: Kind | None
    program: str | None
    presets: Presets
    headless: bool
    reset: bool
    pair_again: bool


def launch(settings: Settings, profile: Profile, options: Options) -> Record:
    """A browser that already runs as asked is left as it is."""
    with profile.locked():
        last = profile.read()
        record = _merged(profile, last, options)
        if find_browser(profile):
            _check_unchanged(profile, last, record, options)
            require_relay(settings)
            if not has_pairing(settings, profile.extension):
                raise _already_running(profile, "with a pairing that has ended or moved")
            if not wait_until_online(settings, record.browser_id, START_SECONDS):
                raise CommandError(f"{profile.name} runs, but is not online. {_remedy(profile)}")
            return record

        if not (options.headless or has_screen()):
            raise CommandError("There is no screen to show a browser on. Add --headless.")
        is_open = last is None and options.kind is None
        program = choose_program(None if is_open else record.kind, record.program)
        record.kind, record.build = program.kind, bundled_build()
        record.program = record.program and program.path
        require_relay(settings)

        arguments = _prepare(settings, profile, record, options.pair_again)
        profile.write(record)
        if last and last.browser_id != record.browser_id:
            revoke_if_live(settings, last.browser_id)
        _run(settings, profile, record, [program.path, *arguments])
        return record


def _merged(profile: Profile, last: Record | None, options: Options) -> Record:
    if last and options.kind not in (None, last.kind):
        raise CommandError(
            f"{profile.name} is a profile of {last.kind}. Give {options.kind} another name."
        )
    record = last or Record(kind=options.kind or "chromium", presets=Presets())
    kept = {} if options.reset else record.presets.to_wire()
    presets = Presets.model_validate({"label": profile.name} | kept | options.presets.to_wire())
    program = options.program or (None if options.reset else record.program)
    changes = {"presets": presets, "program": program, "headless": options.headless}
    return record.model_copy(update=changes)


def _check_unchanged(
    profile: Profile, last: Record | None, record: Record, options: Options
) -> None:
    if options.program:
        record.program = choose_program(record.kind, options.program).path
    if last and last.build != bundled_build():
        how = "with another version of the extension"
    elif last and last.headless != record.headless:
        how = "without a window" if last.headless else "with a window"
    elif record != last or options.pair_again:
        how = "with other options"
    else:
        return
    raise _already_running(profile, how)


def _already_running(profile: Profile, how: str) -> CommandError:
    stop = command(f"browser stop {profile.name}")
    return CommandError(f"{profile.name} is already running, {how}. Run {stop} first.")


def _prepare(settings: Settings, profile: Profile, record: Record, pair_again: bool) -> list[str]:
    """Writes the extension, and sets the record's id. Gives the program's arguments."""
    profile.folder.mkdir(0o700, exist_ok=True)
    # The keys of a pairing are in the browser's own folder.
    anew = pair_again or not profile.data.exists()
    profile.data.mkdir(0o700, exist_ok=True)
    # Nobody could answer a prompt, and each would keep an agent waiting.
    presets = record.presets.model_copy(update={"no_prompt": True} if record.headless else {})
    record.browser_id = write_paired_extension(
        settings, profile.extension, record.kind, presets, anew
    )
    if record.kind == "firefox":
        return firefox_profile.prepare(profile, record.headless)
    return chromium_profile.prepare(profile, record.headless)


def _run(settings: Settings, profile: Profile, record: Record, arguments: list[str]) -> None:
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
        # Or the first process would hand over to a second, and end.
        arguments += ["--wait-for-browser"] if record.kind == "firefox" else []
    with profile.log.open("wb") as log:
        child = subprocess.Popen(
            arguments,
            # It outlives this command, so it holds nothing of its terminal, pipes or folder.
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=profile.folder,
            # That variable would open Firefox's remote control.
            env={name: value for name, value in os.environ.items() if name != "MOZ_MARIONETTE"},
            start_new_session=True,
            creationflags=flags,
        )

    def has_ended() -> bool:
        return child.poll() is not None

    try:
        if wait_until_online(settings, record.browser_id, START_SECONDS, has_ended):
            return
        if has_ended():
            raise CommandError(f"The browser ended as it started. {_last_words(profile)}")
        raise CommandError(
            f"{profile.name} was not online within {START_SECONDS} s, and was stopped. "
            + _remedy(profile)
        )
    except BaseException:
        # Also after Ctrl-C. A wrapper script may stand between us and the browser.
        if browser := find_browser(profile):
            close(browser)
        if not has_ended():
            with suppress(psutil.NoSuchProcess):
                close(psutil.Process(child.pid))
        raise


def _remedy(profile: Profile) -> str:
    return (
        f"Pairing needs the MCP server too, which {command('doctor')} checks. If the extension was "
        f"disconnected or lost its keys, start it with --pair-again. Its log is {profile.log}."
    )


def _last_words(profile: Profile) -> str:
    lines = profile.log.read_text("utf-8", errors="replace").strip().splitlines()
    if not lines:
        return "It gave no reason."
    # After Chromium's reason comes a stack trace, or the complaints of its helpers.
    reasons = [line for line in lines if not _HELPERS_COMPLAINT.search(line)] or lines
    last = [line for line in lines if ":FATAL:" in line][:1] or reasons[-4:]
    words = " | ".join(re.sub(r"^\[\S+\] ", "", line)[:300] for line in last)
    return f"{profile.log} says: {escaped(words)}"
