"""The table of commands."""

import gc
import sys
from typing import Annotated

import typer

from browserbridge_cli.commands import (
    approve,
    audit,
    browser,
    call,
    config,
    demo,
    doctor,
    extension,
    flow,
    har,
    init,
    mcp,
    pair,
    relay,
    setup,
    spec,
    task,
    token,
    up,
)
from browserbridge_cli.errors import PREFIX, CommandError
from browserbridge_cli.terminal import prepare_output
from browserbridge_shared.own_command import own_command

# Imports make many lasting objects, and so do a busy server's open calls. Scanning them is waste.
_OBJECTS_BETWEEN_COLLECTIONS = 10_000

app = typer.Typer(
    help="Lets a remote AI agent work in the browser that you are already signed into.",
    no_args_is_help=True,
    add_completion=False,
    # A pretty traceback can show local variables, and those can be tokens.
    pretty_exceptions_enable=False,
)
app.command()(setup.setup)
app.command()(setup.uninstall)
app.command()(up.up)
app.command()(relay.relay)
app.command()(mcp.mcp)
app.command()(extension.extension)
app.command()(call.call)
app.command()(task.task)
app.command()(audit.audit)
app.command()(har.har)
app.command()(init.init)
app.command()(demo.demo)
app.command()(doctor.doctor)
app.command()(config.config)
app.command()(approve.approve)
app.add_typer(browser.app, name="browser")
app.add_typer(flow.app, name="flow")
app.add_typer(spec.app, name="spec")
app.add_typer(token.app, name="token")
app.add_typer(pair.app, name="pair")


def print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"browserbridge {version('browserbridge')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Print the version.", callback=print_version, is_eager=True),
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    prepare_output()
    try:
        app(prog_name=own_command())
    except Exception as error:
        from browserbridge_shared.settings import SettingsError

        if not isinstance(error, CommandError | SettingsError):
            raise
        sys.exit(f"{PREFIX}{error}")
