"""The MCP server's Prometheus metrics. No label holds text from an agent or a browser."""

from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from browserbridge_shared.errors import ErrorCode

_CODES = frozenset(ErrorCode)
_SECONDS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 50)


def known_code(code: str) -> str:
    """A browser can answer with any text as its code."""
    return code if code in _CODES else "other"


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        counter = partial(Counter, registry=self.registry)
        gauge = partial(Gauge, registry=self.registry)
        histogram = partial(Histogram, registry=self.registry, buckets=_SECONDS)
        self.calls = counter(
            "browserbridge_mcp_calls", "Calls, by tool and outcome.", ["tool", "outcome"]
        )
        self.call_seconds = histogram(
            "browserbridge_mcp_call_seconds", "How long calls took.", ["tool"]
        )
        self.refusals = counter("browserbridge_mcp_refusals", "Refused HTTP requests.", ["reason"])
        self.drops = counter("browserbridge_mcp_drops", "Dropped connections.", ["reason"])
        self.open_requests = gauge("browserbridge_mcp_open_requests", "Agents' requests in flight.")
        self.link_up = gauge("browserbridge_mcp_link_up", "1 while the link to the relay is up.")
