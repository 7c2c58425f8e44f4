"""The state that all calls share, such as the link to the relay and the store."""

import asyncio
from collections.abc import Awaitable
from functools import partial
from typing import TypeVar, cast

from browserbridge_mcp.core.metrics import Metrics
from browserbridge_mcp.relay.directory import Directory
from browserbridge_mcp.relay.link import Link
from browserbridge_mcp.relay.pairing.pairings import Pairings
from browserbridge_mcp.relay.pairing.sealed_link import SealedLink
from browserbridge_mcp.store.database import open_store
from browserbridge_mcp.store.file_parts import DatabaseParts, DiskParts
from browserbridge_mcp.store.uploads import FileStore
from browserbridge_shared.credentials import pairing_token
from browserbridge_shared.destinations import check_relay_address
from browserbridge_shared.settings import Settings
from browserbridge_shared.ttl_cache import TtlCache

Service = TypeVar("Service")

_CLOCK_MEMORY_SECONDS = 24 * 3600
_CLOCKS = 20_000


class Bridge:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.timeout_ms = settings.request_timeout_ms
        self.metrics = Metrics()
        check = partial(check_relay_address, settings)
        self.new_link = partial(Link, settings.websocket_url, pairing_token(settings), check)
        self.link = self.new_link()
        self.store = open_store(settings)
        self.pairings = Pairings(self.store)
        self.sealed_link = SealedLink(self.link, self.pairings)
        self.directory = Directory(
            self.link, self.store, self.pairings, settings.browser_instance_id
        )
        on_disk = DiskParts(settings.home / "files")
        self.files = FileStore(
            self.store, DatabaseParts(self.store) if self.store.is_shared else on_disk
        )
        # By browser: its clock minus ours, in ms.
        self.clock_offsets: TtlCache[str, int] = TtlCache(_CLOCK_MEMORY_SECONDS, _CLOCKS)
        self.cleanups: set[asyncio.Future[None]] = set()
        # The state of each feature, by its class. `server/runtime.py` fills this in.
        self.services: dict[type, object] = {}

    def service(self, kind: type[Service]) -> Service:
        return cast(Service, self.services[kind])

    def finish_in_background(self, cleanup: Awaitable[None]) -> None:
        """Runs the cleanup of a cancelled call. The cleanup must have its own deadline."""
        future = asyncio.ensure_future(cleanup)
        self.cleanups.add(future)
        future.add_done_callback(self.cleanups.discard)
