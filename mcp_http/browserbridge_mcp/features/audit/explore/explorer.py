"""Runs the plan. It takes what the page offers now, and goes back to a state only when it must."""

import asyncio
from contextlib import suppress

from browserbridge_mcp.core.browser import Browser
from browserbridge_mcp.features.audit.explore.agenda import LOAD, Agenda, Bounds
from browserbridge_mcp.features.audit.explore.gestures import steps_for
from browserbridge_mcp.features.audit.explore.page_state import (
    is_altered,
    is_spoiled,
    why_not_discovered,
)
from browserbridge_mcp.features.audit.explore.plan import add_gap, extend_plan, find_on
from browserbridge_mcp.features.audit.explore.sandbox import OutOfTime, SandboxTab, Save
from browserbridge_mcp.features.audit.explore.steps import StepWriter
from browserbridge_mcp.features.audit.record import Audit, PlannedAction, RunningStep, StepRecord
from browserbridge_mcp.relay.answers import raise_failure
from browserbridge_shared.errors import BridgeError, ErrorBody, ErrorCode
from browserbridge_shared.page_messages import Answer
from browserbridge_shared.survey import PageAction, Survey

MAX_RECORD_BYTES = 2_000_000
_STEP_SECONDS = 1.5
# For a control to become usable: in a page that earlier steps have used, and in one just restored.
_BRIEF_WAIT_MS = 200
_FULL_WAIT_MS = 1000
_OUT_OF_REACH = (ErrorCode.STALE_REF, ErrorCode.TARGET_NOT_FOUND, ErrorCode.TARGET_OBSCURED)
_CUT_SHORT = (ErrorCode.ABORTED, ErrorCode.OUTCOME_UNKNOWN)
_PAGE_STUCK = (
    ErrorCode.TIMEOUT, ErrorCode.DIALOG_OPEN, ErrorCode.UNSUPPORTED_PAGE, ErrorCode.PAGE_CHANGED,
    ErrorCode.NAVIGATION_FAILED,
)  # fmt: skip
_ENDS_THE_CALL = (
    ErrorCode.STOPPED_BY_USER, ErrorCode.INTERRUPTED_BY_USER, ErrorCode.APPROVAL_DENIED,
    ErrorCode.PERMISSION_DENIED, ErrorCode.TAB_NOT_FOUND, ErrorCode.BROWSER_BUSY,
    ErrorCode.RATE_LIMITED, ErrorCode.INVALID_MESSAGE,
)  # fmt: skip


async def execute(browser: Browser, audit: Audit, bounds: Bounds, save: Save) -> None:
    """Goes on where the last call ended. `audit.finished` says whether another is needed."""
    agenda = Agenda(audit, bounds)
    tab = SandboxTab(browser, audit, bounds, save)
    audit.finished = False
    try:
        with suppress(OutOfTime):
            await _Explorer(audit, bounds, agenda, tab, save).run()
    finally:
        agenda.sum_up()
        # These two also follow a call that was cancelled.
        ending = asyncio.create_task(_end(tab, audit, save))
        browser.call.bridge.finish_in_background(ending)
        await asyncio.shield(ending)


async def _end(tab: SandboxTab, audit: Audit, save: Save) -> None:
    await asyncio.gather(tab.close(), save(audit))


class _Explorer:
    def __init__(
        self, audit: Audit, bounds: Bounds, agenda: Agenda, tab: SandboxTab, save: Save
    ) -> None:
        self._audit = audit
        self._bounds = bounds
        self._agenda = agenda
        self._tab = tab
        self._save = save
        self._writer = StepWriter(audit)
        # None while the page needs a load.
        self._page: Survey | None = None
        # The actions since that load, and the last one that only its own sequels may follow.
        self._trail: list[str] = []
        self._altered_by: str | None = None

    async def run(self) -> None:
        if self._audit.running:
            await self._resume(self._audit.running)
        if not self._agenda.is_done(LOAD):
            await self._load()
        while due := self._agenda.due():
            if len(self._audit.model_dump_json(exclude_defaults=True)) > MAX_RECORD_BYTES:
                add_gap(self._audit, "The record is full. Audit the rest under a new id.")
                break
            await self._explore(min(due, key=self._rank))
            await self._save(self._audit)
        self._audit.finished = True

    def _rank(self, action: PlannedAction) -> tuple[object, ...]:
        """First what needs no reload: what a dialog or a menu holds, and last what leaves."""
        path = self._agenda.path_to(action)
        start = self._start_in(path)
        replays = len(path) + 10 if start is None else len(path) - 1 - start
        control = self._find(action)
        if action.href or (control and control.role == "tab"):
            return (start is None, True, replays, not control or control.role != "tab", len(path))
        return (start is None, False, replays, -len(path), not (control and control.fields))

    def _find(self, action: PlannedAction) -> PageAction | None:
        return find_on(self._page, action) if self._page else None

    def _start_in(self, path: list[PlannedAction]) -> int | None:
        """The last action of the path that the page offers now."""
        ids = [action.id for action in path]
        if self._altered_by and self._altered_by not in ids:
            return None
        first = ids.index(self._altered_by) + 1 if self._altered_by else 0
        return next((at for at in reversed(range(first, len(path))) if self._find(path[at])), None)

    async def _explore(self, action: PlannedAction) -> None:
        path = self._agenda.path_to(action)
        is_used = bool(self._trail) and self._start_in(path) is not None
        if is_used and await self._follow(path, is_last_try=False):
            return
        if self._trail or self._page is None:
            await self._load()
        if not await self._follow(path, is_last_try=True):
            reason = "Its control was not there after a new load, or only a write leads to it."
            self._agenda.give_up(action, reason)

    async def _follow(self, path: list[PlannedAction], is_last_try: bool) -> bool:
        """Replays the way to the last action, and runs that. Gives whether it has its step."""
        start = self._start_in(path)
        if start is None:
            return False
        for action in path[start:-1]:
            earlier = self._agenda.step_of(action.id)
            # It was tried with less allowed, or has done what must not be done twice.
            is_unsafe = not earlier or earlier.wrote or not self._agenda.is_done(action.id)
            if (self._bounds.allow_writes and is_unsafe) or not self._find(action):
                return False
            step = await self._perform(action, _FULL_WAIT_MS, is_replay=True)
            if earlier:
                earlier.wrote |= step.wrote
        if not self._find(path[-1]):
            return False
        step = await self._perform(path[-1], _FULL_WAIT_MS if is_last_try else _BRIEF_WAIT_MS)
        if step.outcome in _OUT_OF_REACH and not is_last_try and not step.wrote:
            return False
        self._agenda.record(step)
        return True

    async def _perform(
        self, action: PlannedAction, timeout_ms: int, is_replay: bool = False
    ) -> StepRecord:
        before, control = self._page, self._find(action)
        assert before and control
        fields = [at for at in control.fields if not self._agenda.is_named_to_skip(at.name)]
        while True:
            self._check_time()
            steps = steps_for(control, fields, not self._bounds.allow_writes, timeout_ms)
            answer = await self._tab.run(steps, None if is_replay else action.id, before.url)
            failed = answer.error.step if answer.error else None
            if failed is None or failed >= len(fields) or _ends_the_call(answer.error):
                break
            # The form may well go without a field that took no value.
            fields = fields[failed + 1 :]
        step, page = await self._conclude(answer)
        self._trail.append(action.id)
        if page is None:
            return step
        if is_spoiled(before, page, self._bounds.allow_navigation):
            if {at.key for at in page.actions} - {at.key for at in self._audit.plan}:
                why = "it left the page, or may have signed out"
                add_gap(self._audit, f"What {action.id} revealed was not run: {why}.")
            return step
        self._page = page
        if is_altered(before, page, step):
            self._altered_by = action.id
        extend_plan(self._audit, page, action.id, before)
        return step

    async def _load(self) -> None:
        self._check_time()
        is_first = not self._agenda.is_done(LOAD)
        await self._take_load(await self._tab.load(LOAD if is_first else None), is_first)

    async def _take_load(self, answer: Answer, is_first: bool) -> None:
        self._trail, self._altered_by = [], None
        if answer.error and answer.error.code != ErrorCode.APPROVAL_DENIED:
            self._audit.running = None
            raise_failure(answer)
        step, page = await self._conclude(answer)
        if page is None:
            raise BridgeError(ErrorCode.TIMEOUT, "In the audit's tab, the page does not answer.")
        if why := why_not_discovered(self._audit, page, is_first):
            raise self._another_page(why, step)
        self._page = page
        extend_plan(self._audit, page)
        if is_first:
            self._agenda.record(step)
            await self._save(self._audit)

    def _another_page(self, why: str, load: StepRecord) -> BridgeError:
        message = f"In the audit's own tab, the page is not the one that was discovered: {why}."
        if any(step.wrote for step in self._audit.steps):
            message += " An allowed write may have signed the browser out."
        elif held := [request for request in load.requests if request.held]:
            message += f" It may need {held[0].method} {held[0].url}, which a dry run holds."
        else:
            message += " Its login or its state may live only in the memory of the first tab."
        add_gap(self._audit, message)
        return BridgeError(ErrorCode.PAGE_CHANGED, message)

    async def _conclude(self, answer: Answer) -> tuple[StepRecord, Survey | None]:
        """The step of the batch that was running, and the page after it, if that answers."""
        running, error = self._audit.running, answer.error
        assert running
        self._page = None
        step = self._new_step(running, error)
        try:
            if error and _ends_the_call(error):
                raise BridgeError.from_body(error)
            page = await self._survey()
        except BridgeError:
            was_denied = step.outcome == ErrorCode.APPROVAL_DENIED
            step.wrote |= "writes" in running.allowed and _may_have_run(answer)
            if running.action_id not in (None, LOAD) and (step.wrote or was_denied):
                self._agenda.record(step)
                add_gap(self._audit, f"{step.action_id}: its requests were not seen.")
            self._audit.running = None
            raise
        if page:
            self._writer.fill(step, page)
        else:
            step.wrote = "writes" in running.allowed
            add_gap(self._audit, f"{step.action_id}: the page gave no evidence after it.")
        self._audit.running = None
        return step, page

    async def _survey(self) -> Survey | None:
        try:
            return await self._tab.survey()
        except BridgeError as error:
            if error.body.code not in _PAGE_STUCK:
                raise
            add_gap(self._audit, f"The page could not be read after a step ({error.body.code}).")
        await self._tab.close()
        self._writer = StepWriter(self._audit)
        return None

    def _new_step(self, running: RunningStep, error: ErrorBody | None) -> StepRecord:
        action_id = running.action_id or LOAD
        return StepRecord(
            action_id=action_id,
            what="load the page" if action_id == LOAD else self._agenda.action(action_id).what,
            url=running.url,
            outcome=error.code if error else "ok",
            reason=error.message if error else None,
            allowed=running.allowed,
            wrote="writes" in running.allowed and error is not None and error.code in _CUT_SHORT,
        )

    async def _resume(self, running: RunningStep) -> None:
        """The last call ended before it knew what came of this batch."""
        answer = await self._tab.resume(running)
        code = answer.error.code if answer.error and answer.error.step is None else None
        if code == ErrorCode.STOPPED_BY_USER:
            raise_failure(answer)
        if code == ErrorCode.RUN_NOT_FOUND:
            message = "The call ended while it ran. It is not repeated."
            answer.error = ErrorBody(code=ErrorCode.OUTCOME_UNKNOWN, message=message, step=0)
        is_usable = running.allowed == self._bounds.allowed and not answer.error
        try:
            if running.action_id == LOAD and is_usable:
                return await self._take_load(answer, is_first=True)
            step, page = await self._conclude(answer)
        except BridgeError as error:
            if error.body.code != ErrorCode.TAB_NOT_FOUND:
                raise
            return await self._tab.close()
        if running.action_id not in (None, LOAD) and (step.wrote or step.outcome not in _CUT_SHORT):
            self._agenda.record(step)
        if page and is_usable and not any(at.kind == "removal" for at in page.stopped):
            self._page, self._trail = page, [step.action_id]
            if running.action_id:
                extend_plan(self._audit, page, running.action_id)
        else:
            await self._tab.close()
            self._writer = StepWriter(self._audit)

    def _check_time(self) -> None:
        if self._tab.seconds_left() < _STEP_SECONDS:
            raise OutOfTime


def _ends_the_call(error: ErrorBody | None) -> bool:
    return error is not None and error.code in _ENDS_THE_CALL


def _may_have_run(answer: Answer) -> bool:
    error = answer.error
    if error is None:
        return True
    return error.step is not None and (bool(answer.data) or error.code == ErrorCode.STOPPED_BY_USER)
