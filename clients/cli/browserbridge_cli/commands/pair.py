import sys
from datetime import UTC, datetime
from typing import Annotated
from urllib.parse import urlsplit

import typer

from browserbridge_cli.errors import CommandError
from browserbridge_shared.own_command import command

app = typer.Typer()


@app.callback(invoke_without_command=True)
def pair(
    context: typer.Context,
    url: Annotated[
        str | None,
        typer.Option(help="The relay's address for this browser, if not the one in the settings."),
    ] = None,
) -> None:
    """Print a one-time string that pairs a browser, end-to-end encrypted."""
    if context.invoked_subcommand is not None:
        return
    from browserbridge_cli import pairing
    from browserbridge_shared.addresses import is_local_host
    from browserbridge_shared.setting_types import check_websocket_url
    from browserbridge_shared.settings import load_settings

    settings = load_settings()
    try:
        url = check_websocket_url(url) if url else settings.websocket_url
    except ValueError as error:
        raise CommandError(f"--url {error}.") from None
    browser_id, text = pairing.invite(settings, url)
    print(text)
    print(
        "Paste this into the extension's set-up page. It works once, within 10 minutes; until "
        f"then, treat it as a password.\nThe browser will connect to {url} as {browser_id}.",
        file=sys.stderr,
    )
    if is_local_host(urlsplit(url).hostname or ""):
        print(
            "For a browser on another machine, pass the relay's address as --url.", file=sys.stderr
        )


@app.command("list")
def list_pairings() -> None:
    """List the paired browsers, and the pairing strings that are still unused."""
    from browserbridge_cli import pairing
    from browserbridge_shared.settings import load_settings

    rows = pairing.listing(load_settings())
    if not rows:
        print(f"No browser is paired. {command('pair')} pairs one.", file=sys.stderr)
        return
    print(f"{'ID':13}  {'STATE':7}  {'SINCE (UTC)':16}  LABEL")
    for row in rows:
        since = datetime.fromtimestamp(row.created_at, UTC)
        print(f"{row.browser_id}  {row.state:7}  {since:%Y-%m-%d %H:%M}  {row.label}".rstrip())


@app.command()
def revoke(
    browser_id: Annotated[str, typer.Argument(metavar="ID", help="As `pair list` shows it.")],
) -> None:
    """Disconnect a paired browser for good, and end the access that it approved."""
    from browserbridge_cli import pairing
    from browserbridge_shared.settings import load_settings

    if pairing.revoke(load_settings(), browser_id):
        print(f"Revoked {browser_id}.")
    else:
        print(
            f"Revoked {browser_id}: no agent can reach it. The relay did not answer; the MCP "
            "server tells it as soon as it can."
        )
