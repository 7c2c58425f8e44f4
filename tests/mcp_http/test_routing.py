import asyncio
import logging

from browserbridge_mcp.relay import link
from tests.support.agent_tokens import create_token
from tests.support.scripted_browser import failure, ok
from tests.support.servers import OWNER_TOKEN, PAIRING_TOKEN


async def test_with_two_browsers_a_call_must_name_one(stack, browser):
    await stack.call("list_tabs")
    other = await stack.add_browser("b")
    listed = (await stack.call("list_browsers"))["data"]["browsers"]
    assert [entry["label"] for entry in listed] == ["Label of a", "Label of b"]

    error = await stack.error("click_element", id="e1")
    assert error["code"] == "ambiguous_browser_target"
    assert [entry["browserInstanceId"] for entry in error["browsers"]] == ["a", "b"]
    assert await stack.call("click_element", id="e1", browserInstanceId="b") == ok(browser="b")
    assert browser.received("perform_action") == []
    assert len(other.requests) == 1


async def test_the_agent_does_not_drift_to_another_browser(stack, browser):
    await stack.call("observe")
    await browser.disconnect()
    other = await stack.add_browser("b")
    error = await stack.error("observe")
    assert error["code"] == "browser_unavailable"
    assert [entry["browserInstanceId"] for entry in error["browsers"]] == ["b"]
    assert other.requests == []
    await stack.call("observe", browserInstanceId="b")
    assert await stack.call("observe") == ok(browser="b")


async def test_the_default_target_holds_unless_another_is_named(stack, browser):
    await stack.server.restart(browser_instance_id="b")
    assert (await stack.error("click_element", id="e1"))["code"] == "browser_unavailable"
    await stack.add_browser("b")
    assert await stack.call("observe") == ok(browser="b")
    assert await stack.call("observe", browserInstanceId="a") == ok(browser="a")


async def test_cursors_downloads_and_runs_lead_back_to_their_browser(stack, browser):
    other = await stack.add_browser("b")
    other.answers("observe", ok(cursor="c1"), ok(page=2))
    other.answers(
        "perform_action",
        ok(effects={"downloads": [{"id": "d1"}]}),
        failure("approval_pending", runId="run1"),
    )
    await stack.call("observe", browserInstanceId="b")
    for _ in range(2):
        await stack.call("click_element", id="e1", browserInstanceId="b")

    assert await stack.call("observe", cursor="c1") == ok(page=2)
    assert await stack.call("observe", file="d1") == ok(page=2)
    assert other.requests[-1]["timeoutMs"] == 30_000
    assert await stack.call("get_run", runId="run1") == ok(browser="b")
    assert await stack.call("abort_run", runId="run1") == ok(browser="b")
    assert browser.requests == []


async def test_the_cursor_of_a_cut_read_leads_back_too(stack, browser):
    other = await stack.add_browser("other")
    other.answers("perform_action", ok(reads=["Text\n(cut: observe cursor c7.158)"]))
    other.answers("observe", ok(page=2))
    await stack.call("act", steps=[{"action": "read"}], browserInstanceId="other")
    assert await stack.call("observe", cursor="c7.158") == ok(page=2)


async def test_a_cursor_that_two_browsers_issued_is_not_guessed(stack, browser):
    for issuer in (browser, await stack.add_browser("b")):
        issuer.answers("observe", ok(cursor="c1"))
        await stack.call("observe", browserInstanceId=issuer.id)
    assert (await stack.error("observe", cursor="c1"))["code"] == "ambiguous_browser_target"


async def test_agents_with_equal_request_ids_get_their_own_answers(stack, browser):
    browser.on("observe", lambda request: ok(echo=request["query"]))
    # Each call has a new client, so all of them count their JSON-RPC ids alike.
    queries = [f"agent {number}" for number in range(20)]
    results = await asyncio.gather(*(stack.call("observe", query=query) for query in queries))
    assert results == [ok(echo=query) for query in queries]


async def test_calls_work_after_either_server_restarts(stack, browser):
    async with stack.client("legacy") as client:
        assert not (await client.call_tool("observe", {})).is_error
        await stack.server.restart()
        assert not (await client.call_tool("observe", {})).is_error
        await stack.relay.restart()
        await browser.connect(stack.settings.websocket_url, PAIRING_TOKEN)
        assert not (await client.call_tool("observe", {})).is_error


async def test_a_call_waits_for_a_relay_that_starts_later(stack, monkeypatch):
    monkeypatch.setattr(link, "RECONNECT_WAIT_SECONDS", 20)
    await stack.relay.stop()
    await stack.server.restart()
    call = asyncio.create_task(stack.call("list_browsers"))
    finished, _ = await asyncio.wait([call], timeout=0.3)
    assert not finished
    await stack.relay.start()
    assert await call == ok(browsers=[])


async def test_without_a_relay_an_action_is_known_not_to_have_run(stack, monkeypatch):
    monkeypatch.setattr(link, "RECONNECT_WAIT_SECONDS", 0.05)
    await stack.relay.stop()
    error = await stack.error("click_element", id="e1", browserInstanceId="a")
    assert error["code"] == "connection_failed"


async def test_a_refused_pairing_token_is_named_and_never_logged(stack, monkeypatch, caplog):
    monkeypatch.setattr(link, "RECONNECT_WAIT_SECONDS", 0.05)
    caplog.set_level(logging.DEBUG)
    await stack.server.restart(pairing_token="not-the-relays-0123456789")
    async with asyncio.timeout(20):
        while (error := await stack.error("list_browsers"))["code"] == "connection_failed":
            pass
    assert error["code"] == "auth_failed"
    assert "BROWSERBRIDGE_PAIRING_TOKEN" in caplog.text
    assert "0123456789" not in caplog.text
    assert OWNER_TOKEN not in caplog.text


async def test_a_token_for_some_browsers_sees_and_reaches_no_other(stack, browser):
    # More than a page of them, all ahead of the token's own in the list.
    for number in range(101):
        await stack.add_browser(f"a{number}")
    token = create_token(
        stack.settings, "bound", browsers=["y", "z"], origins=["https://a.example"]
    )
    stack.use_token(token)
    assert await stack.call("list_browsers") == ok(browsers=[])
    for target in ({}, {"browserInstanceId": "y"}):
        error = await stack.error("observe", **target)
        assert (error["code"], error.get("browsers", [])) == ("browser_unavailable", [])
    for named in ("a", "absent"):
        assert (await stack.error("observe", browserInstanceId=named))[
            "code"
        ] == "permission_denied"

    own = await stack.add_browser("z")
    assert await stack.call("observe") == ok(browser="z")
    assert own.requests[0]["requires"] == ["agent.origins"]
    assert "browsers" not in own.requests[0]["agent"]
    await stack.add_browser("y")
    listed = (await stack.error("observe"))["browsers"]
    assert [entry["browserInstanceId"] for entry in listed] == ["y", "z"]
    assert browser.requests == []


async def test_a_read_token_is_offered_no_acting_tool_and_is_refused_one(stack, browser):
    stack.use_token(create_token(stack.settings, "reader", scope="read"))
    async with stack.client() as client:
        tools = (await client.list_tools()).tools
    assert {tool.annotations.read_only_hint for tool in tools} == {True}
    assert (await stack.error("click_element", id="e1"))["code"] == "permission_denied"
    assert await stack.call("observe") == ok(browser="a")
    assert [request["requires"] for request in browser.requests] == [["agent.scope"]]
