"""How much a paired browser may send unasked."""

from browserbridge_relay import frames
from browserbridge_relay.cluster.messages import BrowserKey
from browserbridge_relay.reasons import Refusal, RefusalError
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.expiring import ExpiringTable

_WINDOW_SECONDS = 60
_BROWSERS = 10_000


class NoticeLimits:
    def __init__(self) -> None:
        self._now = 0.0
        # By browser, so that a new connection gets no new allowance.
        self._times: ExpiringTable[BrowserKey, list[float]] = ExpiringTable(
            _WINDOW_SECONDS, _BROWSERS, lambda: self._now
        )

    def count(self, browser: BrowserKey, payload_json: str, now: float) -> None:
        """Raises the refusal."""
        if frames.byte_size(payload_json) > limits.NOTICE_BYTES:
            most = limits.NOTICE_BYTES // limits.KIB
            raise BridgeError(ErrorCode.TOO_LARGE, f"A notice may have at most {most} KiB.")
        self._now = now
        recent = [at for at in self._times.get(browser) or [] if now - at < _WINDOW_SECONDS]
        if len(recent) >= limits.NOTICES_PER_MINUTE:
            raise RefusalError(
                Refusal.TOO_MANY_NOTICES,
                ErrorCode.RATE_LIMITED,
                f"More than {limits.NOTICES_PER_MINUTE} notices in a minute. Wait, and try again.",
            )
        self._times.put(browser, [*recent, now])
