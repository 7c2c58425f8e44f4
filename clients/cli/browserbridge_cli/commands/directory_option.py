"""`--directory`, for a server that another program starts from a folder of its own choosing."""

import os
from pathlib import Path
from typing import Annotated

import typer

from browserbridge_cli.errors import CommandError

DirectoryOption = Annotated[
    Path | None, typer.Option(help="Work in this folder, and so read its .env.")
]


def work_in(directory: Path | None) -> None:
    if directory:
        try:
            os.chdir(directory)
        except OSError as error:
            raise CommandError(f"--directory {directory}: {error.strerror}.") from None
