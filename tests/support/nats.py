"""A real NATS server on a loopback port, with its default limits."""

import shutil
import tempfile
from pathlib import Path
from typing import Self

from tests.support.processes import Process, free_port


class Nats:
    """`server` can be stopped, killed or frozen; `start` brings it back on the same port."""

    def __init__(self, *options: str) -> None:
        self.port = free_port()
        self.url = f"nats://127.0.0.1:{self.port}"
        self._options = options

    def __enter__(self) -> Self:
        # Debian keeps it off a plain user's PATH.
        program = shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin")
        assert program, "NATS is not installed. Debian: apt-get install nats-server"
        self._folder = Path(tempfile.mkdtemp(prefix="browserbridge-nats-"))
        command = [program, "--addr", "127.0.0.1", "--port", str(self.port), *self._options]
        self.server = Process(command, self._folder / "nats.log", {})
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.server.kill()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        earlier = self._starts() if self.server.log.exists() else 0
        self.server.start()
        self.server.wait_until(lambda: self._starts() > earlier, "NATS was ready")

    def _starts(self) -> int:
        return self.server.output().count("Server is ready")
