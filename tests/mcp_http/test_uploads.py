"""The file store, on both databases."""

import asyncio

import pytest

from browserbridge_mcp.store import uploads
from browserbridge_mcp.store.database import open_store
from browserbridge_mcp.store.file_parts import DatabaseParts, DiskParts
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.page_messages import Agent
from tests.support.servers import local_settings

ONE, TWO, THREE = (Agent(id=name) for name in ("one", "two", "three"))


class Files(uploads.FileStore):
    now = 1000.0

    async def put(self, agent, content):
        async def chunks():
            yield content

        return await self.save(agent, "a.txt", "text/plain", chunks(), len(content))

    async def refusal(self, agent, content):
        with pytest.raises(BridgeError) as refusal:
            await self.put(agent, content)
        return refusal.value.body


@pytest.fixture
def files(tmp_path, database_url, monkeypatch):
    monkeypatch.setattr(uploads, "AGENT_QUOTA", uploads.Quota("A share", 3, 100))
    monkeypatch.setattr(uploads, "STORE_QUOTA", uploads.Quota("The store", 10, 200))
    store = open_store(local_settings(tmp_path, database_url=database_url))
    parts = DatabaseParts(store) if database_url else DiskParts(tmp_path / "files")
    files = Files(store, parts, lambda: files.now)
    yield files
    store.close()


async def test_a_file_lasts_an_hour_and_is_then_erased(files):
    old = await files.put(ONE, b"old")
    files.now += limits.FILE_SECONDS - 1
    new = await files.put(ONE, b"new")
    assert await files.find(ONE, old.id) == old
    files.now += 1
    with pytest.raises(BridgeError, match="no file"):
        await files.find(ONE, old.id)
    await files.sweep()
    with pytest.raises(BridgeError, match="no file"):
        await old.read_part(0)
    assert await new.read_part(0) == b"new"


async def test_one_agent_cannot_fill_the_store_and_is_told_when_there_is_room(files):
    await files.put(ONE, b"x" * 10)
    files.now += 100
    await files.put(ONE, b"x" * 90)
    assert (await files.refusal(ONE, b"x" * 10)).retryAfterSeconds == limits.FILE_SECONDS - 100
    assert (await files.refusal(ONE, b"x" * 11)).retryAfterSeconds == limits.FILE_SECONDS
    await files.put(TWO, b"x" * 100)
    assert (await files.refusal(THREE, b"x")).message.startswith("The store is full")
    files.now += limits.FILE_SECONDS - 100
    await files.put(ONE, b"x" * 10)


async def test_files_that_arrive_together_keep_to_the_share(files):
    saves = [files.put(ONE, b"x") for _ in range(8)]
    outcomes = await asyncio.gather(*saves, return_exceptions=True)
    refusals = [outcome.body.code for outcome in outcomes if isinstance(outcome, BridgeError)]
    assert refusals == ["rate_limited"] * 5


async def test_a_file_on_its_way_holds_its_room_and_a_broken_one_gives_it_back(files):
    async def breaking():
        yield b"x"
        assert (await files.refusal(ONE, b"x")).code == "rate_limited"
        raise ConnectionError

    with pytest.raises(ConnectionError):
        await files.save(ONE, "a.txt", "text/plain", breaking(), 100)
    await files.put(ONE, b"x" * 100)
