"""Puts a server together from its core, features and tools, and runs its background work."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from browserbridge_mcp.auth.oauth.consents import Consents
from browserbridge_mcp.auth.rate_limit import RateLimit
from browserbridge_mcp.core.bridge import Bridge
from browserbridge_mcp.features.audit.report_queue import ReportQueue
from browserbridge_mcp.features.audit.store import sweep_audits
from browserbridge_mcp.features.delegation.browser_session import ToolClient
from browserbridge_mcp.features.delegation.task_manager import TaskManager
from browserbridge_mcp.features.facts.engine import Engine
from browserbridge_mcp.features.flows.batch import UnfinishedFlows
from browserbridge_mcp.relay.failover import fail_over_forever
from browserbridge_mcp.relay.pairing.notices import NoticeHandler
from browserbridge_mcp.relay.pairing.pairings import KEY_CACHE_SECONDS
from browserbridge_mcp.relay.pairing.tickets import Tickets
from browserbridge_mcp.tools.table import tools_of
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.settings import Settings

_SHUTDOWN_SECONDS = 1
_SWEEP_SECONDS = 60
_REVOKE_SECONDS = 10


class Runtime(Bridge):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.tools = tools_of(settings)
        self.rate_limit = RateLimit(settings.calls_per_minute)
        tasks = TaskManager(self.store, settings, ToolClient(self, self.tools, self.rate_limit))
        self.services = {
            TaskManager: tasks,
            Engine: Engine(),
            ReportQueue: ReportQueue(),
            UnfinishedFlows: UnfinishedFlows(),
        }

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with asyncio.TaskGroup() as group:
                loops = [
                    self.link.run_forever(),
                    fail_over_forever(self.link, self.new_link),
                    _repeat(self.files.sweep, _SWEEP_SECONDS),
                    _repeat(self.service(TaskManager).store.sweep, _SWEEP_SECONDS),
                    _repeat(lambda: sweep_audits(self.store), _SWEEP_SECONDS),
                    NoticeHandler(self.link, self.pairings, Consents(self.store)).serve_forever(),
                    _repeat(Tickets(self.link, self.pairings).send_revocations, _REVOKE_SECONDS),
                    _repeat(self.pairings.renew_keys, KEY_CACHE_SECONDS / 2),
                ]
                workers = [group.create_task(loop) for loop in loops]
                try:
                    yield
                finally:
                    # A client on stdio may cancel its call, and quit at once.
                    if self.cleanups:
                        await asyncio.wait(self.cleanups, timeout=_SHUTDOWN_SECONDS)
                    await self.service(TaskManager).stop()
                for worker in workers:
                    worker.cancel()
        finally:
            self.store.close()


async def _repeat(job: Callable[[], Awaitable[None]], seconds: float) -> None:
    while True:
        # The store or the relay may be down, and Windows cannot delete an open file.
        with suppress(BridgeError, OSError):
            await job()
        await asyncio.sleep(seconds)
