"""The guards' rules. The servers' own tests show them refusing over real sockets."""

import pytest

from browserbridge_shared import limits
from browserbridge_shared.addresses import client_address
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.failed_auths import FailedAuths
from browserbridge_shared.guards import HostGuard, TailnetPeerGuard
from browserbridge_shared.settings import Settings
from browserbridge_shared.ttl_cache import TtlCache


def scope(peer="127.0.0.1", **headers):
    pairs = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    return {"type": "http", "client": (peer, 1), "headers": pairs}


def admits(guard, request):
    try:
        guard.check(request)
    except BridgeError:
        return False
    return True


@pytest.mark.parametrize(
    ("settings", "good", "bad"),
    [
        (
            {},
            ["localhost", "LOCALHOST:8788", "127.0.0.1:1"],
            ["", "localhost.a.example", "a@localhost", "a.ts.net", "a.local", "100.64.0.1"],
        ),
        (
            {"mcp_http_allowed_hosts": "a.example:8443, [::1]"},
            ["a.example:8443", "[::1]:8788"],
            ["a.example", "a.example:1", "localhost"],
        ),
        (
            {"mcp_http_allow_tailscale_hosts": True},
            ["box.tail1.ts.net", "100.64.0.1:8788", "[fd7a:115c:a1e0::1]:8788"],
            ["cats.net", "a.ts.net.example", "100.128.0.1", "a.local"],
        ),
        ({"mcp_http_allow_local_hosts": True}, ["box.local:8788"], ["local", "a.ts.net"]),
    ],
)
def test_hosts(settings, good, bad):
    guard = HostGuard(None, Settings(**settings))
    assert [host for host in good + bad if admits(guard, scope(host=host))] == good


@pytest.mark.parametrize(
    ("request_scope", "admitted"),
    [
        (scope("::1"), True),
        (scope("100.127.255.1"), True),
        (scope("::ffff:100.64.0.1"), True),
        (scope("fd7a:115c:a1e0::9"), True),
        (scope(x_forwarded_for="100.64.0.1"), True),
        (scope("192.168.1.9", host="box.ts.net"), False),
        (scope("192.168.1.9", x_forwarded_for="100.64.0.1"), False),
        (scope(x_forwarded_for="100.64.0.1, 203.0.113.5"), False),
        (scope(x_forwarded_for="unknown"), False),
        (scope(tailscale_funnel_request="?1"), False),
        ({"type": "http", "client": None, "headers": []}, False),
    ],
)
def test_tailnet_peers(request_scope, admitted):
    assert admits(TailnetPeerGuard(None), request_scope) is admitted


def test_only_a_local_proxy_is_believed_about_its_client():
    assert client_address(scope(x_forwarded_for="10.0.0.1, 203.0.113.5"), []) == "203.0.113.5"
    assert client_address(scope("203.0.113.5", x_forwarded_for="10.0.0.1"), []) == "203.0.113.5"
    through_two = scope("172.18.0.2", x_forwarded_for="10.0.0.1, 203.0.113.5, 172.18.0.3")
    assert client_address(through_two, ["172.18.0.0/16"]) == "203.0.113.5"
    assert client_address(through_two, []) == "172.18.0.2"


def test_failed_authentications_are_forgotten_after_a_minute():
    now = 0
    failures, refusal = FailedAuths(lambda: now), BridgeError("auth_failed", "Wrong.")
    for _ in range(limits.FAILED_AUTHS_PER_MINUTE):
        assert failures.count("a", refusal) is refusal
    now = 59
    assert failures.count("a", refusal).body.code == "rate_limited"
    now = 60
    assert failures.count("a", refusal) is refusal


def test_a_table_forgets_by_age_and_by_size():
    now = 0
    table = TtlCache(seconds=10, capacity=2, clock=lambda: now)
    for key in "abac":
        table.put(key, key)
    assert [table.get(key) for key in "abc"] == ["a", None, "c"]
    now = 10
    assert table.get("c") is None
