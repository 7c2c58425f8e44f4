"""What a signal does to `browserbridge up`."""

import asyncio
import json
import resource
import signal
import subprocess

import httpx2
import pytest

from tests.support.command import Command
from tests.support.processes import BROWSERBRIDGE, clean_environment
from tests.support.scripted_browser import ok
from tests.support.servers import OWNER_TOKEN, PAIRING_TOKEN
from tests.support.wire_peer import WirePeer

ACT = {"jsonrpc": "2.0", "id": 1, "method": "act", "params": {"steps": [{"action": "reload"}]}}


class Up:
    def __init__(self, process, http, relay_url):
        self.process, self.http, self.relay_url = process, http, relay_url

    async def until_ready_says(self, words):
        async with asyncio.timeout(30):
            while words not in (await self.http.get("/ready")).text:  # noqa: ASYNC110
                await asyncio.sleep(0.02)

    async def signal_during_a_call(self):
        await self.until_ready_says('"ok":true')
        self.browser = await WirePeer.open(self.relay_url)
        await self.browser.authenticate("extension", PAIRING_TOKEN)
        await self.browser.announce("a")
        self.call = asyncio.create_task(self.http.post("/rpc", json=ACT))
        self.frame = await self.browser.receive()
        self.process.terminate()
        await self.until_ready_says("draining")

    async def exit_status(self):
        """Well before the 50 s that a drain may take."""
        return await asyncio.wait_for(self.process.wait(), 30)


@pytest.fixture
async def up(tmp_path):
    settings = Command(tmp_path).settings | {
        "BROWSERBRIDGE_PAIRING_TOKEN": PAIRING_TOKEN,
        "MCP_HTTP_AUTH_TOKEN": OWNER_TOKEN,
        "BROWSERBRIDGE_REQUEST_TIMEOUT_MS": "45000",
    }
    process = await asyncio.create_subprocess_exec(
        *["sh", "-c", 'ulimit -Sn 256 && exec "$@"', "sh", *BROWSERBRIDGE, "up"],
        cwd=tmp_path,
        env=clean_environment(settings),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    try:
        assert await asyncio.wait_for(process.stdout.readline(), 60)
        async with httpx2.AsyncClient(
            base_url=f"http://127.0.0.1:{settings['MCP_HTTP_PORT']}",
            headers={"Authorization": f"Bearer {OWNER_TOKEN}"},
            trust_env=False,
            timeout=60,
        ) as http:
            yield Up(process, http, f"ws://127.0.0.1:{settings['WEBSOCKET_PORT']}")
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


async def test_an_open_call_finishes_before_the_servers_stop(up):
    soft, hard = resource.prlimit(up.process.pid, resource.RLIMIT_NOFILE)
    assert soft == hard
    await up.signal_during_a_call()
    await up.browser.expect_quiet()
    await up.browser.send({"type": "action_result", **ok(paid=True)}, up.frame["id"])
    assert (await up.call).json()["result"] == ok(paid=True)
    assert await up.browser.close_code() == 1012
    assert await up.exit_status() == 0
    lines = (await up.process.stderr.read()).splitlines()
    assert {json.loads(line)["level"] for line in lines} == {"info"}


async def test_a_second_signal_stops_at_once(up):
    await up.signal_during_a_call()
    up.process.send_signal(signal.SIGINT)
    assert await up.exit_status() == 128 + signal.SIGINT
    with pytest.raises(httpx2.TransportError):
        await up.call


async def test_idle_connections_do_not_hold_up_a_stop(up):
    await up.http.post("/rpc", json={**ACT, "method": "list_browsers", "params": {}})
    up.process.terminate()
    assert await up.exit_status() == 0
    assert b"Stopping once" not in await up.process.stderr.read()
