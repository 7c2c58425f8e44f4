"""Where a request comes from."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from starlette.datastructures import Headers
from starlette.types import Scope

_TAILNET = (ip_network("100.64.0.0/10"), ip_network("fd7a:115c:a1e0::/48"))


def is_loopback(address: str) -> bool:
    parsed = _parse(address)
    return parsed is not None and parsed.is_loopback


def is_local_host(host: str) -> bool:
    return host == "localhost" or is_loopback(host)


def is_tailnet(address: str) -> bool:
    parsed = _parse(address)
    return parsed is not None and any(parsed in network for network in _TAILNET)


def forwarded_addresses(scope: Scope) -> list[str]:
    """What `X-Forwarded-For` claims, the nearest proxy's word last."""
    headers = Headers(scope=scope).getlist("x-forwarded-for")
    return [entry.strip() for header in headers for entry in header.split(",")]


def socket_address(scope: Scope) -> str:
    return str(scope["client"][0]) if scope.get("client") else ""


def client_address(scope: Scope, trusted_proxies: Sequence[str]) -> str:
    """Only a proxy on this machine, or a trusted one, is believed about its client."""
    peer = socket_address(scope)
    is_proxy = is_loopback(peer) or _is_in(peer, trusted_proxies)
    forwarded = forwarded_addresses(scope) if is_proxy else []
    while len(forwarded) > 1 and _is_in(forwarded[-1], trusted_proxies):
        forwarded.pop()
    return str(_parse(forwarded[-1]) or peer) if forwarded else peer


def _is_in(address: str, networks: Sequence[str]) -> bool:
    parsed = _parse(address) if networks else None
    return parsed is not None and any(parsed in ip_network(network) for network in networks)


def _parse(address: str) -> IPv4Address | IPv6Address | None:
    try:
        parsed = ip_address(address)
    except ValueError:
        return None
    return (parsed.ipv4_mapped or parsed) if isinstance(parsed, IPv6Address) else parsed
