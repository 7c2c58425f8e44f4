"""The spelling of a path in a workspace's files, which is the same on every system."""

import posixpath
from pathlib import PureWindowsPath

from browserbridge_mcp.features.yaml_files.fields import phrase
from browserbridge_mcp.features.yaml_files.reader import LineError, Node


def normalized(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def project_path(name: str, node: Node) -> str:
    """Judges the spelling alone. `Workspace.resolve` follows links, when the file is used."""
    path = normalized(phrase(name, node, 500))
    leaves = PureWindowsPath(path).anchor or path.split("/")[0] in ("..", "~")
    if leaves or ":" in path or not path.isprintable():
        message = f"{name} is a path inside the project, from its folder, such as src/app.ts."
        raise LineError(node.line, message)
    return path
