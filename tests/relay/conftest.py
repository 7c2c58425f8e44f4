import pytest

from browserbridge_relay.app import create_server
from tests.support.servers import PAIRING_TOKEN, LocalServer, local_settings
from tests.support.wire_peer import WirePeer


class Peers:
    def __init__(self, url):
        self.url = url
        self.opened = []

    async def stranger(self, **options):
        self.opened.append(peer := await WirePeer.open(self.url, **options))
        return peer

    async def caller(self, token=PAIRING_TOKEN):
        peer = await self.stranger()
        await peer.authenticate("mcp", token)
        return peer

    async def browser(self, browser_id, token=PAIRING_TOKEN, **identity):
        peer = await self.stranger()
        await peer.authenticate("extension", token)
        await peer.announce(browser_id, **identity)
        return peer


@pytest.fixture
async def relay(tmp_path):
    async with LocalServer(create_server, local_settings(tmp_path)) as server:
        yield server


@pytest.fixture
async def peers(relay, caplog):
    peers = Peers(relay.settings.websocket_url)
    yield peers
    for peer in peers.opened:
        if not peer.socket.transport.is_closing():
            peer.socket.transport.abort()
    assert [record for record in caplog.get_records("call") if record.exc_info] == []
