"""The logs endpoint of the Docker Engine API, on a unix socket of the test's own."""

import asyncio
import contextlib
import json
import re
import struct
import tempfile
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Self
from urllib.parse import parse_qsl, urlsplit

STDOUT, STDERR = 1, 2
# The engine splits a longer line into several messages.
_MESSAGE_BYTES = 16 * 1024
# Odd, so that chunks end inside frames.
_CHUNK_BYTES = 1021


@dataclass
class Container:
    """`lines` are the time, the stream and the text."""

    lines: list[tuple[float, int, str]] = field(default_factory=list)
    tty: bool = False
    hangs: bool = False


class DockerEngine:
    def __init__(self, **containers: Container) -> None:
        self.containers = containers
        self.requests: list[str] = []

    async def __aenter__(self) -> Self:
        # A socket's path must be short, which pytest's folders are not.
        self._folder = tempfile.TemporaryDirectory()
        self.url = f"unix://{self._folder.name}/engine.sock"
        self._server = await asyncio.start_unix_server(self._serve, self.url[len("unix://") :])
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        self._folder.cleanup()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            method, target, _ = (await reader.readuntil(b"\r\n\r\n")).decode().split(" ", 2)
            url = urlsplit(target)
            self.requests.append(f"{method} {url.path}")
            named = re.fullmatch(r"(?:/v[\d.]+)?/containers/([^/]+)/logs", url.path)
            container = self.containers.get(named[1]) if named and method == "GET" else None
            if container is None:
                body = json.dumps({"message": "No such container"}).encode()
                writer.write(_response("404 Not Found", "application/json", body))
            elif container.hangs:
                await reader.read()
            else:
                kind = f"application/vnd.docker.{'raw' if container.tty else 'multiplexed'}-stream"
                body = _stream(container, dict(parse_qsl(url.query)))
                writer.write(_response("200 OK", kind, body))
            await writer.drain()


def _response(status: str, content_type: str, body: bytes) -> bytes:
    head = (
        f"HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nTransfer-Encoding: chunked\r\n\r\n"
    )
    chunks = [body[at : at + _CHUNK_BYTES] for at in range(0, len(body), _CHUNK_BYTES)]
    return head.encode() + b"".join(b"%x\r\n%s\r\n" % (len(one), one) for one in [*chunks, b""])


def _stream(container: Container, query: dict[str, str]) -> bytes:
    wanted = {STDOUT: query.get("stdout"), STDERR: query.get("stderr")}
    since, until = int(query.get("since", 0)), int(query.get("until", 0)) or float("inf")
    # The tail is taken before the times are looked at.
    tail = container.lines[-int(query["tail"]) :] if "tail" in query else container.lines
    frames = []
    for at, stream, text in tail:
        if wanted[stream] not in ("1", "true") or not since <= at <= until:
            continue
        stamp = f"{datetime.fromtimestamp(at, UTC):%Y-%m-%dT%H:%M:%S.%f}000Z ".encode()
        line = text.encode() + (b"\r\n" if container.tty else b"\n")
        for start in range(0, len(line), _MESSAGE_BYTES):
            message = (stamp if "timestamps" in query else b"") + line[start:][:_MESSAGE_BYTES]
            header = b"" if container.tty else struct.pack(">B3xI", stream, len(message))
            frames.append(header + message)
    return b"".join(frames)
