import pytest

from browserbridge_mcp.features.audit import store as audits
from browserbridge_mcp.features.audit.record import Audit
from browserbridge_mcp.store.database import open_store
from browserbridge_shared.errors import BridgeError
from tests.support.servers import local_settings


@pytest.fixture
def database(tmp_path, database_url):
    store = open_store(local_settings(tmp_path, database_url=database_url))
    yield store
    store.close()


def audit(number):
    return Audit(id=f"audit-{number}", browser_id="b", url=f"https://{number}.example/")


async def is_kept(store, number):
    try:
        return (await store.find(f"audit-{number}")).audit == audit(number)
    except BridgeError as error:
        assert error.body.code == "run_not_found"
        return False


async def test_an_agent_finds_only_its_own_latest_audits(database, monkeypatch):
    monkeypatch.setattr(audits, "KEPT_PER_AGENT", 2)
    mine, other = audits.AuditStore(database, "mine"), audits.AuditStore(database, "other")
    await other.add(audit(0))
    for number in (1, 2, 3):
        await mine.add(audit(number))
    assert [await is_kept(mine, number) for number in range(4)] == [False, False, True, True]
    assert await is_kept(other, 0)
    assert (await mine.find(None)).audit == audit(3)
    assert await mine.of_page("b", audit(0).url) is None
    assert (await mine.of_page("b", f"{audit(2).url}?page=2")).audit == audit(2)

    await audits.sweep_audits(database)
    assert await is_kept(other, 0)
    monkeypatch.setattr(audits, "KEPT_DAYS", 0)
    await audits.sweep_audits(database)
    assert not await is_kept(other, 0)


async def test_of_two_calls_with_one_audit_only_the_first_to_save_goes_on(database):
    store = audits.AuditStore(database, "mine")
    first = await store.add(audit(1))
    second = await store.find("audit-1")
    await store.save(first)
    with pytest.raises(BridgeError, match="Another call"):
        await store.save(second)
    await store.save(first)
