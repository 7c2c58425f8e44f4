"""Fetches a client ID metadata document. Anyone can choose its URL, so this guards against SSRF."""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from ipaddress import IPv4Address, ip_address, ip_network

import httpx2

from browserbridge_mcp.auth.oauth.clients import Client, parse_metadata
from browserbridge_mcp.auth.oauth.errors import OAuthError
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode

DOCUMENT_BYTES = 16 * limits.KIB
FETCH_SECONDS = 5
FETCHES = 8

Resolver = Callable[[str], Awaitable[list[str]]]

# A host name, never an address or a port, and a path.
_URL = re.compile(
    r"https://(?P<host>([a-z0-9-]{1,63}\.){1,8}[a-z][a-z0-9-]{1,62})"
    r"(?P<path>/[\w.~!$&'()*+,;=:@%/-]{1,300})(?P<query>\?[\w.~!$&'()*+,;=:@%/-]{1,200})?",
    re.ASCII,
)
# Outside it lie the forms that wrap an IPv4 address: mapped, compatible and NAT64.
_GLOBAL_UNICAST = ip_network("2000::/3")
# Tunnels, and ranges that some versions of Python take for global.
_SPECIAL = [
    ip_network(network)
    for network in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")
]

# A lookup cannot be cancelled, and must not tie up the threads that others resolve with.
_lookups = ThreadPoolExecutor(FETCHES, "client-documents")
_tls = cache(httpx2.create_ssl_context)


def is_document_url(client_id: str) -> bool:
    return "://" in client_id


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().run_in_executor(
        _lookups, socket.getaddrinfo, host, 443, socket.AF_UNSPEC, socket.SOCK_STREAM
    )
    return [str(entry[4][0]) for entry in found]


class DocumentFetcher:
    def __init__(self, resolver: Resolver = resolve) -> None:
        self._resolve = resolver
        self._fetching = 0

    @property
    def is_busy(self) -> bool:
        return self._fetching >= FETCHES

    async def client_at(self, url: str) -> Client:
        match = _URL.fullmatch(url)
        if match is None or {".", ".."} & set(match["path"].lower().replace("%2e", ".").split("/")):
            raise _refusal("must be at an https address with a host name, a path and no port")
        if self.is_busy:
            raise BridgeError(
                ErrorCode.RATE_LIMITED,
                f"{FETCHES} clients are being looked up already. Try again shortly.",
                retryAfterSeconds=FETCH_SECONDS,
            )
        self._fetching += 1
        try:
            async with asyncio.timeout(FETCH_SECONDS):
                body = await self._fetch(match["host"], match["path"] + (match["query"] or ""))
        except TimeoutError:
            raise _refusal(f"did not arrive within {FETCH_SECONDS} s") from None
        except httpx2.HTTPError:
            raise _refusal("could not be fetched") from None
        finally:
            self._fetching -= 1
        return _client_of(url, body)

    async def _fetch(self, host: str, target: str) -> bytes:
        *others, last = await self._public_addresses(host)
        for address in others:
            try:
                return await _get(address, host, target)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue
        return await _get(last, host, target)

    async def _public_addresses(self, host: str) -> list[str]:
        try:
            addresses = await self._resolve(host)
        except OSError:
            addresses = []
        if not addresses or not all(map(_is_public, addresses)):
            # Both cases get one message, or it would reveal which internal names exist.
            raise _refusal("is not on a public host")
        return list(dict.fromkeys(addresses))


def _is_public(text: str) -> bool:
    address = ip_address(text)
    return (
        address.is_global
        and not address.is_multicast
        and (isinstance(address, IPv4Address) or address in _GLOBAL_UNICAST)
        and not any(address in network for network in _SPECIAL)
    )


async def _get(address: str, host: str, target: str) -> bytes:
    """Connects to the address that was checked. The certificate must still be the host's."""
    url = httpx2.URL(f"https://{host}{target}").copy_with(host=address)
    headers = {
        "Host": host,
        "Accept": "application/json",
        "Accept-Encoding": "identity",
        "User-Agent": "BrowserBridge",
    }
    timeout = httpx2.Timeout(FETCH_SECONDS, connect=2)
    async with (
        httpx2.AsyncClient(verify=_tls(), trust_env=False, timeout=timeout) as http,
        http.stream("GET", url, headers=headers, extensions={"sni_hostname": host}) as response,
    ):
        if response.status_code != 200:
            raise _refusal(f"came with status {response.status_code}: only 200 is accepted")
        body = b""
        # Raw, so that nothing is ever unpacked.
        async for chunk in response.aiter_raw():
            body += chunk
            if len(body) > DOCUMENT_BYTES:
                raise _refusal(f"is larger than {DOCUMENT_BYTES // limits.KIB} KiB")
        return body


def _client_of(url: str, body: bytes) -> Client:
    try:
        metadata = parse_metadata(body)
    except OAuthError as error:
        raise _refusal(f"is not valid. {error.description.removesuffix('.')}") from None
    if metadata.client_id != url:
        raise _refusal("must give its own address as client_id")
    # ChatGPT's prefers private_key_jwt, and lists `none` beside it.
    if "none" not in metadata.auth_methods:
        raise _refusal("must allow the token_endpoint_auth_method none")
    return Client(url, metadata.shown_name, metadata.redirect_uris)


def _refusal(fault: str) -> OAuthError:
    return OAuthError("invalid_client", f"The client's metadata document {fault}.")
