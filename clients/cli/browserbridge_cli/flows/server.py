"""The running MCP server's routes for flows and specs."""

import time
from collections.abc import Callable
from contextlib import suppress

from browserbridge import BrowserBridgeError
from browserbridge.exchange import Json
from browserbridge_cli.command_routes import CommandRoutes
from browserbridge_mcp.features.flows.spec_steps import SpecSteps
from browserbridge_mcp.features.specs.spec import SpecReport, SpecSet, unchecked
from browserbridge_shared.errors import Checkpoint, ErrorCode

_UNFINISHED = (ErrorCode.STILL_RUNNING, ErrorCode.APPROVAL_PENDING)
_TRANSIENT = (
    ErrorCode.CONNECTION_FAILED,
    ErrorCode.BROWSER_UNAVAILABLE,
    ErrorCode.BROWSER_BUSY,
    ErrorCode.RATE_LIMITED,
    ErrorCode.TIMEOUT,
)
# For a server or a relay to restart while the flow goes on in the browser.
_RETRY_SECONDS = 30


def explained(error: BrowserBridgeError) -> str:
    """With the remedy in a command's terms, since the message is written for an agent."""
    text = f"{error.code}: {error.message}"
    if error.code == ErrorCode.AMBIGUOUS_TAB:
        tabs = (f"--tab {tab['tabId']} for {tab.get('url')}" for tab in error.details["tabs"])
        return f"{error.code}: This token has several tabs. Pass {', or '.join(tabs)}"
    if error.code == ErrorCode.PERMISSION_DENIED:
        return f"{text} An unattended browser gets its grants with --allow ORIGIN=act."
    return text


class FlowServer(CommandRoutes):
    def trail(self, agent: str | None) -> Json:
        return self.post("flows/trail", {"agent": agent})

    def check(
        self, specs: SpecSet, tab_id: int | None, flow_start: int | None = None
    ) -> SpecReport:
        """Whatever keeps the server from checking them, none of the specs passes."""
        body = {"specs": specs.to_wire(), "tabId": tab_id, "flowStart": flow_start}
        try:
            return SpecReport.model_validate(self.post("flows/specs", body))
        except BrowserBridgeError as error:
            return unchecked(specs.specs, explained(error))

    def run(
        self,
        steps: list[Json],
        tab_id: int | None,
        on_progress: Callable[[BrowserBridgeError], None],
        spec_steps: SpecSteps,
    ) -> Json:
        """The `data` of the flow's batch. Raises its failure."""
        progress: BrowserBridgeError | None = None
        try:
            while True:
                try:
                    if progress is None:
                        return self.post(
                            "flows/start", {"steps": steps, "tabId": tab_id}, acts=True
                        )
                    return self._follow(progress, self._verdict(progress, spec_steps))
                except BrowserBridgeError as error:
                    if error.code not in _UNFINISHED:
                        raise
                    progress = error
                on_progress(progress)
        except KeyboardInterrupt:
            if progress is not None:
                with suppress(BrowserBridgeError):
                    self.post("flows/abort", {"runId": progress.run_id})
            raise

    def _verdict(self, progress: BrowserBridgeError, steps: SpecSteps) -> Json | None:
        """If the flow waits at a `check_specs` step."""
        if "checkpoint" not in progress.details:
            return None
        place, step = Checkpoint.model_validate(progress.details["checkpoint"]), progress.step or 0
        report = self.check(steps.specs[step], place.tab_id, place.started_at)
        return steps.verdict(step, report).to_wire()

    def _follow(self, progress: BrowserBridgeError, verdict: Json | None) -> Json:
        place = {"runId": progress.run_id, "step": progress.step, "code": progress.code}
        give_up_at = time.monotonic() + _RETRY_SECONDS
        while True:
            try:
                return self.post("flows/follow", place | {"verdict": verdict})
            except BrowserBridgeError as error:
                # With a step, it is the flow's own.
                if error.step is not None:
                    raise
                if error.code not in _TRANSIENT or time.monotonic() > give_up_at:
                    raise BrowserBridgeError(
                        ErrorCode.OUTCOME_UNKNOWN,
                        f"The flow had started, and its outcome was lost ({error.code}).",
                        {"runId": progress.run_id},
                    ) from None
            time.sleep(1)
