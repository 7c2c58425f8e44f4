"""A second MCP server's core in the test's process, to call what no tool offers by itself."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from anyio.from_thread import BlockingPortal, start_blocking_portal

from browserbridge_mcp.auth.identity import OWNER
from browserbridge_mcp.core.browser import Browser, choose_browser
from browserbridge_mcp.core.call import Call
from browserbridge_mcp.server.runtime import Runtime
from browserbridge_shared.page_messages import Answer, BrowserRequest
from browserbridge_shared.settings import Settings
from tests.support.bridge import Bridge

Value = TypeVar("Value")


class SecondServer:
    def __init__(self, portal: BlockingPortal, runtime: Runtime) -> None:
        self._portal = portal
        self._runtime = runtime

    def run(self, function: Callable[..., Awaitable[Value]], *arguments: Any) -> Value:
        """Calls `function(browser, *arguments)` in a new call of the owner's."""

        async def call() -> Value:
            browser = await choose_browser(Call(self._runtime, OWNER), None)
            return await function(browser, *arguments)

        return self._portal.call(call)

    def ask(self, request: BrowserRequest) -> Answer:
        return self.run(Browser.ask, request)


@contextmanager
def second_server(bridge: Bridge) -> Iterator[SecondServer]:
    """It shares the bridge's relay and store."""
    settings = Settings(
        home=bridge.environment["BROWSERBRIDGE_HOME"],
        pairing_token=bridge.pairing_token,
        websocket_port=bridge.relay_port,
    )
    with start_blocking_portal() as portal:
        runtime = portal.call(Runtime, settings)
        with portal.wrap_async_context_manager(runtime.running()):
            yield SecondServer(portal, runtime)
