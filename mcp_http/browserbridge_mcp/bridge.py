"""What calls share: the link to the relay, the store, and the chores that keep both in order."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from functools import partial

from browserbridge_mcp.delegation.tasks import Tasks
from browserbridge_mcp.directory import Directory
from browserbridge_mcp.files.uploads import open_file_store
from browserbridge_mcp.flows.run import FlowRun
from browserbridge_mcp.link import Link
from browserbridge_mcp.oauth.consents import Consents
from browserbridge_mcp.operations.metrics import Metrics
from browserbridge_mcp.pairing.notices import Notices
from browserbridge_mcp.pairing.pairings import Pairings
from browserbridge_mcp.pairing.sealed_link import SealedLink
from browserbridge_mcp.pairing.tickets import Tickets
from browserbridge_mcp.relay_choice import leave_cut_off_relays
from browserbridge_mcp.store import open_store
from browserbridge_shared.credentials import pairing_token
from browserbridge_shared.destinations import check_relay_address
from browserbridge_shared.expiring import ExpiringTable
from browserbridge_shared.settings import Settings

_CLOCK_MEMORY_SECONDS = 24 * 3600
_CLOCKS = 20_000
_FLOW_MEMORY_SECONDS = 24 * 3600
_LONG_FLOWS = 1000
_LAST_ERRANDS_SECONDS = 1


class Bridge:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.timeout_ms = settings.request_timeout_ms
        self.metrics = Metrics()
        check = partial(check_relay_address, settings)
        self._new_link = partial(Link, settings.websocket_url, pairing_token(settings), check)
        self.link = self._new_link()
        self.store = open_store(settings)
        self._pairings = Pairings(self.store)
        self.sealed_link = SealedLink(self.link, self._pairings)
        self.directory = Directory(
            self.link, self.store, self._pairings, settings.browser_instance_id
        )
        self.files = open_file_store(settings, self.store)
        self.tasks = Tasks(self.store, settings)
        # By browser: its clock minus ours, in ms.
        self.clock_offsets: ExpiringTable[str, int] = ExpiringTable(_CLOCK_MEMORY_SECONDS, _CLOCKS)
        # By agent and run id: those that outlasted their call, for `get_run`.
        self.long_flows: ExpiringTable[tuple[str, str | None], FlowRun] = ExpiringTable(
            _FLOW_MEMORY_SECONDS, _LONG_FLOWS
        )
        self._errands: set[asyncio.Future[None]] = set()

    def finish_in_background(self, errand: Awaitable[None]) -> None:
        """For what a cancelled call can no longer wait for. It must have its own deadline."""
        future = asyncio.ensure_future(errand)
        self._errands.add(future)
        future.add_done_callback(self._errands.discard)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with asyncio.TaskGroup() as group:
                chores = [
                    self.link.run_forever(),
                    leave_cut_off_relays(self.link, self._new_link),
                    self.files.sweep_forever(),
                    Notices(self.link, self._pairings, Consents(self.store)).serve_forever(),
                    Tickets(self.link, self._pairings).catch_up_forever(),
                    self._pairings.renew_keys_forever(),
                ]
                tasks = [group.create_task(chore) for chore in chores]
                async with self.tasks.running():
                    try:
                        yield
                    finally:
                        # A client on stdio may cancel its call, and quit at once.
                        if self._errands:
                            await asyncio.wait(self._errands, timeout=_LAST_ERRANDS_SECONDS)
                for task in tasks:
                    task.cancel()
        finally:
            self.store.close()
