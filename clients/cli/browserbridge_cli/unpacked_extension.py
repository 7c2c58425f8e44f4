"""Writes the unpacked extension to a folder, which a browser may be running from.

That browser reloads the extension when the folder's build id changes. So the id's file is absent
while the others change, and each file is replaced in one step.
"""

import json
import os
import secrets
import shutil
from pathlib import Path

from browserbridge_cli.errors import CommandError
from browserbridge_cli.presets import Presets
from browserbridge_shared.own_command import own_command

PACKAGE = Path(__file__).parent
IN_WHEEL = PACKAGE / "bundled"
IN_CHECKOUT = PACKAGE.parents[1] / "extension" / "dist"

PRESETS_FILE = "presets.json"
BUILD_ID_FILE = "build-id.txt"
# Lists what we wrote, so that a rewrite removes nothing else.
FILE_LIST = ".browserbridge-files"
_PARTIAL = ".browserbridge-partial-"
_MANIFEST = "manifest.json"
# The worker's script says which build runs, so it changes only once all that it loads has.
_LAST_FILES = [_MANIFEST, "background.js", PRESETS_FILE, BUILD_ID_FILE]


def built_extension(browser: str = "chromium") -> Path:
    for folder in (IN_WHEEL / browser, IN_CHECKOUT / browser):
        if (folder / _MANIFEST).is_file() and (folder.parent / "chromium" / BUILD_ID_FILE).exists():
            return folder
    raise CommandError("The extension is not built. Run scripts/setup in the checkout.")


def bundled_build() -> str:
    """The id of the build that this install writes. It is the same for every browser."""
    return (built_extension() / BUILD_ID_FILE).read_text("utf-8")


def write_extension(source: Path, folder: Path, presets: Presets) -> None:
    """`folder` must be new, empty, or hold only what an earlier call wrote."""
    presets = presets.model_copy(update={"command": own_command()})
    try:
        # The builds differ in their manifest alone, so the wheel holds the other files just once.
        paths = _files_in(source.parent / "chromium") | _files_in(source)
        files = {name: path.read_bytes() for name, path in paths.items()}
        files |= _uncached_worker(files[_MANIFEST], files[BUILD_ID_FILE].decode())
        files[PRESETS_FILE] = json.dumps(presets.to_wire(), indent=2).encode()
        _replace_files(folder, files, has_secret=bool(presets.token or presets.pair))
    except OSError as error:
        raise CommandError(f"Cannot write the extension to {folder}: {error.strerror}.") from error


def remove_extension(folder: Path) -> None:
    """Refuses a folder that holds anything else."""
    own_files_in(folder)
    if folder.exists():
        shutil.rmtree(folder)


def _files_in(build: Path) -> dict[str, Path]:
    return {path.relative_to(build).as_posix(): path for path in build.rglob("*") if path.is_file()}


def _uncached_worker(manifest_json: bytes, build: str) -> dict[str, bytes]:
    """Chromium starts with the worker that it has cached, unless its path and the version differ.

    With a new path alone it starts no worker at all, so both come from the same number. See
    test_loaded_from_the_command_line_it_stays_online_and_upgrades_at_a_restart.
    """
    manifest = json.loads(manifest_json)
    script = manifest["background"].get("service_worker")
    if script is None:
        return {}
    # A part of a version has 16 bits.
    number = str(int(build[:4], 16))
    release = [*manifest["version"].split("."), "0", "0"][:3]
    manifest["version"] = ".".join([*release, number])
    path = manifest["background"]["service_worker"] = f"worker-{number}/{script}"
    return {
        path: f'import "../{script}";\n'.encode(),
        _MANIFEST: json.dumps(manifest, indent=2).encode(),
    }


def _replace_files(folder: Path, files: dict[str, bytes], has_secret: bool) -> None:
    earlier = own_files_in(folder)
    folder.mkdir(parents=True, exist_ok=True)
    # The list goes first, so that a write that is cut short can be repeated.
    _replace(folder / FILE_LIST, "\n".join(sorted({*files, *earlier})).encode())
    (folder / BUILD_ID_FILE).unlink(missing_ok=True)
    for name in [*(name for name in files if name not in _LAST_FILES), *_LAST_FILES]:
        path = folder / name
        if name == PRESETS_FILE:
            _replace(path, files[name], 0o600 if has_secret else 0o644)
        elif not path.is_file() or path.read_bytes() != files[name]:
            _replace(path, files[name])
    for name in earlier - files.keys():
        (folder / name).unlink(missing_ok=True)
        if not any((folder / name).parent.iterdir()):
            (folder / name).parent.rmdir()
    _replace(folder / FILE_LIST, "\n".join(sorted(files)).encode())


def _replace(path: Path, content: bytes, mode: int = 0o666) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(_PARTIAL + secrets.token_hex(4))
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def own_files_in(folder: Path) -> set[str]:
    """What `write_extension` left there. Any other file is refused."""
    if not folder.exists():
        return set()
    if not folder.is_dir():
        raise CommandError(f"{folder} is a file. Name a new or empty folder.")
    file_list = folder / FILE_LIST
    if not file_list.is_file():
        if any(not path.name.startswith(_PARTIAL) for path in folder.iterdir()):
            raise CommandError(f"{folder} holds other files. Name a new or empty folder.")
        return set()
    listed = set(file_list.read_text("utf-8", errors="replace").splitlines())
    found = [path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()]
    ours = set()
    for path in found:
        name = path.relative_to(folder).as_posix()
        if name in listed or path.name.startswith(_PARTIAL):
            ours.add(name)
        elif not _is_bookkeeping(name):
            raise CommandError(f"{folder} holds {name}, which is not ours. Move it away first.")
    return ours


def _is_bookkeeping(name: str) -> bool:
    """Our list of files, and what the browser or a file manager leaves in a folder."""
    return name == FILE_LIST or name.startswith("_metadata/") or name.endswith(".DS_Store")
