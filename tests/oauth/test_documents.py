"""Nothing here reaches the network: pytest-httpx answers, and names resolve from a table."""

import asyncio
import gzip
import json
from contextlib import closing

import httpx2
import pytest

from browserbridge_mcp.auth.oauth import client_documents, clients, registration
from browserbridge_mcp.auth.oauth.client_documents import DocumentFetcher
from browserbridge_mcp.auth.oauth.errors import OAuthError
from browserbridge_mcp.auth.oauth.throttling import AnonymousStore
from browserbridge_mcp.store.database import open_store
from browserbridge_shared.errors import BridgeError
from tests.support.servers import local_settings

URL = "https://app.example/client.json"
PUBLIC = "93.184.215.14"
DOCUMENT = {"client_id": URL, "client_name": "App", "redirect_uris": ["https://app.example/back"]}


def resolving_to(*addresses):
    async def resolve(_host):
        return list(addresses)

    return DocumentFetcher(resolve)


async def test_it_connects_to_the_address_that_it_checked(httpx_mock):
    answers = [[PUBLIC], ["127.0.0.1"]]

    async def rebinding(_host):
        return answers.pop(0)

    httpx_mock.add_response(url=f"https://{PUBLIC}/client.json", json=DOCUMENT)
    client = await DocumentFetcher(rebinding).client_at(URL)
    assert client == clients.Client(URL, "App", ["https://app.example/back"])
    request = httpx_mock.get_request()
    assert request.headers["host"] == request.extensions["sni_hostname"] == "app.example"


async def test_it_tries_the_next_address(httpx_mock):
    unreachable = "2606:2800:21f:cb07::1"
    httpx_mock.add_exception(httpx2.ConnectError(""), url=f"https://[{unreachable}]/client.json")
    httpx_mock.add_response(url=f"https://{PUBLIC}/client.json", json=DOCUMENT)
    assert (await resolving_to(unreachable, PUBLIC).client_at(URL)).name == "App"


async def test_a_client_that_prefers_a_key_but_can_do_without_is_taken(httpx_mock):
    methods = {
        "token_endpoint_auth_method": "private_key_jwt",
        "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
    }
    httpx_mock.add_response(json=DOCUMENT | methods)
    assert (await resolving_to(PUBLIC).client_at(URL)).secret_hash is None


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1"),
        *("100.100.1.1", "192.0.0.100", "198.18.0.1", "224.0.0.1", "255.255.255.255"),
        *("::", "::1", "fe80::1%1", "fd7a:115c:a1e0::1", "ff0e::1", "::ffff:10.0.0.1"),
        *(f"::ffff:{PUBLIC}", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "2001::1"),
    ],
)
async def test_one_inside_address_refuses_the_host(httpx_mock, address):
    with pytest.raises(OAuthError, match="not on a public host"):
        await resolving_to(PUBLIC, address).client_at(URL)
    assert httpx_mock.get_requests() == []


@pytest.mark.parametrize(
    "url",
    [
        "http://app.example/client.json",
        "https://app.example",
        "https://app.example/",
        "https://app.example:8443/client.json",
        "https://user@app.example/client.json",
        "https://app.example/a/%2E./client.json",
        "https://app.example/client.json#a",
        "https://localhost/client.json",
        "https://10.0.0.1/client.json",
        "https://[::1]/client.json",
    ],
)
async def test_an_odd_address_is_not_fetched(httpx_mock, url):
    with pytest.raises(OAuthError, match="must be at an https address"):
        await resolving_to(PUBLIC).client_at(url)
    assert httpx_mock.get_requests() == []


async def test_a_host_name_that_does_not_decode_is_refused(httpx_mock):
    with pytest.raises(OAuthError):
        await resolving_to().client_at("https://xn--a.example/client.json")
    httpx_mock.add_exception(httpx2.ConnectError(""), is_optional=True)
    with pytest.raises(OAuthError):
        await resolving_to(PUBLIC).client_at("https://xn--a.example/client.json")


@pytest.mark.parametrize(
    ("response", "fault"),
    [
        ({"status_code": 302, "headers": {"Location": "https://b.example/a"}}, "status 302"),
        ({"json": DOCUMENT | {"more": "a" * client_documents.DOCUMENT_BYTES}}, "larger than"),
        (
            {
                "content": gzip.compress(json.dumps(DOCUMENT).encode()),
                "headers": {"Content-Encoding": "gzip"},
            },
            "not valid",
        ),
        ({"text": "<html>"}, "not valid"),
        ({"json": DOCUMENT | {"redirect_uris": ["javascript:a"]}}, "not valid"),
        ({"json": DOCUMENT | {"client_id": "https://claude.ai/a"}}, "its own address"),
        ({"json": DOCUMENT | {"token_endpoint_auth_method": "client_secret_post"}}, "must allow"),
    ],
)
async def test_a_bad_answer_is_refused(httpx_mock, response, fault):
    httpx_mock.add_response(**response)
    with pytest.raises(OAuthError, match=fault):
        await resolving_to(PUBLIC).client_at(URL)
    assert len(httpx_mock.get_requests()) == 1


async def test_time_and_concurrency_are_bounded(httpx_mock, monkeypatch):
    async def never(_request):
        await asyncio.Event().wait()

    monkeypatch.setattr(client_documents, "FETCH_SECONDS", 0.05)
    httpx_mock.add_callback(never, is_reusable=True, is_optional=True)
    fetcher = resolving_to(PUBLIC)
    fetches = [fetcher.client_at(URL) for _ in range(client_documents.FETCHES + 1)]
    *slow, surplus = await asyncio.gather(*fetches, return_exceptions=True)
    assert all("did not arrive" in str(error) for error in slow)
    assert surplus.body.code == "rate_limited"
    assert not fetcher.is_busy


async def test_a_document_is_kept_briefly_and_longer_only_in_a_flood(
    httpx_mock, monkeypatch, tmp_path, database_url
):
    settings = local_settings(tmp_path, database_url=database_url)
    with closing(open_store(settings)) as store:
        known = registration.Registration(settings, AnonymousStore(store), resolving_to(PUBLIC))
        for name in ("First", "Second"):
            httpx_mock.add_response(json=DOCUMENT | {"client_name": name})
        assert [(await known.client(URL, "a")).name for _ in range(2)] == ["First", "First"]
        monkeypatch.setattr(registration, "DOCUMENT_FRESH_SECONDS", -1)
        assert (await known.client(URL, "a")).name == "Second"

        monkeypatch.setattr(client_documents, "FETCHES", 0)
        with pytest.raises(BridgeError, match="Try again shortly"):
            await known.client(URL, "a")
        await store.write("test", lambda connection: clients.mark_in_use(connection, URL))
        assert (await known.client(URL, "a")).name == "Second"
