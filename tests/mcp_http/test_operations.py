"""/metrics, /ready, request ids, and what the port does with a peer that is no MCP client."""

import asyncio
import json
import logging

import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from browserbridge_mcp.core import dispatch
from browserbridge_mcp.server import readiness
from browserbridge_shared import limits
from browserbridge_shared.logs import JsonFormatter
from browserbridge_shared.rate_limited_log import LINES_PER_MINUTE
from tests.support.agent_tokens import create_token
from tests.support.scripted_browser import SILENCE, failure

METRICS_TOKEN = "metrics-7c1d9e02b6a4f385"
NO_TOKEN = {"Authorization": ""}
LIST_TABS = {"jsonrpc": "2.0", "id": 1, "method": "list_tabs"}


async def samples(stack, name):
    text = (await stack.http.get("/metrics")).raise_for_status().text
    return {
        tuple(sample.labels[label] for label in sorted(sample.labels)): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.name == name
    }


async def until_failing(stack, *names):
    async with asyncio.timeout(30):
        while True:
            response = await stack.http.get("/ready", headers=NO_TOKEN)
            if response.json() == ({"ok": False, "failing": [*names]} if names else {"ok": True}):
                assert response.status_code == (503 if names else 200)
                return
            await asyncio.sleep(0.02)


async def test_metrics_open_to_the_owner_and_to_a_token_that_opens_nothing_else(stack):
    await stack.server.restart(metrics_token=METRICS_TOKEN)
    scraper = {"Authorization": f"Bearer {METRICS_TOKEN}"}
    agent = {"Authorization": f"Bearer {create_token(stack.settings, 'agent')}"}
    statuses = [
        (await stack.http.get("/metrics", headers=headers)).status_code
        for headers in ({}, scraper, agent, NO_TOKEN)
    ]
    assert statuses == [200, 200, 401, 401]
    assert (await stack.http.post("/rpc", json=LIST_TABS, headers=scraper)).status_code == 401


async def test_calls_and_refusals_are_counted_under_labels_of_our_own(stack, browser):
    await stack.call("list_tabs")
    browser.answers("list_tabs", failure("no_active_tab"), failure("a code from the browser"))
    for tool in ("list_tabs", "list_tabs", "a tool from the agent"):
        await stack.call(tool)
    assert await samples(stack, "browserbridge_mcp_calls_total") == {
        ("ok", "list_tabs"): 1,
        ("no_active_tab", "list_tabs"): 1,
        ("other", "list_tabs"): 1,
        ("invalid_tool_input", "unknown"): 1,
    }
    assert (await samples(stack, "browserbridge_mcp_call_seconds_count"))[("list_tabs",)] == 3

    for headers in (NO_TOKEN, {"Host": "a.example"}, {"Origin": "https://a.example"}):
        await stack.http.post("/mcp", headers=headers)
    await stack.http.get("/files/f0")
    await stack.http.get("/nowhere")
    reasons = ["unauthorized", "forbidden_host", "forbidden_origin", "file_not_found", "http_404"]
    refusals = await samples(stack, "browserbridge_mcp_refusals_total")
    assert refusals == {(reason,): 1 for reason in reasons}
    assert await samples(stack, "browserbridge_mcp_link_up") == {(): 1}
    assert (await samples(stack, "process_resident_memory_bytes"))[()] > 0


async def test_refusals_are_logged_without_their_words_and_a_flood_in_part(stack, caplog):
    await stack.server.restart(calls_per_minute=1)
    caplog.set_level(logging.INFO, "browserbridge_mcp.refusals")
    await stack.http.get("/nowhere")
    await stack.http.post("/rpc", json=LIST_TABS)
    headers = {"Authorization": "Bearer marker", "X-Forwarded-For": "2001:db8::1%marker"}
    for _ in range(limits.FAILED_AUTHS_PER_MINUTE + LINES_PER_MINUTE + 5):
        await stack.http.post("/mcp/marker?token=marker", headers=headers)

    records = [each for each in caplog.records if each.name == "browserbridge_mcp.refusals"]
    texts = [JsonFormatter().format(record) for record in records]
    assert "marker" not in "".join(texts)
    names = ("status", "reason", "address", "agent")
    assert [tuple(map(json.loads(text).get, names)) for text in texts] == [
        (429, "rate_limited", "127.0.0.1", "owner"),
        *[(401, "unauthorized", "2001:db8::1", None)] * limits.FAILED_AUTHS_PER_MINUTE,
        *[(429, "rate_limited", "2001:db8::1", None)] * (LINES_PER_MINUTE - 1),
    ]


async def test_ready_follows_the_link(stack):
    await until_failing(stack)
    await stack.relay.stop()
    await until_failing(stack, "relay")
    assert await samples(stack, "browserbridge_mcp_link_up") == {(): 0}
    await stack.relay.start()
    await until_failing(stack)


async def test_ready_follows_the_store(stack, postgres):
    await stack.server.restart(database_url=postgres.new_database())
    await until_failing(stack)
    await asyncio.to_thread(postgres.stop)
    try:
        await until_failing(stack, "store")
    finally:
        await asyncio.to_thread(postgres.start)
    await until_failing(stack)


async def test_a_draining_server_refuses_new_calls_after_its_notice(stack, browser, monkeypatch):
    await stack.server.restart(request_timeout_ms=40_000)
    monkeypatch.setattr(readiness, "NOTICE_SECONDS", 0)
    arrived = asyncio.Event()
    browser.on("list_tabs", lambda _: arrived.set() or SILENCE)
    held = asyncio.create_task(stack.http.post("/rpc", json=LIST_TABS))
    await asyncio.wait_for(arrived.wait(), 30)
    stopping = asyncio.create_task(stack.server.stop())
    await until_failing(stack, "draining")
    refusal = await stack.http.post("/rpc", json=LIST_TABS)
    assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "1")
    assert len(browser.requests) == 1
    await browser.disconnect()
    assert (await held).json()["result"]["error"]["code"] == "browser_unavailable"
    await stopping


async def test_no_call_outlives_the_limit_whatever_it_waits_for(stack, browser, monkeypatch):
    await stack.server.restart(request_timeout_ms=40_000)
    monkeypatch.setattr(dispatch, "HARD_TIMEOUT_SECONDS", 0.2)
    browser.answers("list_tabs", SILENCE)
    browser.answers("perform_action", SILENCE)
    read, action = await stack.error("list_tabs"), await stack.error("submit_form", formId="e1")
    assert (read["code"], action["code"]) == ("timeout", "outcome_unknown")
    assert all("ran out of time" in error["message"] for error in (read, action))


@pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])
async def test_get_holds_no_stream(stack, revision):
    headers = {"Accept": "text/event-stream", "MCP-Protocol-Version": revision}
    assert (await stack.http.get("/mcp", headers=headers)).status_code == 405


async def test_a_websocket_is_told_where_the_relay_is(stack, caplog):
    with pytest.raises(InvalidStatus) as refusal:
        await connect(f"ws://127.0.0.1:{stack.settings.mcp_http_port}", proxy=None)
    assert refusal.value.response.status_code == 400
    assert b"WEBSOCKET_PORT" in refusal.value.response.body
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []
