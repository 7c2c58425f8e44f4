"""Stores the agents and their bearer tokens. A writer must hold `signing.LOCK`."""

import re
import secrets
import time
import unicodedata
from dataclasses import asdict, dataclass, replace
from typing import Literal

from sqlalchemy import Connection, delete, func, insert, select, update

from browserbridge_mcp.auth.identity import Identity
from browserbridge_mcp.auth.signing import Claims, TokenKind, sign
from browserbridge_mcp.store.tables import agents, bearer_tokens
from browserbridge_shared.credentials import secret_hash
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.own_command import command

Scope = Literal["read", "act"]

# An agent token works at every address of this server, unlike one from OAuth.
ANY_ADDRESS = "browserbridge"
AGENTS = 10_000
# The end of the year 9999.
NEVER = 253_402_300_799
# How long an agent outlives its token, so that `token renew` can still keep its id.
RENEWABLE_SECONDS = 90 * 24 * 3600
# Earlier tokens stay valid, because a call that was sent before a refresh still carries one.
TOKENS_PER_AGENT = 32

# No brackets, which mark the name of an OAuth client.
_NAME = re.compile(r"\w([\w .@:+/'-]{0,62}\w)?")
_RESERVED_NAMES = ("owner", "anonymous")


@dataclass(frozen=True)
class Restrictions:
    """The scope, browsers and origins that an agent is limited to. None means no limit."""

    scope: Scope = "act"
    browsers: list[str] | None = None
    origins: list[str] | None = None


@dataclass(frozen=True)
class AgentRecord:
    id: str
    name: str
    kind: Literal["token", "oauth"]
    restrictions: Restrictions
    expires_at: int

    def has_expired(self) -> bool:
        return self.expires_at <= time.time()


def create_token(
    connection: Connection, name: str, restrictions: Restrictions, seconds: int
) -> str:
    _check_name(name)
    for earlier in named(connection, name):
        if not earlier.has_expired():
            raise _invalid(
                f"A token named {name!r} exists. Choose another name, or replace it with "
                f"{command('token renew')}."
            )
        remove(connection, earlier.id)
    entry = AgentRecord(new_agent_id(), name, "token", restrictions, _expiry(seconds))
    add(connection, entry)
    return _issue_agent_token(connection, entry)


def renew(connection: Connection, name_or_id: str, seconds: int | None) -> tuple[AgentRecord, str]:
    """Replaces an agent's token, by default with one of the same lifetime. The id stays."""
    entry = find(connection, name_or_id)
    if entry.kind != "token":
        raise _invalid(f"{entry.name!r} signed in by OAuth, and refreshes its token by itself.")
    its_tokens = bearer_tokens.c.agent_id == entry.id
    if seconds is None:
        issued_at = connection.scalar(select(func.max(bearer_tokens.c.issued_at)).where(its_tokens))
        seconds = entry.expires_at - int(issued_at or 0)
    entry = replace(entry, expires_at=_expiry(seconds))
    connection.execute(delete(bearer_tokens).where(its_tokens))
    change = update(agents).where(agents.c.id == entry.id).values(expires_at=entry.expires_at)
    connection.execute(change)
    return entry, _issue_agent_token(connection, entry)


def _expiry(seconds: int) -> int:
    return min(int(time.time()) + seconds, NEVER)


def _issue_agent_token(connection: Connection, entry: AgentRecord) -> str:
    claims = Claims(TokenKind.AGENT, entry.id, ANY_ADDRESS, entry.expires_at)
    return issue(connection, claims, entry.restrictions.scope)


def new_agent_id() -> str:
    """An id is never reused, because a browser may still hold an earlier agent's grants."""
    return f"agent-{secrets.token_hex(12)}"


def add(connection: Connection, entry: AgentRecord, approved_by: str | None = None) -> None:
    now = int(time.time())
    has_expired = agents.c.expires_at <= now
    is_past_renewal = (agents.c.kind != "token") | (agents.c.expires_at <= now - RENEWABLE_SECONDS)
    connection.execute(delete(agents).where(has_expired, is_past_renewal))
    if connection.execute(select(func.count()).where(~has_expired)).scalar_one() >= AGENTS:
        raise BridgeError(
            ErrorCode.TOO_LARGE,
            f"This server has {AGENTS} agents. End some with {command('token revoke')}.",
        )
    row = asdict(entry)
    row |= row.pop("restrictions")
    connection.execute(insert(agents).values(**row, approved_by=approved_by, created_at=now))


def issue(connection: Connection, claims: Claims, scope: Scope) -> str:
    """Makes a bearer token, and deletes the agent's oldest if it has too many."""
    token = sign(connection, claims)
    # A repeated refresh gives the same token again, which must not push out another.
    connection.execute(delete(bearer_tokens).where(bearer_tokens.c.hash == secret_hash(token)))
    surplus = (
        select(bearer_tokens.c.hash)
        .where(bearer_tokens.c.agent_id == claims.agent_id)
        .order_by(bearer_tokens.c.issued_at.desc())
        .offset(TOKENS_PER_AGENT - 1)
    )
    connection.execute(delete(bearer_tokens).where(bearer_tokens.c.hash.in_(surplus)))
    connection.execute(
        insert(bearer_tokens).values(
            hash=secret_hash(token), agent_id=claims.agent_id, scope=scope, issued_at=time.time()
        )
    )
    return token


def identity_of(connection: Connection, token_hash: str) -> Identity | None:
    columns = agents.c["id", "name", "browsers", "origins"]
    query = select(*columns, bearer_tokens.c.scope).join_from(bearer_tokens, agents)
    row = connection.execute(query.where(bearer_tokens.c.hash == token_hash)).mappings().first()
    return Identity(**row) if row else None


def entries(connection: Connection) -> list[AgentRecord]:
    rows = connection.execute(select(agents).order_by(agents.c.created_at, agents.c.name))
    return [
        AgentRecord(
            row.id,
            row.name,
            row.kind,
            Restrictions(row.scope, row.browsers, row.origins),
            row.expires_at,
        )
        for row in rows
    ]


def find(connection: Connection, name_or_id: str) -> AgentRecord:
    found = named(connection, name_or_id)
    if not found:
        raise _invalid(f"No agent is named {name_or_id!r}. See {command('token list')}.")
    if len(found) > 1:
        ids = ", ".join(entry.id for entry in found)
        raise _invalid(f"{len(found)} agents are named {name_or_id!r}. Give one's id: {ids}.")
    return found[0]


def revoke(connection: Connection, name_or_id: str) -> AgentRecord:
    entry = find(connection, name_or_id)
    remove(connection, entry.id)
    return entry


def remove(connection: Connection, agent_id: str) -> None:
    """Deleting an agent also deletes all of its credentials."""
    connection.execute(delete(agents).where(agents.c.id == agent_id))


def revoke_approved_by(connection: Connection, browser_id: str) -> int:
    """Ends the OAuth grants that this browser approved, and counts them. Any lock will do."""
    return connection.execute(delete(agents).where(agents.c.approved_by == browser_id)).rowcount


def named(connection: Connection, name_or_id: str) -> list[AgentRecord]:
    return [entry for entry in entries(connection) if name_or_id in (entry.name, entry.id)]


def _check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise _invalid(
            f"{name!r} cannot name a token. Use up to 64 letters and digits, with spaces "
            "or any of . @ : + / ' - _ between them."
        )
    if unicodedata.normalize("NFKC", name).casefold() in _RESERVED_NAMES:
        raise _invalid(f"The name {name!r} is reserved. Choose another.")


def _invalid(message: str) -> BridgeError:
    return BridgeError(ErrorCode.INVALID_TOOL_INPUT, message)
