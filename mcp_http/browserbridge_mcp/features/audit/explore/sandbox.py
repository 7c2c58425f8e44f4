"""The audit's own tab. The record names each batch first, so that a later call can ask."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from browserbridge_mcp.core.browser import Browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.features.audit.explore.agenda import Bounds
from browserbridge_mcp.features.audit.record import Audit, RunningStep
from browserbridge_mcp.relay.answers import data_as, unfinished_run
from browserbridge_mcp.relay.directory import BrowserChoice
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.page_messages import (
    DRY_RUN_RESTRICTION,
    SANDBOX_RESTRICTION,
    Answer,
    CloseSandbox,
    GetRun,
    PerformAction,
    SurveyPage,
)
from browserbridge_shared.run_ids import new_run_id
from browserbridge_shared.steps import Step
from browserbridge_shared.survey import Sandbox, Survey

Save = Callable[[Audit], Awaitable[None]]

# What a call keeps for the report.
REPORT_SECONDS = 12
# A large page on a busy machine needs longer than other reads.
SURVEY_MS = 10_000
_CLOSE_SECONDS = 4
_SEND_SECONDS = 1
# The result's view of the page is not read.
_RESULT_TOKENS = 300


class OutOfTime(Exception):
    pass


class SandboxTab:
    def __init__(self, browser: Browser, audit: Audit, bounds: Bounds, save: Save) -> None:
        self._browser = browser
        self._audit = audit
        self._bounds = bounds
        self._save = save
        self.id: int | None = None

    def seconds_left(self) -> float:
        return self._browser.call.seconds_left() - REPORT_SECONDS

    async def load(self, action_id: str | None) -> Answer:
        opening = Step(action="open_tab", url=self._audit.given_url or self._audit.url)
        step = opening if self.id is None else Step(action="reload")
        return await self.run([step], action_id, self._audit.url)

    async def run(self, steps: list[Step], action_id: str | None, url: str) -> Answer:
        """The caller clears `audit.running` once it has recorded the outcome."""
        audit, bounds, call = self._audit, self._bounds, self._browser.call
        is_dry = not bounds.allow_writes
        batch = PerformAction(
            steps=steps,
            tab_id=self.id,
            dry_run=is_dry or None,
            sandbox=Sandbox(source_tab_id=audit.tab_id, allow_navigation=bounds.allow_navigation),
            requires=[SANDBOX_RESTRICTION, *([DRY_RUN_RESTRICTION] if is_dry else [])],
            max_tokens=_RESULT_TOKENS,
        )
        run_id = new_run_id()
        audit.running = RunningStep(
            run_id=run_id, action_id=action_id, url=url, tab_id=self.id, allowed=bounds.allowed
        )
        if not is_dry:
            await self._save(audit)
        call.wanted_run_id = run_id
        try:
            return await self._in_time(self._browser.perform(batch), run_id)
        finally:
            call.wanted_run_id = None

    async def resume(self, running: RunningStep) -> Answer:
        self.id = running.tab_id
        return await self._in_time(self._browser.ask(GetRun(run_id=running.run_id)), running.run_id)

    async def _in_time(self, waiting: Awaitable[Answer], run_id: str) -> Answer:
        """A run that is not over stays in the record, and its tab stays open."""
        try:
            answer = await asyncio.wait_for(waiting, max(self.seconds_left(), _SEND_SECONDS))
        except TimeoutError:
            answer = await self._browser.send(GetRun(run_id=run_id, answer_ms=1))
        if answer.error and unfinished_run(answer):
            self.id = None
            if answer.error.code == ErrorCode.STILL_RUNNING:
                raise OutOfTime
            message = "The person has not decided yet. Call execute again to wait, and to go on."
            raise BridgeError.from_body(answer.error.model_copy(update={"message": message}))
        tab_id = (answer.data or {}).get("tabId")
        if isinstance(tab_id, int):
            self.id = tab_id
        return answer

    async def survey(self) -> Survey:
        if self.id is None:
            raise BridgeError(ErrorCode.TAB_NOT_FOUND, "The audit's tab is closed.")
        request = SurveyPage(tab_id=self.id, sandboxed=True, requires=[SANDBOX_RESTRICTION])
        return data_as(Survey, await self._browser.ask(request, SURVEY_MS))

    async def close(self) -> None:
        """If this fails, the browser closes the tab once it is idle."""
        tab_id, self.id = self.id, None
        if tab_id is None:
            return
        # The call itself may be cancelled, or out of time.
        call = Call(self._browser.call.bridge, self._browser.call.agent, _CLOSE_SECONDS)
        with suppress(BridgeError):
            await Browser(call, BrowserChoice(self._browser.id)).send(CloseSandbox(tab_id=tab_id))
