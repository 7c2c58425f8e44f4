import json

import pytest

from browserbridge_shared import limits
from tests.support.scripted_browser import ok
from tests.support.servers import OWNER_TOKEN, PAIRING_TOKEN

OBSERVE = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "observe"}}
ROUTES = [("POST", "/mcp"), ("POST", "/files?name=a"), ("GET", "/files/d1")]


def refusal(response):
    body = response.json()
    assert body["ok"] is False
    return response.status_code, body["error"]["code"]


@pytest.mark.threat("A hostile page")
async def test_every_route_is_guarded_and_other_clients_notice_nothing(stack, browser):
    for headers, expected in [
        ({"Authorization": ""}, (401, "unauthorized")),
        ({"Authorization": "Bearer wrong"}, (401, "unauthorized")),
        ({"Authorization": f"Bearer {PAIRING_TOKEN}"}, (401, "unauthorized")),
        ({"Authorization": f"Basic {OWNER_TOKEN}"}, (401, "unauthorized")),
        ({"Authorization": b"Bearer \xff"}, (401, "unauthorized")),
        ({"Host": "rebound.example"}, (403, "forbidden_host")),
        ({"Origin": "https://page.example"}, (403, "forbidden_origin")),
        ({"Origin": "null"}, (403, "forbidden_origin")),
    ]:
        for method, path in ROUTES:
            response = await stack.http.request(method, path, json=OBSERVE, headers=headers)
            assert refusal(response) == expected
    assert browser.requests == []
    assert await stack.call("observe") == ok(browser="a")


async def test_health_needs_no_token(stack):
    response = await stack.http.get("/health", headers={"Authorization": ""})
    assert response.text == '{"ok":true}'


async def test_bad_bodies(stack, browser):
    async def undeclared_length():
        yield b" " * (limits.BODY_BYTES + 1)

    async def post(content):
        headers = {"Content-Type": "application/json"}
        return await stack.http.post("/mcp", content=content, headers=headers)

    for content in (b" " * (limits.BODY_BYTES + 1), undeclared_length(), "[" * 100_000):
        assert refusal(await post(content)) == (413, "too_large")
    for content in ("{", b"\xff"):
        broken = await post(content)
        assert (broken.status_code, broken.json()["error"]["code"]) == (400, -32700)
    half_emoji = {"name": "observe", "arguments": {"query": "\ud83d"}}
    assert (await post(json.dumps({**OBSERVE, "params": half_emoji}))).status_code < 500
    assert await stack.call("observe") == ok(browser="a")


async def test_guessing_is_rate_limited_but_the_right_token_still_works(stack):
    async def guess(**headers):
        return await stack.http.post("/mcp", headers={"Authorization": "Bearer guess", **headers})

    for _ in range(limits.FAILED_AUTHS_PER_MINUTE):
        assert (await guess()).headers["www-authenticate"].startswith("Bearer")
    limited = await guess()
    assert refusal(limited) == (429, "rate_limited")
    assert limited.headers["retry-after"] == "60"
    assert (await guess(**{"X-Forwarded-For": "100.100.1.1"})).status_code == 401
    assert (await stack.call("list_browsers"))["ok"]


async def test_a_listed_origin_passes_its_preflight(stack):
    await stack.server.restart(mcp_http_allowed_origins=["https://app.example"])
    headers = {
        "Origin": "https://app.example",
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
        "Authorization": "",
    }
    response = await stack.http.options("/mcp", headers=headers)
    assert response.headers["access-control-allow-origin"] == "https://app.example"
    assert (await stack.http.post("/mcp", headers=headers)).status_code == 401


async def test_tailscale_only_refuses_funnel_even_with_the_token(stack):
    await stack.server.restart(tailscale_only=True)
    for method, path in [*ROUTES, ("GET", "/health")]:
        response = await stack.http.request(
            method, path, headers={"Tailscale-Funnel-Request": "?1"}
        )
        assert refusal(response) == (403, "forbidden_peer")
    assert (await stack.call("list_browsers"))["ok"]
