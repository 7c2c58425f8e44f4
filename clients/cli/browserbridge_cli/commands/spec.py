from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from browserbridge_cli.commands.flow import BAD_FILE, Browser, Junit
from browserbridge_cli.terminal import escaped, say

if TYPE_CHECKING:
    from browserbridge_mcp.features.specs.spec import SpecSet

app = typer.Typer(help="Check this project's specs on a live tab.", no_args_is_help=True)


@app.command()
def check(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="By default, every spec.")
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Load this page first.")
    ] = None,
    reload: Annotated[bool, typer.Option("--reload", help="Reload the page first.")] = False,
    here: Annotated[
        bool, typer.Option("--here", help="Leave out the specs that are about other pages.")
    ] = False,
    junit: Junit = None,
    browser: Browser = None,
    tab: Annotated[int | None, typer.Option(metavar="ID", min=0, help="The tab to check.")] = None,
) -> None:
    """Check specs. Exits with 1 for a violation, 2 for a bad file, 3 if one was not checked."""
    from browserbridge_cli.flows.server import FlowServer
    from browserbridge_cli.flows.specs import cases_of, check_page, exit_status, tell
    from browserbridge_cli.junit import junit_xml
    from browserbridge_cli.output_files import write_file
    from browserbridge_mcp.features.specs.spec import unchecked
    from browserbridge_shared.steps import is_web_url

    if url is not None and reload:
        raise typer.BadParameter("It does not go with --reload.", param_hint="--url")
    if url is not None and not is_web_url(url):
        problem = "Write a whole address, such as http://localhost:3000/."
        raise typer.BadParameter(problem, param_hint="--url")
    specs = _read(names or [], junit)
    if junit:
        # Now, so that an old report cannot pass for this one's.
        unfinished = unchecked(specs.specs, "The command did not finish.")
        write_file(junit, junit_xml(cases_of(specs.specs, unfinished)))
    load = {"action": "navigate", "url": url} if url else {"action": "reload"} if reload else None
    with closing(FlowServer(browser)) as server:
        report = check_page(server, specs, load, tab)
    if junit:
        write_file(junit, junit_xml(cases_of(specs.specs, report, here)))
    tell(specs.specs, report, here)
    raise typer.Exit(exit_status(report, here))


@app.command("list")
def list_specs() -> None:
    """Validate the workspace's specs and rules, and list the specs. Exits with 2 for a bad file."""
    for spec in _read([], None).specs:
        say(f"{spec.name} ({spec.at}): {spec.governs}")
        if spec.stale:
            say(f"  {spec.stale}")


def _read(names: list[str], junit: Path | None) -> "SpecSet":
    from browserbridge_cli.flows.junit import junit_of
    from browserbridge_cli.output_files import write_file
    from browserbridge_mcp.features.specs.files import read_specs
    from browserbridge_mcp.features.specs.selection import named
    from browserbridge_mcp.features.workspace.workspace import FOLDER, find_workspace
    from browserbridge_shared.errors import BridgeError, ErrorCode
    from browserbridge_shared.own_command import command
    from browserbridge_shared.settings import load_settings

    try:
        if (workspace := find_workspace(load_settings())) is None:
            message = f"There is no {FOLDER} here or above. Write one with {command('init')}."
            raise BridgeError(ErrorCode.WORKSPACE_NOT_FOUND, message)
        # Read only for its faults.
        _ = workspace.config
        specs = named(read_specs(workspace), names)
        if not specs.specs:
            message = f"{workspace.root / FOLDER / 'specs'} has no specs."
            raise BridgeError(ErrorCode.INVALID_WORKSPACE, message)
    except BridgeError as refusal:
        if junit:
            write_file(junit, junit_of([], {FOLDER: refusal}))
        typer.echo(escaped(refusal.body.message), err=True)
        raise typer.Exit(BAD_FILE) from None
    return specs
