"""Writes the unpacked extension to a folder."""

import json
import os
import shutil
from pathlib import Path

from browserbridge_cli.errors import CommandError
from browserbridge_cli.presets import Presets

PACKAGE = Path(__file__).parent
IN_WHEEL = PACKAGE / "bundled"
IN_CHECKOUT = PACKAGE.parents[1] / "extension" / "dist"

PRESETS_FILE = "presets.json"
# Lists what we wrote, so that a rewrite removes nothing else.
FILE_LIST = ".browserbridge-files"


def built_extension(browser: str = "chromium") -> Path:
    for folder in (IN_WHEEL / browser, IN_CHECKOUT / browser):
        if (folder / "manifest.json").is_file():
            return folder
    raise CommandError("The extension is not built. Run scripts/setup in the checkout.")


def write_extension(source: Path, folder: Path, presets: Presets) -> None:
    """`folder` must be new, empty, or hold only what an earlier call wrote."""
    # The builds differ in their manifest alone, so the wheel holds the other files just once.
    files = _files_in(source.parent / "chromium") | _files_in(source)
    try:
        _clear(folder)
        folder.mkdir(parents=True, exist_ok=True)
        # The list goes first, so that a write that is cut short can be repeated.
        (folder / FILE_LIST).write_text("\n".join(sorted({*files, PRESETS_FILE})), "utf-8")
        for name, path in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
        if presets.to_wire():
            _write_presets(folder / PRESETS_FILE, presets)
    except OSError as error:
        raise CommandError(f"Cannot write the extension to {folder}: {error.strerror}.") from error


def _files_in(build: Path) -> dict[str, Path]:
    return {path.relative_to(build).as_posix(): path for path in build.rglob("*") if path.is_file()}


def _clear(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise CommandError(f"{folder} is a file. Name a new or empty folder.")
    file_list = folder / FILE_LIST
    if not file_list.is_file():
        if any(folder.iterdir()):
            raise CommandError(f"{folder} holds other files. Name a new or empty folder.")
        return
    ours = set(file_list.read_text("utf-8", errors="replace").splitlines())
    found = [path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()]
    for path in found:
        name = path.relative_to(folder).as_posix()
        if name not in ours and not _is_bookkeeping(name):
            raise CommandError(f"{folder} holds {name}, which is not ours. Move it away first.")
    for path in found:
        if path.relative_to(folder).as_posix() in ours:
            path.unlink()


def _is_bookkeeping(name: str) -> bool:
    """Our list of files, and what the browser or a file manager leaves in a folder."""
    return name == FILE_LIST or name.startswith("_metadata/") or name.endswith(".DS_Store")


def _write_presets(path: Path, presets: Presets) -> None:
    mode = 0o600 if presets.token or presets.pair else 0o644
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    with open(descriptor, "w", encoding="utf-8") as file:
        json.dump(presets.to_wire(), file, indent=2)
