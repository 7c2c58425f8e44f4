"""Writes files that are never seen half-written."""

import os
import tempfile
from pathlib import Path

from browserbridge_cli.errors import CommandError


def replace_file(path: Path, content: bytes, mode: int = 0o600) -> None:
    """By default, only the user can read it. A link stays a link."""
    path = path.resolve()
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".browserbridge-", dir=path.parent) as scratch:
            draft = Path(scratch, path.name)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.chmod(mode)
            draft.replace(path)
    except OSError as error:
        raise CommandError(f"Cannot write {path}: {error.strerror}.") from None
