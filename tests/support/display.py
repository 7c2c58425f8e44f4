"""A virtual screen. Headless Chromium would hide lost clicks."""

import os
import select
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

WIDTH, HEIGHT = 1280, 900


@contextmanager
def virtual_display() -> Iterator[str]:
    """Gives the value for `DISPLAY`."""
    if shutil.which("Xvfb") is None:
        raise RuntimeError("Xvfb is not on PATH. Debian: sudo apt-get install xvfb")
    reader, writer = os.pipe()
    # With -displayfd it picks a free number itself, and writes it once it is ready.
    server = subprocess.Popen(
        f"Xvfb -displayfd {writer} -screen 0 {WIDTH}x{HEIGHT}x24 -nolisten tcp -noreset".split(),
        pass_fds=[writer],
        stderr=subprocess.DEVNULL,
    )
    os.close(writer)
    try:
        with open(reader) as pipe:
            readable, _, _ = select.select([pipe], [], [], 30)
            number = pipe.readline().strip() if readable else ""
        if not number:
            raise RuntimeError("Xvfb did not start.")
        yield f":{number}"
    finally:
        server.terminate()
        server.wait(timeout=15)
