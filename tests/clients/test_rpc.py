import asyncio
import base64
import json

import pytest

from browserbridge_mcp.server.rpc import BATCH_CALLS
from tests.support.agent_tokens import create_token
from tests.support.scripted_browser import failure, ok
from tests.support.servers import OWNER_TOKEN

CLICK = {"steps": [{"action": "click", "text": "Pay"}]}


def request(method, params=None, id=1):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def notification(method, params=None):
    return {"jsonrpc": "2.0", "method": method, "params": params}


async def post(stack, message):
    return (await stack.http.post("/rpc", json=message)).json()


async def test_the_result_is_the_tools_own(stack, browser):
    browser.answers("perform_action", {**failure("stale_ref", step=0), "data": {"tabId": 3}})
    for tool, arguments in [("observe", {}), ("act", CLICK), ("act", {"stepz": []})]:
        result = await stack.call(tool, **arguments)
        reply = await post(stack, request(tool, arguments, id="x"))
        assert reply == {"jsonrpc": "2.0", "id": "x", "result": result}
    by_position = await post(stack, request("observe", ["text"]))
    assert by_position["result"]["error"]["code"] == "invalid_tool_input"


async def test_a_token_that_only_reads_is_denied_in_the_result(stack, browser):
    stack.http.headers["Authorization"] = f"Bearer {create_token(stack.settings, 'r', 'read')}"
    reply = await post(stack, request("act", CLICK))
    assert reply["result"]["error"]["code"] == "permission_denied"
    assert browser.requests == []


async def test_a_screenshot_brings_its_image(stack, browser):
    image = {"mimeType": "image/png", "base64": base64.b64encode(b"picture").decode()}
    browser.answers("screenshot", ok(scale=1, **image))
    result = (await post(stack, request("screenshot")))["result"]
    assert result == {"ok": True, "data": {"scale": 1}, "image": image}


async def test_any_content_type_will_do_but_the_guards_hold(stack):
    body = json.dumps(request("list_browsers"))
    for headers, status in [
        ({"Content-Type": "application/x-www-form-urlencoded"}, 200),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Origin": "https://page.example"}, 403),
        ({"Host": "other.example"}, 403),
    ]:
        response = await stack.http.post("/rpc", content=body, headers=headers)
        assert response.status_code == status


async def test_what_is_no_request_gets_the_standard_error(stack, browser):
    for body, code, request_id in [
        (b"", -32700, None),
        (b"{broken", -32700, None),
        (b'"\xff"', -32700, None),
        (b"5", -32600, None),
        (b"[]", -32600, None),
        (b'{"id":7,"method":"observe"}', -32600, 7),
        (b'{"jsonrpc":"2.0","id":7,"method":5}', -32600, 7),
        (b'{"jsonrpc":"2.0","id":7,"method":"observe","params":"text"}', -32600, 7),
        (b'{"jsonrpc":"2.0","id":7,"method":"observe","tabId":3}', -32600, 7),
        (b'{"jsonrpc":"2.0","id":true,"method":"observe"}', -32600, None),
        (b'{"jsonrpc":"2.0","id":0,"method":"tools/list"}', -32601, 0),
    ]:
        reply = (await stack.http.post("/rpc", content=body)).json()
        assert (reply["error"]["code"], reply["id"]) == (code, request_id), body
        assert "result" not in reply
    assert browser.requests == []


async def test_a_notification_never_runs_and_an_action_is_told_so(stack, browser):
    read = await stack.http.post("/rpc", json=notification("observe"))
    assert (read.status_code, read.content) == (204, b"")
    action = await stack.http.post("/rpc", json=notification("act", CLICK))
    assert (action.status_code, action.json()["error"]["code"]) == (400, -32600)
    assert browser.requests == []


async def test_a_batch_reads_and_does_not_act(stack, browser):
    batch = [request("observe"), request("act", CLICK, 2), notification("observe"), 5]
    read, action, nonsense = await post(stack, batch)
    assert read["result"] == ok(browser="a")
    assert (action["id"], action["error"]["code"]) == (2, -32600)
    assert (nonsense["id"], nonsense["error"]["code"]) == (None, -32600)

    too_many = await post(stack, [request("observe")] * (BATCH_CALLS + 1))
    assert too_many["error"]["code"] == -32600
    assert [sent["type"] for sent in browser.requests] == ["observe"]


async def test_each_call_of_a_batch_counts_against_the_rate_limit(stack, browser):
    await stack.server.restart(calls_per_minute=3)
    response = await stack.http.post("/rpc", json=[request("observe")] * 4)
    assert (response.status_code, response.json()["error"]["code"]) == (429, "rate_limited")
    assert int(response.headers["retry-after"]) > 0
    assert browser.requests == []


@pytest.mark.timeout(60)
async def test_a_call_runs_to_its_end_when_its_caller_hangs_up(stack, browser):
    reader, writer = await asyncio.open_connection("127.0.0.1", stack.settings.mcp_http_port)
    performed = asyncio.Event()

    def take_part(_):
        writer.close()
        return ok()

    browser.on("put_file_part", take_part)
    browser.on("perform_action", lambda _: performed.set() or ok())
    file = {"name": "a.bin", "base64": base64.b64encode(bytes(2_000_000)).decode()}
    step = {"action": "upload", "text": "Attach", "files": [file]}
    body = json.dumps(request("act", {"steps": [step]}))
    writer.write(
        f"POST /rpc HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {OWNER_TOKEN}\r\n"
        f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
    )
    await performed.wait()
    assert await reader.read() == b""
