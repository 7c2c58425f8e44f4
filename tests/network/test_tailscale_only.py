"""Peers have real tailnet and LAN source addresses. Tailscale itself does not run."""

import json
import secrets
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.network.hosts import join, new_host
from tests.support.processes import BROWSERBRIDGE, Process

PAIRING, OWNER = secrets.token_urlsafe(), secrets.token_urlsafe()
TAILNET_NAME = {"Host": "bridge.tail1234.ts.net:8788"}
ADMITTED = {"relay": "ok", "mcp": "ok"}
REFUSED = {"relay": "403 forbidden_peer", "mcp": "403 forbidden_peer"}

# The server's address, and the peer's.
LINKS = {
    "tailnet": ("100.64.0.1", "100.127.255.254"),
    "lan": ("192.168.7.1", "192.168.7.2"),
    "near": ("100.128.0.1", "100.128.0.2"),
    "tailnet6": ("fd7a:115c:a1e0::1", "fd7a:115c:a1e0::2"),
    "lan6": ("fd7a:115c:a1e1::1", "fd7a:115c:a1e1::2"),
}


@contextmanager
def network(folder, links, **settings):
    """Runs `up` on a host with those links. Gives a function that knocks from one of the peers."""
    with ExitStack() as stack:
        server = stack.enter_context(new_host())
        hosts = {"server": server}
        for name in links:
            hosts[name] = stack.enter_context(new_host(beside=server))
            join(name, server, LINKS[name][0], hosts[name], LINKS[name][1])
            # So that a peer can also aim at the server's other addresses.
            hosts[name].ip(f"route add default via {LINKS[name][0]}")

        environment = {
            "BROWSERBRIDGE_HOME": str(folder),
            "BROWSERBRIDGE_PAIRING_TOKEN": PAIRING,
            "MCP_HTTP_AUTH_TOKEN": OWNER,
            "WEBSOCKET_HOST": "0.0.0.0",
            "MCP_HTTP_HOST": "0.0.0.0",
            "MCP_HTTP_ALLOW_TAILSCALE_HOSTS": "true",
        }
        up = Process(
            [*server.enter, *BROWSERBRIDGE, "up"], folder / "up.log", environment | settings
        )
        up.start()
        stack.callback(up.stop)
        up.wait_until(lambda: " is up" in up.output(), "it was up")

        def knock(peer, headers=None, *, address=None, owner=OWNER):
            address = address or ("127.0.0.1" if peer == "server" else LINKS[peer][0])
            job = [f"[{address}]" if ":" in address else address, PAIRING, owner, headers or {}]
            probe = str(Path(__file__).with_name("probe.py"))
            return json.loads(hosts[peer].run(sys.executable, probe, json.dumps(job)))

        yield knock


@pytest.fixture(scope="module")
def knock(tmp_path_factory):
    with network(tmp_path_factory.mktemp("network"), ["tailnet", "lan", "near"]) as knock:
        yield knock


def test_the_machine_itself_and_the_tailnet_get_in(knock):
    assert knock("server") == ADMITTED
    assert knock("tailnet") == ADMITTED
    assert knock("tailnet", TAILNET_NAME) == ADMITTED


def test_a_tailnet_peer_still_needs_the_token(knock):
    assert knock("tailnet", owner=PAIRING)["mcp"] == "401 unauthorized"


@pytest.mark.parametrize("peer", ["lan", "near"])
@pytest.mark.parametrize(
    "headers",
    [TAILNET_NAME, {"Host": "localhost"}, {**TAILNET_NAME, "X-Forwarded-For": "100.64.0.9"}],
)
def test_no_header_gets_another_peer_in(knock, peer, headers):
    assert knock(peer, headers) == REFUSED


def test_a_lan_peer_that_aims_at_the_tailnet_address_is_refused(knock):
    assert knock("lan", address=LINKS["tailnet"][0]) == REFUSED


def test_tailscale_serve_gets_in_and_funnel_does_not(knock):
    served = {**TAILNET_NAME, "X-Forwarded-For": "100.64.0.9"}
    assert knock("server", served) == ADMITTED
    assert knock("server", {**served, "Tailscale-Funnel-Request": "?1"}) == REFUSED
    assert knock("server", {**served, "X-Forwarded-For": "203.0.113.9"}) == REFUSED


def test_ipv6(tmp_path):
    with network(tmp_path, ["tailnet6", "lan6"], WEBSOCKET_HOST="::", MCP_HTTP_HOST="::") as knock:
        assert knock("tailnet6") == ADMITTED
        assert knock("lan6", TAILNET_NAME) == REFUSED


def test_allowing_local_hosts_lets_the_lan_in(tmp_path):
    with network(tmp_path, ["lan"], MCP_HTTP_ALLOW_LOCAL_HOSTS="true") as knock:
        assert knock("lan", {"Host": "bridge.local:8788"}) == ADMITTED


def test_the_containers_defaults_take_a_published_port(tmp_path):
    """Docker forwards it from the gateway's address, with the Host that the client wrote."""
    with network(tmp_path, ["lan"], MCP_HTTP_ALLOW_TAILSCALE_HOSTS="false") as knock:
        assert knock("lan", {"Host": "127.0.0.1:8788"}) == ADMITTED
        assert knock("lan")["mcp"] == "403 forbidden_host"
