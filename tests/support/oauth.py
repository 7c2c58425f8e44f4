"""Two MCP servers on one store, and an OAuth client that spells out every request."""

import base64
import hashlib
import itertools
import re
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal

from browserbridge_mcp.auth.oauth.consents import Consents
from browserbridge_mcp.server import app as mcp_app
from browserbridge_mcp.store.database import open_store
from browserbridge_relay import app as relay_app
from browserbridge_shared.settings import Settings
from tests.support.processes import free_port
from tests.support.servers import LocalServer, local_settings

Json = dict[str, Any]

PUBLIC_URL = "https://bridge.example"
RESOURCE = f"{PUBLIC_URL}/mcp"
REDIRECT = "https://app.example/callback"

_visitors = itertools.count(1)


class RoundRobin(httpx2.HTTPTransport):
    """Stands where a proxy would: each request goes to the next server, under its own Host."""

    def __init__(self, ports: list[int]) -> None:
        super().__init__(verify=False, limits=httpx2.Limits(keepalive_expiry=2))
        self._ports = itertools.cycle(ports)

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url.copy_with(scheme="http", host="127.0.0.1", port=next(self._ports))
        forwarded = httpx2.Request(
            request.method, url, headers=request.headers, stream=request.stream
        )
        forwarded.extensions = request.extensions
        return super().handle_request(forwarded)


@dataclass
class Servers:
    settings: Settings
    ports: list[int]
    portal: BlockingPortal
    consents: Consents

    def visitor(self) -> httpx2.Client:
        """With its own cookies and address, so that it shares no limit with another."""
        number = next(_visitors)
        return httpx2.Client(
            base_url=PUBLIC_URL,
            transport=RoundRobin(self.ports),
            headers={"X-Forwarded-For": f"10.0.{number // 256}.{number % 256}"},
            timeout=60,
            trust_env=False,
        )

    def decide(
        self, code: str, decision: Literal["read", "act", "deny"], browser_id: str = "laptop"
    ) -> None:
        self.portal.call(self.consents.decide, code, browser_id, decision)


@contextmanager
def running_servers(home: Path, database_url: str | None) -> Iterator[Servers]:
    settings = local_settings(home, public_url=PUBLIC_URL, database_url=database_url)
    second = settings.model_copy(update={"mcp_http_port": free_port()})
    with start_blocking_portal() as portal, ExitStack() as stack:
        for server in (
            LocalServer(relay_app.create_server, settings),
            LocalServer(mcp_app.create_server, settings),
            LocalServer(mcp_app.create_server, second),
        ):
            stack.enter_context(portal.wrap_async_context_manager(server))
        store = stack.enter_context(closing(open_store(settings)))
        ports = [settings.mcp_http_port, second.mcp_http_port]
        yield Servers(settings, ports, portal, Consents(store))


class Flow:
    """One client and one person's browser. A parameter given as None is left out."""

    def __init__(self, servers: Servers, http: httpx2.Client) -> None:
        self.servers = servers
        self.http = http
        self.verifier = secrets.token_urlsafe(48)
        self.client_id = ""

    def register(self, **metadata: Any) -> httpx2.Response:
        body = {"client_name": "Example", "redirect_uris": [REDIRECT], **metadata}
        response = self.http.post("/oauth/register", json=body)
        self.client_id = response.json().get("client_id", self.client_id)
        return response

    def authorize(self, **changes: str | None) -> httpx2.Response:
        if not self.client_id:
            self.register()
        digest = hashlib.sha256(self.verifier.encode()).digest()
        query = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": REDIRECT,
            "state": "a b&c",
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256",
            "resource": RESOURCE,
        }
        return self.http.get("/oauth/authorize", params=_given(query | changes))

    def open_page(self, **changes: str | None) -> str:
        """Gives the code that the consent page shows."""
        response = self.authorize(**changes)
        assert response.status_code == 303, response.text
        self.page_path = response.headers["location"]
        self.page = self.http.get(self.page_path)
        return code_on(self.page.text)

    def callback(self) -> httpx2.URL:
        response = self.http.get(self.page_path)
        assert response.status_code == 303, response.text
        return httpx2.URL(response.headers["location"])

    def code(self, decision: Literal["read", "act"] = "act", **changes: str | None) -> str:
        self.servers.decide(self.open_page(**changes), decision)
        return str(self.callback().params["code"])

    def exchange(self, code: str, **changes: str | None) -> httpx2.Response:
        form = {"code": code, "code_verifier": self.verifier, "redirect_uri": REDIRECT}
        return self._ask_for_tokens({"grant_type": "authorization_code", **form, **changes})

    def refresh(self, token: str, **changes: str | None) -> httpx2.Response:
        form = {"grant_type": "refresh_token", "refresh_token": token}
        return self._ask_for_tokens({**form, **changes})

    def tokens(self, decision: Literal["read", "act"] = "act", **changes: str | None) -> Json:
        response = self.exchange(self.code(decision, **changes))
        assert response.status_code == 200, response.text
        return dict(response.json())

    def _ask_for_tokens(self, form: dict[str, str | None]) -> httpx2.Response:
        form = {"client_id": self.client_id, "resource": RESOURCE, **form}
        return self.http.post("/oauth/token", data=_given(form))


def code_on(page: str) -> str:
    match = re.search(r'id="code"[^>]*>([A-Z]{4}-[A-Z]{4})<', page)
    assert match, page
    return match[1]


def list_tools(http: httpx2.Client, token: str) -> httpx2.Response:
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    return http.post("/mcp", json=request, headers=headers)


def may_act(http: httpx2.Client, token: str) -> bool:
    """Of a token that must be accepted."""
    response = list_tools(http, token)
    assert response.status_code == 200, response.text
    return "act" in [tool["name"] for tool in response.json()["result"]["tools"]]


def _given(parameters: dict[str, Any]) -> dict[str, str]:
    return {name: value for name, value in parameters.items() if value is not None}
