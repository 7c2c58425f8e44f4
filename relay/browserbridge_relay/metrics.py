"""What `/metrics` shows beside the refusals and drops."""

from time import monotonic

from starlette.types import ASGIApp, Receive, Scope, Send

from browserbridge_relay.hub import Hub
from browserbridge_relay.reasons import Refusal
from browserbridge_relay.telemetry import Telemetry
from browserbridge_shared.addresses import client_address


def add_state_metrics(hub: Hub) -> None:
    router, peer_table, gauge = hub.router, hub.router.peer_table, hub.telemetry.add_gauge

    def callers() -> int:
        return sum(count for (_, role), count in peer_table.counts.items() if role == "mcp")

    def known_browsers() -> int:
        return sum(len(space.browsers) for space in peer_table.spaces.values())

    def linked_nodes() -> int:
        return len(router.cluster.mesh.links) if router.cluster else 0

    gauge("browsers", "Browsers connected to this node.", lambda: len(peer_table.presences))
    gauge("known_browsers", "Browsers on all nodes, as this one knows.", known_browsers)
    gauge("callers", "MCP servers connected to this node.", callers)
    gauge("strangers", "WebSockets that are not, or no more, admitted.", lambda: len(hub.pending))
    gauge("capacity", "The most peers that this node admits.", lambda: peer_table.capacity)
    gauge("open_requests", "Requests that wait for an answer.", lambda: len(router.requests))
    gauge("linked_nodes", "Other nodes that this one reaches.", linked_nodes)
    gauge("complete", "1 while it knows every browser.", lambda: router.is_complete(monotonic()))
    hub.telemetry.add_counter(
        "requests", "Requests sent to this node's browsers.", lambda: router.requests.delivered
    )


class CountRefusals:
    """Those of plain HTTP requests."""

    def __init__(self, app: ASGIApp, telemetry: Telemetry, trusted_proxies: list[str]) -> None:
        self._app = app
        self._telemetry = telemetry
        self._trusted_proxies = trusted_proxies

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)
        if "refusal" in scope:
            address = client_address(scope, self._trusted_proxies)
            self._telemetry.report(Refusal(scope["refusal"]), address=address)
