"""A real PostgreSQL server on a loopback port, which forgets everything when it stops."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Self

import psycopg

from tests.support.processes import Process, free_port

# PostgreSQL refuses to run as root.
_AS_USER = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]


class Postgres:
    """`server` can be stopped or killed; `start` brings it back with its data."""

    def __init__(self) -> None:
        self.port = free_port()
        self._numbers = itertools.count(1)

    def __enter__(self) -> Self:
        # Not under pytest's folder, which another user cannot enter.
        self._folder = Path(tempfile.mkdtemp(prefix="browserbridge-postgres-"))
        as_user = _AS_USER if os.geteuid() == 0 else []
        if as_user:
            shutil.chown(self._folder, "nobody")
        data = str(self._folder / "data")
        options = [
            "--no-sync",
            "--auth=trust",
            "--username=bridge",
            "--encoding=UTF8",
            "--locale=C",
        ]
        initdb = [*as_user, _program("initdb"), *options, data]
        subprocess.run(initdb, check=True, capture_output=True, cwd=self._folder, timeout=120)
        options = ["-D", data, "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]
        self.server = Process([*as_user, _program("postgres"), *options], self._folder / "log", {})
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        self.server.start()
        self.server.wait_until(self._answers, "PostgreSQL answered")

    def stop(self) -> None:
        # With SIGTERM, it would wait for its clients to leave.
        self.server.stop(signal.SIGINT)

    def new_database(self) -> str:
        """The URL of an empty one."""
        name = f"bridge{next(self._numbers)}"
        self._run(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database: str) -> str:
        return f"postgresql://bridge@127.0.0.1:{self.port}/{database}"

    def _run(self, statement: str) -> None:
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement.encode())

    def _answers(self) -> bool:
        try:
            self._run("SELECT 1")
        except psycopg.OperationalError:
            return False
        return True


def _program(name: str) -> str:
    """Debian keeps the server's programs off PATH."""
    found = shutil.which(name) or max(
        Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None
    )
    assert found, "PostgreSQL is not installed. Debian: apt-get install postgresql"
    return str(found)
