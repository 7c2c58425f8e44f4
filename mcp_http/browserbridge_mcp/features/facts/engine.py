"""Runs a program in a process of its own, since the engine has no limit and cannot be stopped."""

import asyncio
import contextlib
import importlib.util
import json
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from browserbridge_mcp.features.facts.compiler import ANSWER, Program
from browserbridge_mcp.features.facts.predicates import Row
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode

SECONDS: float = 5
MEMORY_BYTES = 256 * limits.MIB
MAX_RUNNING = 2
MAX_WAITING = 32
WATCHES_MEMORY = sys.platform == "darwin"

_QUEUE_SECONDS = 20
_WATCH_SECONDS = 0.1
_NARROW = "Join on shared variables, bound any recursion, or use withinMs."


@dataclass(frozen=True)
class Matches:
    """The first rows, and how many there are in all."""

    rows: list[dict[str, Any]]
    count: int


class Engine:
    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(MAX_RUNNING)
        self._waiting = 0

    async def run(
        self, program: Program, facts: dict[str, list[Row]], limit: int, result_bytes: int
    ) -> Matches:
        if importlib.util.find_spec("mangle") is None:
            raise BridgeError(
                ErrorCode.UNSUPPORTED_ACTION,
                "This server has no query engine: mangle-py has no wheel for Windows on ARM. "
                "Use diagnose instead.",
            )
        job = {
            "source": program.source,
            "answer": ANSWER,
            "variables": program.variables,
            "facts": facts,
            "limit": limit,
            "resultBytes": result_bytes,
            "memoryBytes": MEMORY_BYTES,
            "seconds": int(SECONDS) + 2,
        }
        async with self._slot():
            outcome = json.loads(await _run_child(json.dumps(job).encode()))
        if "error" in outcome:
            message = f"The engine could not run this: {outcome['error']}."
            raise BridgeError(ErrorCode.INVALID_TOOL_INPUT, message)
        return Matches(**outcome)

    @contextlib.asynccontextmanager
    async def _slot(self) -> AsyncIterator[None]:
        busy = BridgeError(
            ErrorCode.RATE_LIMITED,
            f"The server runs {MAX_RUNNING} queries at once, and too many wait. Try again shortly.",
        )
        if self._waiting >= MAX_WAITING:
            raise busy
        self._waiting += 1
        try:
            async with asyncio.timeout(_QUEUE_SECONDS):
                await self._slots.acquire()
        except TimeoutError:
            raise busy from None
        finally:
            self._waiting -= 1
        try:
            yield
        finally:
            self._slots.release()


async def _run_child(job: bytes) -> bytes:
    # With this process's path, the child can skip `site`, and never imports from its folder.
    path = os.pathsep.join(filter(None, sys.path))
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-S", "-P", "-m", "browserbridge_mcp.features.facts.worker"),
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        env={**os.environ, "PYTHONPATH": path, "RUST_BACKTRACE": "0"},
    )
    exchange = asyncio.create_task(child.communicate(job))
    try:
        async with asyncio.timeout(SECONDS):
            while not (await asyncio.wait([exchange], timeout=_WATCH_SECONDS))[0]:
                if WATCHES_MEMORY and await _resident_bytes(child) > MEMORY_BYTES:
                    raise _too_large()
    except TimeoutError:
        message = f"The query was stopped after {SECONDS:g} s. {_NARROW}"
        raise BridgeError(ErrorCode.TIMEOUT, message) from None
    finally:
        with contextlib.suppress(ProcessLookupError):
            child.kill()
        await asyncio.wait([exchange])
    output, stderr = exchange.result()
    if child.returncode == 0:
        return output
    if b"memory allocation" in stderr or b"MemoryError" in stderr:
        raise _too_large()
    message = f"The engine ended with status {child.returncode}. Try a simpler query."
    raise BridgeError(ErrorCode.INTERNAL_ERROR, message)


async def _resident_bytes(child: Process) -> int:
    ps = await asyncio.create_subprocess_exec(
        "/bin/ps", "-o", "rss=", "-p", str(child.pid), stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL
    )
    return int((await ps.communicate())[0].strip() or 0) * limits.KIB


def _too_large() -> BridgeError:
    message = f"The query needed over {MEMORY_BYTES // limits.MIB} MiB. {_NARROW}"
    return BridgeError(ErrorCode.TOO_LARGE, message)
