import asyncio

import pytest

from browserbridge_mcp.auth.rate_limit import RateLimit
from browserbridge_mcp.server import request_limiter
from browserbridge_shared.errors import BridgeError
from tests.support.agent_tokens import create_token
from tests.support.scripted_browser import SILENCE


def rpc(method):
    return {"jsonrpc": "2.0", "id": 1, "method": method}


def wait_of(limit, agent="a"):
    try:
        limit.count(agent)
    except BridgeError as refusal:
        return refusal.body.retryAfterSeconds
    return 0


@pytest.mark.parametrize(
    ("per_minute", "burst", "wait"), [(1, 1, 60), (7, 7, 9), (30, 10, 2), (6000, 1000, 1)]
)
def test_a_burst_passes_and_the_wait_after_it_is_true(per_minute, burst, wait):
    now = 123456.789
    limit = RateLimit(per_minute, lambda: now)
    assert [wait_of(limit) for _ in range(burst + 2)] == [0] * burst + [wait] * 2
    assert wait_of(limit, "another") == 0
    now += wait - 1
    assert wait_of(limit) == 1
    now += 1
    assert wait_of(limit) == 0


def test_the_rate_holds_over_time_and_zero_turns_it_off():
    now = 0.0
    limit, passed = RateLimit(120, lambda: now), 0
    for _ in range(6000):
        now += 0.1
        passed += wait_of(limit) == 0
    assert passed == pytest.approx(10 * 120 + 20, abs=1)
    unlimited = RateLimit(0, lambda: 0)
    assert not any(wait_of(unlimited) for _ in range(2000))


async def test_an_agent_over_its_rate_gets_429_everywhere_and_no_other_does(stack, browser):
    await stack.server.restart(calls_per_minute=1)
    assert (await stack.http.post("/rpc", json=rpc("list_tabs"))).json()["result"]["ok"]
    for path in ("/rpc", "/mcp", "/files?name=a"):
        response = await stack.http.post(path, json=rpc("list_tabs"))
        error = response.json()["error"]
        assert (response.status_code, error["code"]) == (429, "rate_limited")
        assert 0 < int(response.headers["retry-after"]) == error["retryAfterSeconds"] <= 60
    assert len(browser.requests) == 1

    another = {"Authorization": f"Bearer {create_token(stack.settings, 'another')}"}
    assert (await stack.http.post("/rpc", json=rpc("list_tabs"), headers=another)).is_success
    third = {"Authorization": f"Bearer {create_token(stack.settings, 'third')}"}
    batch = await stack.http.post("/rpc", json=[rpc("list_tabs")] * 2, headers=third)
    assert (batch.status_code, len(browser.requests)) == (429, 2)


async def test_calls_in_flight_are_bounded_for_each_agent(stack, browser, monkeypatch):
    await stack.server.restart(request_timeout_ms=40_000)
    monkeypatch.setattr(request_limiter, "IN_FLIGHT_PER_AGENT", 2)
    another = {"Authorization": f"Bearer {create_token(stack.settings, 'another')}"}
    arrived = asyncio.Semaphore(0)
    browser.on("list_tabs", lambda _: arrived.release() or SILENCE)
    held = asyncio.gather(*(stack.http.post("/rpc", json=rpc("list_tabs")) for _ in range(2)))
    for _ in range(2):
        await asyncio.wait_for(arrived.acquire(), 30)
    assert (await stack.http.post("/rpc", json=rpc("list_browsers"))).status_code == 429
    assert (await stack.http.post("/rpc", json=rpc("list_browsers"), headers=another)).is_success
    await browser.disconnect()
    await held
    assert (await stack.http.post("/rpc", json=rpc("list_browsers"))).is_success
