"""The options with which several commands fill in `presets.json`."""

from typing import TYPE_CHECKING, Annotated

import typer

from browserbridge_cli.errors import CommandError

if TYPE_CHECKING:
    from browserbridge_cli.presets import Presets

MAX_LABEL_CHARS = 200

LabelOption = Annotated[str | None, typer.Option(help="The browser's name, which agents see.")]
AllowOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="ORIGIN=LEVEL", help="Grant deny, read, confirm, guard or act. May be repeated."
    ),
]
AllowScriptsOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="ORIGIN",
        help="Let agents that may act there use evaluate, which can read the site's "
        "passwords and tokens. May be repeated.",
    ),
]
NoPromptOption = Annotated[
    bool, typer.Option("--no-prompt", help="Refuse at once what would need a prompt.")
]


def presets_of(
    label: str | None,
    allow: list[str] | None,
    allow_scripts: list[str] | None = None,
    no_prompt: bool = False,
) -> "Presets":
    from browserbridge_cli.presets import Presets, parse_grant, parse_script_origin

    if label is not None and not 0 < len(label.strip()) <= MAX_LABEL_CHARS:
        raise CommandError(f"--label must have 1 to {MAX_LABEL_CHARS} characters.")
    return Presets(
        label=label and label.strip(),
        allow=[parse_grant(text) for text in allow or []] or None,
        allow_scripts=[parse_script_origin(text) for text in allow_scripts or []] or None,
        no_prompt=no_prompt or None,
    )
