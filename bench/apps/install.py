"""Pinned packages from the registries, each set in a folder of its own outside the repository."""

import fcntl
import hashlib
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from platformdirs import user_cache_path

CACHE = user_cache_path("browserbridge-bench")
SYSTEM_PACKAGES = Path(__file__).parents[2] / "scripts" / "system-packages"


def run(*command: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=1200)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def cached(inputs: Sequence[str], make: Callable[[Path], object]) -> Path:
    """The folder that `make` filled for these inputs. The first of them names it."""
    digest = hashlib.sha256("\n".join(inputs).encode()).hexdigest()[:8]
    folder = CACHE / "-".join([*re.findall(r"[\w.]+", inputs[0]), digest])
    CACHE.mkdir(parents=True, exist_ok=True)
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".complete").exists():
            print(f"Installing {inputs[0]} in {folder}...", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            (folder / ".complete").touch()
    return folder


def from_pypi(*packages: str) -> Path:
    """Gives the folder of their commands."""

    def make(folder: Path) -> None:
        run(sys.executable, "-m", "venv", folder)
        run(folder / "bin" / "pip", "install", *packages)

    return cached(packages, make) / "bin"


def from_npm(*packages: str) -> Path:
    """Gives their `node_modules`."""

    def make(folder: Path) -> None:
        run("npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", *packages)

    return cached(packages, make) / "node_modules"


def from_conda_forge(*packages: str) -> Path:
    """Gives the folder of their commands."""

    def make(folder: Path) -> None:
        if not shutil.which("micromamba"):
            raise RuntimeError(f"{packages[0]} comes from conda-forge. Put micromamba on PATH.")
        run("micromamba", "create", "-y", "-p", folder / "env", "-c", "conda-forge", *packages)

    return cached(packages, make) / "env" / "bin"


def from_debian(package: str, version: str, *others: str) -> None:
    """Debian replaces a package with each security fix, so only the app's own version is pinned."""
    run(SYSTEM_PACKAGES, package, *others)
    installed = run("dpkg-query", "--show", "--showformat=${source:Upstream-Version}", package)
    if installed.partition("+")[0] != version:
        raise RuntimeError(f"The jobs need {package} {version} of Debian 12, not {installed}.")
