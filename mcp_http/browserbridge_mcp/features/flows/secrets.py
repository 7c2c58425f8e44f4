"""Takes a flow's secrets from the environment of whoever runs it."""

import os
import re
from pathlib import Path
from typing import Any

from browserbridge_mcp.features.flows.flow import Flow, FlowStep, invalid_flow
from browserbridge_shared.env_file import EnvFileError, read_env_file

MAX_SECRET_CHARS = 4096


def steps_with_secrets(flow: Flow, for_agent: bool = False) -> list[dict[str, Any]]:
    """The steps on the wire. Raises before any has run, if a variable is not set."""
    steps = []
    for one in flow.steps:
        step = one.step.to_wire()
        if one.variable:
            value = _secret(flow, one, for_agent and flow.is_of_workspace)
            step |= {"value": value, "secretOrigin": flow.origin}
        steps.append(step if one.specs is None else step | {"checkpoint": True})
    return steps


def _secret(flow: Flow, one: FlowStep, needs_binding: bool) -> str:
    name = one.variable or ""
    binding = f"{name}_ORIGIN"
    # Both from one place, so that a project's `.env` cannot redirect a variable of the environment.
    value, origin = os.environ.get(name, ""), os.environ.get(binding, "")
    try:
        if not value:
            stored = read_env_file(Path(".env"))
            value, origin = stored.get(name.upper(), ""), stored.get(binding.upper(), "")
    except EnvFileError as error:
        raise invalid_flow(flow.source, one.line, f"{error} No step ran.") from None
    # An agent or a cloned project can write this flow, and so chooses both name and origin.
    if needs_binding and origin.strip().lower().removesuffix("/") != flow.origin:
        message = (
            f"A workspace's flow gets {name} only if the server's operator sets {binding} beside "
            "it, to the one origin that may receive it. No step ran."
        )
        raise invalid_flow(flow.source, one.line, message)
    if not value.strip():
        problem = "is not set, or is empty. Set it in the environment or in .env"
    elif len(value.encode("utf-16-le", "surrogatepass")) // 2 > MAX_SECRET_CHARS:
        problem = f"has over {MAX_SECRET_CHARS} characters"
    elif re.search("[\ud800-\udfff]", value):
        problem = "is not UTF-8"
    else:
        return value
    raise invalid_flow(flow.source, one.line, f"{name} {problem}. No step ran.")
