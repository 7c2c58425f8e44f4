"""A clean user account to run `setup` in. It has none of the developer's clients or services."""

import json
import os
import pty
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tests.support.extension_build import fresh_build
from tests.support.polling import wait_until
from tests.support.processes import BROWSERBRIDGE, free_port


class Running:
    """A command in a terminal."""

    def __init__(self, process: subprocess.Popen[bytes], terminal: int) -> None:
        self.process = process
        self._terminal = terminal
        self._printed = b""

    def output(self) -> str:
        try:
            while part := os.read(self._terminal, 65536):
                self._printed += part
        except OSError:
            pass  # Nothing more for now, or it has ended.
        return self._printed.decode(errors="replace").replace("\r\n", "\n")

    def wait_for(self, text: str) -> None:
        def has_printed() -> bool:
            has_ended = self.process.poll() is not None
            assert text in self.output() or not has_ended, f"It ended before {text!r}."
            return text in self.output()

        wait_until(has_printed, repr(text), 120)

    def answer(self, question: str, reply: str) -> None:
        self.wait_for(question)
        os.write(self._terminal, f"{reply}\n".encode())

    def status(self) -> int:
        wait_until(lambda: self.output() and self.process.poll() is not None, "its end", 120)
        return self.process.returncode


class Account:
    def __init__(self, home: Path, variables: Mapping[str, str] | None = None) -> None:
        fresh_build()
        self.home = home
        self.project = home / "project"
        self.project.mkdir(parents=True, exist_ok=True)
        self.data = home / ".local" / "share" / "browserbridge"
        self.extension = home / "BrowserBridge-unpacked"
        self.environment = {"HOME": str(home), "PATH": str(home / "bin"), **(variables or {})}
        self.ports = {
            name: free_port() for name in ("WEBSOCKET_PORT", "MCP_HTTP_PORT", "TEST_PAGE_PORT")
        }
        self.test_page = f"http://127.0.0.1:{self.ports['TEST_PAGE_PORT']}/test.html"

    def presets(self) -> dict[str, object]:
        return dict(json.loads((self.extension / "presets.json").read_text()))

    def run(self, *arguments: str, status: int = 0) -> str:
        """With no terminal. Gives all that it printed."""
        done = subprocess.run(
            [*BROWSERBRIDGE, *arguments],
            cwd=self.project,
            env=self._variables(arguments),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=200,
        )
        assert done.returncode == status and "Traceback" not in done.stdout, done.stdout
        return done.stdout

    @contextmanager
    def running(self, *arguments: str) -> Iterator[Running]:
        ours, theirs = pty.openpty()
        os.set_blocking(ours, False)
        process = subprocess.Popen(
            [*BROWSERBRIDGE, *arguments],
            cwd=self.project,
            env=self._variables(arguments),
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
        )
        os.close(theirs)
        running = Running(process, ours)
        try:
            yield running
        except Exception as error:
            error.add_note(running.output())
            raise
        finally:
            process.terminate()
            process.wait(timeout=30)
            os.close(ours)

    def _variables(self, arguments: tuple[str, ...]) -> dict[str, str]:
        """Only the first `setup` is told the ports. Every later command must find them stored."""
        is_first = arguments[0] == "setup" and not (self.data / ".env").exists()
        ports = {name: str(port) for name, port in self.ports.items() if is_first}
        return self.environment | ports
