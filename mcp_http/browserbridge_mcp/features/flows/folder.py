"""The flows that can be run by name. A name is looked up among files, and never becomes a path."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

from browserbridge_mcp.features.flows.flow import Flow, parse_flow, read_flow
from browserbridge_mcp.features.workspace.workspace import FOLDER, YAML_SUFFIXES, Workspace
from browserbridge_shared.errors import BridgeError, ErrorCode

MAX_LISTED = 200


def flow_names(folder: Path, workspace: Workspace | None) -> list[str]:
    names = [*(path.name for path in _files(folder)), *_workspace_files(workspace)]
    return sorted(set(map(_without_suffix, names)))


def named_flow(folder: Path, workspace: Workspace | None, name: str) -> Flow:
    """The operator's folder comes first, so that a project cannot replace one of its flows."""
    if found := _one_named(name, [path.name for path in _files(folder)]):
        return read_flow(folder / found, found)
    if flow := workspace_flow(workspace, name):
        return flow
    message = "There is no flow of this name. Without a name, run_flow lists them."
    raise BridgeError(ErrorCode.FLOW_NOT_FOUND, message)


def workspace_flow(workspace: Workspace | None, name: str) -> Flow | None:
    if workspace and (found := _one_named(name, _workspace_files(workspace))):
        path = f"{FOLDER}/flows/{found}"
        return replace(parse_flow(workspace.read(path), path), is_of_workspace=True)
    return None


def _one_named(name: str, files: list[str]) -> str | None:
    found = [file for file in files if name in (file, _without_suffix(file))]
    if len(found) > 1:
        message = f"There are {' and '.join(found)}. Give one's whole name."
        raise BridgeError(ErrorCode.INVALID_FLOW, message)
    return found[0] if found else None


def _without_suffix(file: str) -> str:
    return str(PurePosixPath(file).with_suffix(""))


def _workspace_files(workspace: Workspace | None) -> list[str]:
    paths = workspace.files("flows", YAML_SUFFIXES) if workspace else []
    return [path.removeprefix(f"{FOLDER}/flows/") for path in paths]


def _files(folder: Path) -> list[Path]:
    try:
        return sorted(
            path
            for path in folder.iterdir()
            if path.suffix.lower() in YAML_SUFFIXES
            and not path.name.startswith(".")
            and path.is_file()
        )
    except FileNotFoundError:
        return []
    except OSError as error:
        message = f"BROWSERBRIDGE_FLOWS_DIR cannot be read: {error.strerror}."
        raise BridgeError(ErrorCode.FLOW_NOT_FOUND, message) from None
