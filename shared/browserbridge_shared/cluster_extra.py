"""The drivers for PostgreSQL and NATS, which only the `cluster` extra installs."""

import importlib
import sys
from typing import Literal

from browserbridge_shared.settings import SettingsError


def require_driver(module: Literal["psycopg", "nats"], variable: str) -> None:
    """`variable` names the setting that asks for the driver."""
    try:
        importlib.import_module(module)
    except ImportError as error:
        if error.name != module:
            # psycopg without its binary package and without libpq, as on Windows on ARM.
            cause = " ".join(str(error).split())
            raise SettingsError(f"{variable} needs {module}, which cannot load: {cause}") from None
        # The Python that has BrowserBridge already, so that pip fetches the drivers alone.
        raise SettingsError(
            f"{variable} needs BrowserBridge's `cluster` extra, which is not installed. "
            f'Run pip install "browserbridge[cluster]" with the pip of {sys.prefix}, or install '
            "BrowserBridge again with [cluster] after its path."
        ) from None
