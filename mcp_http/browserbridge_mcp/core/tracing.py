"""Gives each request an id, and counts and logs each refusal and each call."""

import logging
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from browserbridge_mcp.core.call import Call
from browserbridge_mcp.core.metrics import Metrics, known_code
from browserbridge_shared import logs
from browserbridge_shared.addresses import client_address
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.rate_limited_log import RateLimitedLog

_log = logging.getLogger("browserbridge_mcp.calls")


class RequestTracer:
    """Makes its own request id, since a client's could be any text and would reach two logs."""

    def __init__(self, app: ASGIApp, metrics: Metrics, trusted_proxies: list[str]) -> None:
        self.app = app
        self._refusals = metrics.refusals
        self._trusted_proxies = trusted_proxies
        self._refusal_log = RateLimitedLog(logging.getLogger("browserbridge_mcp.refusals"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request_id = _new_id()
        logs.request_id.set(request_id)

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                header = (b"x-request-id", request_id.encode())
                message["headers"] = [*message.get("headers", ()), header]
                if message["status"] >= 400 and scope["path"] != "/ready":
                    self._record_refusal(scope, message["status"])
            await send(message)

        await self.app(scope, receive, send_with_id)

    def _record_refusal(self, scope: Scope, status: int) -> None:
        code = scope.get("refusal")
        reason = known_code(code) if code else f"http_{status}"
        self._refusals.labels(reason).inc()
        # A 404 or a 405 is routine: a client gets one when it tries what is optional.
        if code or status in (401, 429):
            self._refusal_log.write("Refused.", reason, lambda: self._log_fields(scope, status))

    def _log_fields(self, scope: Scope, status: int) -> dict[str, object]:
        """The path and the headers are left out, since a token can be in either."""
        # The zone of a forwarded IPv6 address can be any text.
        address = client_address(scope, self._trusted_proxies).partition("%")[0]
        agent = scope["agent"].id if "agent" in scope else None
        return {"status": status, "address": address, "agent": agent}


@contextmanager
def recorded(call: Call, tool: str) -> Iterator[None]:
    """Counts and logs a call. `tool` becomes a metric label, so it must not be a caller's text."""
    # Over stdio, no HTTP request has given it an id.
    earlier_id = logs.request_id.set(logs.request_id.get() or _new_id())
    started_at = time.perf_counter()
    try:
        yield
    except BridgeError as error:
        call.outcome = error.body.code
        raise
    except BaseException as error:
        is_fault = isinstance(error, Exception)
        call.outcome = ErrorCode.INTERNAL_ERROR if is_fault else ErrorCode.ABORTED
        raise
    finally:
        seconds = time.perf_counter() - started_at
        code = "ok" if call.outcome == "ok" else known_code(call.outcome)
        call.bridge.metrics.calls.labels(tool, code).inc()
        call.bridge.metrics.call_seconds.labels(tool).observe(seconds)
        fields = {"agent": call.agent.id, "browser": call.browser_id, "tool": tool, "outcome": code}
        _log.info("call", extra={"fields": {**fields, "ms": round(seconds * 1000, 1)}})
        logs.request_id.reset(earlier_id)


def _new_id() -> str:
    return secrets.token_hex(8)
