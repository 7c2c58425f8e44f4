"""Runs the plan. It takes what the page offers now, and goes back to a state only when it must."""

import asyncio
from contextlib import suppress

from browserbridge_mcp.core.browser import Browser
from browserbridge_mcp.features.audit.explore.agenda import LOAD, Agenda, Bounds
from browserbridge_mcp.features.audit.explore.forms import Form, is_unfinished
from browserbridge_mcp.features.audit.explore.gestures import steps_for
from browserbridge_mcp.features.audit.explore.outcomes import (
    CUT_SHORT,
    OUT_OF_REACH,
    PAGE_STUCK,
    REFUSALS,
    ends_the_call,
    may_have_run,
    new_step,
)
from browserbridge_mcp.features.audit.explore.page_state import (
    another_page,
    is_altered,
    is_spoiled,
    may_be_drawing,
    why_not_discovered,
)
from browserbridge_mcp.features.audit.explore.plan import (
    LINKS,
    add_gap,
    extend_plan,
    find_on,
    name_of,
)
from browserbridge_mcp.features.audit.explore.sandbox import OutOfTime, SandboxTab, Save
from browserbridge_mcp.features.audit.explore.steps import StepWriter
from browserbridge_mcp.features.audit.record import Audit, PlannedAction, RunningStep, StepRecord
from browserbridge_mcp.relay.answers import raise_failure
from browserbridge_shared.errors import BridgeError, ErrorBody, ErrorCode
from browserbridge_shared.page_messages import Answer
from browserbridge_shared.steps import Step
from browserbridge_shared.survey import PageAction, Survey

MAX_RECORD_BYTES = 2_000_000
_STEP_SECONDS = 1.5
_OVERTIME_SECONDS = 3
# For a control to become usable: in a page that earlier steps have used, and in one just restored.
_BRIEF_WAIT_MS = 200
_FULL_WAIT_MS = 1000
_DRAWING_MS = 2000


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
        # A form that the last call left half done.
        self._resumed: PlannedAction | None = None

    async def run(self) -> None:
        if self._audit.running:
            await self._resume(self._audit.running)
        if not self._agenda.is_done(LOAD):
            await self._load()
        while due := self._agenda.due():
            if len(self._audit.model_dump_json(exclude_defaults=True)) > MAX_RECORD_BYTES:
                add_gap(self._audit, "The record is full. Audit the rest under a new id.")
                break
            first, self._resumed = self._resumed, None
            await self._explore(first if first and first in due else min(due, key=self._rank))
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
        # A dialog's last button usually sends it, and the others close it.
        sends = control is not None and bool(control.fields or control.submits)
        order = -int(action.id[1:]) if sends and action.after else 0
        is_vague = control is not None and control.role == "clickable"
        return (start is None, False, replays, is_vague, -len(path), not sends, order)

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
            # The same way would be gone again for each of the others.
            for other in self._agenda.due():
                if other.after == action.after and not self._find(other):
                    self._agenda.give_up(other, reason)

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
        if step.outcome in OUT_OF_REACH and not is_last_try and not step.wrote:
            return False
        self._agenda.record(step)
        return True

    async def _perform(
        self, action: PlannedAction, timeout_ms: int, is_replay: bool = False
    ) -> StepRecord:
        before = self._page
        assert before
        form = Form(action, before, self._agenda.is_named_to_skip, not self._bounds.allow_writes)
        self._check_time()
        step, page = await self._attempt(form, timeout_ms, is_replay, before.url)
        while page and not self._writer.has_sent and form.revise(page, step):
            step, page = await self._attempt(form, timeout_ms, is_replay, before.url, step)
        step.unsent = form.is_stuck and not self._writer.has_sent
        if page and action.region == LINKS and may_be_drawing(before, page, step):
            pause = [Step(action="wait", timeout_ms=_DRAWING_MS)]
            answer = await self._tab.run(pause, None if is_replay else action.id, before.url)
            step, page = await self._conclude(answer, step)
        self._trail.append(action.id)
        if page is None:
            return step
        if is_spoiled(before, page, self._bounds.allow_navigation):
            if {at.key for at in page.actions} - {at.key for at in self._audit.plan}:
                why = "it left the page, or may have signed out"
                add_gap(self._audit, f"What {name_of(action)} revealed was not run: {why}.")
            return step
        self._page = page
        if is_altered(before, page, step):
            self._altered_by = action.id
        if not is_replay:
            extend_plan(self._audit, page, action.id, before)
        return step

    async def _attempt(
        self, form: Form, timeout_ms: int, is_replay: bool, url: str, last: StepRecord | None = None
    ) -> tuple[StepRecord, Survey | None]:
        fields = form.fields
        while True:
            # A batch that outlasts the call keeps the tab, and so the form as far as it has come.
            self._check_time(-_OVERTIME_SECONDS)
            steps = steps_for(form.control, fields, not self._bounds.allow_writes, timeout_ms)
            answer = await self._tab.run(steps, None if is_replay else form.action.id, url)
            failed = answer.error.step if answer.error else None
            if failed is None or failed >= len(fields) or ends_the_call(answer.error):
                return await self._conclude(answer, last)
            # The form may well go without a field that took no value.
            fields = fields[failed + 1 :]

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
            raise another_page(self._audit, why, step)
        self._page = page
        extend_plan(self._audit, page)
        if is_first:
            self._agenda.record(step)
            await self._save(self._audit)

    async def _conclude(
        self, answer: Answer, last: StepRecord | None = None
    ) -> tuple[StepRecord, Survey | None]:
        """The step of the batch that was running, and the page after it, if that answers."""
        running, error = self._audit.running, answer.error
        assert running
        self._page = None
        step = new_step(self._agenda, running, error)
        if last:
            step.requests, step.errors, step.stopped = last.requests, last.errors, last.stopped
            step.wrote |= last.wrote
        try:
            if error and ends_the_call(error):
                raise BridgeError.from_body(error)
            page = await self._survey()
        except BridgeError:
            was_denied = step.outcome == ErrorCode.APPROVAL_DENIED
            step.wrote |= "writes" in running.allowed and may_have_run(answer)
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
            if error.body.code not in PAGE_STUCK:
                raise
            add_gap(self._audit, f"The page could not be read after a step ({error.body.code}).")
        await self._tab.close()
        self._writer = StepWriter(self._audit)
        return None

    async def _resume(self, running: RunningStep) -> None:
        """The last call ended before it knew what came of this batch."""
        answer = await self._tab.resume(running)
        code = answer.error.code if answer.error and answer.error.step is None else None
        if code == ErrorCode.STOPPED_BY_USER:
            raise_failure(answer)
        if code == ErrorCode.RUN_NOT_FOUND:
            message = "The call ended while it ran. It is not repeated."
            answer.error = ErrorBody(code=ErrorCode.OUTCOME_UNKNOWN, message=message, step=0)
        # A form that the page has turned down is as good a start as any.
        is_whole = not answer.error or answer.error.code in REFUSALS
        is_usable = running.allowed == self._bounds.allowed and is_whole
        try:
            if running.action_id == LOAD and is_usable:
                return await self._take_load(answer, is_first=True)
            step, page = await self._conclude(answer)
        except BridgeError as error:
            if error.body.code != ErrorCode.TAB_NOT_FOUND:
                raise
            return await self._tab.close()
        action = self._agenda.action(step.action_id) if step.action_id != LOAD else None
        may_go_on = page and is_usable and not any(at.kind == "removal" for at in page.stopped)
        if page and may_go_on:
            self._page, self._trail = page, [step.action_id]
            control = self._find(action) if action else None
            if control and is_unfinished(control) and not (self._writer.has_sent or step.wrote):
                self._resumed = action
                return None
        if action and (step.wrote or step.outcome not in CUT_SHORT):
            self._agenda.record(step)
        if page and may_go_on:
            if running.action_id:
                extend_plan(self._audit, page, running.action_id)
        else:
            await self._tab.close()
            self._writer = StepWriter(self._audit)

    def _check_time(self, needed: float = _STEP_SECONDS) -> None:
        if self._tab.seconds_left() < needed:
            raise OutOfTime
