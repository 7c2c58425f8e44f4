"""Finds the connected browsers whose pairing is gone, whichever node revoked it."""

from collections.abc import Callable

from browserbridge_relay.pairings import Credential, Pairings


class RevocationWatch:
    def __init__(self, pairings: Pairings, connected: Callable[[], list[Credential]]) -> None:
        self._pairings = pairings
        self._connected = connected
        # The count of revocations at which every connected browser was still paired.
        self._checked_at = 0

    def include(self, credential: Credential) -> None:
        """A revocation can fall between a credential's lookup and its browser's joining."""
        self._checked_at = min(self._checked_at, credential.revocations)

    async def revoked(self) -> list[Credential]:
        total = await self._pairings.count_revocations()
        if total == self._checked_at:
            return []
        self._checked_at = total
        try:
            return await self._pairings.revoked_among(self._connected())
        except BaseException:
            self._checked_at = -1
            raise
