"""Takes a flow's secrets from the environment of whoever runs it."""

import os
import re
from pathlib import Path
from typing import Any

from browserbridge_mcp.features.flows.flow import Flow, FlowStep, invalid_flow
from browserbridge_shared.env_file import EnvFileError, read_env_file

MAX_SECRET_CHARS = 4096


def steps_with_secrets(flow: Flow) -> list[dict[str, Any]]:
    """The steps on the wire. Raises before any has run, if a variable is not set."""
    return [
        one.step.to_wire() | {"value": _secret(flow, one), "secretOrigin": flow.origin}
        if one.variable
        else one.step.to_wire()
        for one in flow.steps
    ]


def _secret(flow: Flow, one: FlowStep) -> str:
    name = one.variable or ""
    try:
        value = os.environ.get(name) or read_env_file(Path(".env")).get(name.upper(), "")
    except EnvFileError as error:
        raise invalid_flow(flow.source, one.line, f"{error} No step ran.") from None
    if not value.strip():
        problem = "is not set, or is empty. Set it in the environment or in .env"
    elif len(value.encode("utf-16-le", "surrogatepass")) // 2 > MAX_SECRET_CHARS:
        problem = f"has over {MAX_SECRET_CHARS} characters"
    elif re.search("[\ud800-\udfff]", value):
        problem = "is not UTF-8"
    else:
        return value
    raise invalid_flow(flow.source, one.line, f"{name} {problem}. No step ran.")
