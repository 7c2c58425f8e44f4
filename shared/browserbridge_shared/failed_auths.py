"""The limit on failed authentications. Callers check the credential first: a valid one passes."""

import time
from collections.abc import Callable

from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.expiring import ExpiringTable

WINDOW_SECONDS = 60
_ADDRESSES = 10_000


class FailedAuths:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._times: ExpiringTable[str, list[float]] = ExpiringTable(
            WINDOW_SECONDS, _ADDRESSES, clock
        )

    def count(self, address: str, refusal: BridgeError) -> BridgeError:
        """Counts a failure, and returns what to answer: `refusal`, or `rate_limited`."""
        now = self._clock()
        recent = [at for at in self._times.get(address) or [] if now - at < WINDOW_SECONDS]
        if len(recent) >= limits.FAILED_AUTHS_PER_MINUTE:
            return BridgeError(
                ErrorCode.RATE_LIMITED,
                f"More than {limits.FAILED_AUTHS_PER_MINUTE} failed authentications in a minute. "
                "Check the token.",
            )
        self._times.put(address, [*recent, now])
        return refusal
