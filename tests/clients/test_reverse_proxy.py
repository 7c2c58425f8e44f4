"""The Caddyfiles and settings of docs/deployment.md, with only the name and the ports changed."""

import asyncio
import base64
import contextlib
import hashlib
import json
import random
import re
from dataclasses import dataclass

import httpx2
import pytest
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from browserbridge import AsyncClient
from browserbridge_cli.pairing import invite
from browserbridge_mcp.server import app as mcp_app
from browserbridge_relay import app as relay_app
from browserbridge_shared import limits
from browserbridge_shared.settings import Settings, variable_name
from tests.support.caddy import Caddy
from tests.support.doc_blocks import blocks_of
from tests.support.oauth import REDIRECT, code_on
from tests.support.paired_browser import PairedBrowser
from tests.support.processes import free_port
from tests.support.scripted_browser import ok
from tests.support.servers import OWNER_TOKEN, PAIRING_TOKEN, LocalServer, local_settings
from tests.support.wire_peer import WirePeer

PAGE = "docs/deployment.md"


@dataclass
class Rented:
    settings: Settings
    caddy: Caddy
    browser: PairedBrowser


@pytest.fixture
async def rented(request, tmp_path, monkeypatch):
    """The set-up for the host name in `request.param`, and a browser that paired through it."""
    name, port = request.param, free_port()
    ports = {"8787": free_port(), "8788": free_port()}

    def block(language):
        (text,) = (text for text in blocks_of(PAGE, language) if name in text)
        text = re.sub("8787|8788", lambda match: str(ports[match[0]]), text)
        return text.replace(name, f"localhost:{port}").replace("…", PAIRING_TOKEN)

    fields = {variable_name(field): field for field in Settings.model_fields}
    lines = (line.split("=") for line in block("dotenv").splitlines())
    settings = local_settings(
        tmp_path / "mcp",
        websocket_port=ports["8787"],
        mcp_http_port=ports["8788"],
        # So that only the public URL can admit the proxy's name.
        mcp_http_allowed_hosts=["127.0.0.1"],
        **{fields[variable]: value for variable, value in lines},
    )
    async with contextlib.AsyncExitStack() as exits:
        caddy = exits.enter_context(Caddy(tmp_path / "caddy", port, block("caddyfile")))
        monkeypatch.setenv("SSL_CERT_FILE", str(caddy.authority))
        relay_settings = settings.model_copy(update={"home": tmp_path / "relay"})
        await exits.enter_async_context(LocalServer(relay_app.create_server, relay_settings))
        await exits.enter_async_context(LocalServer(mcp_app.create_server, settings))
        browser = PairedBrowser((await asyncio.to_thread(invite, settings))[1])
        assert browser.sealer.invitation.url.startswith(f"wss://localhost:{port}")
        await browser.join()
        exits.push_async_callback(browser.disconnect)
        yield Rented(settings, caddy, browser)


a_server = pytest.mark.parametrize("rented", ["bridge.example"], indirect=True)


class Kept:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


@a_server
async def test_the_official_client_gets_from_a_401_to_the_browser(rented):
    url = f"{rented.settings.public_url}/mcp"
    options = {"verify": rented.caddy.trust(), "trust_env": False, "timeout": 60}
    answers = []

    async def consent(authorize_url):
        async with httpx2.AsyncClient(**options) as person:
            page = await person.get(authorize_url, follow_redirects=True)
            decision = {"type": "consent_decision", "code": code_on(page.text), "decision": "act"}
            assert (await rented.browser.notify(decision))["ok"]
            answers.append(httpx2.URL((await person.get(page.url)).headers["location"]).params)

    async def callback():
        return AuthorizationCodeResult(**answers[-1])

    metadata = OAuthClientMetadata(client_name="Example", redirect_uris=[REDIRECT])
    auth = OAuthClientProvider(url, metadata, Kept(), consent, callback)
    async with (
        httpx2.AsyncClient(auth=auth, **options) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        result = await client.call_tool("observe")
    assert json.loads(result.content[0].text) == ok(browser=rented.browser.id)


@a_server
async def test_the_largest_file_passes_and_so_do_large_frames(rented):
    content, received = random.Random(1).randbytes(limits.FILE_BYTES), hashlib.sha256()
    rented.browser.on(
        "put_file_part", lambda part: received.update(base64.b64decode(part["base64"])) or ok()
    )
    async with AsyncClient(rented.settings.public_url, OWNER_TOKEN) as client:
        largest = await client.upload_file(content, "largest.bin")
        assert await client.download_file(largest.id) == content
        content = content[: 3 * limits.FILE_PART_BYTES]
        file = await client.upload_file(content, "three-parts.bin")
        await client.act([{"action": "upload", "text": "Attach", "files": [{"id": file.id}]}])
    assert received.digest() == hashlib.sha256(content).digest()


@a_server
async def test_failed_authentications_count_against_their_own_address(rented):
    trust = rented.caddy.trust()

    async def at_the_server(address, claimed):
        transport = httpx2.AsyncHTTPTransport(verify=trust, local_address=address)
        headers = {"Authorization": "Bearer wrong", "X-Forwarded-For": claimed}
        async with httpx2.AsyncClient(transport=transport, headers=headers, timeout=60) as http:
            return (await http.post(f"{rented.settings.public_url}/rpc")).json()["error"]["code"]

    async def at_the_relay(address, claimed):
        options = {"local_addr": (address, 0), "additional_headers": {"X-Forwarded-For": claimed}}
        peer = await WirePeer.open(rented.settings.websocket_url, ssl=trust, **options)
        await peer.send({"type": "auth", "role": "mcp", "token": "wrong"})
        async with peer.socket:
            return await peer.refusal()

    for fail, refusal in [(at_the_server, "unauthorized"), (at_the_relay, "auth_failed")]:
        tries = range(limits.FAILED_AUTHS_PER_MINUTE + 1)
        codes = [await fail("127.0.0.2", claimed=f"127.0.1.{number}") for number in tries]
        assert codes == [refusal] * limits.FAILED_AUTHS_PER_MINUTE + ["rate_limited"]
        assert await fail("127.0.0.3", claimed="127.0.0.2") == refusal


@pytest.mark.parametrize("rented", ["relay.example"], indirect=True)
async def test_a_server_at_home_reaches_its_browser_through_a_rented_relay(rented):
    async with AsyncClient(rented.settings.mcp_url, OWNER_TOKEN) as client:
        assert [each.encrypted for each in (await client.list_browsers()).browsers] == [True]
        await client.act([{"action": "fill", "label": "Salary", "value": "confidential"}])
    assert rented.browser.received("perform_action")[0]["steps"][0]["value"] == "confidential"
    assert "confidential" not in json.dumps(rented.browser.sealed_requests)
