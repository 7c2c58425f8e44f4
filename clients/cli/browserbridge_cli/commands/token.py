import re
import time
from pathlib import Path
from typing import Annotated, Literal

import typer

from browserbridge_cli.agent_options import (
    BrowserOption,
    OriginOption,
    ScopeOption,
    describe,
    restrictions_of,
)
from browserbridge_cli.errors import CommandError
from browserbridge_shared.own_command import command

app = typer.Typer()

_DAY = 24 * 3600
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": _DAY, "w": 7 * _DAY, "y": 365 * _DAY}
_MAX_SECONDS = 10 * _UNIT_SECONDS["y"]
_TIME_HELP = "A number and one of s, m, h, d, w and y, or never."

Kind = Literal["owner", "pairing"]


@app.callback(invoke_without_command=True)
def token(context: typer.Context) -> None:
    """Print a new random token, show one that is in use, or manage the agents' own."""
    if context.invoked_subcommand is None:
        from browserbridge_shared.credentials import new_token

        print(new_token())


@app.command()
def show(
    kind: Annotated[Kind, typer.Argument(help="owner: for MCP clients. pairing: for browsers.")],
) -> None:
    """Print the token that the servers use with these settings."""
    from browserbridge_shared.credentials import has_tokens, owner_token, pairing_token
    from browserbridge_shared.settings import load_settings

    settings = load_settings()
    if not has_tokens(settings):
        typer.echo(
            f"{settings.home} held no token, so this one is new. Servers that already run "
            "elsewhere, or as another user, will not accept it.",
            err=True,
        )
    print(owner_token(settings) if kind == "owner" else pairing_token(settings))


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="What the person sees when this agent asks.")],
    scope: ScopeOption = "act",
    browser: BrowserOption = None,
    origin: OriginOption = None,
    expires: Annotated[str, typer.Option(metavar="TIME", help=_TIME_HELP)] = "30d",
) -> None:
    """Print a token for one agent. It is shown this once."""
    from browserbridge_cli.server_store import in_transaction
    from browserbridge_mcp.auth.registry import create_token

    restrictions, seconds = restrictions_of(scope, browser, origin), _seconds(expires)
    print(in_transaction(lambda connection: create_token(connection, name, restrictions, seconds)))
    typer.echo(f"{name} {describe(restrictions)}, {_until(time.time() + seconds)}.", err=True)


@app.command()
def renew(
    name: Annotated[str, typer.Argument(help="A name or an id from `token list`.")],
    expires: Annotated[
        str | None,
        typer.Option(metavar="TIME", help=f"{_TIME_HELP} By default, as long as the old one."),
    ] = None,
) -> None:
    """Replace an agent's token. It keeps its id, and so its grants. The old token ends."""
    from sqlalchemy import Connection

    from browserbridge_cli.server_store import in_transaction
    from browserbridge_cli.setup.client_agents import store_renewed_token
    from browserbridge_mcp.auth import registry
    from browserbridge_shared.settings import load_settings

    settings, seconds = load_settings(), None if expires is None else _seconds(expires)

    # In one transaction, so that the old token holds if the new one cannot be stored.
    def work(connection: Connection) -> tuple[registry.AgentRecord, str, Path | None]:
        agent, token = registry.renew(connection, name, seconds)
        return agent, token, store_renewed_token(settings.home, agent, token)

    agent, token, file = in_transaction(work, settings)
    if file is None:
        print(token)
    where = f" Its client reads the new one from {file}." if file else ""
    typer.echo(f"Renewed {agent.name}, {agent.id}, {_until(agent.expires_at)}.{where}", err=True)


@app.command("list")
def list_agents() -> None:
    """List the agents that have a token or an OAuth grant."""
    from browserbridge_cli.server_store import in_transaction
    from browserbridge_mcp.auth.registry import entries

    rows = [
        [
            entry.name,
            entry.id,
            entry.kind,
            entry.restrictions.scope,
            "expired" if entry.has_expired() else _date(entry.expires_at),
            ",".join(entry.restrictions.browsers or ["all"]),
            ",".join(entry.restrictions.origins or ["all"]),
        ]
        for entry in in_transaction(entries)
    ]
    if not rows:
        typer.echo(f"No agent has a token. Make one with {command('token create')}.", err=True)
        return
    rows.insert(0, ["NAME", "ID", "KIND", "SCOPE", "EXPIRES", "BROWSERS", "ORIGINS"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


@app.command()
def revoke(
    name: Annotated[str, typer.Argument(help="A name or an id from `token list`.")],
) -> None:
    """End an agent's token or OAuth grant. Every server refuses it within 2 seconds."""
    from browserbridge_cli.server_store import in_transaction
    from browserbridge_mcp.auth import registry

    entry = in_transaction(lambda connection: registry.revoke(connection, name))
    print(f"Revoked {entry.name}, {entry.id}.")


def _seconds(text: str) -> int:
    from browserbridge_mcp.auth.registry import NEVER

    if text == "never":
        return NEVER
    match = re.fullmatch(r"([0-9]{1,9})([smhdwy])", text)
    seconds = int(match[1]) * _UNIT_SECONDS[match[2]] if match else 0
    if not 0 < seconds <= _MAX_SECONDS:
        raise CommandError(
            f"--expires: {text!r} is neither never nor a time from 1s to 10y, such as 30d."
        )
    return seconds


def _until(epoch_seconds: float) -> str:
    date = _date(epoch_seconds)
    return "with no end" if date == "never" else f"until {date}"


def _date(epoch_seconds: float) -> str:
    from browserbridge_mcp.auth.registry import NEVER

    if epoch_seconds >= NEVER:
        return "never"
    return time.strftime("%Y-%m-%dT%H:%MZ", time.gmtime(epoch_seconds))
