"""What the MCP server keeps, on both databases."""

import asyncio
from unittest.mock import AsyncMock

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from browserbridge_mcp.relay import affinity
from browserbridge_mcp.relay.affinity import StoredAffinity
from browserbridge_mcp.relay.pairing.pairings import OPEN_INVITATIONS, Pairings
from browserbridge_mcp.relay.pairing.sealing import Keys
from browserbridge_mcp.store.database import open_store
from browserbridge_mcp.store.tables import metadata
from browserbridge_shared.errors import BridgeError
from tests.support.servers import local_settings


class Clock:
    now = 1_800_000_000.0

    def __call__(self):
        return self.now


@pytest.fixture
def store(tmp_path, database_url):
    store = open_store(local_settings(tmp_path, database_url=database_url))
    yield store
    store.close()


def invited(number):
    return Keys(f"p{number:012}", b"private", b"secret", None)


async def test_the_migrations_make_the_tables_that_the_code_uses(store):
    differences = await store.read(
        lambda connection: compare_metadata(MigrationContext.configure(connection), metadata)
    )
    assert differences == []


async def test_an_invitation_can_be_given_longer(store):
    pairings = Pairings(store, clock := Clock())
    await pairings.invite(invited(1), 3600)
    clock.now += 3599
    assert len(await pairings.listing()) == 1
    clock.now += 1
    assert await pairings.listing() == []


async def test_an_invitation_is_good_once_and_for_ten_minutes(store):
    pairings = Pairings(store, clock := Clock())
    used, unused = invited(1), invited(2)
    await asyncio.gather(pairings.invite(used), pairings.invite(unused))
    clock.now += 599
    pins = [pairings.pin(used.browser_id, b"key", b"psk", "My\0\x1b[2J") for _ in range(5)]
    assert sum(await asyncio.gather(*pins)) == 1
    clock.now += 1
    assert not await pairings.pin(unused.browser_id, b"key", b"psk", "")
    assert await pairings.keys_of(unused.browser_id) is None
    assert await pairings.keys_of(used.browser_id) == Keys(
        used.browser_id, b"private", b"psk", b"key"
    )
    assert [(row.state, row.label) for row in await pairings.listing()] == [("paired", "My  [2J")]
    assert await pairings.unsent_revocations() == [unused.browser_id]
    await pairings.forget_revoked(unused.browser_id)
    await pairings.forget_revoked(used.browser_id)
    assert await pairings.unsent_revocations() == []
    assert await pairings.any_paired() == used.browser_id


async def test_keys_in_use_are_renewed_until_they_are_revoked_or_idle(store, monkeypatch):
    pairings, elsewhere = Pairings(store, cache_clock=(clock := Clock())), Pairings(store)
    kept, revoked = invited(1), invited(2)
    for keys in (kept, revoked):
        await elsewhere.invite(keys)
        await elsewhere.pin(keys.browser_id, b"key", b"psk", "")
        assert await pairings.keys_of(keys.browser_id)
    await elsewhere.revoke(revoked.browser_id)
    for _ in range(2):
        clock.now += 0.5
        await pairings.renew_keys()
    assert await pairings.keys_of(revoked.browser_id) is None

    monkeypatch.setattr(store, "read", read := AsyncMock(wraps=store.read))
    assert (await pairings.keys_of(kept.browser_id)).psk == b"psk"
    clock.now += 120
    await pairings.renew_keys()
    read.assert_not_called()


async def test_invitations_and_notices_are_bounded(store):
    pairings = Pairings(store, clock := Clock())
    for number in range(OPEN_INVITATIONS):
        await pairings.invite(invited(number))
    with pytest.raises(BridgeError, match="unused"):
        await pairings.invite(invited(1000))
    clock.now += 600
    await pairings.invite(invited(1000))

    assert sum(await asyncio.gather(*(pairings.claim_notice("p1", "n") for _ in range(5)))) == 1
    assert sum([await pairings.claim_notice("p1", str(number)) for number in range(155)]) == 149
    assert await pairings.claim_notice("p2", "n")
    clock.now += 301
    assert await pairings.claim_notice("p1", "another")


async def test_servers_share_what_an_agent_did_for_an_hour(store, monkeypatch):
    monkeypatch.setattr(affinity, "HANDLES_PER_AGENT", 3)
    one, two = StoredAffinity(store, clock := Clock()), StoredAffinity(store, clock)
    await one.remember("agent", "a", ["run\0", "c1"])
    await two.remember("agent", "b\0", ["c1"])
    assert await one.last_browser("agent") == "b\0"
    await one.remember("agent", "a", [])
    assert await two.last_browser("agent") == "a"
    assert await two.issuers("agent", ["run\0"]) == {"a"}
    assert await two.issuers("agent", ["c1"]) == {"a", "b\0"}
    assert await two.issuers("other", ["c1"]) == set()

    for number in range(6):
        clock.now += 1
        await one.remember("agent", "a", [f"r{number}"])
    assert await one.issuers("agent", ["r0", "c1"]) == set()
    clock.now += 3599
    assert await two.issuers("agent", ["r5"]) == {"a"}
    clock.now += 120
    assert await two.last_browser("agent") is None
