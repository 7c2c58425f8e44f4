"""Sends a task's calls to its one browser, waits for each, and lists it as a step."""

import asyncio
from typing import Any

from browserbridge_mcp.auth.identity import Identity
from browserbridge_mcp.auth.rate_limit import RateLimit
from browserbridge_mcp.core.bridge import Bridge
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.dispatch import call_tool
from browserbridge_mcp.core.results import Json
from browserbridge_mcp.core.tool import Tool
from browserbridge_mcp.features.delegation.report import State
from browserbridge_mcp.features.delegation.step_summary import describe_call, describe_outcome
from browserbridge_mcp.features.delegation.task import Task
from browserbridge_mcp.relay.answers import UNFINISHED_CODES
from browserbridge_shared.errors import BridgeError, ErrorCode

# After each, a call that did not reach the browser is sent again.
RETRY_SECONDS: tuple[float, ...] = (1, 2, 4, 8)
# The browser holds each poll. This only keeps one that does not from being flooded.
_POLL_PAUSE_SECONDS = 0.05

_NOT_REACHED = (ErrorCode.CONNECTION_FAILED, ErrorCode.BROWSER_UNAVAILABLE, ErrorCode.BROWSER_BUSY)
_REFUSED = (ErrorCode.STOPPED_BY_USER, ErrorCode.APPROVAL_DENIED, ErrorCode.ABORTED)
# These errors end the task, so that the model cannot work around them.
_FINAL = (*_NOT_REACHED, *_REFUSED, ErrorCode.INTERNAL_ERROR, ErrorCode.STORE_UNAVAILABLE)


class ToolClient:
    """A task's only access to a browser, through the same dispatch and rate limit as any agent."""

    def __init__(self, bridge: Bridge, table: dict[str, Tool], rate: RateLimit) -> None:
        self.table = table
        self._bridge = bridge
        self._rate = rate

    async def call(self, agent: Identity, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        # A task that is over its rate must still be able to stop.
        if name != "abort_run":
            try:
                self._rate.count(agent.id)
            except BridgeError as refusal:
                return refusal.to_result()
        call = Call(self._bridge, agent)
        call.waits_for_runs = False
        return (await call_tool(self.table, call, name, arguments)).body


class BrowserSession:
    def __init__(self, task: Task, tools: ToolClient, browser_id: str, tab_id: int | None) -> None:
        """With `tab_id`, the task keeps to that tab and to those that it opens."""
        self.table = tools.table
        self._task = task
        self._tools = tools
        self._browser = {"browserInstanceId": browser_id}
        self._tab_id = tab_id
        self._own_tabs = None if tab_id is None else [tab_id]

    @property
    def is_tab_restricted(self) -> bool:
        return self._own_tabs is not None

    async def call(self, name: str, arguments: Json) -> Json:
        """The tool's result. Raises what ends the task."""
        report, line = self._task.report, describe_call(name, arguments)
        if refusal := self._out_of_bounds(arguments):
            result = BridgeError(ErrorCode.INVALID_TOOL_INPUT, refusal).to_result()
        else:
            report.doing = line
            try:
                result = await self._send(name, self._with_target(name, arguments))
                if _code_of(result) in UNFINISHED_CODES:
                    result = await self._wait_for_run(result["error"], acts=name == "act")
            finally:
                report.doing, report.run = "", {}
        report.steps.append(f"{line} → {describe_outcome(result)}")
        self._follow_tabs(result.get("data", {}))
        if _code_of(result) == ErrorCode.OUTCOME_UNKNOWN:
            raise _unknown(result["error"].get("runId"))
        if _code_of(result) in _FINAL:
            raise BridgeError(result["error"]["code"], result["error"]["message"])
        return result

    def _out_of_bounds(self, arguments: Json) -> str | None:
        if arguments.get("browserInstanceId") not in (None, *self._browser.values()):
            return "This task keeps to one browser. Leave out browserInstanceId."
        if self._own_tabs and arguments.get("tabId") not in (None, *self._own_tabs):
            return f"This task keeps to these tabs: {self._own_tabs}."
        return None

    def _with_target(self, name: str, arguments: Json) -> Json:
        targeted = {**arguments, **self._browser}
        # Otherwise the browser keeps the task's tab, and `navigate` spares one of the person's.
        if self.is_tab_restricted and name != "list_tabs" and targeted.get("tabId") is None:
            targeted["tabId"] = self._tab_id
        if name == "act" and not targeted.get("dryRun"):
            targeted["idempotencyKey"] = f"{self._task.id}-{len(self._task.report.steps)}"
        return targeted

    def _follow_tabs(self, data: Json) -> None:
        if not isinstance(data.get("tabId"), int):
            return
        self._tab_id = data["tabId"]
        if self._own_tabs is not None:
            opened = [tab["tabId"] for tab in data.get("effects", {}).get("openedTabs", [])]
            self._own_tabs = list(dict.fromkeys([*self._own_tabs, data["tabId"], *opened]))

    async def _send(self, name: str, arguments: Json, state: State = State.RUNNING) -> Json:
        """Repeats only a call of which nothing ran."""
        pauses = list(RETRY_SECONDS)
        while True:
            await self._task.checkpoint(state)
            sending = self._tools.call(self._task.agent, name, arguments)
            # Only a poll may be dropped. Any other call may start a run, whose id we need.
            result = await (self._task.unless_ended(sending) if name == "get_run" else sending)
            error = result.get("error", {})
            if "step" in error:
                return result
            if _code_of(result) == ErrorCode.RATE_LIMITED and "retryAfterSeconds" in error:
                pause = error["retryAfterSeconds"]
            elif _code_of(result) in _NOT_REACHED and pauses:
                pause = pauses.pop(0)
            else:
                return result
            await self._task.unless_ended(asyncio.sleep(pause))

    async def _wait_for_run(self, error: Json, acts: bool) -> Json:
        """Waits for a run in the browser. If the task ends first, so does that run."""
        run = self._task.report.run = {"runId": error.get("runId"), **self._browser}
        try:
            while True:
                is_asking = error["code"] == ErrorCode.APPROVAL_PENDING
                state = State.APPROVAL_PENDING if is_asking else State.RUNNING
                result = await self._send("get_run", run, state)
                if _code_of(result) not in UNFINISHED_CODES:
                    break
                error = result["error"]
                await asyncio.sleep(_POLL_PAUSE_SECONDS)
        except BridgeError as ending:
            outcome = await self._abort(run)
            self._task.report.steps.append(f"{self._task.report.doing} → {outcome}")
            if acts and outcome == ErrorCode.OUTCOME_UNKNOWN:
                raise _unknown(run["runId"]) from ending
            raise
        # A batch's own failure names its step. Any other says only that the poll failed.
        if acts and not (result["ok"] or "step" in result["error"] or _code_of(result) in _REFUSED):
            await self._abort(run)
            return _unknown(run["runId"]).to_result()
        return result

    async def _abort(self, run: Json) -> str:
        """Aborts a run, and describes how it ended."""
        result = await self._tools.call(self._task.agent, "abort_run", run)
        if not result["ok"]:
            return ErrorCode.OUTCOME_UNKNOWN
        state, step = result["data"].get("state"), result["data"].get("step")
        if state == "done":
            return describe_outcome(result)
        place = {} if step is None else {"step": step}
        return describe_outcome({"ok": False, "error": {"code": str(state), **place}})


def _code_of(result: Json) -> str | None:
    return None if result["ok"] else str(result["error"]["code"])


def _unknown(run_id: str | None) -> BridgeError:
    return BridgeError(
        ErrorCode.OUTCOME_UNKNOWN,
        "The task's last action was sent and may have run, but its outcome was lost. The task "
        "ended, so as not to do it twice. Observe the page to see what happened.",
        run_id=run_id,
    )
