import asyncio
import json

from websockets.asyncio.server import serve

from browserbridge_mcp.relay import failover
from browserbridge_mcp.relay.link import Link


async def test_the_link_leaves_a_cut_off_relay_only_for_a_whole_one(monkeypatch):
    monkeypatch.setattr(failover, "PAUSE_SECONDS", 0.01)
    sockets, others = [], {"are_cut_off": True}

    async def relay(socket):
        """The first connection reaches a node that stays cut off."""
        sockets.append(socket)
        is_cut_off = len(sockets) == 1 or others["are_cut_off"]
        async for text in socket:
            frame = json.loads(text)
            data = {"browsers": [], "partial": is_cut_off}
            listing = {"type": "browser_list", "ok": True, "data": data}
            payload = {"type": "auth_success"} if frame["payload"]["type"] == "auth" else listing
            await socket.send(json.dumps({**frame, "payload": payload}))

    async def until(condition):
        async with asyncio.timeout(30):
            while not condition():  # noqa: ASYNC110
                await asyncio.sleep(0.01)

    async with serve(relay, "127.0.0.1", 0) as server, asyncio.TaskGroup() as group:
        url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        link = Link(url, "token")
        chores = [
            link.run_forever(),
            failover.fail_over_forever(link, lambda: Link(url, "token")),
        ]
        tasks = [group.create_task(chore) for chore in chores]
        await link.wait_until_connected()
        link.maybe_partitioned.set()
        await until(lambda: len(sockets) > 3)
        assert sockets[0].close_code is None

        others["are_cut_off"] = False
        await until(lambda: not link.maybe_partitioned.is_set())
        assert sockets[0].close_code == 1000 and link.is_connected
        for task in tasks:
            task.cancel()
