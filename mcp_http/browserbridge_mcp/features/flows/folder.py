"""The operator's flows. A name is looked up among the files, and never becomes a path."""

from pathlib import Path

from browserbridge_mcp.features.flows.flow import Flow, read_flow
from browserbridge_shared.errors import BridgeError, ErrorCode

MAX_LISTED = 200

_SUFFIXES = (".yaml", ".yml")


def flow_names(folder: Path) -> list[str]:
    return sorted({path.stem for path in _files(folder)})


def named_flow(folder: Path, name: str) -> Flow:
    found = [path for path in _files(folder) if name in (path.stem, path.name)]
    if len(found) > 1:
        names = " and ".join(path.name for path in found)
        raise BridgeError(ErrorCode.INVALID_FLOW, f"There are {names}. Give one's whole name.")
    if not found:
        raise BridgeError(
            ErrorCode.FLOW_NOT_FOUND,
            "The operator's folder has no flow of this name. Without a name, run_flow lists them.",
        )
    return read_flow(found[0], found[0].name)


def _files(folder: Path) -> list[Path]:
    try:
        return sorted(
            path
            for path in folder.iterdir()
            if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".") and path.is_file()
        )
    except FileNotFoundError:
        return []
    except OSError as error:
        message = f"BROWSERBRIDGE_FLOWS_DIR cannot be read: {error.strerror}."
        raise BridgeError(ErrorCode.FLOW_NOT_FOUND, message) from None
