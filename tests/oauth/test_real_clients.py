"""The official clients, the consent page in Chromium, and the code typed into its extension."""

import asyncio
import json
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import pytest
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from tests.support.agent import text_of
from tests.support.bridge import Bridge
from tests.support.devtools import TargetError, attach, close_target
from tests.support.pairing import approve_code, paired_chromium
from tests.support.polling import wait_until
from tests.support.processes import BROWSERBRIDGE, Process
from tests.support.site import Reply, Site

FORM = """<form method="post" action="/sent">
<label>Name <input name="name"></label><button>Send</button></form>"""


@pytest.fixture(scope="module")
def site():
    with Site() as running:
        yield running


@pytest.fixture(scope="module")
def bridge(tmp_path_factory):
    bridge = Bridge(tmp_path_factory.mktemp("bridge"))
    bridge.environment["BROWSERBRIDGE_PUBLIC_URL"] = bridge.mcp_url
    bridge.mcp = Process([*BROWSERBRIDGE, "mcp"], bridge.mcp.log, bridge.environment)
    with bridge:
        yield bridge


@pytest.fixture(scope="module")
def browser(tmp_path_factory, bridge, site):
    grants = {**site.grants, bridge.mcp_url.removesuffix("/mcp"): "act"}
    with paired_chromium(tmp_path_factory.mktemp("browser"), bridge, grants, site.start_url) as up:
        yield up


@pytest.fixture
def redirect_uri(site):
    site.reset()
    return site.route("/callback", Reply("Connected."))


@contextmanager
def consent_page(browser, url):
    """Gives the code that the page shows."""
    tab = httpx2.put(f"{browser.debugging_url}/json/new", trust_env=False, timeout=30).json()
    try:
        with attach(tab) as page:
            page.send("Page.navigate", url=url)

            def code():
                with suppress(TargetError):
                    return page.evaluate("document.getElementById('code')?.innerText")

            shown = wait_until(code, "the consent page", 60)
        yield shown
    finally:
        close_target(browser, tab)


def consent(browser, site, url, client_name):
    """What the person does. Gives the query that the page brought back, by itself."""
    with consent_page(browser, url) as code:
        shown = approve_code(browser, code, "act")
        assert client_name in shown and "127.0.0.1" in shown
        (visit,) = wait_until(lambda: site.visits("/callback"), "the page to go on", 60)
    return visit.query


def fill(site, name):
    steps = [
        {"action": "open_tab", "url": site.page(FORM)},
        {"action": "fill", "label": "Name", "value": name},
        {"action": "click", "text": "Send"},
    ]
    return {"steps": steps}


def assert_both_were_sent(site, results):
    assert [result["ok"] for result in results] == [True, True], results
    assert [post.form["name"] for post in site.posts("/sent")] == [["before"], ["after"]]


class Storage:
    def __init__(self):
        self.issued = []
        self.client = None

    async def get_tokens(self):
        return self.issued[-1] if self.issued else None

    async def set_tokens(self, tokens):
        self.issued.append(tokens)

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


async def test_the_python_client(bridge, browser, site, redirect_uri):
    answers, storage = [], Storage()

    async def visit(url):
        answers.append(await asyncio.to_thread(consent, browser, site, url, "Python client"))

    async def come_back():
        return AuthorizationCodeResult(**answers[-1])

    metadata = OAuthClientMetadata(client_name="Python client", redirect_uris=[redirect_uri])
    auth = OAuthClientProvider(bridge.mcp_url, metadata, storage, visit, come_back)
    limits = httpx2.Limits(keepalive_expiry=2)
    async with (
        httpx2.AsyncClient(auth=auth, timeout=70, limits=limits, trust_env=False) as http,
        # The other mode falls back to this one after 10 s, which a consent may or may not take.
        Client(streamable_http_client(bridge.mcp_url, http_client=http), mode="legacy") as client,
    ):
        before = await client.call_tool("act", fill(site, "before"))
        auth.context.token_expiry_time = 1
        after = await client.call_tool("act", fill(site, "after"))

    assert_both_were_sent(site, [json.loads(text_of(result)) for result in (before, after)])
    assert len(answers) == 1
    assert len({tokens.refresh_token for tokens in storage.issued}) == 2
    secrets = [answers[0]["code"], storage.issued[0].access_token, storage.issued[0].refresh_token]
    assert [secret for secret in secrets if secret in bridge.mcp.output()] == []


def test_the_typescript_client(bridge, browser, site, redirect_uri):
    batches = [json.dumps(fill(site, name)) for name in ("before", "after")]
    script = Path(__file__).parent / "node" / "client.js"
    command = ["node", script, bridge.mcp_url, redirect_uri, *batches]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as node:
        try:
            url = node.stdout.readline().strip()
            assert url, "The client ended early. `scripts/setup --dev` installs its packages."
            answer = consent(browser, site, url, "TypeScript client")
            output, _ = node.communicate(
                f"{httpx2.URL(redirect_uri, params=answer)}\n", timeout=120
            )
        finally:
            node.kill()
    outcome = json.loads(output)
    assert_both_were_sent(site, outcome["results"])
    assert len(set(outcome["refreshTokens"])) == 2


def test_no_agent_reads_the_code_and_a_denial_goes_back(bridge, browser, site, redirect_uri):
    issuer = bridge.mcp_url.removesuffix("/mcp")
    metadata = {"redirect_uris": [redirect_uri]}
    client = httpx2.post(f"{issuer}/oauth/register", json=metadata, trust_env=False, timeout=60)
    query = {
        "client_id": client.json()["client_id"],
        "response_type": "code",
        "code_challenge": "a" * 43,
        "code_challenge_method": "S256",
    }
    url = str(httpx2.URL(f"{issuer}/oauth/authorize", params=query))
    with consent_page(browser, url) as code, bridge.agent() as agent:
        refusal = agent.error("read_current_page")
        assert (refusal["code"], "consent" in refusal["message"]) == ("permission_denied", True)
        approve_code(browser, code, "deny")
        (visit,) = wait_until(lambda: site.visits("/callback"), "the page to go on", 60)
    assert visit.query["error"] == "access_denied"
