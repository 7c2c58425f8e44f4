import asyncio
import contextlib
import signal
import socket

import pytest
from starlette.responses import Response

from browserbridge_shared import http_connection, limits
from browserbridge_shared.http_server import HttpServer
from tests.support.servers import LocalServer, local_settings


def request(path):
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


class Server(LocalServer):
    """A path that starts with /agent has authenticated."""

    def __init__(self, home):
        super().__init__(self._build, local_settings(home))
        self.drops = asyncio.Queue()
        self.holding, self.release = asyncio.Event(), asyncio.Event()
        self.writers = []

    def _build(self, settings):
        port = settings.mcp_http_port
        return HttpServer(self._app, "127.0.0.1", port, on_drop=self.drops.put_nowait)

    async def _app(self, scope, receive, send):
        if scope["type"] == "lifespan":
            while (event := (await receive())["type"]) != "lifespan.shutdown":
                await send({"type": f"{event}.complete"})
            return await send({"type": f"{event}.complete"})
        if scope["path"].startswith("/agent"):
            scope["agent"] = "an agent"
        if scope["path"].endswith("/hold"):
            self.holding.set()
            await self.release.wait()
        padding = b"x" * 32 * limits.MIB if scope["path"].endswith("/large") else b""
        await Response(padding + b"done")(scope, receive, send)

    async def connect(self, data=b"", source="127.0.0.1"):
        port = self.settings.mcp_http_port
        reader, writer = await asyncio.open_connection("127.0.0.1", port, local_addr=(source, 0))
        self.writers.append(writer)
        writer.write(data)
        return reader, writer

    async def next_drop(self):
        return await asyncio.wait_for(self.drops.get(), 20)


async def answered(reader):
    await asyncio.wait_for(reader.readuntil(b"done"), 20)


async def closed(reader):
    with contextlib.suppress(ConnectionError):
        await asyncio.wait_for(reader.read(), 20)


@pytest.fixture
async def server(tmp_path, monkeypatch):
    monkeypatch.setattr(http_connection, "HEAD_SECONDS", 60)
    async with Server(tmp_path) as server:
        yield server
        server.release.set()
        for writer in server.writers:
            writer.transport.abort()


@pytest.mark.parametrize("start", [b"", b"GET / HT", request("/") + b"GET / HT"])
async def test_a_silent_or_slow_head_times_out(server, monkeypatch, start):
    monkeypatch.setattr(http_connection, "HEAD_SECONDS", 0.2)
    reader, writer = await server.connect(start)

    async def dribble():
        for byte in b"TP/1.1\r\nX: " + b"x" * 1000 if start else b"":
            writer.write(bytes([byte]))
            await asyncio.sleep(0.03)

    dribbling = asyncio.create_task(dribble())
    await closed(reader)
    dribbling.cancel()
    assert await server.next_drop() == "slow_request"


async def test_a_connection_may_idle_only_once_it_has_authenticated(server, monkeypatch):
    (agent, agent_writer), (stranger, stranger_writer) = [await server.connect() for _ in "ab"]
    await answered((await server.connect(request("/")))[0])
    monkeypatch.setattr(http_connection, "HEAD_SECONDS", 0.05)
    agent_writer.write(request("/agent"))
    await answered(agent)
    stranger_writer.write(request("/"))
    await closed(stranger)
    agent_writer.write(request("/agent"))
    await answered(agent)


async def test_a_crowd_pushes_out_its_own_oldest_and_no_call(server, monkeypatch):
    monkeypatch.setattr(http_connection, "WAITING_CONNECTIONS", 5)
    calling, _ = await server.connect(request("/agent/hold"))
    await asyncio.wait_for(server.holding.wait(), 20)
    neighbour, neighbour_writer = await server.connect(source="127.0.0.2")
    crowd = [(await server.connect())[0] for _ in range(20)]
    assert [await server.next_drop() for _ in range(16)] == ["crowded_out"] * 16
    await closed(crowd[0])

    await answered((await server.connect(request("/agent")))[0])
    neighbour_writer.write(request("/agent"))
    await answered(neighbour)
    server.release.set()
    await answered(calling)


@pytest.mark.parametrize(
    "start",
    [b"GET /", b"POST /hold HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nTrailer: "],
)
async def test_an_endless_head_or_trailer_is_dropped(server, start):
    await server.connect(start + b"x" * limits.MIB)
    assert await server.next_drop() == "head_too_large"


async def test_pipelined_requests_are_served_up_to_a_bound(server):
    reader, _ = await server.connect(request("/") * 3)
    for _ in range(3):
        await answered(reader)
    await server.connect(request("/") * 100)
    assert await server.next_drop() == "too_many_pipelined"


async def test_a_client_that_does_not_read_delays_nobody_and_is_dropped(server, monkeypatch):
    monkeypatch.setattr(http_connection, "UNREAD_SECONDS", 0.2)
    with socket.create_connection(("127.0.0.1", server.settings.mcp_http_port)) as frozen:
        frozen.sendall(request("/agent/large"))
        await answered((await server.connect(request("/agent")))[0])
        assert await server.next_drop() == "not_reading"


async def test_an_upgrade_that_nothing_takes_is_an_ordinary_request(server, caplog):
    upgrade = b"\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
    await answered((await server.connect(request("/").replace(b"\r\n\r\n", upgrade)))[0])
    assert caplog.records == []


async def test_a_server_leaves_the_signals_to_its_process(tmp_path):
    before = signal.getsignal(signal.SIGINT)
    async with Server(tmp_path):
        assert signal.getsignal(signal.SIGINT) == before
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    assert signal.signal(signal.SIGINT, before) == signal.SIG_IGN
