"""The options with which `token` and `approve` restrict an agent."""

import re
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from browserbridge_cli.errors import CommandError
from browserbridge_shared.own_command import command

if TYPE_CHECKING:
    from browserbridge_mcp.auth.registry import Restrictions

_MAX_VALUES = 100

Scope = Literal["read", "act"]
ScopeOption = Annotated[Scope, typer.Option(help="read: it can look, and never act.")]
BrowserOption = Annotated[
    list[str] | None,
    typer.Option(metavar="ID", help="It sees this browser and no other. Repeat for several."),
]
OriginOption = Annotated[
    list[str] | None,
    typer.Option(
        "--origin",
        metavar="ORIGIN",
        help="It reaches only this origin, such as https://*.example. Repeat for several.",
    ),
]


def restrictions_of(
    scope: Scope, browsers: list[str] | None, origins: list[str] | None
) -> "Restrictions":
    from browserbridge_cli.presets import normalize_origin
    from browserbridge_mcp.auth.registry import Restrictions

    return Restrictions(
        scope,
        _distinct("--browser", [_browser_id(text) for text in browsers or []]),
        _distinct("--origin", [normalize_origin(text, "--origin") for text in origins or []]),
    )


def describe(restrictions: "Restrictions") -> str:
    browsers = ", ".join(restrictions.browsers or ["every browser"])
    origins = ", ".join(restrictions.origins or ["every origin that the person grants"])
    return f"may {restrictions.scope} in {browsers}, on {origins}"


def _distinct(option: str, values: list[str]) -> list[str] | None:
    if len(values) > _MAX_VALUES:
        raise CommandError(f"{option} may be given at most {_MAX_VALUES} times.")
    return list(dict.fromkeys(values)) or None


def _browser_id(text: str) -> str:
    if not (0 < len(text) <= 200 and text.isprintable()):
        raise CommandError(
            f"--browser: {text!r} is not a browser's id. See {command('call list_browsers')}."
        )
    # Other programs may announce any id, so this is no error.
    if not re.fullmatch(r"[bp][0-9a-f]{12}", text):
        typer.echo(
            f"--browser: {text!r} does not look like an extension's id, and a label will not do. "
            f"{command('pair list')} shows the ids.",
            err=True,
        )
    return text
