"""Chooses what to evict when a bounded table is full, so that a flood falls on whoever sends it.

Refusing the newcomer would let one address keep everybody out. Instead, the address that holds
the most places loses one.
"""

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

Member = TypeVar("Member", bound=Hashable)


class FairSet(Generic[Member]):
    """Members by the address that they came from. The caller keeps the bound."""

    def __init__(self, oldest_first: Iterable[tuple[Member, str]] = ()) -> None:
        self._address_of: dict[Member, str] = {}
        self._by_address: dict[str, dict[Member, None]] = {}
        for member, address in oldest_first:
            self.add(member, address)

    def __len__(self) -> int:
        return len(self._address_of)

    def add(self, member: Member, address: str) -> None:
        """A member that is added again becomes the newest."""
        self.discard(member)
        self._address_of[member] = address
        self._by_address.setdefault(address, {})[member] = None

    def discard(self, member: Member) -> None:
        if (address := self._address_of.pop(member, None)) is not None:
            del self._by_address[address][member]
            if not self._by_address[address]:
                del self._by_address[address]

    def eviction_candidates(self) -> list[Member]:
        """The members of the address that has most, oldest first.

        In a tie, that is the address which has been in the set for longest.
        """
        return list(max(self._by_address.values(), key=len, default=()))
