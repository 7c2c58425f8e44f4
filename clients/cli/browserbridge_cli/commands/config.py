import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from browserbridge_cli.client_setups import SETUPS, TOKEN_VARIABLE, Server, Setup, find_setup
from browserbridge_cli.errors import CommandError
from browserbridge_shared.own_command import own_command

if TYPE_CHECKING:
    from browserbridge_shared.settings import Settings

_NAMES = ", ".join(SETUPS)
# Settings refuse it by name, should it be left in.
_SECRET = "<your value>"


def config(client: Annotated[str, typer.Argument(metavar="CLIENT", help=f"{_NAMES}.")]) -> None:
    """Print the set-up for an MCP client. Advice goes to standard error, and no secret anywhere."""
    from browserbridge_shared.destinations import check_address_for_agent
    from browserbridge_shared.settings import load_settings

    name = find_setup(client)
    if name is None:
        raise CommandError(f"There is no set-up for {client[:40]!r}. The clients are: {_NAMES}.")
    setup, settings = SETUPS[name], load_settings()
    if setup.access == "oauth" and settings.public_url is None:
        raise CommandError(
            f"{setup.title} calls from the internet and only by OAuth, which is off. Put the "
            "server behind TLS, set BROWSERBRIDGE_PUBLIC_URL=https://its.name, restart it, and "
            "run this again. docs/deployment.md has each step."
        )
    origin = settings.public_url or settings.mcp_origin
    if setup.access != "stdio":
        check_address_for_agent(settings, origin, token=None)
    server = Server(origin + settings.mcp_http_path, _stdio_command(), _stdio_environment(settings))
    before, after = [f"{setup.title}: {setup.advice}"], _access_advice(name, setup, server)
    # In the order to follow: a command that runs before its variable is set stores no token.
    if setup.access == "variable":
        before, after = [*after, *before], []
    print(*before, sep="\n", file=sys.stderr)
    print(setup.text(server), flush=True)
    for line in after:
        print(line, file=sys.stderr)


def _stdio_command() -> list[str]:
    """A desktop app has a PATH and a working directory of its own."""
    folder = ["--directory", str(Path.cwd())] if Path(".env").is_file() else []
    return [sys.executable, "-P", "-m", "browserbridge_cli", "mcp", "--stdio", *folder]


def _stdio_environment(settings: "Settings") -> dict[str, str]:
    """Nor does it get the variables of this shell."""
    from browserbridge_shared.settings import variable_for, variable_name

    environment = {}
    for name, field in type(settings).model_fields.items():
        variable, set_by = variable_name(name), variable_for(name, os.environ)
        if set_by and not variable.startswith(("MCP_HTTP_", "TEST_PAGE_")):
            environment[variable] = os.environ[set_by].strip() if field.repr else _SECRET
    return environment | {"BROWSERBRIDGE_HOME": str(settings.home)}


def _access_advice(name: str, setup: Setup, server: Server) -> list[str]:
    command = own_command()
    create = f"{command} token create {name}"
    match setup.access:
        case "variable":
            return [
                f"First give {setup.title} a token of its own, in the environment that it starts "
                "from:",
                f'  export {TOKEN_VARIABLE}="$({create})"',
            ]
        case "prompt":
            return [f"This prints a token of its own for it: {create}"]
        case "oauth":
            is_local = not server.url.startswith("https:")
            return [
                "A page then shows a code: type it into the extension of a paired browser "
                f"(`{command} pair`), or run `{command} approve CODE` here.",
                *([f"{setup.title} cannot reach this URL, which is local."] if is_local else []),
            ]
        case "stdio":
            secrets = [variable for variable, text in server.environment.items() if text == _SECRET]
            return [
                "It starts the server by itself, on this machine, and acts as the owner. To narrow "
                f"it, set {TOKEN_VARIABLE} in `env` to what this prints: {create} --scope read",
                *(f"Fill in {variable}, which is a secret of this shell." for variable in secrets),
            ]
