"""An up-to-date build of the extension, also when several test runs share the checkout."""

import atexit
import fcntl
import functools
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXTENSION = ROOT / "clients" / "extension"
DIST = EXTENSION / "dist"
STAMP = DIST / ".built"
SECRET_WORDS = ROOT / "shared" / "browserbridge_shared" / "secret_words.json"


@functools.cache
def fresh_build() -> Path:
    """This process's own copy of `dist`, which no later build can change under it."""
    copy = Path(tempfile.mkdtemp(prefix="browserbridge-build-"))
    atexit.register(shutil.rmtree, copy, ignore_errors=True)
    lock = os.open(EXTENSION, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if _is_stale():
            _build()
        shutil.copytree(DIST, copy, dirs_exist_ok=True)
    finally:
        os.close(lock)
    return copy


def _is_stale() -> bool:
    if not (STAMP.exists() and (DIST / "chromium" / "manifest.json").exists()):
        return True
    built = STAMP.stat().st_mtime
    if SECRET_WORDS.stat().st_mtime > built:
        return True
    for folder, children, files in os.walk(EXTENSION):
        children[:] = [name for name in children if name not in ("dist", "node_modules")]
        # A folder's own time shows that a file in it was deleted.
        if any(Path(folder, name).stat().st_mtime > built for name in [*children, *files]):
            return True
    return False


def _build() -> None:
    started = time.time()
    build = subprocess.run(
        ["npm", "run", "build"], cwd=EXTENSION, capture_output=True, text=True, timeout=100
    )
    if build.returncode != 0:
        raise RuntimeError(f"The extension did not build:\n{build.stdout}{build.stderr}")
    # Dated at the start, so that an edit made during the build still counts as newer.
    STAMP.touch()
    os.utime(STAMP, (started, started))
