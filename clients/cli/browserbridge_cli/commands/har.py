import json
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from browserbridge_cli.errors import CommandError
from browserbridge_cli.terminal import escaped


def har(
    tab: Annotated[
        int | None,
        typer.Option(
            metavar="ID",
            min=0,
            help="By default, the shared current tab, or else the one in front.",
        ),
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose recording. By default, this token's own."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
    ] = None,
    browser: Annotated[
        str | None, typer.Option(metavar="ID", help="The browser, when several are online.")
    ] = None,
) -> None:
    """Export the requests that an agent caused in a tab as HAR, without their values."""
    from browserbridge import BrowserBridgeError
    from browserbridge_cli.command_routes import CommandRoutes
    from browserbridge_cli.output_files import write_file

    try:
        with closing(CommandRoutes(browser)) as server:
            archive = server.post("har", {"tabId": tab, "agent": agent})
    except BrowserBridgeError as error:
        raise CommandError(escaped(error.message)) from None
    if not archive["log"]["entries"]:
        hint = "" if agent else " For another agent's, give --agent NAME."
        hint += " For another tab, give --tab ID." if tab is None else ""
        raise CommandError(
            "The browser holds no requests of this agent in that tab: it records them from the "
            f"agent's first step there, and keeps them for 30 idle minutes.{hint}"
        )
    # In ASCII, so that no page's text can control a terminal.
    content = f"{json.dumps(archive, indent=2)}\n".encode()
    if output is None:
        sys.stdout.buffer.write(content)
    else:
        write_file(output, content)
