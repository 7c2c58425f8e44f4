"""A server works out one report at a time, since each may read a large repository."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from browserbridge_mcp.core.call import Call
from browserbridge_shared.errors import BridgeError, ErrorCode

Value = TypeVar("Value")

MAX_WAITING = 8
# For the rest of a report, once the repository is read.
_RESERVE_SECONDS = 2


class ReportQueue:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "audit")
        self._waiting = 0

    async def run(self, call: Call, work: Callable[[float], Value]) -> Value:
        """`work` is given the seconds that it may spend on the repository."""
        if self._waiting >= MAX_WAITING:
            message = f"{MAX_WAITING} reports wait for this server. Ask for yours again shortly."
            raise BridgeError(ErrorCode.RATE_LIMITED, message)
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(
                self._thread, lambda: work(max(0, call.seconds_left() - _RESERVE_SECONDS))
            )
        finally:
            self._waiting -= 1
