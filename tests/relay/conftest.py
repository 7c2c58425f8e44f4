import contextlib

import pytest

from browserbridge_relay import hub
from browserbridge_relay.app import create_server
from browserbridge_relay.cluster import mesh
from tests.relay.peers import ECHO_TOKEN, Peers, eventually
from tests.support.nats import Nats
from tests.support.servers import OTHER_PAIRING_TOKEN, LocalServer, local_settings


@pytest.fixture(autouse=True)
def nothing_raises(caplog):
    yield
    assert [record for record in caplog.get_records("call") if record.exc_info] == []


@pytest.fixture
async def relay(tmp_path):
    async with LocalServer(create_server, local_settings(tmp_path)) as server:
        yield server


@pytest.fixture
async def peers(relay):
    with Peers(relay) as peers:
        yield peers


@pytest.fixture(scope="session")
def nats():
    with Nats() as server:
        yield server


@pytest.fixture
async def start_nodes(tmp_path, monkeypatch):
    """They settle at once, and never time out: `test_cluster_logic.py` covers the clocks."""
    monkeypatch.setattr(hub, "TICK_SECONDS", 0.05)
    monkeypatch.setattr(mesh, "SETTLE_SECONDS", 0.05)
    monkeypatch.setattr(mesh, "ECHO_SECONDS", 300)
    monkeypatch.setattr(mesh, "SILENCE_SECONDS", 300)
    async with contextlib.AsyncExitStack() as stack:

        async def start(nats_url, database_url=None, count=2):
            database_url = database_url or f"sqlite:///{tmp_path}/shared.sqlite"
            nodes = []
            for _ in range(count):
                settings = local_settings(
                    tmp_path,
                    nats_url=[nats_url],
                    relay_database_url=database_url,
                    extra_pairing_tokens=[OTHER_PAIRING_TOKEN, ECHO_TOKEN],
                )
                relay = await stack.enter_async_context(LocalServer(create_server, settings))
                nodes.append(stack.enter_context(Peers(relay)))
            for node in nodes if count > 1 else []:
                await eventually(node.is_linked)
            return nodes

        yield start


@pytest.fixture
async def nodes(start_nodes, nats):
    return await start_nodes(nats.url)
