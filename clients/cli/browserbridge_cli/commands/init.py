from pathlib import Path
from typing import Annotated

import typer

from browserbridge_cli.errors import CommandError
from browserbridge_cli.terminal import say


def init(
    folder: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="The project's folder.")
    ] = Path(),
) -> None:
    """Write a workspace for this project: its config, flows, rules and specs."""
    from browserbridge_mcp.features.workspace.template import write_workspace
    from browserbridge_mcp.features.workspace.workspace import FOLDER, is_home
    from browserbridge_shared.errors import BridgeError
    from browserbridge_shared.own_command import command
    from browserbridge_shared.settings import load_settings

    root = folder.resolve()
    if is_home(load_settings(), root / FOLDER):
        raise CommandError(
            f"{root / FOLDER} is BrowserBridge's home, which holds your tokens. Run this in a "
            "project's folder."
        )
    try:
        written = write_workspace(root)
    except BridgeError as error:
        raise CommandError(error.body.message) from None
    except OSError as error:
        raise CommandError(f"{root / FOLDER} cannot be written: {error.strerror}.") from None
    for path in written:
        say(f"Wrote {path}")
    if not written:
        say(f"{root / FOLDER} exists. Nothing was changed.")
    say(f"Check its specs on your app with {command('spec check --url URL')}.")
    say(f"For agents, give the server BROWSERBRIDGE_WORKSPACE={root} and the full tool profile.")
