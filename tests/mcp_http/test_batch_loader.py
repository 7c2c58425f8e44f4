import asyncio

import pytest

from browserbridge_mcp.store.batch_loader import BatchLoader


class Table:
    """A query sees the rows as they were at its start, and answers when it is let go."""

    def __init__(self, **rows):
        self.rows, self.queries = rows, []
        self.started, self.may_answer = asyncio.Event(), asyncio.Event()

    async def read(self, keys):
        self.queries.append(keys)
        seen = dict(self.rows)
        self.started.set()
        await self.may_answer.wait()
        if "broken" in keys:
            raise ConnectionError
        return seen


async def test_later_lookups_share_one_query_and_see_what_was_written_before_them():
    table = Table(a=1, b=2)
    reads = BatchLoader(table.read)
    early = asyncio.create_task(reads.get("a"))
    await table.started.wait()
    table.rows["a"] = 3
    later = asyncio.gather(*map(reads.get, "abc"))
    await asyncio.sleep(0)
    table.may_answer.set()
    assert (await early, await later) == (1, [3, 2, None])
    assert table.queries == [{"a"}, {"a", "b", "c"}]


async def test_neither_a_caller_that_gives_up_nor_a_failed_query_harms_other_lookups():
    table = Table(a=1)
    reads = BatchLoader(table.read)
    impatient, patient = (asyncio.create_task(reads.get("a")) for _ in range(2))
    await table.started.wait()
    impatient.cancel()
    table.may_answer.set()
    assert await patient == 1
    with pytest.raises(ConnectionError):
        await reads.get("broken")
    assert await reads.get("a") == 1
