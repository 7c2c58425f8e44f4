"""Tickets, and the credentials that they become."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import (
    ColumnElement,
    Connection,
    and_,
    bindparam,
    delete,
    func,
    insert,
    or_,
    select,
    update,
)

from browserbridge_relay.batching import BatchedLookup
from browserbridge_relay.reasons import Refusal, RefusalError
from browserbridge_relay.store import pairings, revocations
from browserbridge_shared import limits
from browserbridge_shared.credentials import secret_hash
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.store import Store

PENDING_PER_SPACE = 1000
PAIRINGS_PER_SPACE = 1_000_000

_LOCK = "pairings"
_HASHES_PER_QUERY = 500
_row = pairings.c
_CREDENTIALS = select(
    _row.space, _row.browser_id, _row.token_hash, select(revocations.c.total).scalar_subquery()
).where(_row.token_hash.in_(bindparam("hashes", expanding=True)))


@dataclass(frozen=True, slots=True)
class Credential:
    space_name: str
    browser_id: str
    token_hash: str
    # How many pairings had been revoked when this one was found good.
    revocations: int


class Pairings:
    """Every method can raise `store_unavailable`."""

    def __init__(self, store: Store, clock: Callable[[], float] = time.time) -> None:
        self._store = store
        self._clock = clock
        self._by_token_hash = BatchedLookup(self._look_up, _HASHES_PER_QUERY)

    async def add_ticket(
        self,
        space_name: str,
        browser_id: str,
        ticket_hash: str,
        seconds: int = limits.PAIRING_SECONDS,
    ) -> None:
        def add(connection: Connection) -> None:
            now = self._clock()
            connection.execute(delete(pairings).where(_row.ticket_expires_at <= now))
            clashes = select(_row.space, _row.browser_id, _row.ticket_hash).where(
                or_(_is_pairing(space_name, browser_id), _row.ticket_hash == ticket_hash)
            )
            if clash := connection.execute(clashes).first():
                if tuple(clash) == (space_name, browser_id, ticket_hash):
                    return  # A repeat, after a lost answer.
                raise BridgeError(
                    ErrorCode.INVALID_MESSAGE, "This id or ticket is taken. Make a new pairing."
                )
            _check_room(connection, space_name)
            connection.execute(
                insert(pairings).values(
                    space=space_name,
                    browser_id=browser_id,
                    ticket_hash=ticket_hash,
                    ticket_expires_at=now + seconds,
                )
            )

        await self._store.write(_LOCK, add)

    async def revoke(self, space_name: str, browser_id: str) -> None:
        def remove(connection: Connection) -> None:
            removal = delete(pairings).where(_is_pairing(space_name, browser_id))
            if connection.execute(removal).rowcount:
                connection.execute(update(revocations).values(total=revocations.c.total + 1))

        await self._store.write(_LOCK, remove)

    async def find(self, token: str, ticket: str | None) -> Credential | None:
        """The pairing that has this token, or else the one that gets it for this ticket."""
        token_hash = secret_hash(token)
        found = await self._by_token_hash.get(token_hash)
        if found or ticket is None:
            return found
        is_fresh = _row.ticket_expires_at > self._clock()
        has_ticket = and_(_row.ticket_hash == secret_hash(ticket), is_fresh)
        # By the token as well: the same browser may be redeeming it on another connection.
        either = select(_row.browser_id).where(or_(has_ticket, _row.token_hash == token_hash))

        def redeem(connection: Connection) -> Credential | None:
            if not _credentials(connection, [token_hash]):
                redeemed = {
                    "token_hash": token_hash,
                    "ticket_hash": None,
                    "ticket_expires_at": None,
                }
                connection.execute(update(pairings).where(has_ticket).values(redeemed))
            return _credentials(connection, [token_hash]).get(token_hash)

        # A read first, so that a stranger's guesses never hold the lock.
        if await self._store.read(lambda connection: connection.scalar(either)):
            return await self._store.write(_LOCK, redeem)
        return None

    async def count_revocations(self) -> int:
        total = select(revocations.c.total)
        return int(await self._store.read(lambda connection: connection.scalar(total)) or 0)

    async def revoked_among(self, credentials: Sequence[Credential]) -> list[Credential]:
        revoked = []
        for start in range(0, len(credentials), _HASHES_PER_QUERY):
            batch = credentials[start : start + _HASHES_PER_QUERY]
            kept = await self._look_up([credential.token_hash for credential in batch])
            revoked += [credential for credential in batch if credential.token_hash not in kept]
        return revoked

    async def _look_up(self, token_hashes: list[str]) -> dict[str, Credential]:
        return await self._store.read(lambda connection: _credentials(connection, token_hashes))


def _credentials(connection: Connection, token_hashes: list[str]) -> dict[str, Credential]:
    rows = connection.execute(_CREDENTIALS, {"hashes": token_hashes}).all()
    return {row.token_hash: Credential(*row) for row in rows}


def _is_pairing(space_name: str, browser_id: str) -> ColumnElement[bool]:
    return and_(_row.space == space_name, _row.browser_id == browser_id)


def _check_room(connection: Connection, space_name: str) -> None:
    counts = select(func.count(), func.count(_row.ticket_hash)).where(_row.space == space_name)
    total, pending = connection.execute(counts).one()
    if pending >= PENDING_PER_SPACE:
        raise RefusalError(
            Refusal.TOO_MANY_PAIRINGS,
            ErrorCode.RATE_LIMITED,
            f"{PENDING_PER_SPACE} pairing strings are unused. Revoke some, or let them expire.",
        )
    if total >= PAIRINGS_PER_SPACE:
        raise RefusalError(
            Refusal.TOO_MANY_PAIRINGS,
            ErrorCode.RATE_LIMITED,
            f"{PAIRINGS_PER_SPACE} browsers are paired. Revoke some.",
        )
