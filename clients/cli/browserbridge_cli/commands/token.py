from enum import StrEnum, auto
from typing import Annotated

import typer

app = typer.Typer()


class Kind(StrEnum):
    OWNER = auto()
    PAIRING = auto()


@app.callback(invoke_without_command=True)
def token(context: typer.Context) -> None:
    """Print a new random token, or with `show` one that is in use."""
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
    print(owner_token(settings) if kind is Kind.OWNER else pairing_token(settings))
