"""The relay's store, on both databases."""

import asyncio
import stat

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from browserbridge_relay import pairings as pairings_module
from browserbridge_relay.pairings import Pairings
from browserbridge_relay.revocation_watch import RevocationWatch
from browserbridge_relay.store import metadata, open_store
from browserbridge_shared import limits
from browserbridge_shared.credentials import secret_hash
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.settings import Settings, SettingsError


class Clock:
    now = 1e9

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def stores(tmp_path, database_url):
    """As two nodes have them."""
    settings = Settings(home=tmp_path, relay_database_url=database_url)
    stores = [open_store(settings), open_store(settings)]
    yield stores
    for store in stores:
        store.close()


@pytest.fixture
def pairings(stores, clock):
    return Pairings(stores[0], clock)


async def pair(pairings, browser_id, space="one"):
    await pairings.add_ticket(space, browser_id, secret_hash(f"ticket {space} {browser_id}"))
    return await pairings.find(f"token {space} {browser_id}", f"ticket {space} {browser_id}")


async def test_the_migrations_make_the_tables_that_the_code_uses(stores):
    def differences(connection):
        return compare_metadata(MigrationContext.configure(connection), metadata)

    assert await stores[0].read(differences) == []


async def test_of_many_who_race_for_a_ticket_one_wins_and_can_repeat(stores, clock):
    nodes = [Pairings(store, clock) for store in stores]
    await nodes[0].add_ticket("one", "a", secret_hash("ticket"))
    found = await asyncio.gather(*(nodes[n % 2].find(f"token{n}", "ticket") for n in range(8)))
    ((winner, credential),) = [(n, each) for n, each in enumerate(found) if each]
    assert (credential.space_name, credential.browser_id) == ("one", "a")
    clock.now += 100 * limits.PAIRING_SECONDS
    for ticket in ["ticket", None]:
        assert await nodes[1].find(f"token{winner}", ticket) == credential


async def test_lookups_at_once_each_get_their_own_answer_though_one_gives_up(pairings):
    expected = [await pair(pairings, name) for name in "ab"]
    tokens = ["token one a", "token one a", "unknown", "token one b"]
    first, *others = [asyncio.create_task(pairings.find(token, None)) for token in tokens]
    for _ in range(2):
        await asyncio.sleep(0)
    first.cancel()
    assert await asyncio.gather(*others) == [expected[0], None, expected[1]]


async def test_a_ticket_can_be_given_longer(pairings, clock):
    for name in "ab":
        await pairings.add_ticket("one", name, secret_hash(name), 3600)
    clock.now += 3599
    assert await pairings.find("token a", "a")
    clock.now += 1
    assert await pairings.find("token b", "b") is None


async def test_pending_tickets_are_capped_per_space_and_expire(pairings, clock, monkeypatch):
    monkeypatch.setattr(pairings_module, "PENDING_PER_SPACE", 2)
    await pair(pairings, "kept")
    for name in "aab":
        await pairings.add_ticket("one", name, secret_hash(name))
    with pytest.raises(BridgeError, match="unused"):
        await pairings.add_ticket("one", "c", secret_hash("c"))
    assert await pair(pairings, "c", "two")
    clock.now += limits.PAIRING_SECONDS
    assert await pairings.find("token", "a") is None
    assert await pair(pairings, "c")
    assert await pairings.find("token one kept", None)


async def test_a_ticket_never_replaces_a_pairing_or_another_spaces_ticket(pairings):
    await pair(pairings, "a")
    await pairings.add_ticket("one", "b", secret_hash("pending"))
    for space, browser_id, ticket in [("one", "a", "new"), ("two", "b", "pending")]:
        with pytest.raises(BridgeError, match="taken"):
            await pairings.add_ticket(space, browser_id, secret_hash(ticket))
    assert (await pairings.find("token one a", "pending")).browser_id == "a"
    assert (await pairings.find("another token", "pending")).space_name == "one"


async def test_a_revocation_ends_a_token_or_a_ticket_in_its_own_space_only(pairings, monkeypatch):
    monkeypatch.setattr(pairings_module, "_HASHES_PER_QUERY", 2)
    connected = [await pair(pairings, "a", space) for space in ["one", "two", "three"]]
    await pairings.add_ticket("one", "b", secret_hash("pending"))
    for browser_id in ["a", "a", "b", "unknown"]:
        await pairings.revoke("one", browser_id)
    assert await pairings.revoked_among(connected) == connected[:1]
    assert await pairings.find("token one a", "ticket one a") is None
    assert await pairings.find("token", "pending") is None


async def test_a_revocation_between_a_lookup_and_the_joining_is_found(pairings):
    connected = []
    watch = RevocationWatch(pairings, lambda: connected)
    credential = await pair(pairings, "a")
    await pairings.revoke("one", "a")
    assert await watch.revoked() == []
    connected.append(credential)
    watch.include(credential)
    assert await watch.revoked() == [credential]


async def test_the_file_is_private_and_holds_no_secret(tmp_path):
    store = open_store(Settings(home=tmp_path))
    await pair(Pairings(store), "laptop")
    store.close()
    file = tmp_path / "relay.sqlite"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert b"laptop" in file.read_bytes()
    assert b"one laptop" not in file.read_bytes()


def test_nats_without_a_shared_store_stops_the_start(tmp_path):
    with pytest.raises(SettingsError, match=r"^BROWSERBRIDGE_RELAY_DATABASE_URL must be set"):
        open_store(Settings(home=tmp_path, nats_url=["nats://127.0.0.1:1"]))
