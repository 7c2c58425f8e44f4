"""Reads a container's log through the Docker Engine API. Nothing else is ever asked of it."""

import math
import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

import httpx2

from browserbridge_mcp.features.backend_logs.log import MAX_BYTES, Log, LogUnavailable, TimeWindow

_MAX_LINES = 10_000
# A traceback can trail its request, and the engine's clock can differ from ours.
_MARGIN_SECONDS = 10
_HEADER = struct.Struct(">B3xI")
_REFUSALS = {404: "no such container", 501: "its logging driver cannot be read"}


async def fetch_container(docker_url: str, container: str, window: TimeWindow) -> bytes:
    scheme, _, address = docker_url.partition("://")
    is_socket = scheme.lower() == "unix"
    transport = httpx2.AsyncHTTPTransport(
        uds=address if is_socket else None,
        # Loading certificates is slow, and only TLS needs them.
        verify=scheme.lower() == "https",
    )
    url = f"{'http://docker' if is_socket else docker_url}/containers/{container}/logs"
    query = {
        **dict.fromkeys(("stdout", "stderr", "timestamps"), 1),
        "since": max(0, math.floor(window.start) - _MARGIN_SECONDS),
        "until": max(1, math.ceil(window.end) + _MARGIN_SECONDS),
        "tail": _MAX_LINES,
    }
    body = bytearray()
    try:
        async with (
            httpx2.AsyncClient(transport=transport, trust_env=False) as http,
            http.stream("GET", url, params=query, headers={"Accept-Encoding": "identity"}) as reply,
        ):
            if (status := reply.status_code) != httpx2.codes.OK:
                raise LogUnavailable(_REFUSALS.get(status, f"the Docker Engine answered {status}"))
            async for chunk in reply.aiter_raw():
                body += chunk
                if len(body) >= MAX_BYTES:
                    break
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError):
        raise LogUnavailable("the Docker Engine does not answer") from None
    return bytes(body[:MAX_BYTES])


def read_stream(body: bytes) -> Log:
    # Older engines name no content type. A TTY's stream has no frames, and starts with a time.
    is_framed = body[1:4] == b"\0\0\0"
    lines, times = [], []
    for line in _unframed(body) if is_framed else body.split(b"\n"):
        stamp, _, text = line.decode(errors="replace").partition(" ")
        with suppress(ValueError):
            times.append(datetime.fromisoformat(stamp.strip()).timestamp())
            lines.append(text)
    if body and not lines:
        raise LogUnavailable("the answer is not a container's log")
    return Log(lines, times)


def _unframed(body: bytes) -> Iterator[bytes]:
    """A long line comes in several frames, each with its own time."""
    unfinished: dict[int, bytes] = {}
    at = 0
    while at + _HEADER.size <= len(body):
        stream, size = _HEADER.unpack_from(body, at)
        at += _HEADER.size + size
        part = body[at - size : at]
        if start := unfinished.get(stream):
            part = start + part.partition(b" ")[2]
        *lines, unfinished[stream] = part.split(b"\n")
        yield from lines
    yield from unfinished.values()
