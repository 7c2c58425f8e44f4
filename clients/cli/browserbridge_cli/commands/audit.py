from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from browserbridge_cli.commands.flow import Browser


class Phase(StrEnum):
    discover = "discover"
    execute = "execute"
    report = "report"
    resume = "resume"


def _option(metavar: str, text: str, least: int | None = None) -> Any:
    return typer.Option(metavar=metavar, help=text, min=least)


def audit(
    phase: Annotated[Phase, typer.Argument(help="execute also discovers and reports.")] = (
        Phase.execute
    ),
    handle: Annotated[str | None, typer.Argument(help="For resume: a finding's.")] = None,
    audit_id: Annotated[
        str | None,
        typer.Option("--id", metavar="ID", help="Without it, report and resume use the latest."),
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The page to audit.")
    ] = None,
    tab: Annotated[int | None, _option("ID", "Without it or --url, the current tab.")] = None,
    browser: Browser = None,
    openapi: Annotated[
        str | None, _option("PLACE", "The API document: a URL, a path or a project file.")
    ] = None,
    only: Annotated[list[str] | None, _option("IDS", "Run only these, such as a3,a7.")] = None,
    skip: Annotated[
        list[str] | None, _option("NAME", "Do not use this control. Repeatable.")
    ] = None,
    allow_writes: Annotated[
        bool, typer.Option("--allow-writes", help="Let writes go out. This changes real data.")
    ] = False,
    allow_navigation: Annotated[
        bool, typer.Option("--allow-navigation", help="Follow links within the origin.")
    ] = False,
    max_steps: Annotated[int | None, _option("N", "How many actions to run.", 1)] = None,
    max_depth: Annotated[int | None, _option("N", "How far to follow what they reveal.", 1)] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    har: Annotated[Path | None, _option("FILE", "Also save the requests as HAR.")] = None,
) -> None:
    """Check a page's API calls against its contract. Exits with 1 for findings, 3 if unchecked."""
    from browserbridge_cli.audits import run_audit

    given = {
        "phase": phase.value,
        "handle": handle,
        "auditId": audit_id,
        "url": url,
        "tabId": tab,
        "openapi": openapi,
        "only": only and ",".join(only).split(","),
        "skip": skip,
        "allowWrites": allow_writes,
        "allowNavigation": allow_navigation,
        "maxSteps": max_steps,
        "maxDepth": max_depth,
    }
    raise typer.Exit(run_audit(given, browser, as_json, har))
