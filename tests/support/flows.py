"""Flow files, and `browserbridge flow` run without the wait for a process to start."""

import json
from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path
from typing import Any

from typer.testing import CliRunner, Result

from browserbridge_cli.main import app
from tests.support.bridge import Bridge


def write_flow(path: Path, origin: str, *steps: Mapping[str, Any]) -> Path:
    """Step N, from 0, is on line N + 3."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [f"origin: {origin}", "steps:", *(f"- {json.dumps(step)}" for step in steps)]
    path.write_text("\n".join(lines))
    return path


def offer_flow(folder: Path, name: str, origin: str, *steps: Mapping[str, Any]) -> None:
    """For `run_flow`. `folder` is that of the bridge."""
    write_flow(folder / "home" / "flows" / f"{name}.yaml", origin, *steps)


def flow_command(bridge: Bridge, *arguments: object, **variables: str) -> Result:
    with chdir(bridge.mcp.log.parent):
        environment = bridge.environment | variables
        return CliRunner().invoke(app, ["flow", *map(str, arguments)], env=environment)
