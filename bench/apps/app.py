"""An app that runs on loopback, in one language, with its data in a folder of its own."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from tests.support.processes import Process, free_port, is_listening

USER = "clerk"
PASSWORD = "only-for-this-suite"


class App(ABC):
    """`language` is en, de or ja. `title` has the pinned version."""

    title: str
    # Empty if the app asks nobody to sign in.
    sign_in_path = ""
    # Matches the requests, as a prompt shows them, that a person would always allow: reads and
    # autosaves.
    harmless_writes = ""
    works_over_websocket = False

    def __init__(self, folder: Path, language: str) -> None:
        self.folder = folder
        self.language = language
        self.port = free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self.stack = ExitStack()

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stack.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stack.close()

    @abstractmethod
    def start(self) -> None:
        """Installs what is missing, and puts all that it starts on `stack`."""

    @abstractmethod
    def reset(self) -> None:
        """Restores the seeded data, before each job."""

    def credentials(self) -> list[str]:
        """What a person types on the page at `sign_in_path`, field by field."""
        return [USER, PASSWORD]

    def serve(
        self, command: Sequence[str | Path], env: Mapping[str, str] | None = None, port: int = 0
    ) -> None:
        """Runs a server until the app stops, and waits for its port."""
        log = self.folder / f"{Path(command[0]).name}.log"
        process = Process([str(part) for part in command], log, env or {})
        self.stack.callback(process.stop)
        process.start()
        process.wait_until(lambda: is_listening(port or self.port), "it listened")
