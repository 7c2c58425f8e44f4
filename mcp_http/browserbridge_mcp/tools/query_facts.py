"""`query_facts`: asks the browser for a tab's facts, and runs the query on them here."""

import asyncio
import time
from typing import Any

from pydantic import Field

from browserbridge_mcp.core.arguments import PageArguments, correction_of
from browserbridge_mcp.core.browser import choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.results import Result, success
from browserbridge_mcp.features.facts import engine
from browserbridge_mcp.features.facts.compiler import TESTS, Program, compile_program
from browserbridge_mcp.features.facts.predicates import (
    CONTROL_PREDICATES,
    PREDICATES,
    TabSnapshot,
    facts_of,
)
from browserbridge_mcp.relay.answers import data_as
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.facts import PageFacts
from browserbridge_shared.page_messages import ANSWER_TYPES, Answer, GetFacts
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


class QueryFactsArguments(PageArguments):
    query: Phrase | None = None
    rules: Value | None = None
    within_ms: int | None = Field(default=None, ge=1)
    wait_ms: int | None = Field(default=None, ge=0, le=40_000)
    limit: int = Field(default=50, ge=1, le=1000)


async def query_facts(call: Call, arguments: QueryFactsArguments) -> Result:
    if arguments.query is not None:
        program = await asyncio.to_thread(compile_program, arguments.query, arguments.rules or "")
        return success(await _find(call, program, arguments))
    if arguments.rules:
        meant = arguments.model_dump(by_alias=True, exclude_unset=True) | {"query": "<query>"}
        message = f"Add a query that uses these rules. {correction_of(QueryFactsArguments, meant)}"
        raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, message)
    predicates = [
        *(" # ".join(filter(None, (one.signature, one.remark))) for one in PREDICATES.values()),
        *(f"{name}({', '.join(columns)})" for name, columns in TESTS.items()),
    ]
    return success({"predicates": predicates, "examples": EXAMPLES})


async def _find(call: Call, program: Program, arguments: QueryFactsArguments) -> dict[str, Any]:
    browser = await choose_browser(call, arguments.browser_instance_id)
    runner = call.bridge.service(engine.Engine)
    wait_ends_at = time.monotonic() + (arguments.wait_ms or 0) / 1000
    reads_controls = not program.predicates.isdisjoint(CONTROL_PREDICATES)
    tab_id, start, earlier, pause = arguments.tab_id, None, None, _FIRST_PAUSE_SECONDS
    while True:
        answer = await browser.ask(GetFacts(tab_id=tab_id, controls=reads_controls))
        if _is_between_pages(answer) and time.monotonic() < wait_ends_at:
            await asyncio.sleep(pause)
            continue
        page = data_as(PageFacts, answer)
        tab_id, now = page.tab_id, answer.now or int(time.time() * 1000)
        # The window stays open while we wait, so that no event slips between two looks.
        if start is None and arguments.within_ms:
            start = now - arguments.within_ms
        tab = TabSnapshot(page, now, start)
        facts = await asyncio.to_thread(facts_of, tab, program.predicates)
        if facts != earlier:
            earlier, matches = facts, await runner.run(program, facts, arguments.limit, _ROW_BYTES)
        notes = _gaps(tab, program)
        if matches.count or not arguments.wait_ms:
            break
        if answer.type != ANSWER_TYPES[GetFacts]:
            notes.append("Did not wait, as each look might ask the person again. Call again.")
            break
        left = min(wait_ends_at - time.monotonic(), call.seconds_left() - engine.SECONDS)
        if left <= 0:
            notes.append("Nothing matched while waiting.")
            break
        await asyncio.sleep(min(pause, left))
        pause = min(pause * 1.5, _MAX_PAUSE_SECONDS)

    data = {"tabId": tab_id, "url": _clip(page.url, _URL_BYTES), "rows": matches.rows}
    note = _clip(" ".join(notes), _NOTE_BYTES)
    extras = {"omitted": matches.count - len(matches.rows), "note": note}
    return {**data, "untrusted": True, **{name: value for name, value in extras.items() if value}}


def _is_between_pages(answer: Answer) -> bool:
    """Firefox shows a blank page on its way to another site."""
    return answer.error is not None and answer.error.code == ErrorCode.UNSUPPORTED_PAGE


def _clip(text: str, max_bytes: int) -> str:
    start = text.encode()[:max_bytes].decode(errors="ignore")
    return text if start == text else f"{start}…"


def _gaps(tab: TabSnapshot, program: Program) -> list[str]:
    """Why a row may be missing."""
    gaps = []
    if program.predicates - CONTROL_PREDICATES.keys() - {"page", "now", "lower"}:
        if tab.time(tab.now) < _NEW_WATCH_MS and not tab.seen.actions and not tab.seen.requests:
            gaps.append("Nothing was seen before this call: act in the tab, then ask again.")
        gaps += tab.seen.limits
    if tab.page.omitted_controls:
        gaps.append(f"The last {tab.page.omitted_controls} controls of the page were left out.")
    return gaps
