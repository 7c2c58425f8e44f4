import os
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from browserbridge_cli.errors import CommandError
from browserbridge_cli.terminal import escaped, say

if TYPE_CHECKING:
    from browserbridge_mcp.features.flows.flow import Flow
    from browserbridge_mcp.features.flows.spec_steps import SpecSteps
    from browserbridge_shared.errors import BridgeError

app = typer.Typer(help="Run saved steps with their checks, or draft some.", no_args_is_help=True)

BAD_FILE = 2

Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="YAML files, or the names of the workspace's flows."),
]
Browser = Annotated[
    str | None, typer.Option(metavar="ID", help="The browser, when several are online.")
]


def _spare_yaml(path: Path | None) -> Path | None:
    if path and path.suffix.lower() in (".yaml", ".yml"):
        raise typer.BadParameter("It would overwrite a flow or a spec.")
    return path


Junit = Annotated[
    Path | None, typer.Option(metavar="PATH", help="Write JUnit XML.", callback=_spare_yaml)
]


@app.command()
def run(
    files: Files,
    junit: Junit = None,
    browser: Browser = None,
    tab: Annotated[
        int | None, typer.Option(metavar="ID", min=0, help="The tab in which each flow starts.")
    ] = None,
) -> None:
    """Run flows through the running MCP server. Exits with 1 if one fails, 2 for a bad file."""
    from browserbridge_cli.flows.junit import junit_of
    from browserbridge_cli.flows.report import run_flow
    from browserbridge_cli.flows.server import FlowServer
    from browserbridge_cli.output_files import write_file
    from browserbridge_mcp.features.flows.secrets import steps_with_secrets
    from browserbridge_shared.errors import BridgeError

    ready, refusals = [], {}
    for path in files:
        try:
            one, spec_steps = _read(path)
            ready.append((one, steps_with_secrets(one), spec_steps))
        except BridgeError as refusal:
            refusals[str(path)] = refusal
    if junit:
        # Now, so that a bad path costs no run, and an old report cannot pass for this one's.
        write_file(junit, junit_of([], refusals))
    _exit_if_any(refusals)

    with closing(FlowServer(browser)) as server:
        reports = [run_flow(server, *one, tab) for one in ready]
    if junit:
        write_file(junit, junit_of(reports, {}))
    failed = sum(report.failure is not None for report in reports)
    noted = sum(report.has_notes for report in reports)
    remark = f" ({noted} passed with notes)" if noted else ""
    say(f"{len(reports) - failed} passed, {failed} failed{remark}")
    raise typer.Exit(1 if failed else 0)


@app.command()
def check(files: Files) -> None:
    """Check flows without running them. Exits with 2 for a bad file."""
    from browserbridge_shared.errors import BridgeError

    refusals = {}
    for path in files:
        try:
            steps = _read(path)[0].steps
        except BridgeError as refusal:
            refusals[str(path)] = refusal
            continue
        variables = ", ".join(sorted({one.variable for one in steps if one.variable}))
        say(f"{path}: ok" + (f", needs {variables}" if variables else ""))
    _exit_if_any(refusals)


@app.command()
def draft(
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose steps. By default, this token's own.")
    ] = None,
    last: Annotated[int, typer.Option(metavar="N", min=1, max=200, help="How many steps.")] = 50,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A new file to write.")
    ] = None,
    browser: Browser = None,
) -> None:
    """Turn an agent's last steps into a flow, and print it."""
    from pydantic import ValidationError

    from browserbridge import BrowserBridgeError
    from browserbridge_cli.flows.server import FlowServer
    from browserbridge_cli.output_files import write_file
    from browserbridge_mcp.features.flows.draft import draft_of
    from browserbridge_shared.trail import Trail

    if output and output.exists():
        raise CommandError(f"{output} exists. Name a new file, or remove it first.")
    with closing(FlowServer(browser)) as server:
        try:
            trail = Trail.model_validate(server.trail(agent)).steps
        except BrowserBridgeError as error:
            raise CommandError(escaped(error.message)) from None
        except ValidationError:
            raise CommandError(
                "The browser's steps cannot be read. Update its extension."
            ) from None
    drafted = draft_of(trail[-last:])
    if trail and not drafted.steps:
        raise CommandError(escaped(f"No step can be saved. {drafted.notes[0]}"))
    if not drafted.steps:
        hint = "" if agent else " For another agent's, give --agent NAME."
        raise CommandError(
            f"The browser holds no steps of this agent: it keeps them for 30 idle minutes.{hint}"
        )
    if output:
        write_file(output, drafted.text().encode())
    else:
        sys.stdout.buffer.write(drafted.text().encode())
    hints = [f"Set {name} before you run it." for name in drafted.variables.values()]
    for hint in dict.fromkeys([*hints, *drafted.notes]):
        typer.echo(escaped(hint), err=True)


def _exit_if_any(refusals: "dict[str, BridgeError]") -> None:
    for refusal in refusals.values():
        typer.echo(escaped(refusal.body.message), err=True)
    if refusals:
        raise typer.Exit(BAD_FILE)


def _read(path: Path) -> "tuple[Flow, SpecSteps]":
    """A file, or else the flow of that name in the workspace."""
    from browserbridge_mcp.features.flows.flow import read_flow
    from browserbridge_mcp.features.flows.folder import workspace_flow
    from browserbridge_mcp.features.flows.spec_steps import SpecSteps
    from browserbridge_mcp.features.workspace.workspace import find_workspace
    from browserbridge_shared.settings import load_settings

    flow = None if os.path.isdir(path) or not os.path.exists(path) else read_flow(path)
    if flow and all(one.specs is None for one in flow.steps):
        return flow, SpecSteps()
    workspace = find_workspace(load_settings())
    flow = flow or workspace_flow(workspace, path.as_posix()) or read_flow(path)
    return flow, SpecSteps.of(flow, workspace)
