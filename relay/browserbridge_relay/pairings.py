"""Tickets, and the credentials that they become."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, and_, delete, func, insert, or_, select, update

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

    async def add_ticket(self, space_name: str, browser_id: str, ticket_hash: str) -> None:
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
                    ticket_expires_at=now + limits.PAIRING_SECONDS,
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
        has_token = matches = _row.token_hash == token_hash
        if ticket is not None:
            is_fresh = _row.ticket_expires_at > self._clock()
            matches = or_(has_token, and_(_row.ticket_hash == secret_hash(ticket), is_fresh))
        total = select(revocations.c.total).scalar_subquery()
        lookup = select(_row.space, _row.browser_id, _row.token_hash, total).where(matches)
        lookup = lookup.order_by(_row.token_hash.is_(None))

        def redeem(connection: Connection) -> Credential | None:
            if not (found := connection.execute(lookup).first()):
                return None
            connection.execute(
                update(pairings)
                .where(_is_pairing(found.space, found.browser_id))
                .values(token_hash=token_hash, ticket_hash=None, ticket_expires_at=None)
            )
            return Credential(found.space, found.browser_id, token_hash, found[-1])

        # A read first, so that a stranger's guesses never hold the lock.
        found = await self._store.read(lambda connection: connection.execute(lookup).first())
        if found and found.token_hash is None:
            return await self._store.write(_LOCK, redeem)
        return Credential(*found) if found else None

    async def count_revocations(self) -> int:
        total = select(revocations.c.total)
        return int(await self._store.read(lambda connection: connection.scalar(total)) or 0)

    async def revoked_among(self, credentials: Sequence[Credential]) -> list[Credential]:
        def find_kept(connection: Connection) -> set[str]:
            kept: set[str] = set()
            for start in range(0, len(credentials), _HASHES_PER_QUERY):
                batch = credentials[start : start + _HASHES_PER_QUERY]
                hashes = [each.token_hash for each in batch]
                lookup = select(_row.token_hash).where(_row.token_hash.in_(hashes))
                kept.update(connection.scalars(lookup))
            return kept

        kept = await self._store.read(find_kept)
        return [credential for credential in credentials if credential.token_hash not in kept]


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
