"""The pages of MiniWoB++ (Farama Foundation, MIT licence), fetched once and served as they are."""

import hashlib
import mimetypes
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

from tests.support.site import Reply, Site

VERSION = "1.1.0"
SHA256 = "297006e84219d56ad037e843527ed773a4a82509dc43b6031ec4a3ad3e3e61d9"
WHEEL = Path(__file__).parent / "dist" / f"miniwob-{VERSION}-py3-none-any.whl"
HTML = "miniwob/html/"


def serve_pages(site: Site) -> list[str]:
    """Gives the names of the tasks."""
    with ZipFile(fetched_wheel()) as wheel:
        paths = [name.removeprefix(HTML) for name in wheel.namelist() if name.startswith(HTML)]
        for path in paths:
            kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
            kind += "; charset=utf-8" if kind.startswith("text/") else ""
            site.route(path, Reply(wheel.read(HTML + path), headers={"Content-Type": kind}))
    return sorted(Path(path).stem for path in paths if path.startswith("miniwob/"))


def fetched_wheel() -> Path:
    if not WHEEL.exists():
        download = ["download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest"]
        command = [sys.executable, "-m", "pip", *download, str(WHEEL.parent), f"miniwob=={VERSION}"]
        subprocess.run(command, check=True, timeout=120)
    if hashlib.sha256(WHEEL.read_bytes()).hexdigest() != SHA256:
        raise SystemExit(f"{WHEEL} is not the pinned file. Delete it to fetch it again.")
    return WHEEL
