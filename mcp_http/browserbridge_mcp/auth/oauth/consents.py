"""Records a person's decision on a consent code, from a paired extension or from `approve`."""

import itertools
import logging
import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from sqlalchemy import Connection, delete, func, insert, select, update

from browserbridge_mcp.auth import registry
from browserbridge_mcp.auth.oauth import clients, pending
from browserbridge_mcp.auth.oauth.pending import Consent
from browserbridge_mcp.auth.oauth.redirects import shown_host
from browserbridge_mcp.auth.signing import LOCK
from browserbridge_mcp.store.tables import agents, consents, wrong_codes
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.own_command import command
from browserbridge_shared.sealed_messages import ConsentRequest
from browserbridge_shared.store import Store

WRONG_CODES = 5
WRONG_CODES_SECONDS = 600
GRANTS_PER_BROWSER = 100

_log = logging.getLogger(__name__)


class Consents:
    """Takes decisions from paired browsers. Each can grant access only to itself."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def look_up(self, code: str, browser_id: str) -> ConsentRequest:
        asked = (await self._try(code, browser_id, lambda *_: None)).asked
        return ConsentRequest(
            client_name=asked.client_name,
            redirect_host=shown_host(asked.redirect_uri),
            scope=asked.scope,
        )

    async def decide(
        self, code: str, browser_id: str, decision: Literal["read", "act", "deny"]
    ) -> None:
        def record(connection: Connection, consent: Consent) -> None:
            if decision == "deny":
                return _close(connection, consent, None)
            _check_grant_limit(connection, browser_id)
            _grant(connection, consent, registry.Restrictions(decision, [browser_id]), browser_id)

        await self._try(code, browser_id, record)
        fields = {"browser": browser_id, "decision": decision}
        _log.info("A person decided on an OAuth client.", extra={"fields": fields})

    async def _try(
        self, code: str, browser_id: str, use: Callable[[Connection, Consent], None]
    ) -> Consent:
        def attempt(connection: Connection) -> Consent | None:
            _check_try_limit(connection, browser_id)
            if consent := pending.of_code(connection, code):
                use(connection, consent)
            else:
                _count_try(connection, browser_id)
            return consent

        # The error is raised outside the transaction, which would roll back the count.
        if consent := await self._store.write(LOCK, attempt):
            return consent
        raise _unknown_code()


def approve(
    connection: Connection, code: str, restrictions: registry.Restrictions
) -> registry.AgentRecord:
    """Approves a code for the operator, who runs `browserbridge approve`."""
    consent = pending.of_code(connection, code)
    if consent is None:
        raise _unknown_code()
    return _grant(connection, consent, restrictions, None)


def _grant(
    connection: Connection,
    consent: Consent,
    restrictions: registry.Restrictions,
    browser_id: str | None,
) -> registry.AgentRecord:
    asked = consent.asked
    if asked.scope == "read":
        restrictions = replace(restrictions, scope="read")
    # Round brackets are ours, so that a client cannot name a host for itself.
    claimed = asked.client_name.replace("(", "[").replace(")", "]")
    name = _unused_name(connection, f"{claimed} ({shown_host(asked.redirect_uri)})", browser_id)
    # The agent expires unless the client collects its tokens.
    expires_at = int(time.time()) + pending.CONSENT_SECONDS
    entry = registry.AgentRecord(registry.new_agent_id(), name, "oauth", restrictions, expires_at)
    registry.add(connection, entry, browser_id)
    _close(connection, consent, entry.id)
    clients.mark_in_use(connection, asked.client_id)
    clients.evict_least_recently_used(connection)
    return entry


def _unused_name(connection: Connection, name: str, browser_id: str | None) -> str:
    """A person knows an agent by its name alone, so a second of that name gets a number."""
    names = select(agents.c.name).where(agents.c.expires_at > int(time.time()))
    if browser_id:
        names = names.where((agents.c.approved_by == browser_id) | agents.c.approved_by.is_(None))
    taken = set(connection.scalars(names))
    numbered = (f"{name} {number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)


def _close(connection: Connection, consent: Consent, agent_id: str | None) -> None:
    closed = connection.execute(
        update(consents)
        .where(consents.c.id == consent.id)
        .values(decided=True, agent_id=agent_id, expires_at=time.time() + pending.CONSENT_SECONDS)
    )
    if not closed.rowcount:
        raise _unknown_code()


def _check_grant_limit(connection: Connection, browser_id: str) -> None:
    held = select(func.count()).where(
        agents.c.approved_by == browser_id, agents.c.expires_at > int(time.time())
    )
    if connection.execute(held).scalar_one() >= GRANTS_PER_BROWSER:
        raise BridgeError(
            ErrorCode.TOO_LARGE,
            f"This browser has approved {GRANTS_PER_BROWSER} agents. Whoever runs the server can "
            f"end some with {command('token revoke')}.",
        )


def _check_try_limit(connection: Connection, browser_id: str) -> None:
    """Past the limit a right code is refused too, or guessing could go on."""
    now = time.time()
    connection.execute(delete(wrong_codes).where(wrong_codes.c.expires_at <= now))
    row = connection.execute(select(wrong_codes).filter_by(browser_id=browser_id)).first()
    if row and row.tries >= WRONG_CODES:
        raise BridgeError(
            ErrorCode.RATE_LIMITED,
            f"Too many wrong codes. Try again in {math.ceil((row.expires_at - now) / 60)} min.",
        )


def _count_try(connection: Connection, browser_id: str) -> None:
    again = update(wrong_codes).filter_by(browser_id=browser_id)
    if not connection.execute(again.values(tries=wrong_codes.c.tries + 1)).rowcount:
        first = insert(wrong_codes).values(browser_id=browser_id, tries=1)
        connection.execute(first.values(expires_at=time.time() + WRONG_CODES_SECONDS))


def _unknown_code() -> BridgeError:
    return BridgeError(
        ErrorCode.INVALID_TOOL_INPUT,
        "No request has this code. Check it against the page, or connect again: a code works "
        f"once, for {pending.CONSENT_SECONDS // 60} minutes.",
    )
