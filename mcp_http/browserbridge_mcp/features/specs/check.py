"""Evaluates specs on a live tab. All of them see the same facts."""

import asyncio
import time
from dataclasses import replace
from functools import partial

from browserbridge_mcp.core.browser import Browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.features.facts import engine
from browserbridge_mcp.features.facts.compiler import Program
from browserbridge_mcp.features.facts.gather import gather
from browserbridge_mcp.features.facts.library import library_of
from browserbridge_mcp.features.facts.literals import as_it_looks, source_as_it_looks
from browserbridge_mcp.features.facts.predicates import (
    COMPONENT_PREDICATES,
    EVENT_PREDICATES,
    Row,
    TabSnapshot,
    facts_of,
)
from browserbridge_mcp.features.specs import scope
from browserbridge_mcp.features.specs.gaps import gaps_of
from browserbridge_mcp.features.specs.landing import landing_of
from browserbridge_mcp.features.specs.request_gaps import is_under_way
from browserbridge_mcp.features.specs.spec import Spec, SpecReport, SpecResult, SpecSet
from browserbridge_mcp.features.specs.window import windowed
from browserbridge_mcp.features.specs.wording import described_refs
from browserbridge_shared.errors import BridgeError

SETTLE_SECONDS: float = 5

_PAUSE_SECONDS = 0.25
_MAX_ROWS = 10
_ROW_BYTES = 3000


async def check(
    browser: Browser, tab_id: int | None, specs: SpecSet, flow_start: int | None = None
) -> SpecReport:
    """`flow_start` is on the browser's clock. Raises if the tab cannot be read at all."""
    programs = await asyncio.to_thread(_programs, specs)
    predicates = {name for program in programs for name in program.predicates}
    predicates.update(*(scope.predicates_for(spec.governs) for spec in specs.specs))
    tab = await _settled(browser, tab_id, predicates)
    # The engine's queue is short, and other calls use it too.
    turns = asyncio.Semaphore(engine.MAX_RUNNING)

    async def in_turn(spec: Spec, program: Program) -> SpecResult:
        async with turns:
            return await evaluate(browser.call, spec, program, tab, flow_start)

    results = await asyncio.gather(*map(in_turn, specs.specs, programs))
    note = "Frames of sites without a grant were left out." if tab.page.ungranted_frames else ""
    return SpecReport(tab_id=tab.page.tab_id, url=tab.page.url[:200], results=results, note=note)


def _programs(specs: SpecSet) -> list[Program]:
    library = library_of(specs.rules)
    return [spec.program(library) for spec in specs.specs]


async def _settled(browser: Browser, tab_id: int | None, predicates: set[str]) -> TabSnapshot:
    """Gives work that is under way a moment to end. What is left of it counts as a gap."""
    give_up_at = time.monotonic() + SETTLE_SECONDS
    minds_requests = not predicates.isdisjoint(EVENT_PREDICATES)
    while True:
        tab = await gather(browser, tab_id, predicates, assets=minds_requests, rested=True)
        is_busy = tab.seen.pending or (minds_requests and any(map(is_under_way, tab.requests)))
        if not is_busy or tab.asked_person or time.monotonic() > give_up_at:
            return tab
        tab_id = tab.page.tab_id
        await asyncio.sleep(_PAUSE_SECONDS)


async def evaluate(
    call: Call, spec: Spec, program: Program, tab: TabSnapshot, flow_start: int | None
) -> SpecResult:
    not_checked = partial(SpecResult, name=spec.name, status="not_checked")
    governs, landing = spec.governs, landing_of(tab)
    if landing.diverted and not scope.other_route(governs, landing.asked):
        return not_checked(detail=landing.diverted)
    if why := scope.other_route(governs, tab.page.url):
        return not_checked(detail=why, is_elsewhere=True)
    absent, note = scope.absence(governs, tab), ""
    # The component then only tells agents when to read the spec.
    needs_it = program.predicates & COMPONENT_PREDICATES.keys()
    if absent and absent.is_renamed and not needs_it and (governs.route or governs.controls):
        note, absent = absent.text, None
    # With a route, this is the right page, and the absence may be the very regression.
    if absent and not governs.route:
        return not_checked(detail=absent.text, is_elsewhere=absent.is_certain)
    if call.seconds_left() < engine.SECONDS:
        return not_checked(detail="The call ran out of time. Check fewer specs at once.")
    window = windowed(tab, governs.route, flow_start)
    if window is None and not program.predicates.isdisjoint(EVENT_PREDICATES):
        return not_checked(detail="The recording no longer tells when the tab came to this route.")

    gaps = await asyncio.to_thread(gaps_of, program, window or tab)
    facts = await asyncio.to_thread(_facts, gaps.tab, program)
    program = replace(program, source=source_as_it_looks(program.source))
    try:
        found = await call.bridge.service(engine.Engine).run(program, facts, _MAX_ROWS, _ROW_BYTES)
    except BridgeError as error:
        return not_checked(detail=f"{spec.query.file}:{spec.query.line}: {error.body.message}")

    if doubt := gaps.adds_rows if found.count else gaps.hides_rows:
        return not_checked(detail=doubt)
    if bool(found.count) != (spec.expect == "something"):
        return _violation(spec, found, tab, absent.text if absent else note)
    if absent:
        return not_checked(detail=absent.text)
    # The verdict may not depend on them, but facts that were never gathered pass no spec.
    if not found.count and (doubt := gaps.adds_rows or landing.refused):
        return not_checked(detail=doubt)
    return SpecResult(name=spec.name, status="passed", detail=note)


def _facts(tab: TabSnapshot, program: Program) -> dict[str, list[Row]]:
    return {
        name: [[as_it_looks(one) if isinstance(one, str) else one for one in row] for row in rows]
        for name, rows in facts_of(tab, program.predicates).items()
    }


def _violation(spec: Spec, found: engine.Matches, tab: TabSnapshot, note: str) -> SpecResult:
    amount = f"{found.count} row{'' if found.count == 1 else 's'}" if found.count else "none"
    detail = f"Its query must find {spec.expect}, and found {amount}."
    return SpecResult(
        name=spec.name,
        status="violated",
        detail=f"{detail} {note}".strip(),
        rows=found.rows,
        refs=described_refs(found.rows, tab),
        omitted=found.count - len(found.rows),
    )
