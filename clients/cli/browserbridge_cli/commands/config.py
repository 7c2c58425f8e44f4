import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from browserbridge_cli.client_setups import SETUPS, TOKEN_VARIABLE, Server, Setup, Shell, find_setup
from browserbridge_cli.errors import CommandError
from browserbridge_shared.own_command import captured_command, is_in_container, own_command

if TYPE_CHECKING:
    from browserbridge_shared.settings import Settings

_NAMES = ", ".join(SETUPS)
# Settings refuse it by name, should it be left in.
_SECRET = "<your value>"
# The project's name in docker-compose.yml, the service, and its number.
_CONTAINER = "browserbridge-bridge-1"
# Nothing that a shell, TOML or Python would read as more than text.
_ORIGIN = re.compile(r"https?://(?P<authority>(?P<host>[a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?)")
_PLATFORMS = {"sh": "linux", "powershell": "win32"}
_USUAL_SHELL: Shell = "powershell" if sys.platform == "win32" else "sh"


def config(
    client: Annotated[str, typer.Argument(metavar="CLIENT", help=f"{_NAMES}.")],
    shell: Annotated[Shell, typer.Option(help="Where you will run what it prints.")] = _USUAL_SHELL,
    url: Annotated[
        str | None,
        typer.Option(
            help="The server's address for a client that is elsewhere. From a container, it is "
            "http://host.docker.internal:8788."
        ),
    ] = None,
) -> None:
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
    notes: list[str] = []
    if url is None:
        origin = settings.public_url or settings.mcp_origin
        if setup.access != "stdio":
            check_address_for_agent(settings, origin, token=None)
    else:
        origin, notes = _other_origin(url, setup, settings)
    server = Server(origin + settings.mcp_http_path, *_stdio_start(settings), shell)
    before, after = [f"{setup.title}: {setup.advice}"], _access_advice(name, setup, server)
    # In the order to follow: a command that runs before its variable is set stores no token.
    if setup.access == "variable":
        before, after = [*after, *before], []
    print(*notes, *before, sep="\n", file=sys.stderr)
    print(setup.text(server), flush=True)
    for line in after:
        print(line, file=sys.stderr)


def _other_origin(url: str, setup: Setup, settings: "Settings") -> tuple[str, list[str]]:
    """The origin, and what to change before the server answers there."""
    from browserbridge_shared.addresses import is_local_host
    from browserbridge_shared.guards import allows_host

    if setup.access in ("stdio", "oauth"):
        way = "starts the server itself" if setup.access == "stdio" else "needs the public URL"
        raise CommandError(f"{setup.title} {way}, so --url does not apply.")
    origin = url.rstrip("/").removesuffix(settings.mcp_http_path).lower()
    if not (parts := _ORIGIN.fullmatch(origin)):
        raise CommandError("--url takes a scheme, a host and a port, as in http://bridge:8788.")
    notes = []
    if not allows_host(settings, parts["authority"]):
        hosts = ",".join([*settings.mcp_http_allowed_hosts, parts["host"]])
        notes.append(
            f"The server refuses that host name. Restart it with MCP_HTTP_ALLOWED_HOSTS={hosts}"
        )
    if is_local_host(settings.mcp_http_host) and not is_local_host(parts["host"].strip("[]")):
        notes.append(
            "The server listens on loopback alone. Docker Desktop and a proxy on this machine "
            "reach that. For other clients, set MCP_HTTP_HOST to an address that they can reach."
        )
    if parts["host"] == "host.docker.internal":
        notes.append(
            "Without Docker Desktop, start the client's container with --network host instead, "
            "and leave out --url."
        )
    return origin, notes


def _stdio_start(settings: "Settings") -> tuple[list[str], dict[str, str]]:
    """The command and its variables. A desktop app has a PATH and a folder of its own."""
    if is_in_container():
        docker = ["docker", "exec", "-i", "-e", TOKEN_VARIABLE, _CONTAINER]
        return [*docker, "browserbridge", "mcp", "--stdio"], {}
    folder = ["--directory", str(Path.cwd())] if Path(".env").is_file() else []
    command = [sys.executable, "-P", "-m", "browserbridge_cli", "mcp", "--stdio", *folder]
    return command, _stdio_environment(settings)


def _stdio_environment(settings: "Settings") -> dict[str, str]:
    """A desktop app does not get the variables of this shell."""
    from browserbridge_shared.settings import variable_for, variable_name

    environment = {}
    for name, field in type(settings).model_fields.items():
        variable, set_by = variable_name(name), variable_for(name, os.environ)
        if set_by and not variable.startswith(("MCP_HTTP_", "TEST_PAGE_")):
            environment[variable] = os.environ[set_by].strip() if field.repr else _SECRET
    return environment | {"BROWSERBRIDGE_HOME": str(settings.home)}


def _variable_advice(name: str, setup: Setup, shell: Shell) -> list[str]:
    create = f"{captured_command(_PLATFORMS[shell])} token create {name}"
    lines = [
        f"First give {setup.title} a token of its own, in the environment that it starts from:",
        f"  $env:{TOKEN_VARIABLE} = {create}"
        if shell == "powershell"
        else f'  export {TOKEN_VARIABLE}="$({create})"',
    ]
    # A container cannot tell what its host is, and Windows has both kinds of shell.
    if shell == _USUAL_SHELL and (is_in_container() or sys.platform == "win32"):
        other = "sh" if shell == "powershell" else "powershell"
        lines.insert(0, f"These lines are for {shell}. For the other kind, add --shell {other}.")
    return lines


def _access_advice(name: str, setup: Setup, server: Server) -> list[str]:
    command = own_command(_PLATFORMS[server.shell])
    create = f"{command} token create {name}"
    match setup.access:
        case "variable":
            return _variable_advice(name, setup, server.shell)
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
