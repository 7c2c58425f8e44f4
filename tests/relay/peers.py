"""Scripted peers of a real relay."""

import asyncio
import json

import httpx2
from prometheus_client.parser import text_string_to_metric_families

from browserbridge_shared.credentials import secret_hash
from tests.support.servers import PAIRING_TOKEN
from tests.support.wire_peer import WirePeer

ECHO_TOKEN = "pairing-3d8a41c6e07b95f2"
READ = {"type": "get_page_context"}
PAIRED_ID, TICKET, PAIRED_TOKEN = "p0123456789ab", "7" * 32, "bbc_" + "5e" * 24


def message(payload, **fields):
    return json.dumps({"type": "message", "payload": payload, **fields})


def padded(size, **fields):
    empty = message({"type": "read", "padding": ""}, **fields)
    return message({"type": "read", "padding": "x" * (size - len(empty))}, **fields)


async def eventually(probe):
    async with asyncio.timeout(60):
        while not await probe():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def list_browsers(caller, **fields):
    await caller.send({"type": "list_browsers", **fields}, id="list")
    payload = (await caller.receive())["payload"]
    assert (payload["type"], payload["ok"]) == ("browser_list", True)
    return payload["data"]


async def change_pairing(caller, kind, browser_id=PAIRED_ID, **fields):
    await caller.send({"type": kind, "browserInstanceId": browser_id, **fields}, id="change")
    done = {"type": "pairing_response", "ok": True}
    assert await caller.receive() == {"type": "message", "id": "change", "payload": done}


async def add_ticket(caller):
    await change_pairing(caller, "add_pairing_ticket", ticketHash=secret_hash(TICKET))


class Peers:
    def __init__(self, relay):
        self.relay = relay
        self.url = relay.settings.websocket_url
        self._opened = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for peer in self._opened:
            if not peer.socket.transport.is_closing():
                peer.socket.transport.abort()

    async def stranger(self, **options):
        self._opened.append(peer := await WirePeer.open(self.url, **options))
        return peer

    async def caller(self, token=PAIRING_TOKEN, **auth):
        peer = await self.stranger()
        await peer.authenticate("mcp", token, **auth)
        return peer

    async def browser(self, browser_id, token=PAIRING_TOKEN, **identity):
        peer = await self.stranger()
        await peer.authenticate("extension", token)
        await peer.announce(browser_id, **identity)
        return peer

    async def paired_browser(self):
        peer = await self.stranger()
        await peer.authenticate("extension", PAIRED_TOKEN, ticket=TICKET)
        await peer.announce(PAIRED_ID)
        return peer

    async def auth_refusal(self, role, token, **fields):
        peer = await self.stranger()
        await peer.send({"type": "auth", "role": role, "token": token, **fields})
        return await peer.refusal()

    async def get(self, path, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # Plain HTTP: loading the certificates would take longer than most tests.
        async with httpx2.AsyncClient(trust_env=False, verify=False, timeout=30) as http:
            port = self.relay.settings.websocket_port
            return await http.get(f"http://127.0.0.1:{port}{path}", headers=headers)

    async def metrics(self):
        """Gauges by name, and refusals and drops by reason."""
        families = text_string_to_metric_families((await self.get("/metrics", PAIRING_TOKEN)).text)
        return {
            sample.labels.get("reason", sample.name.removeprefix("browserbridge_relay_")): (
                sample.value
            )
            for family in families
            for sample in family.samples
            if not sample.name.endswith("_created")
        }

    async def wait_for(self, **expected):
        async def probe():
            return expected.items() <= (await self.metrics()).items()

        await eventually(probe)

    async def is_draining(self):
        return "draining" in (await self.get("/ready")).json().get("failing", [])

    async def is_linked(self):
        metrics = await self.metrics()
        return metrics["linked_nodes"] and metrics["complete"]


class AcrossNodes:
    """Callers on one node, and browsers on the other."""

    def __init__(self, near, far):
        self._near, self._far = near, far
        self._watchers = {}
        self.caller = near.caller

    async def browser(self, browser_id, token=PAIRING_TOKEN, **identity):
        browser = await self._far.browser(browser_id, token, **identity)
        await self.catch_up()
        return browser

    async def catch_up(self):
        """A link keeps its order, so a round trip brings all that came before it."""
        if not self._watchers:
            self._watchers["browser"] = await self._far.browser("echo", ECHO_TOKEN)
            self._watchers["caller"] = await self._near.caller(ECHO_TOKEN)
            await eventually(self._sees_echo)
        browser, caller = self._watchers.values()
        await caller.send(READ, id="echo", to="echo")
        await browser.send({"type": "answer"}, id=(await browser.receive())["id"])
        await caller.receive()

    async def _sees_echo(self):
        return (await list_browsers(self._watchers["caller"]))["browsers"]
