"""Puts the built extension into the wheel, so that installing the wheel needs no Node."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

NPM_SECONDS = 900
# The extension bundles this file of the server's.
SECRET_WORDS = "shared/browserbridge_shared/secret_words.json"


class ExtensionHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads the checkout's own build, which scripts/setup makes.
        if version == "editable":
            return
        extension = Path(self.root, "clients", "extension")
        # The Dockerfile builds in a Node stage, and hands over `dist` alone.
        if (extension / "package.json").exists():
            extension = self._build_a_copy(extension)
        built = extension / "dist" / "chromium"
        if not (built / "manifest.json").is_file():
            raise RuntimeError(f"There is no built extension in {built}.")
        build_data["force_include"][str(built)] = "browserbridge_cli/bundled/chromium"
        # The other builds differ in their manifest alone.
        for manifest in ("firefox/manifest.json", "safari/manifest.json"):
            source = extension / "dist" / manifest
            build_data["force_include"][str(source)] = f"browserbridge_cli/bundled/{manifest}"

    def _build_a_copy(self, extension: Path) -> Path:
        """Never packs a stale `dist`, and leaves the checkout's `node_modules` alone."""
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError(
                "Building BrowserBridge from source needs Node 20 or newer, and npm is not on "
                "PATH. Install Node, or install a BrowserBridge wheel."
            )
        # Removed when the hook is, after the wheel is written.
        self._scratch = tempfile.TemporaryDirectory(prefix="browserbridge-wheel-")
        copy = Path(self._scratch.name, "clients", "extension")
        # The manifest takes its version from there.
        shutil.copy(Path(self.root, "pyproject.toml"), self._scratch.name)
        words = Path(self._scratch.name, SECRET_WORDS)
        words.parent.mkdir(parents=True)
        shutil.copy(Path(self.root, SECRET_WORDS), words)
        shutil.copytree(extension, copy, ignore=shutil.ignore_patterns("dist", "node_modules"))
        install = ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]
        for arguments in (install, ["run", "build"]):
            subprocess.run([npm, *arguments], cwd=copy, check=True, timeout=NPM_SECONDS)
        return copy
