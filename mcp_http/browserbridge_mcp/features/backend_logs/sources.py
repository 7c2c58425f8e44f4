"""The logs that the operator listed, and the requests that may be looked up in them."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from browserbridge_mcp.features.backend_logs.docker import fetch_container, read_stream
from browserbridge_mcp.features.backend_logs.files import read_file
from browserbridge_mcp.features.backend_logs.log import Log, LogUnavailable, TimeWindow
from browserbridge_mcp.features.workspace.workspace import named_workspace
from browserbridge_shared.addresses import is_local_host
from browserbridge_shared.settings import Settings

Value = TypeVar("Value")

SECONDS: float = 4

_DEFAULT_PORTS = {"http": 80, "https": 443}
# Threads of their own, since a file on a dead mount holds one for good.
_threads = ThreadPoolExecutor(4, thread_name_prefix="backend-logs")


@dataclass(frozen=True)
class Source:
    name: str
    _read: Callable[[TimeWindow], Awaitable[Log]]

    async def examine(self, window: TimeWindow, look: Callable[[Log], Value]) -> Value:
        """Raises `LogUnavailable`."""
        try:
            async with asyncio.timeout(SECONDS):
                return await _in_thread(look, await self._read(window))
        except TimeoutError:
            raise LogUnavailable(f"no answer in {SECONDS:g} s") from None


def sources_of(settings: Settings) -> list[Source]:
    async def container(name: str, window: TimeWindow) -> Log:
        body = await fetch_container(settings.docker_url or "", name, window)
        return await _in_thread(read_stream, body)

    files = settings.backend_log_files
    return [
        *(Source(path.name, partial(_in_thread, read_file, path)) for path in files),
        *(Source(name, partial(container, name)) for name in settings.backend_containers),
    ]


def workspace_sources(settings: Settings) -> list[Source]:
    """Those in the workspace's config. It blocks, and raises a fault in the workspace."""
    workspace = named_workspace(settings)
    paths = [workspace.resolve(path) for path in workspace.config.logs] if workspace else []
    listed = {Path(os.path.realpath(path)) for path in settings.backend_log_files}
    # The link of a rotated log could lead out of the project.
    read = partial(read_file, follows_links=False)
    new = [path for path in paths if path not in listed]
    return [Source(path.name, partial(_in_thread, read, path)) for path in new]


def unavailable(name: str, reason: str) -> Source:
    async def refuse(_: TimeWindow) -> Log:
        raise LogUnavailable(reason)

    return Source(name, refuse)


def is_backend(settings: Settings, request_url: str, page_url: str) -> bool:
    """By default, a stranger's page that calls this machine does not count."""
    try:
        if settings.backend_origins:
            return _origin_of(request_url) in map(_origin_of, settings.backend_origins)
        hosts = [_origin_of(url)[1] for url in (request_url, page_url or request_url)]
    except ValueError:
        return False
    return all(
        is_local_host(host) or host.endswith(".localhost") or host == "0.0.0.0" for host in hosts
    )


def _origin_of(url: str) -> tuple[str, str, int | None]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname or "", parts.port or _DEFAULT_PORTS.get(parts.scheme)


async def _in_thread(work: Callable[..., Value], *arguments: object) -> Value:
    return await asyncio.get_running_loop().run_in_executor(_threads, work, *arguments)
