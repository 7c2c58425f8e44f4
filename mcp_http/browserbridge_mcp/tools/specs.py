"""`get_specs` and `check_specs`, on the workspace that the operator named."""

import asyncio
from typing import Any

from pydantic import Field

from browserbridge_mcp.core.arguments import Arguments, PageArguments, Text
from browserbridge_mcp.core.browser import choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Json, Result, success
from browserbridge_mcp.features.specs.check import check
from browserbridge_mcp.features.specs.files import read_specs
from browserbridge_mcp.features.specs.routes import EVERY_PAGE
from browserbridge_mcp.features.specs.selection import governs_change, named, near, parse_lines
from browserbridge_mcp.features.specs.spec import MAX_SPECS, Governs, Spec, SpecResult, SpecSet
from browserbridge_mcp.features.specs.wording import summary
from browserbridge_mcp.features.workspace.paths import normalized
from browserbridge_mcp.features.workspace.workspace import named_workspace
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import Settings
from browserbridge_shared.steps import Phrase

# No token is shorter than a byte. The rest is for the URL and the summary.
_LIST_BYTES = limits.RESULT_TOKENS - 1500


class GetSpecsArguments(Arguments):
    file: Phrase | None = None
    lines: Text | None = None
    route: Phrase | None = None
    component: Phrase | None = None
    control: Phrase | None = None


class CheckSpecsArguments(PageArguments):
    names: list[Phrase] | None = Field(default=None, max_length=MAX_SPECS)


async def get_specs(call: Call, arguments: GetSpecsArguments) -> Result:
    change = _change(arguments)
    specs = (await asyncio.to_thread(_read, call.bridge.settings)).specs
    chosen = [spec for spec in specs if not str(change) or governs_change(spec.governs, change)]
    lists = _fitting({"specs": [_entry(spec, with_check=bool(str(change))) for spec in chosen]})
    # A spec whose file was moved would never be found by the file's new name.
    lost = [spec for spec in specs if spec.stale and change.file and spec not in chosen]
    if lost:
        names = ", ".join(spec.name for spec in lost[:5]) + (", …" if lost[5:] else "")
        lists["note"] = f"These govern a file or lines that are gone, and may apply: {names}."
    elif str(change) and (hint := _hint(specs, chosen, change)):
        lists["note"] = hint
    return success({"specs": [], **lists})


def _hint(specs: list[Spec], chosen: list[Spec], change: Governs) -> str:
    """No specs must not read as no rules."""
    hints = []
    if not chosen:
        controls = [name for spec in specs for name in spec.governs.controls]
        components = [spec.governs.component for spec in specs if spec.governs.component]
        wanted = [*change.controls, *filter(None, [change.component])]
        close = [one for name in wanted for one in near(name, controls + components)[:3]]
        hints += [f"Specs govern the similar {dump_json(close)}."] if close else []
    if change.file and normalized(change.file).split("/")[0] == "..":
        hints.append("A path starts at the project's folder, and this one leaves it.")
    general = [spec for spec in specs if spec.governs.route == EVERY_PAGE and spec not in chosen]
    if general:
        hints.append(f'For every page there are {len(general)} more: ask with route "/".')
    return " ".join(hints)


async def check_specs(call: Call, arguments: CheckSpecsArguments) -> Result:
    specs = named(await asyncio.to_thread(_read, call.bridge.settings), arguments.names or [])
    if not specs.specs:
        raise BridgeError(ErrorCode.SPEC_NOT_CHECKED, "The workspace has no specs.")
    browser = await choose_browser(call, arguments.browser_instance_id)
    report = await check(browser, arguments.tab_id, specs)
    pairs = list(zip(specs.specs, report.results, strict=True))
    only_here = not arguments.names and not all(one.is_elsewhere for one in report.results)
    lists: dict[str, list[Any]] = {
        "violated": [_violation(*pair) for pair in pairs if pair[1].status == "violated"],
        "notChecked": [
            {"name": result.name, "why": result.detail}
            for _, result in pairs
            if result.status == "not_checked" and not (only_here and result.is_elsewhere)
        ],
        "stale": [{"name": spec.name, "why": spec.stale} for spec in specs.specs if spec.stale],
        "passed": [result.name for result in report.results if result.status == "passed"],
        "notes": list({one.detail: 0 for _, one in pairs if one.status == "passed" and one.detail}),
        "leftOut": [one.name for one in report.results if only_here and one.is_elsewhere],
    }
    data = {
        "tabId": report.tab_id,
        "url": report.url,
        "summary": summary(report.results, only_here),
    }
    note = {"note": report.note} if report.note else {}
    return success({**data, "untrusted": True, **_fitting(lists), **note})


def _read(settings: Settings) -> SpecSet:
    if workspace := named_workspace(settings):
        return read_specs(workspace)
    raise BridgeError(
        ErrorCode.WORKSPACE_NOT_FOUND,
        "This server has no workspace. Its operator names one with BROWSERBRIDGE_WORKSPACE. "
        f"In a project's folder, {command('spec check')} needs no such setting.",
    )


def _change(arguments: GetSpecsArguments) -> Governs:
    file, lines = arguments.file, arguments.lines
    # As editors and compilers write it: src/app.ts:12.
    if file and ":" in file and parse_lines(file.rpartition(":")[2]):
        file, _, lines = file.rpartition(":")
    if lines and not (file and parse_lines(lines)):
        message = "lines goes with file, and looks like 12, or 10-40."
        raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, message)
    given = arguments.model_dump(include={"route", "component"})
    controls = [arguments.control] if arguments.control else []
    return Governs(**given, controls=controls, file=file, lines=parse_lines(lines or ""))


def _entry(spec: Spec, with_check: bool) -> Json:
    entry = {"name": spec.name, "reason": spec.reason, "governs": str(spec.governs)}
    if with_check:
        query = " ".join(spec.query.text.split())
        entry |= {"check": f"must find {spec.expect}: {query}", "at": spec.at}
    return entry | ({"stale": spec.stale} if spec.stale else {})


def _violation(spec: Spec, result: SpecResult) -> Json:
    entry = {"name": spec.name, "reason": spec.reason, "at": spec.at, "why": result.detail}
    extras = {"refs": result.refs, "omitted": result.omitted}
    return entry | {"rows": result.rows} | {name: one for name, one in extras.items() if one}


def _fitting(lists: dict[str, list[Any]]) -> Json:
    """The earlier lists come first. `omitted` counts the entries that had no room."""
    kept: Json = {}
    room = _LIST_BYTES
    for name, entries in lists.items():
        for entry in entries:
            room -= len(dump_json(entry).encode(errors="replace")) + 1
            if room < 0:
                kept["omitted"] = kept.get("omitted", 0) + 1
            else:
                kept.setdefault(name, []).append(entry)
    return kept
