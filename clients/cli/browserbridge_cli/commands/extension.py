from pathlib import Path
from typing import Annotated, Literal

import typer

from browserbridge_cli.errors import CommandError

MAX_LABEL_CHARS = 200

Browser = Literal["chromium", "firefox", "safari"]

NEXT_STEP: dict[Browser, str] = {
    "chromium": "At chrome://extensions, turn on Developer mode, and Load unpacked that folder.",
    "firefox": "At about:debugging, choose This Firefox, then Load Temporary Add-on, and "
    "pick its manifest.json.",
    "safari": "Wrap it in an app with: xcrun safari-web-extension-packager DIR. "
    "This build has not been run in Safari.",
}


def extension(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="New, empty, or written by this command before.")
    ],
    browser: Annotated[
        Browser, typer.Option(help="chromium is also for Chrome, Edge and Brave.")
    ] = "chromium",
    connect: Annotated[
        bool,
        typer.Option(
            "--connect",
            help="Connect at start. Without --pair, this puts the pairing token into DIR.",
        ),
    ] = False,
    pair: Annotated[
        str | None,
        typer.Option(metavar="STRING", help="Pair with what `browserbridge pair` printed."),
    ] = None,
    label: Annotated[str | None, typer.Option(help="The name that agents see.")] = None,
    allow: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ORIGIN=LEVEL", help="Grant deny, read, confirm, guard or act. May be repeated."
        ),
    ] = None,
    allow_scripts: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ORIGIN",
            help="Let agents that may act there use evaluate, which can read the site's "
            "passwords and tokens. May be repeated.",
        ),
    ] = None,
    no_prompt: Annotated[
        bool, typer.Option("--no-prompt", help="Refuse at once what would need a prompt.")
    ] = False,
) -> None:
    """Write the unpacked extension. The options preset a browser that nobody attends."""
    from browserbridge_cli.presets import (
        Presets,
        parse_grant,
        parse_pairing_string,
        parse_script_origin,
    )
    from browserbridge_cli.unpacked_extension import built_extension, write_extension
    from browserbridge_shared.credentials import pairing_token
    from browserbridge_shared.destinations import check_relay_address
    from browserbridge_shared.settings import load_settings

    if label is not None and not 0 < len(label.strip()) <= MAX_LABEL_CHARS:
        raise CommandError(f"--label must have 1 to {MAX_LABEL_CHARS} characters.")
    presets = Presets(
        connect=connect or None,
        pair=None if pair is None else parse_pairing_string(pair),
        label=label and label.strip(),
        allow=[parse_grant(text) for text in allow] if allow else None,
        allow_scripts=[parse_script_origin(text) for text in allow_scripts or []] or None,
        no_prompt=no_prompt or None,
    )
    if connect and not presets.pair:
        settings = load_settings()
        check_relay_address(settings)
        presets.url = settings.websocket_url
        presets.token = pairing_token(settings)

    write_extension(built_extension(browser), folder, presets)
    print(f"Wrote the extension to {folder.absolute()}")
    print(NEXT_STEP[browser])
    if presets.pair:
        print("Its presets.json holds the pairing string: start one browser with it before that")
        print("expires, and do not share the folder until then.")
        if not connect:
            print("Without --connect, it pairs only when somebody presses Start in its popup.")
    elif connect:
        print("Its presets.json holds the pairing token: do not share the folder.")
