"""Child processes that log to a file, and the ports and environment to start them with."""

import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.fork_server import Fork
from tests.support.polling import wait_until

BROWSERBRIDGE = [sys.executable, "-m", "browserbridge_cli"]
SETTING_PREFIXES = ("BROWSERBRIDGE_", "MCP_HTTP_", "WEBSOCKET_", "TEST_PAGE_")

_ports_given: set[int] = set()


def free_port() -> int:
    """From below the ephemeral range, so that no connection takes it while a server restarts."""
    for port in random.SystemRandom().sample(range(15000, 32000), 100):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        if port not in _ports_given:
            _ports_given.add(port)
            return port
    raise OSError("Found no free port.")


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex(("127.0.0.1", port)) == 0


def clean_environment(extra: Mapping[str, str]) -> dict[str, str]:
    """This process's environment, without the developer's own settings."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(SETTING_PREFIXES)}
    return {**inherited, **extra}


def _start(
    command: Sequence[str], cwd: Path, env: Mapping[str, str], out: Path, err: Path
) -> subprocess.Popen[bytes] | Fork:
    # A benchmark measures the command's memory and start, so only a test gets a fork.
    if "PYTEST_VERSION" in os.environ and command[: len(BROWSERBRIDGE)] == BROWSERBRIDGE:
        return Fork(command[len(BROWSERBRIDGE) :], cwd, env, out, err)
    with out.open("ab") as stdout, err.open("ab") as stderr:
        return subprocess.Popen(
            command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
        )


def run_browserbridge(
    arguments: Sequence[str], settings: Mapping[str, str], cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
    """Runs the command to its end, by default in an empty folder."""
    command = [*BROWSERBRIDGE, *arguments]
    with tempfile.TemporaryDirectory() as folder:
        out, err = Path(folder, "out"), Path(folder, "err")
        child = _start(command, cwd or Path(folder), clean_environment(settings), out, err)
        try:
            status = child.wait(timeout=100)
        finally:
            child.kill()
        return subprocess.CompletedProcess(command, status, out.read_text(), err.read_text())


def _children_of(pid: int) -> list[int]:
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True)
    return [int(child) for child in children.stdout.split()]


def _name_of(pid: int) -> str:
    with suppress(OSError):
        return Path(f"/proc/{pid}/comm").read_text().strip()
    return ""


class Process:
    """Runs in the log's folder. It can be started again after a stop."""

    def __init__(self, command: Sequence[str], log: Path, environment: Mapping[str, str]) -> None:
        self.command = command
        self.log = log
        self._environment = clean_environment(environment)
        self._child: subprocess.Popen[bytes] | Fork | None = None

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def start(self) -> None:
        assert not self.running, f"{self.log.stem} is already running"
        self._child = _start(self.command, self.log.parent, self._environment, self.log, self.log)

    def wait_until(self, ready: Callable[[], object], what: str) -> None:
        """Fails at once, and with the log, if the process ends first."""

        def probe() -> object:
            if not self.running:
                raise RuntimeError(f"{self.log.stem} ended before {what}:\n{self.output()}")
            return ready()

        try:
            wait_until(probe, what, seconds=60)
        except TimeoutError as error:
            error.add_note(self.output())
            raise

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Holds it and all its children still, as a computer's sleep does."""
        assert self._child
        family = [self._child.pid]
        for pid in family:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGSTOP)
            family.extend(_children_of(pid))
        try:
            yield
        finally:
            for pid in family:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGCONT)

    def kill_descendant(self, name: str) -> None:
        """Ends the one process of that name among its children, and theirs."""
        assert self._child
        family = [self._child.pid]
        for pid in family:
            family.extend(_children_of(pid))
        (found,) = [pid for pid in family if _name_of(pid) == name]
        os.kill(found, signal.SIGKILL)

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def stop(self, request: int = signal.SIGTERM) -> int | None:
        """Asks first. Gives the exit status."""
        if self._child is None:
            return None
        self._child.send_signal(request)
        try:
            return self._child.wait(timeout=15)
        except subprocess.TimeoutExpired:
            return self.kill()

    def kill(self) -> int | None:
        if self._child is None:
            return None
        self._child.kill()
        return self._child.wait(timeout=15)
