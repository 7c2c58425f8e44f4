"""A bounded set of connections, in which no address can crowd out another."""

from collections.abc import Hashable
from typing import Generic, TypeVar

Member = TypeVar("Member", bound=Hashable)


class Crowd(Generic[Member]):
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._addresses: dict[Member, str] = {}
        self._by_address: dict[str, dict[Member, None]] = {}

    def __len__(self) -> int:
        return len(self._addresses)

    def add(self, member: Member, address: str) -> list[Member]:
        """If that makes one too many, gives those of the most numerous address, oldest first."""
        self._addresses[member] = address
        self._by_address.setdefault(address, {})[member] = None
        if len(self._addresses) <= self._capacity:
            return []
        return list(max(self._by_address.values(), key=len))

    def discard(self, member: Member) -> None:
        if (address := self._addresses.pop(member, None)) is not None:
            del self._by_address[address][member]
            if not self._by_address[address]:
                del self._by_address[address]
