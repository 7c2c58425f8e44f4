"""Authorizations that wait for a person to type their code."""

from typing import Literal

from browserbridge_shared.sealed_messages import ConsentRequest
from browserbridge_shared.store import Store


class Consents:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def look_up(self, code: str, browser_id: str) -> ConsentRequest:
        raise NotImplementedError

    async def decide(
        self, code: str, browser_id: str, decision: Literal["read", "act", "deny"]
    ) -> None:
        raise NotImplementedError
