import signal
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from browserbridge_cli.commands.preset_options import AllowOption, LabelOption, presets_of
from browserbridge_cli.errors import CommandError
from browserbridge_shared.own_command import command, is_in_container


def setup(
    client: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Add BrowserBridge to this client and no other, such as claude-code, codex or "
            "gemini-cli. May be repeated.",
        ),
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Ask nothing, and add it to every client found.")
    ] = False,
    service: Annotated[
        bool | None,
        typer.Option(help="Run the bridge as a service that starts at login, as it does at first."),
    ] = None,
    foreground: Annotated[
        bool,
        typer.Option("--foreground", help="Use no service, and keep running in this terminal."),
    ] = False,
    wait: Annotated[
        int,
        typer.Option(
            metavar="SECONDS", min=0, help="How long to wait for the browser. 0 does not wait."
        ),
    ] = 600,
    browser: Annotated[
        Literal["chromium", "firefox"] | None,
        typer.Option(help="chromium, at first, is also for Chrome, Edge and Brave."),
    ] = None,
    extension_dir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the extension in this folder.")
    ] = None,
    label: LabelOption = None,
    allow: AllowOption = None,
) -> None:
    """Set up the bridge, the extension and your MCP clients. Run it again to repair or upgrade."""
    if is_in_container():
        raise CommandError(
            "A container cannot reach your browser's folders or your clients. Follow the steps "
            "that `docker compose up` printed."
        )
    if foreground and service:
        raise CommandError("Choose one of --service and --foreground.")
    from browserbridge_cli.setup.clients_step import named_clients
    from browserbridge_cli.setup.dialogue import Dialogue
    from browserbridge_cli.setup.steps import Choices, run_setup

    choices = Choices(
        clients=named_clients(client or []),
        service=False if foreground else service,
        foreground=foreground,
        wait_seconds=wait,
        browser=browser,
        extension_folder=extension_dir and extension_dir.expanduser().absolute(),
        presets=presets_of(label, allow),
    )
    # A bridge that is our child must end with us.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    dialogue = Dialogue(yes)
    run_setup(choices, dialogue)
    if dialogue.has_failed:
        raise CommandError(f"Mend what FAILED above, and run {command('setup')} again.")


def uninstall(
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Ask nothing. The data is kept.")
    ] = False,
    erase_data: Annotated[
        bool | None,
        typer.Option(
            "--erase-data/--keep-data",
            help="Whether to erase BROWSERBRIDGE_HOME's tokens, pairings, flows and profiles.",
        ),
    ] = None,
) -> None:
    """Take back what `setup` did. It asks before it erases any data."""
    from browserbridge_cli.setup.dialogue import Dialogue
    from browserbridge_cli.setup.removal import run_uninstall
    from browserbridge_shared.settings import load_settings

    dialogue = Dialogue(yes)
    run_uninstall(load_settings(), erase_data, dialogue)
    if dialogue.has_failed:
        raise CommandError(f"Mend what FAILED above, and run {command('uninstall')} again.")
