"""Workspaces for tests, and the commands run in them."""

import json
from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path
from typing import Any

from typer.testing import CliRunner, Result

from browserbridge_cli.main import app
from browserbridge_mcp.features.workspace.workspace import Workspace


def spec(name: str, query: str, expect: str = "nothing", **governs: str) -> dict[str, Any]:
    governed = governs or {"route": "/**"}
    return {"name": name, "reason": "Why.", "governs": governed, "expect": expect, "query": query}


def workspace_with(root: Path, files: Mapping[str, str | bytes]) -> Workspace:
    """The names start at `.browserbridge`."""
    for name, content in files.items():
        path = root / ".browserbridge" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Workspace(root.resolve())


def write_specs(root: Path, *specs: Mapping[str, Any]) -> Workspace:
    """Spec N, from 1, is on line N."""
    return workspace_with(root, {"specs/a.yaml": "\n".join(f"- {json.dumps(s)}" for s in specs)})


def command_in(folder: Path, environment: Mapping[str, str], *arguments: object) -> Result:
    with chdir(folder):
        return CliRunner().invoke(app, list(map(str, arguments)), env=environment)
