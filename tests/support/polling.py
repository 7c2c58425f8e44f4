"""Waiting for something, always with a deadline."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

PATIENCE_SECONDS = 40.0


def wait_until(probe: Callable[[], T | None], what: str, seconds: float = PATIENCE_SECONDS) -> T:
    """Gives the probe's first truthy answer."""
    start = time.monotonic()
    while not (answer := probe()):
        waited = time.monotonic() - start
        if waited > seconds:
            raise TimeoutError(f"Waited {seconds:g} s for {what}.")
        # Ever more slowly, since probes take the processor from the work that they wait for.
        time.sleep(min(0.02 + waited / 5, 0.15))
    return answer
