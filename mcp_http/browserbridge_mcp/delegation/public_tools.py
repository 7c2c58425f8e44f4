"""A task's one way to a browser: the same dispatch and rate limit as any agent's call."""

from collections.abc import Iterable
from typing import Any

from browserbridge_mcp.agents.identity import Identity
from browserbridge_mcp.bridge import Bridge
from browserbridge_mcp.browser import Browser
from browserbridge_mcp.call import Call
from browserbridge_mcp.operations.allowances import RateLimit
from browserbridge_mcp.tools.dispatch import call_tool
from browserbridge_mcp.tools.table import Tool
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.page_messages import Answer, BrowserRequest, PerformAction

# A batch can be aborted only once the browser has given out its id.
_ANSWER_MS = 100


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
        return (await call_tool(self.table, _BriefCall(self._bridge, agent), name, arguments)).body


class _BriefCall(Call):
    """Waits for no run. The task does, so that it can report on the run, and abort it."""

    async def browser(self, named: str | None, handles: Iterable[str | None] = ()) -> Browser:
        return _AskedOnce(self, await self.bridge.directory.choose(self.agent, named, handles))


class _AskedOnce(Browser):
    async def send(self, request: BrowserRequest, at_least_ms: int = 0) -> Answer:
        if isinstance(request, PerformAction):
            request.answer_ms = _ANSWER_MS
        return await super().send(request, at_least_ms)

    async def follow(self, answer: Answer) -> Answer:
        return answer
