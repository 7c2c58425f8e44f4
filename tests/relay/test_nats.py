"""Real nodes on a real NATS. `test_routing.py` runs across nodes as well."""

import asyncio
import logging

import nats as nats_client

from browserbridge_relay.cluster import mesh
from browserbridge_shared import limits, wire
from tests.relay.peers import (
    PAIRED_ID,
    PAIRED_TOKEN,
    READ,
    TICKET,
    AcrossNodes,
    add_ticket,
    change_pairing,
    eventually,
    list_browsers,
    message,
    padded,
)
from tests.support.nats import Nats
from tests.support.servers import PAIRING_TOKEN


async def test_a_pairing_its_notices_and_its_revocation_cross_nodes(start_nodes, nats, postgres):
    near, far = await start_nodes(nats.url, postgres.new_database())
    caller = await near.caller(features=[wire.FEATURE_NOTICES])
    await add_ticket(caller)
    browser = await far.paired_browser()
    await AcrossNodes(near, far).catch_up()
    await browser.send({"type": "sealed_notice"})
    assert (await caller.receive())["source"] == PAIRED_ID
    await change_pairing(caller, "revoke_pairing")
    assert await browser.close_code() == wire.CLOSE_REVOKED
    assert await far.auth_refusal("extension", PAIRED_TOKEN, ticket=TICKET) == "auth_failed"


async def test_a_browser_that_moves_replaces_itself(nodes):
    near, far = nodes
    earlier = await AcrossNodes(near, far).browser("a")
    later, caller = await near.browser("a"), await far.caller()
    assert await earlier.close_code() == wire.CLOSE_REPLACED
    assert len((await list_browsers(caller))["browsers"]) == 1
    await caller.send(READ, id="1")
    assert (await later.receive())["payload"] == READ


async def test_no_token_is_on_the_bus(nats, nodes):
    client = await nats_client.connect(nats.url)
    everything = await client.subscribe(">")
    await client.flush()
    browser, caller = await AcrossNodes(*nodes).browser("a"), await nodes[0].caller()
    await caller.send({"type": "the_last_one"}, id="1")
    await browser.receive()
    seen = b""
    while b"the_last_one" not in seen:
        packet = await everything.next_msg(timeout=30)
        seen += packet.subject.encode() + packet.data
    await client.close()
    assert b"pairing-" not in seen
    assert PAIRING_TOKEN[-16:].encode() not in seen


async def test_without_nats_local_routes_and_revocations_still_work(start_nodes):
    with Nats() as nats:
        near, far = await start_nodes(nats.url)
        local, caller = await near.browser("local"), await near.caller()
        await add_ticket(caller)
        paired, remote = await far.paired_browser(), await AcrossNodes(near, far).browser("remote")
        await caller.send(READ, id="open", to="remote")
        await remote.receive()

        nats.server.kill()
        error = (await caller.receive())["error"]
        assert (error["code"], error["forwarded"]) == ("browser_unavailable", True)
        for target in [
            {},
            {"browserInstanceId": "remote"},
            {"browserInstanceId": "local", "alone": True},
        ]:
            await caller.socket.send(message(READ, target=target))
            error = (await caller.receive())["error"]
            assert (error["code"], "forwarded" in error) == ("connection_failed", False)
        listing = await list_browsers(caller)
        assert (len(listing["browsers"]), listing["partial"]) == (1, True)
        assert (await near.get("/ready")).json() == {"ok": False, "failing": ["nats"]}
        await caller.send(READ, id="1", to="local")
        await local.send({"type": "answer"}, id=(await local.receive())["id"])
        assert (await caller.receive())["payload"] == {"type": "answer"}
        await change_pairing(caller, "revoke_pairing")
        assert await paired.close_code() == wire.CLOSE_REVOKED

        await asyncio.to_thread(nats.start)
        await near.wait_for(known_browsers=3, complete=1)
        assert (await near.get("/ready")).status_code == 200
        await remote.expect_quiet()


async def test_what_a_frozen_nats_held_is_never_delivered(start_nodes, monkeypatch):
    with Nats() as nats:
        near, far = await start_nodes(nats.url)
        browser, caller = await AcrossNodes(near, far).browser("a"), await near.caller()
        with nats.server.frozen(), monkeypatch.context() as impatient:
            for number in range(12):
                await caller.socket.send(padded(limits.FRAME_BYTES, id=str(number)))
            await caller.expect_quiet()
            impatient.setattr(mesh, "ECHO_SECONDS", 0.1)
            for _ in range(12):
                assert (await caller.receive())["error"]["forwarded"] is True
            await far.wait_for(linked_nodes=0)
        await eventually(near.is_linked)
        await caller.send(READ, id="fresh")
        assert (await browser.receive())["payload"] == READ
        caller.socket.transport.abort()


async def test_a_stopping_node_finishes_remote_requests_and_says_goodbye(nodes):
    near, far = nodes
    await far.relay.restart(request_timeout_ms=40_000)
    await eventually(far.is_linked)
    browser, caller = await AcrossNodes(near, far).browser("a"), await near.caller()
    await caller.send(READ, id="open", to="a")
    request = await browser.receive()
    stopping = asyncio.create_task(far.relay.stop())
    await eventually(far.is_draining)
    await caller.send(READ, id="late", to="a")
    error = (await caller.receive())["error"]
    assert (error["code"], "forwarded" in error) == ("connection_failed", False)
    await browser.send({"type": "answer"}, id=request["id"])
    assert (await caller.receive())["payload"] == {"type": "answer"}
    await stopping
    await near.wait_for(linked_nodes=0, known_browsers=0, complete=1)


async def test_a_password_is_used_and_never_logged(start_nodes, caplog):
    caplog.set_level(logging.DEBUG)
    with Nats("--user", "relay", "--pass", "hunter/2@x") as nats:
        await start_nodes(nats.url.replace("//", "//relay:hunter%2F2%40x@"))
        (locked_out,) = await start_nodes(nats.url.replace("//", "//relay:hunter3@"), count=1)

        async def has_warned():
            causes = [getattr(record, "fields", {}).get("cause") for record in caplog.records]
            return "login refused" in causes

        await eventually(has_warned)
        assert (await locked_out.get("/ready")).status_code == 503
    assert not any("hunter" in str(vars(record)) for record in caplog.records)
