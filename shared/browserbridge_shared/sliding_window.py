"""A rate limit: so many events in any minute, for each of a bounded number of keys."""

from collections.abc import Hashable

from browserbridge_shared.ttl_cache import TtlCache

WINDOW_SECONDS = 60
_KEYS = 10_000


class SlidingWindow:
    def __init__(self) -> None:
        self._now = 0.0
        self._times: TtlCache[Hashable, list[float]] = TtlCache(
            WINDOW_SECONDS, _KEYS, lambda: self._now
        )

    def allow(self, key: Hashable, limit: int, now: float) -> bool:
        """Counts the event, unless it is one too many. `now` is monotonic."""
        self._now = now
        recent = [at for at in self._times.get(key) or [] if now - at < WINDOW_SECONDS]
        if len(recent) >= limit:
            return False
        self._times.put(key, [*recent, now])
        return True
