"""What `doctor` says of the workspace that the operator named."""

from browserbridge_cli.finding import Finding
from browserbridge_mcp.features.flows.flow import parse_flow
from browserbridge_mcp.features.flows.spec_steps import SpecSteps
from browserbridge_mcp.features.specs.files import read_specs
from browserbridge_mcp.features.workspace.workspace import YAML_SUFFIXES, named_workspace
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.settings import Settings


def check_workspace(settings: Settings) -> list[Finding]:
    try:
        if (workspace := named_workspace(settings)) is None:
            return []
        logs, specs = workspace.config.logs, read_specs(workspace).specs
        flows = workspace.files("flows", YAML_SUFFIXES)
        for path in flows:
            SpecSteps.of(parse_flow(workspace.read(path), path), workspace)
    except BridgeError as fault:
        return [Finding("workspace", False, fault.body.message)]
    detail = f"{workspace.root} is valid (specs: {len(specs)}, flows: {len(flows)}, "
    detail += f"logs: {len(logs)})"
    if settings.tool_profile != "full":
        detail += ", but agents get its specs and flows only with BROWSERBRIDGE_TOOL_PROFILE=full"
    stale = [Finding("workspace", False, f"{one.at}: {one.stale}") for one in specs if one.stale]
    return [Finding("workspace", True, detail), *stale]
