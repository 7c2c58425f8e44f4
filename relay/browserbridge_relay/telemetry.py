"""Counts every refusal and drop, and logs a limited number of them."""

import logging
import re
import time
from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry, Counter, Gauge, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from browserbridge_relay.reasons import Drop, Refusal
from browserbridge_shared.rate_limited_log import RateLimitedLog

_PREFIX = "browserbridge_relay"
# A peer chooses its ids, and must not be able to put prose into the log by them.
_PLAIN_ID = re.compile(r"[A-Za-z0-9_.:-]{1,80}")


class Telemetry:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        refusals = self._counter("refusals", "Refused with an error, and not passed on.")
        drops = self._counter("drops", "Connections, requests, frames and links given up.")
        self._counters: dict[Refusal | Drop, Counter] = {
            **{reason: refusals.labels(reason) for reason in Refusal},
            **{reason: drops.labels(reason) for reason in Drop},
        }
        self._log = RateLimitedLog(logging.getLogger(__name__), clock)

    def add_gauge(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        Gauge(f"{_PREFIX}_{name}", meaning, registry=self.registry).set_function(read)

    def add_counter(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        self.registry.register(_Total(f"{_PREFIX}_{name}", meaning, read))

    def report(
        self,
        reason: Refusal | Drop,
        frame_id: str | None = None,
        browser_id: str | None = None,
        address: str | None = None,
    ) -> None:
        self._counters[reason].inc()
        self._log.write(
            "Refused." if isinstance(reason, Refusal) else "Dropped.",
            reason.value,
            lambda: {
                # An MCP server's frame ids are `<request id>.<n>`.
                "requestId": _if_plain(frame_id and (frame_id.rpartition(".")[0] or frame_id)),
                "browserInstanceId": _if_plain(browser_id),
                "address": _if_plain(address),
            },
        )

    def _counter(self, name: str, meaning: str) -> Counter:
        return Counter(f"{_PREFIX}_{name}", meaning, ["reason"], registry=self.registry)


class _Total(Collector):
    """A counter that the routing logic keeps as a plain number."""

    def __init__(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        self._name, self._meaning, self._read = name, meaning, read

    def collect(self) -> Iterator[Metric]:
        yield CounterMetricFamily(self._name, self._meaning, self._read())


def _if_plain(text: str | None) -> str | None:
    return text if text and _PLAIN_ID.fullmatch(text) else None
