"""Stopping, crowds, dead connections, metrics and logs."""

import asyncio
import json
import logging
import socket

import pytest

from browserbridge_relay import app, hub, peer_socket, pending_connections, telemetry
from browserbridge_relay.reasons import Drop, Refusal
from browserbridge_shared import limits
from browserbridge_shared.logs import JsonFormatter
from browserbridge_shared.rate_limited_log import LINES_PER_MINUTE
from tests.relay.peers import READ, eventually, message
from tests.support.servers import OTHER_PAIRING_TOKEN, PAIRING_TOKEN


async def test_a_stop_lets_open_requests_finish_and_refuses_new_ones(relay, peers):
    await relay.restart(request_timeout_ms=40_000)
    browser, caller = await peers.browser("a"), await peers.caller()
    assert (await peers.get("/ready")).text == '{"ok":true}'
    await caller.send(READ, id="open")
    request = await browser.receive()
    stopping = asyncio.create_task(relay.stop())
    await eventually(peers.is_draining)

    await caller.send(READ, id="late")
    error = (await caller.receive())["error"]
    assert (error["code"], "forwarded" in error) == ("connection_failed", False)
    assert await peers.auth_refusal("extension", PAIRING_TOKEN) == "connection_failed"
    await browser.expect_quiet()
    await browser.send({"type": "answer"}, id=request["id"])
    assert (await caller.receive())["payload"] == {"type": "answer"}
    assert [await browser.close_code(), await caller.close_code()] == [1012, 1012]
    await stopping


async def test_a_stop_does_not_wait_for_ever(relay, peers, monkeypatch):
    monkeypatch.setattr(app, "_drain_seconds", lambda settings: 0.05)
    await relay.restart()
    browser, caller = await peers.browser("a"), await peers.caller()
    await caller.send(READ, id="open")
    await browser.receive()
    await relay.stop()
    assert (await caller.receive())["error"]["forwarded"] is True


async def test_a_crowd_of_strangers_pushes_out_only_its_own(relay, peers, monkeypatch):
    monkeypatch.setattr(pending_connections, "IDLE_CONNECTIONS", 5)
    monkeypatch.setattr(limits, "AUTH_SECONDS", 300)
    await relay.restart()
    browser = await peers.browser("a")
    slow = await peers.stranger(additional_headers={"X-Forwarded-For": "192.0.2.1"})
    crowd = [await peers.stranger() for _ in range(20)]
    assert await crowd[0].close_code() == 1006
    await peers.wait_for(strangers=5, crowded_out=16)
    await slow.authenticate("mcp", PAIRING_TOKEN)
    await peers.caller()
    await browser.expect_quiet()


@pytest.mark.slow
async def test_a_half_open_connection_is_dropped_and_a_quiet_one_is_not(relay, peers, monkeypatch):
    assert peer_socket.HALF_OPEN_SECONDS + 2 * hub.TICK_SECONDS < 45
    # A tick counts for four times its length at most, so a pong has 25 ticks or more to come.
    monkeypatch.setattr(hub, "TICK_SECONDS", 0.01)
    monkeypatch.setattr(peer_socket, "PING_SECONDS", 0.05)
    monkeypatch.setattr(peer_socket, "HALF_OPEN_SECONDS", 1.1)
    quiet, dead = await peers.caller(), await peers.browser("dead")
    dead.socket.transport.pause_reading()
    await peers.wait_for(half_open=1, browsers=0, callers=1)
    await quiet.expect_quiet()


async def test_frames_may_come_in_fragments_in_floods_and_right_behind_the_auth(peers):
    browser, caller = await peers.browser("a"), await peers.stranger()
    await caller.send({"type": "auth", "role": "mcp", "token": PAIRING_TOKEN})
    for number in range(500):
        await caller.send({"type": "list_browsers"}, id=str(number))
    text = message(READ, id="1")
    await caller.socket.send([text[:9], "", text[9:]])
    assert [(await caller.receive()).get("id") for _ in range(501)] == [
        None,
        *map(str, range(500)),
    ]
    assert (await browser.receive())["payload"] == READ
    await asyncio.wait_for(await caller.socket.ping(), 20)
    await caller.socket.close(4321)
    assert caller.socket.close_code == 4321


@pytest.mark.parametrize(
    ("data", "code"), [(b"\x81\x81\0\0\0\0\xff", 1007), (b"\x81\x01x", 1002), (b"\xff" * 99, 1002)]
)
async def test_a_broken_websocket_frame_closes_its_connection(peers, data, code):
    browser = await peers.browser("a")
    browser.socket.transport.write(data)
    assert await browser.close_code() == code
    await peers.wait_for(broken_websocket=1, browsers=0)


async def test_metrics_need_a_token_and_count_by_reason(peers):
    for token in (None, OTHER_PAIRING_TOKEN):
        assert (await peers.get("/metrics", token)).status_code == 401
    browser, caller = await peers.browser("a"), await peers.caller()
    await caller.send(READ, id="1", to="gone")
    await caller.send(READ, id="2")
    await browser.receive()
    await peers.wait_for(browsers=1, callers=1, open_requests=1, requests_total=1)
    await browser.socket.close()
    await peers.wait_for(unauthorized=2, browser_unavailable=1, browser_left=1, open_requests=0)
    assert {*Refusal, *Drop} <= (await peers.metrics()).keys()


async def test_the_log_names_the_request_and_nothing_of_its_content(peers, caplog):
    caplog.set_level(logging.INFO, "browserbridge_relay")
    browser, caller = await peers.browser("a"), await peers.caller()
    await caller.send({**READ, "url": "payroll"}, id="4f2a.1", to="payroll of Friday")
    await caller.send({**READ, "url": "payroll"}, id="payroll of Friday", to="gone")
    await caller.send({**READ, "url": "payroll"}, id="9c.1d.2")
    await browser.receive()
    await browser.socket.close()
    for _ in range(3):
        await caller.refusal()
    lines = [
        JsonFormatter().format(record) for record in caplog.records if "fields" in vars(record)
    ]
    facts = [(line["reason"], line.get("requestId")) for line in map(json.loads, lines)]
    assert facts[-3:] == [
        ("browser_unavailable", "4f2a"),
        ("browser_unavailable", None),
        ("browser_left", "9c.1d"),
    ]
    assert "payroll" not in "".join(lines)


def test_a_flood_is_counted_in_full_and_logged_in_part(caplog):
    caplog.set_level(logging.INFO, "browserbridge_relay")
    now = 0
    reporter = telemetry.Telemetry(lambda: now)
    for _ in range(1000):
        reporter.report(Refusal.INVALID_JSON)
    reporter.report(Drop.HALF_OPEN)
    assert len(caplog.records) == LINES_PER_MINUTE + 1
    now = 60
    reporter.report(Refusal.INVALID_JSON)
    assert caplog.records[-1].fields["skipped"] == 1000 - LINES_PER_MINUTE
    name, labels = "browserbridge_relay_refusals_total", {"reason": "invalid_json"}
    assert reporter.registry.get_sample_value(name, labels) == 1001


async def test_no_work_goes_into_a_handshake_whose_client_has_given_up(relay, peers):
    incomplete = b"GET / HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
    address = ("127.0.0.1", relay.settings.websocket_port)
    # Blocking, so that the relay in this loop finds the request and the close together.
    with socket.create_connection(address, timeout=20) as gone:
        gone.sendall(incomplete)
    reader, writer = await asyncio.open_connection(*address)
    writer.write(incomplete)
    assert (await asyncio.wait_for(reader.read(), 20)).startswith(b"HTTP/1.1 400")
    writer.close()
    assert (await peers.metrics())["bad_handshake"] == 1


async def test_a_connection_that_has_served_http_can_become_a_websocket(relay, peers):
    loop = asyncio.get_running_loop()
    reused = socket.create_connection(("127.0.0.1", relay.settings.websocket_port))
    reused.setblocking(False)
    await loop.sock_sendall(reused, b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert (await asyncio.wait_for(loop.sock_recv(reused, 4096), 20)).endswith(b'{"ok":true}')
    await (await peers.stranger(sock=reused)).authenticate("mcp", PAIRING_TOKEN)
