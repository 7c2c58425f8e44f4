"""A task's one way to a browser: the same dispatch and rate limit as any agent's call."""

from typing import Any

from browserbridge_mcp.agents.identity import Identity
from browserbridge_mcp.call import GRACE_SECONDS, Bridge, Call
from browserbridge_mcp.operations.allowances import RateLimit
from browserbridge_mcp.tools.dispatch import call_tool
from browserbridge_mcp.tools.table import Tool
from browserbridge_shared.errors import BridgeError

# For choosing and checking the browser, so that a step keeps its whole timeout.
_SLACK_SECONDS = 0.5


class PublicTools:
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
        # One exchange long, so that a task soon has the id of a run, to report on it or abort it.
        seconds = self._bridge.timeout_ms / 1000 + GRACE_SECONDS + _SLACK_SECONDS
        call = Call(self._bridge, agent)
        if name in ("act", "get_run") or (name == "observe" and "file" not in arguments):
            call = Call(self._bridge, agent, min(seconds, call.seconds_left()))
        return (await call_tool(self.table, call, name, arguments)).body
