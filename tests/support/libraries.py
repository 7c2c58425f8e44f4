"""Pages built on the real libraries in `tests/frameworks`."""

import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.extension_build import ROOT

SOURCES = ROOT / "tests/frameworks"
BUNDLES = ROOT / "tests/pages/dist"


@cache
def library(entry: str) -> str:
    """Bundles that file of `tests/frameworks`, and gives the tags that load it in a `site.page`."""
    BUNDLES.mkdir(exist_ok=True)
    # Another worker may be serving the bundle, so it is replaced in one move.
    with TemporaryDirectory(dir=BUNDLES) as folder:
        options = ["--bundle", "--jsx=automatic", "--loader:.ttf=dataurl", "--log-level=warning"]
        esbuild = [f"{SOURCES}/node_modules/.bin/esbuild", entry, *options, f"--outdir={folder}"]
        subprocess.run(esbuild, cwd=SOURCES, check=True, timeout=120)
        built = [file.replace(BUNDLES / file.name) for file in sorted(Path(folder).iterdir())]
    return "".join(
        f'<link rel="stylesheet" href="/dist/{file.name}">'
        if file.suffix == ".css"
        else f'<script src="/dist/{file.name}"></script>'
        for file in built
    )
