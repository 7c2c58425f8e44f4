"""Runs `browserbridge` in a fork of a process that has already imported it.

The imports take seconds, and the tests start the command hundreds of times. A fork is still a
process of its own, with its own environment, signals and exit status.
"""

import multiprocessing
import multiprocessing.connection
import os
import runpy
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["tests.support.fork_server_imports"])
# A child's exit status can be read once, and starting a child looks at all the others.
_lock = threading.Lock()


class Fork:
    """Has the part of `subprocess.Popen` that the tests use. Output is appended to the files."""

    def __init__(
        self, arguments: Sequence[str], cwd: Path, env: Mapping[str, str], out: Path, err: Path
    ) -> None:
        self._arguments = list(arguments)
        out.touch()
        err.touch()
        given = (self._arguments, cwd, dict(env), out, err)
        self._process = _context.Process(target=_run, args=given, daemon=True)
        with _lock:
            self._process.start()
        assert self._process.pid
        self.pid = self._process.pid

    def poll(self) -> int | None:
        with _lock:
            return self._process.exitcode

    def wait(self, timeout: float) -> int:
        if self.poll() is None:
            multiprocessing.connection.wait([self._process.sentinel], timeout)
        if (status := self.poll()) is None:
            raise subprocess.TimeoutExpired(self._arguments, timeout)
        return status

    def send_signal(self, number: int) -> None:
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)


def _run(arguments: list[str], cwd: Path, env: dict[str, str], out: Path, err: Path) -> None:
    with open(os.devnull) as nothing, out.open("ab") as stdout, err.open("ab") as stderr:
        for number, file in enumerate([nothing, stdout, stderr]):
            os.dup2(file.fileno(), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:] = arguments
    runpy.run_module("browserbridge_cli", run_name="__main__", alter_sys=True)
