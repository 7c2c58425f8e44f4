"""A task's only access to a browser. It uses the same dispatch and rate limit as any agent."""

from typing import Any

from browserbridge_mcp.auth.identity import Identity
from browserbridge_mcp.auth.rate_limit import RateLimit
from browserbridge_mcp.core.bridge import Bridge
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.dispatch import call_tool
from browserbridge_mcp.core.tool import Tool
from browserbridge_shared.errors import BridgeError


class ToolClient:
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
