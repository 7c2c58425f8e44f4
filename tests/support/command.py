"""Runs `browserbridge` as a user would, with a home, a folder and ports of its own."""

import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tests.support.processes import BROWSERBRIDGE, Process, free_port, run_browserbridge


class Command:
    def __init__(self, folder: Path, settings: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self.home = folder / "home"
        self.settings = {
            "BROWSERBRIDGE_HOME": str(self.home),
            "WEBSOCKET_PORT": str(free_port()),
            "MCP_HTTP_PORT": str(free_port()),
            "TEST_PAGE_PORT": str(free_port()),
            **(settings or {}),
        }

    def run(self, *arguments: str, **settings: str) -> subprocess.CompletedProcess[str]:
        return run_browserbridge(arguments, self.settings | settings, self.folder)

    def output(self, *arguments: str, **settings: str) -> str:
        """Standard output, of a run that must succeed."""
        done = self.run(*arguments, **settings)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def refusal(self, *arguments: str, **settings: str) -> str:
        """The one line of a run that must fail."""
        done = self.run(*arguments, **settings)
        assert (done.returncode, done.stdout) == (1, ""), done.stdout + done.stderr
        assert done.stderr.count("\n") == 1, done.stderr
        return done.stderr

    @contextmanager
    def serving(self, *arguments: str, **settings: str) -> Iterator[Process]:
        log = self.folder / f"{arguments[0]}.log"
        log.unlink(missing_ok=True)
        server = Process([*BROWSERBRIDGE, *arguments], log, self.settings | settings)
        server.start()
        try:
            server.wait_until(lambda: " is up" in server.output(), "it was up")
            yield server
        finally:
            server.stop()
