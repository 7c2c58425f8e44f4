"""Whichever MCP server gets a call, and whichever relay holds the browser, it works alike."""

import asyncio
import base64
import json
import random
import secrets

import httpx2
import psycopg
import pytest

from browserbridge_shared import limits
from tests.support.agent_tokens import create_token, revoke_token
from tests.support.cluster import Cluster
from tests.support.paired_browser import PairedBrowser
from tests.support.polling import wait_until
from tests.support.scripted_browser import DISCONNECT, SILENCE, ScriptedBrowser, failure, ok

CLICK = [{"action": "click", "text": "Pay"}]
CONTENT = random.Random(1).randbytes(limits.FILE_PART_BYTES + 5)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    cluster.mcp_settings["BROWSERBRIDGE_REQUEST_TIMEOUT_MS"] = "30000"
    with cluster:
        yield cluster


async def until(probe):
    async with asyncio.timeout(30):
        while not await probe():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


class Caller:
    """An agent of its own for each test. `one` and `two` are the servers, without the proxy."""

    def __init__(self, cluster, http, token):
        self.cluster, self.http, self.token = cluster, http, token
        self.one, self.two = (f"http://127.0.0.1:{server.port}" for server in cluster.servers)
        self.proxy = f"http://127.0.0.1:{cluster.mcp_port}"
        self.browsers = []

    async def post(self, server, tool, **arguments):
        request = {"jsonrpc": "2.0", "id": 1, "method": tool, "params": arguments}
        return await self.http.post(f"{server}/rpc", json=request)

    async def call(self, server, tool, **arguments):
        return (await self.post(server, tool, **arguments)).raise_for_status().json()["result"]

    async def listed(self, server):
        browsers = (await self.call(server, "list_browsers"))["data"]["browsers"]
        return {browser["browserInstanceId"]: browser for browser in browsers}

    async def add(self, browser, relay):
        url = f"ws://127.0.0.1:{self.cluster.relays[relay].port}"
        if isinstance(browser, PairedBrowser):
            await browser.join(url)
        else:
            await browser.connect(url, self.cluster.pairing_token)
        self.browsers.append(browser)

        async def is_listed():
            return all([browser.id in await self.listed(each) for each in (self.one, self.two)])

        await until(is_listed)
        return browser


@pytest.fixture
async def caller(cluster):
    token = create_token(cluster.settings, secrets.token_hex(8))
    options = {"trust_env": False, "verify": False, "timeout": 60}
    async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, **options) as http:
        caller = Caller(cluster, http, token)
        yield caller
        for browser in caller.browsers:
            await browser.disconnect()


def log_lines(nodes):
    lines = [line for node in nodes for line in node.output().splitlines()]
    return [json.loads(line) for line in lines if " is up " not in line]


def test_a_relays_role_cannot_open_the_mcp_servers_database(cluster):
    with pytest.raises(psycopg.OperationalError, match="permission denied"):
        psycopg.connect(cluster.database_url("relay", "mcp"))


def test_the_official_client_is_served_by_both_servers_in_turn(cluster):
    def both_have_served():
        agent.ok("list_browsers")
        return all('"owner"' in server.output() for server in cluster.servers)

    with cluster.agent() as agent:
        wait_until(both_have_served, "both servers to log a call", seconds=30)


async def test_a_token_is_taken_and_revoked_on_every_server(caller):
    token = create_token(caller.cluster.settings, "passing")
    caller.http.headers["Authorization"] = f"Bearer {token}"
    servers = (caller.one, caller.two, caller.proxy)

    async def statuses():
        return {(await caller.post(server, "list_browsers")).status_code for server in servers}

    assert await statuses() == {200}
    revoke_token(caller.cluster.settings, "passing")
    await asyncio.sleep(2)
    assert await statuses() == {401}


async def test_every_server_seals_for_a_browser_that_paired_once(caller):
    string = await asyncio.to_thread(caller.cluster.pairing_string)
    browser = await caller.add(PairedBrowser(string), relay=1)
    for server in (caller.one, caller.two, caller.proxy):
        assert (await caller.listed(server))[browser.id]["encrypted"] is True
        result = await caller.call(server, "act", steps=CLICK, browserInstanceId=browser.id)
        assert result == ok(browser=browser.id)
    assert [request["steps"] for request in browser.requests] == [CLICK] * 3
    assert '"Pay"' not in json.dumps(browser.sealed_requests)


async def test_a_run_is_found_by_its_id_alone_on_the_other_server(caller):
    working = await caller.add(ScriptedBrowser("working"), relay=0)
    other = await caller.add(ScriptedBrowser("other"), relay=1)
    working.answers("perform_action", failure("still_running", runId="r1"))
    working.answers("get_run", failure("run_not_found"), ok(finished=True))
    lost = await caller.call(caller.one, "act", steps=CLICK, browserInstanceId="working")
    assert (lost["error"]["code"], lost["error"]["runId"]) == ("outcome_unknown", "r1")
    await caller.call(caller.two, "list_tabs", browserInstanceId="other")
    assert await caller.call(caller.two, "get_run", runId="r1") == ok(finished=True)
    assert other.received("get_run") == []


async def test_an_agents_last_browser_is_known_to_the_other_server(caller):
    first = await caller.add(ScriptedBrowser("first"), relay=0)
    second = await caller.add(ScriptedBrowser("second"), relay=1)
    await caller.call(caller.one, "list_tabs", browserInstanceId="first")
    await first.disconnect()

    async def only_the_second_is_left():
        return list(await caller.listed(caller.two)) == ["second"]

    await until(only_the_second_is_left)
    refusal = await caller.call(caller.two, "act", steps=CLICK)
    assert (refusal["error"]["code"], second.requests) == ("browser_unavailable", [])


async def test_files_go_in_at_one_server_and_out_at_the_other(caller):
    browser = await caller.add(ScriptedBrowser("filing"), relay=0)
    await caller.add(ScriptedBrowser("idle"), relay=1)
    posted = await caller.http.post(f"{caller.one}/files?name=a.pdf", content=CONTENT)
    file_id = posted.json()["data"]["id"]
    assert (await caller.http.get(f"{caller.two}/files/{file_id}")).content == CONTENT

    browser.answers("perform_action", ok(effects={"downloads": [{"id": "d1"}]}))
    steps = [{"action": "upload", "label": "Receipt", "files": [{"id": file_id}]}]
    assert (await caller.call(caller.two, "act", steps=steps, browserInstanceId="filing"))["ok"]
    parts = [part["base64"] for part in browser.received("put_file_part")]
    assert b"".join(map(base64.b64decode, parts)) == CONTENT

    answers = [ok(name="b.pdf", mimeType="", size=len(CONTENT), base64=part) for part in parts]
    browser.answers("get_file_part", *answers)
    assert (await caller.http.get(f"{caller.one}/files/d1")).content == CONTENT


@pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])
async def test_one_id_is_in_the_logs_of_both_hops_and_no_secret_is(caller, revision):
    cluster, name = caller.cluster, f"traced-{revision}"
    browser = await caller.add(ScriptedBrowser(name), relay=0)
    browser.answers("perform_action", failure("PLANTED", message="PLANTED"), DISCONNECT)
    steps = [{"action": "navigate", "url": "https://PLANTED.example/"}]
    await caller.call(caller.proxy, "act", steps=steps, browserInstanceId=name)
    await caller.call(caller.proxy, "observe", PLANTED="PLANTED")
    await caller.call(caller.proxy, "list_tabs", browserInstanceId="PLANTED by an agent")
    await caller.http.post(f"{caller.proxy}/files?name=PLANTED", content=b"PLANTED")
    await caller.http.get(f"{caller.proxy}/PLANTED", headers={"Authorization": "Bearer PLANTED"})

    params = {"name": "act", "arguments": {"steps": steps, "browserInstanceId": name}}
    params["_meta"] = {
        "io.modelcontextprotocol/protocolVersion": revision,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    if revision < "2026":
        del params["_meta"]
    headers = {"MCP-Protocol-Version": revision, "Mcp-Method": "tools/call", "Mcp-Name": "act"}
    response = await caller.http.post(
        f"{caller.proxy}/mcp",
        json={"jsonrpc": "2.0", "id": "PLANTED", "method": "tools/call", "params": params},
        headers={**headers, "X-Request-Id": "PLANTED"},
    )
    request_id = response.headers["x-request-id"]
    (call,) = [line for line in log_lines(cluster.servers) if line.get("requestId") == request_id]
    assert (call["tool"], call["outcome"]) == ("act", "outcome_unknown")
    assert (call["agent"], call["browser"]) == (browser.requests[0]["agent"]["id"], browser.id)
    assert call["ms"] > 0

    async def a_relay_has_logged_it():
        return any(line.get("requestId") == request_id for line in log_lines(cluster.relays))

    await until(a_relay_has_logged_it)
    everything = "".join(node.output() for node in cluster.servers + cluster.relays)
    for secret in ("PLANTED", caller.token, cluster.owner_token, cluster.pairing_token):
        assert secret not in everything


async def test_the_proxy_does_not_repeat_a_call_whose_server_dies(caller):
    browser = await caller.add(ScriptedBrowser("paying"), relay=0)
    arrived = asyncio.Event()
    browser.on("perform_action", lambda _: arrived.set() or SILENCE)
    call = asyncio.create_task(
        caller.post(caller.proxy, "act", steps=CLICK, browserInstanceId="paying")
    )
    await asyncio.wait_for(arrived.wait(), 30)
    owner = {"Authorization": f"Bearer {caller.cluster.owner_token}"}
    metrics = await caller.http.get(f"{caller.one}/metrics", headers=owner)
    dying = caller.cluster.servers[0 if "mcp_open_requests 1.0" in metrics.text else 1]
    dying.kill()
    assert (await call).status_code == 502

    async def the_other_takes_every_call():
        return all([(await caller.post(caller.proxy, "list_browsers")).is_success for _ in "ab"])

    await until(the_other_takes_every_call)
    assert len(browser.received("perform_action")) == 1
    dying.start()
    await asyncio.to_thread(dying.wait_until_ready)


async def test_a_browser_gets_through_the_proxy_while_no_relay_is_ready(cluster):
    def seen_failing():
        log = cluster.proxy.output()[already:]
        ports = [node.port for node in cluster.relays]
        return all(
            any(f":{port}" in line and "503" in line for line in log.splitlines()) for port in ports
        )

    already = len(cluster.proxy.output())
    cluster.nats.server.kill()
    try:
        await asyncio.to_thread(wait_until, seen_failing, "the proxy to find no relay ready", 60)
        browser = ScriptedBrowser("stranded")
        await browser.connect(cluster.relay_url, cluster.pairing_token)
        await browser.disconnect()
    finally:
        cluster.nats.start()
        for relay in cluster.relays:
            await asyncio.to_thread(relay.wait_until_ready)
