"""The relay that `mcp --stdio` starts when none runs.

It is a process of its own, so that no client's end disturbs another. Each client keeps touching
one file, and the relay stops by itself once none does. It also gives its port up to `up`, which
touches another file.
"""

import asyncio
import contextlib
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from browserbridge_cli.errors import CommandError
from browserbridge_shared import limits
from browserbridge_shared.addresses import is_local_host
from browserbridge_shared.settings import Settings, local_authority

# An extension that finds no relay tries again within 3 s, and then has to sign in.
RECONNECT_SECONDS = 5

_BEAT_SECONDS = 0.5
# Counted in beats rather than in time, so that a computer's sleep is no absence.
_UNUSED_BEATS = 10
# Leaves the port to a relay that is only being restarted.
_MISSING_BEATS = 4
_START_SECONDS = 30
_HANDOVER_SECONDS = 10
_PAUSE_AFTER_FAILURE_SECONDS = 10

_log = logging.getLogger(__name__)


class SharedRelay:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._mark = _mark_of(settings)
        self._log_file = settings.home / "relay.log"
        self._child: subprocess.Popen[bytes] | None = None

    @classmethod
    def of(cls, settings: Settings) -> Self | None:
        """None when the relay's URL is not this machine's."""
        own = local_authority(settings.websocket_host, settings.websocket_port)
        url = urlsplit(settings.websocket_url)
        host = url.hostname or ""
        if url.scheme == "ws" and url.netloc == own:
            return cls(settings)
        if url.scheme == "ws" and is_local_host(host):
            address = {"websocket_host": host, "websocket_port": url.port or 80}
            return cls(settings.model_copy(update=address))
        return None

    @property
    def is_new(self) -> bool:
        """Whether none ran when this process joined, so that no browser is connected yet."""
        return self._child is not None

    def is_in_use(self) -> bool:
        return _was_touched(self._mark, _UNUSED_BEATS * _BEAT_SECONDS)

    async def ask_for_port(self) -> None:
        """Has a shared relay end, if there may be one. Its clients connect to the next relay."""
        if not _was_touched(self._mark, _HANDOVER_SECONDS):
            return
        _handover_mark(self._mark).touch(0o600)
        deadline = time.monotonic() + _HANDOVER_SECONDS / 2
        while await self._listens() and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.1)

    async def join(self) -> None:
        """Counts as its user until this process ends, and starts it if need be, without waiting."""
        # A thread, so that a busy event loop is not taken for an absence.
        threading.Thread(target=self._touch_forever, daemon=True).start()
        await self._start_if_missing()

    async def wait_until_up(self) -> bool:
        """Of two that start at the same moment, the one that does not get the port ends."""
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            is_starting = self._child is not None and self._child.poll() is None
            if await self._listens():
                return True
            if not (is_starting or _is_handing_over(self._mark)):
                break
            await asyncio.sleep(0.05)
        _log.warning("The relay did not start. %s says why.", self._log_file)
        return False

    async def keep_forever(self, is_linked: Callable[[], bool]) -> None:
        missing = 0
        while True:
            await asyncio.sleep(_BEAT_SECONDS)
            if self._child and self._child.poll() is not None:
                self._child = None
            missing = 0 if is_linked() else missing + 1
            if missing >= _MISSING_BEATS:
                missing = 0
                await self._start_if_missing()
                if not await self.wait_until_up():
                    await asyncio.sleep(_PAUSE_AFTER_FAILURE_SECONDS)

    async def _start_if_missing(self) -> None:
        if not (self._child or _is_handing_over(self._mark) or await self._listens()):
            self._child = self._start()

    def _touch_forever(self) -> None:
        while True:
            with contextlib.suppress(OSError):
                self._mark.touch(0o600)
            time.sleep(_BEAT_SECONDS)

    async def _listens(self) -> bool:
        url = urlsplit(self._settings.websocket_url)
        try:
            async with asyncio.timeout(limits.AUTH_SECONDS):
                _, writer = await asyncio.open_connection(url.hostname, url.port or 80)
        except OSError:
            return False
        writer.close()
        return True

    def _start(self) -> subprocess.Popen[bytes]:
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            self._settings.home.mkdir(0o700, parents=True, exist_ok=True)
            self._log_file.touch(0o600)
            with self._log_file.open("ab") as log:
                if log.tell() > limits.MIB:
                    log.truncate(0)
                child = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    # It holds nothing of the client's: no pipe, folder or process group.
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    cwd=self._settings.home,
                    start_new_session=True,
                    creationflags=flags,
                )
            assert child.stdin
            with child.stdin:
                child.stdin.write(self._settings.model_dump_json().encode())
        except OSError as error:
            raise CommandError(
                f"No relay runs, and none can be started in BROWSERBRIDGE_HOME "
                f"({self._settings.home}): {error.strerror}."
            ) from None
        return child


def _mark_of(settings: Settings) -> Path:
    return settings.home / f"relay-{settings.websocket_port}.in-use"


def _handover_mark(mark: Path) -> Path:
    return mark.with_suffix(".wanted")


def _is_handing_over(mark: Path) -> bool:
    return _was_touched(_handover_mark(mark), _HANDOVER_SECONDS)


def _was_touched(path: Path, within_seconds: float) -> bool:
    try:
        return abs(time.time() - path.stat().st_mtime) < within_seconds
    except OSError:
        return False


async def _until_unused(mark: Path) -> None:
    last_touch, unused = None, 0
    while unused < _UNUSED_BEATS and not _is_handing_over(mark):
        await asyncio.sleep(_BEAT_SECONDS)
        touch = None
        with contextlib.suppress(OSError):
            touch = os.stat(mark).st_mtime_ns
        last_touch, unused = touch, unused + 1 if touch == last_touch else 0


def _run_relay() -> None:
    from browserbridge_cli.services import relay_service, run_until_signal, running
    from browserbridge_shared.logs import start_logging

    settings = Settings.model_validate_json(sys.stdin.buffer.read())
    start_logging(settings)
    service = relay_service(settings)
    service.store_addresses(f"stdio {settings.websocket_port}")

    async def serve() -> None:
        async with running([service]) as tasks:
            print(f"The shared relay is up, as process {os.getpid()}.", flush=True)
            unused = asyncio.create_task(_until_unused(_mark_of(settings)))
            await asyncio.wait([*tasks, unused], return_when=asyncio.FIRST_COMPLETED)

    run_until_signal(serve(), use_uvloop=True)


if __name__ == "__main__":
    from browserbridge_shared.settings import SettingsError

    try:
        _run_relay()
    except (CommandError, SettingsError) as error:
        sys.exit(str(error))
