"""The limit on failed authentications. Callers check the credential first: a valid one passes."""

import time
from collections.abc import Callable

from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.sliding_window import SlidingWindow


class FailedAuths:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._failures = SlidingWindow()

    def count(self, address: str, refusal: BridgeError) -> BridgeError:
        """Counts a failure, and returns what to answer: `refusal`, or `rate_limited`."""
        if self._failures.allow(address, limits.FAILED_AUTHS_PER_MINUTE, self._clock()):
            return refusal
        return BridgeError(
            ErrorCode.RATE_LIMITED,
            f"More than {limits.FAILED_AUTHS_PER_MINUTE} failed authentications in a minute. "
            "Check the token.",
        )
