import asyncio

import pytest

from browserbridge_mcp.auth.oauth.throttling import (
    STARTS_PER_MINUTE,
    AnonymousStore,
    NetworkRateLimit,
    network_of,
)
from browserbridge_mcp.store.database import open_store
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.settings import Settings
from tests.support.servers import local_settings


def test_one_ipv6_subscriber_is_one_network():
    def network(address):
        return network_of({"client": (address, 1), "headers": []}, Settings())

    assert network("2001:db8:0:1::1") == network("2001:db8:0:2::2") != network("2001:db8:1::1")
    assert network("::ffff:192.0.2.1") == network("192.0.2.1") != network("::ffff:192.0.2.2")


def test_the_limit_recovers_after_a_minute():
    now = 0
    limit = NetworkRateLimit("starts", lambda: now)
    for _ in range(STARTS_PER_MINUTE):
        limit.count("a")
    with pytest.raises(BridgeError, match="Wait a minute"):
        limit.count("a")
    limit.count("b")
    now = 60
    limit.count("a")


async def test_one_network_cannot_fill_the_queue_for_the_store(tmp_path):
    anonymous, inside, most = AnonymousStore(open_store(local_settings(tmp_path))), 0, 0

    async def visit(network):
        nonlocal inside, most
        async with anonymous.slot(network):
            inside += 1
            most = max(most, inside)
            await asyncio.sleep(0)
            inside -= 1

    *flood, other = await asyncio.gather(*map(visit, "a" * 100 + "b"), return_exceptions=True)
    assert (flood.count(None), flood[-1].body.code, other, most) == (32, "rate_limited", None, 2)
    await visit("a")
