"""`query_facts`: asks the browser for a tab's facts, and runs the query on them here."""

import asyncio
import time
from dataclasses import replace
from typing import Any

from pydantic import Field

from browserbridge_mcp.core.arguments import PageArguments, correction_of
from browserbridge_mcp.core.browser import choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Result, success
from browserbridge_mcp.features.facts import engine
from browserbridge_mcp.features.facts.compiler import TESTS, Program, compile_program, signatures_of
from browserbridge_mcp.features.facts.gather import gather
from browserbridge_mcp.features.facts.library import library_of, rule_sources
from browserbridge_mcp.features.facts.parser import Rule
from browserbridge_mcp.features.facts.predicates import (
    EVENT_PREDICATES,
    PREDICATES,
    TabSnapshot,
    facts_of,
)
from browserbridge_mcp.features.facts.vocabulary import impossible_texts
from browserbridge_mcp.features.workspace.workspace import named_workspace
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.settings import Settings
from browserbridge_shared.steps import Phrase, Value

EXAMPLES = [
    "request(Id, _, Method, Path, Status), Status >= 400",
    'action(T, "click", Target, _), toast(At, Text), At > T, fn:minus(At, T) < 2000',
    'control(Ref, "button", Name), !state(Ref, "disabled"), :string:contains(Name, "Save")',
]

# No token is shorter than a byte. The rest is for the URL and the note.
_ROW_BYTES = limits.RESULT_TOKENS - 1000
_URL_BYTES, _NOTE_BYTES = 200, 600
_FIRST_PAUSE_SECONDS, _MAX_PAUSE_SECONDS = 0.1, 1.0
# A browser that has only just begun to watch has seen nothing, which is not to say "no failure".
_NEW_WATCH_MS = 1000
_MAX_LISTED_RULES = 100


class QueryFactsArguments(PageArguments):
    query: Phrase | None = None
    rules: Value | None = None
    within_ms: int | None = Field(default=None, ge=1)
    wait_ms: int | None = Field(default=None, ge=0, le=40_000)
    limit: int = Field(default=50, ge=1, le=1000)


async def query_facts(call: Call, arguments: QueryFactsArguments) -> Result:
    library, fault = await asyncio.to_thread(_library, call.bridge.settings)
    notes = [f"The workspace's rules are left out. {fault.body.message}"] if fault else []
    if arguments.query is not None:
        try:
            program = await asyncio.to_thread(
                compile_program, arguments.query, arguments.rules or "", library
            )
        except BridgeError as error:
            error.body.message = " ".join([error.body.message, *notes])
            raise
        notes += dict.fromkeys(why for _, why in impossible_texts(program.rules))
        return success(await _find(call, program, arguments, notes))
    if arguments.rules:
        meant = arguments.model_dump(by_alias=True, exclude_unset=True) | {"query": "<query>"}
        message = f"Add a query that uses these rules. {correction_of(QueryFactsArguments, meant)}"
        raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, message)
    predicates = [
        *(" # ".join(filter(None, (one.signature, one.remark))) for one in PREDICATES.values()),
        *(f"{name}({', '.join(columns)})" for name, columns in TESTS.items()),
        *(f"{one[:100]} # the workspace's" for one in signatures_of(library)[:_MAX_LISTED_RULES]),
    ]
    note = {"note": notes[0]} if notes else {}
    return success({"predicates": predicates, "examples": EXAMPLES, **note})


def _library(settings: Settings) -> tuple[list[Rule], BridgeError | None]:
    """A fault in the workspace does not stop the queries that can do without it."""
    try:
        workspace = named_workspace(settings)
        return library_of(rule_sources(workspace) if workspace else []), None
    except BridgeError as fault:
        return [], fault


async def _find(
    call: Call, program: Program, arguments: QueryFactsArguments, first_notes: list[str]
) -> dict[str, Any]:
    browser = await choose_browser(call, arguments.browser_instance_id)
    runner = call.bridge.service(engine.Engine)
    wait_ends_at = time.monotonic() + (arguments.wait_ms or 0) / 1000
    tab_id, start, earlier, pause = arguments.tab_id, None, None, _FIRST_PAUSE_SECONDS
    while True:
        try:
            tab = await gather(browser, tab_id, program.predicates)
        except BridgeError as error:
            # Firefox shows a blank page on its way to another site.
            if error.body.code != ErrorCode.UNSUPPORTED_PAGE or time.monotonic() >= wait_ends_at:
                raise
            await asyncio.sleep(pause)
            continue
        tab_id = tab.page.tab_id
        # The window stays open while we wait, so that no event slips between two looks.
        if start is None and arguments.within_ms:
            start = tab.now - arguments.within_ms
        tab = replace(tab, start=start)
        facts = await asyncio.to_thread(facts_of, tab, program.predicates)
        if facts != earlier:
            earlier, matches = facts, await runner.run(program, facts, arguments.limit, _ROW_BYTES)
        notes = [*first_notes, *_gaps(tab, program)]
        if matches.count or not arguments.wait_ms:
            break
        if tab.asked_person:
            notes.append("Did not wait, as each look might ask the person again. Call again.")
            break
        left = min(wait_ends_at - time.monotonic(), call.seconds_left() - engine.SECONDS)
        if left <= 0:
            notes.append("Nothing matched while waiting.")
            break
        await asyncio.sleep(min(pause, left))
        pause = min(pause * 1.5, _MAX_PAUSE_SECONDS)

    data = {"tabId": tab_id, "url": _clip(tab.page.url, _URL_BYTES), "rows": matches.rows}
    note = _clip(" ".join(notes), _NOTE_BYTES)
    extras = {"omitted": matches.count - len(matches.rows), "note": note}
    return {**data, "untrusted": True, **{name: value for name, value in extras.items() if value}}


def _clip(text: str, max_bytes: int) -> str:
    start = text.encode()[:max_bytes].decode(errors="ignore")
    return text if start == text else f"{start}…"


def _gaps(tab: TabSnapshot, program: Program) -> list[str]:
    """Why a row may be missing."""
    gaps = []
    if not program.predicates.isdisjoint(EVENT_PREDICATES):
        if tab.time(tab.now) < _NEW_WATCH_MS and not tab.seen.actions and not tab.seen.requests:
            gaps.append("Nothing was seen before this call: act in the tab, then ask again.")
        gaps += tab.seen.limits
    if tab.page.omitted_controls:
        gaps.append(f"The last {tab.page.omitted_controls} controls of the page were left out.")
    missing = (PREDICATES[name].missing(tab) for name in sorted(program.predicates))
    return [*gaps, *dict.fromkeys(filter(None, missing))]
