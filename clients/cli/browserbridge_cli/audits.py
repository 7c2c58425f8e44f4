"""`browserbridge audit`: the server runs the steps, and the report comes from the project here."""

import json
import math
from contextlib import closing
from pathlib import Path

import typer

from browserbridge import BrowserBridgeError
from browserbridge_cli.command_routes import CommandRoutes
from browserbridge_cli.output_files import write_file
from browserbridge_cli.terminal import escaped, json_line, say
from browserbridge_mcp.core.arguments import parse_arguments
from browserbridge_mcp.core.results import Json
from browserbridge_mcp.features.audit.arguments import AuditArguments
from browserbridge_mcp.features.audit.findings import checked_config, from_project
from browserbridge_mcp.features.audit.har import har_of
from browserbridge_mcp.features.audit.store import StoredAudit
from browserbridge_mcp.features.audit.views import phase_result
from browserbridge_mcp.features.workspace.workspace import find_workspace
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import load_settings

_FOUND, _BAD_INPUT, _NOT_CHECKED = 1, 2, 3
_BAD_INPUT_CODES = (ErrorCode.INVALID_TOOL_INPUT, ErrorCode.FILE_NOT_FOUND)
# A terminal has room for everything.
_NO_BUDGET = {"max_tokens": 10**9}


def run_audit(given: Json, browser_id: str | None, as_json: bool, har: Path | None) -> int:
    """Returns the exit status."""
    try:
        workspace = find_workspace(load_settings())
        given["openapi"] = from_project(given["openapi"], workspace)
        arguments = parse_arguments(AuditArguments, given)
        arguments.check()
        config = checked_config(workspace, arguments.openapi)
        given |= {"skip": [*config.skip, *arguments.skip], "configuredOpenapi": config.openapi}
        # So that Ctrl+C stops the audit in the browser too.
        with closing(CommandRoutes(browser_id, cancel_on_hang_up=True)) as server:
            is_execute = arguments.phase == "execute"
            stored = _execute(server, given) if is_execute else _post(server, given)
        data = phase_result(stored, arguments.model_copy(update=_NO_BUDGET), workspace, math.inf)
    except BridgeError as error:
        _tell(error.body.message)
        return _BAD_INPUT
    except BrowserBridgeError as error:
        hint = " Here that is --tab ID, or give --url." * (error.code == ErrorCode.AMBIGUOUS_TAB)
        _tell(f"{error.code}: {error.message}{hint}")
        return _BAD_INPUT if error.code in _BAD_INPUT_CODES else _NOT_CHECKED
    if har:
        archive = har_of(stored.audit.requests, stored.audit.url, stored.audit.gaps)
        write_file(har, f"{json.dumps(archive, indent=2)}\n".encode())
    if as_json:
        print(json_line(data))
    else:
        _print(data)
    if data.get("findings"):
        return _FOUND
    is_unchecked = "findings" in data and not (data["checked"] and stored.audit.finished)
    return _NOT_CHECKED if is_unchecked else 0


def _post(server: CommandRoutes, given: Json) -> StoredAudit:
    return StoredAudit.model_validate(server.post("audit", given, acts=given["allowWrites"]))


def _execute(server: CommandRoutes, given: Json) -> StoredAudit:
    """It discovers in a call of its own, so as to know the id however the rest ends."""
    audit_id = given["auditId"] or _post(server, given | {"phase": "discover"}).audit.id
    try:
        while True:
            try:
                stored = _post(server, given | {"auditId": audit_id, "url": None})
            except BrowserBridgeError as error:
                if error.code != ErrorCode.APPROVAL_PENDING:
                    raise
                _tell("Waiting for an answer in the browser.")
                continue
            if stored.audit.finished:
                return stored
            _tell(f"{stored.audit.steps_run} steps are done.")
    except (BrowserBridgeError, KeyboardInterrupt):
        _tell(f"The audit has stopped. Earlier steps are kept. To go on, use --id {audit_id}.")
        raise


def _print(data: Json) -> None:
    say(f"{data['auditId']} of {data['url']}")
    for line in data.get("plan", []):
        say(f"  {line}")
    for finding in data.get("findings", [data["finding"]] if "finding" in data else []):
        say("")
        say(f"{finding['handle']} {finding['kind']}: {finding['request']} ({finding['answer']})")
        say(f"  {finding['problem']} Sure: {finding['sure']}.")
        for place in ("site", "handler"):
            if place in finding:
                say(f"  {place:7} {finding[place]}")
    for name, heading in (("evidence", "Evidence"), ("gaps", "Not checked"), ("notes", "Notes")):
        if name in data:
            say("")
            say(f"{heading}:")
            for line in data[name]:
                say(f"  {line}")
    if "plan" in data:
        say(f"To run it: {command('audit execute --id ' + data['auditId'])}")
    elif "findings" in data:
        say("")
        say(f"Contract: {data['contract']}")
        counts = f"requests checked: {data['checked']}, steps: {data['steps']}"
        say(f"Findings: {len(data['findings'])} ({counts})")


def _tell(line: str) -> None:
    typer.echo(escaped(line), err=True)
