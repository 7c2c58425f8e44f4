from pathlib import Path
from typing import Annotated, Literal

import typer

from browserbridge_cli.commands.preset_options import (
    AllowOption,
    AllowScriptsOption,
    LabelOption,
    NoPromptOption,
    presets_of,
)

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
        typer.Option(metavar="STRING", help="Pair with what the `pair` command printed."),
    ] = None,
    label: LabelOption = None,
    allow: AllowOption = None,
    allow_scripts: AllowScriptsOption = None,
    no_prompt: NoPromptOption = False,
) -> None:
    """Write the unpacked extension. The options preset a browser that nobody attends."""
    from browserbridge_cli.presets import parse_pairing_string
    from browserbridge_cli.unpacked_extension import built_extension, write_extension
    from browserbridge_shared.credentials import pairing_token
    from browserbridge_shared.destinations import check_relay_address
    from browserbridge_shared.settings import load_settings

    presets = presets_of(label, allow, allow_scripts, no_prompt)
    presets.connect = connect or None
    presets.pair = None if pair is None else parse_pairing_string(pair)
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
