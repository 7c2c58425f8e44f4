import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from browserbridge_cli.errors import CommandError
from browserbridge_cli.terminal import escaped


def har(
    tab: Annotated[
        int | None,
        typer.Option(metavar="ID", min=0, help="By default, the current tab or the one in front."),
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
    """Print the requests that an agent caused in a tab as HAR, without their values."""
    import httpx2

    from browserbridge import BrowserBridgeError
    from browserbridge.connection import http_options
    from browserbridge.exchange import Exchange

    asked = {"tabId": tab, "agent": agent, "browserInstanceId": browser}
    try:
        with httpx2.Client(**http_options(None, None)) as http:
            request = http.build_request("POST", "har", json=asked)
            exchange = Exchange(request, False)
            with exchange.sending():
                archive = exchange.data_of(http.send(request))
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
        return
    try:
        output.write_bytes(content)
    except OSError as error:
        raise CommandError(f"{output} cannot be written: {error.strerror}.") from None
