"""What the MCP server counts. No label holds an agent's or a browser's own words."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from browserbridge_shared.errors import ErrorCode

_CODES = frozenset(ErrorCode)
_SECONDS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 50)


def known_code(code: str) -> str:
    """A browser can answer with any text as its code."""
    return code if code in _CODES else "other"


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.calls = Counter(
            "browserbridge_mcp_calls",
            "Calls, by tool and outcome.",
            ["tool", "outcome"],
            registry=registry,
        )
        self.call_seconds = Histogram(
            "browserbridge_mcp_call_seconds",
            "How long calls took.",
            ["tool"],
            buckets=_SECONDS,
            registry=registry,
        )
        self.refusals = Counter(
            "browserbridge_mcp_refusals", "Refused HTTP requests.", ["reason"], registry=registry
        )
        self.drops = Counter(
            "browserbridge_mcp_drops", "Dropped connections.", ["reason"], registry=registry
        )
        self.open_requests = Gauge(
            "browserbridge_mcp_open_requests", "Agents' requests in flight.", registry=registry
        )
        self.link_up = Gauge(
            "browserbridge_mcp_link_up", "1 while the link to the relay is up.", registry=registry
        )
