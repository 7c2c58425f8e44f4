"""Validates a client's metadata, and stores the registered clients."""

import time
from dataclasses import asdict, dataclass
from typing import Any

from pydantic import BaseModel, Field, ValidationError
from sqlalchemy import Connection, Row, delete, insert, select, update

from browserbridge_mcp.auth.oauth.errors import OAuthError
from browserbridge_mcp.auth.oauth.redirects import check_redirect
from browserbridge_mcp.auth.oauth.throttling import evict_if_full
from browserbridge_mcp.store.tables import clients

UNUSED_CLIENTS = 1000
UNUSED_SECONDS = 24 * 3600
USED_CLIENTS = 10_000
USED_SECONDS = 365 * 24 * 3600

_NAME_CHARS = 60
_REDIRECT_URIS = 10


class ClientMetadata(BaseModel):
    """RFC 7591. The SDK's model would normalize the URIs, which must match exactly."""

    client_id: str | None = None
    client_name: str | None = None
    redirect_uris: list[str] = Field(min_length=1, max_length=_REDIRECT_URIS)
    grant_types: list[str] | None = None
    token_endpoint_auth_method: str | None = None
    token_endpoint_auth_methods_supported: list[str] | None = None

    @property
    def auth_methods(self) -> list[str]:
        """The methods that the client supports, with the preferred one first."""
        others = self.token_endpoint_auth_methods_supported or []
        return [self.token_endpoint_auth_method or "none", *others]

    @property
    def shown_name(self) -> str:
        """The name as one line, without control characters or changes of text direction."""
        words = " ".join((self.client_name or "").split())
        return "".join(filter(str.isprintable, words))[:_NAME_CHARS].strip() or "Unnamed client"


@dataclass(frozen=True)
class Client:
    id: str
    name: str
    redirect_uris: list[str]
    secret_hash: str | None = None


def parse_metadata(body: bytes) -> ClientMetadata:
    try:
        metadata = ClientMetadata.model_validate_json(body)
    except ValidationError as error:
        problem = error.errors()[0]
        field = problem["loc"][0] if problem["loc"] else "The client's metadata"
        code = "invalid_redirect_uri" if field == "redirect_uris" else "invalid_client_metadata"
        raise OAuthError(code, f"{field}: {problem['msg']}.") from None
    if metadata.grant_types and "authorization_code" not in metadata.grant_types:
        raise OAuthError("invalid_client_metadata", "grant_types must include authorization_code.")
    for uri in metadata.redirect_uris:
        check_redirect(uri)
    return metadata


def save(connection: Connection, client: Client, network: str) -> None:
    now = time.time()
    row = {**asdict(client), "saved_at": now}
    known = (clients.c.id == client.id) & (clients.c.expires_at > now)
    if connection.execute(update(clients).where(known).values(row)).rowcount:
        return
    evict_if_full(connection, clients, ~clients.c.in_use, UNUSED_CLIENTS)
    connection.execute(
        insert(clients).values(
            **row, network=network, in_use=False, expires_at=now + UNUSED_SECONDS
        )
    )


def find(connection: Connection, client_id: str) -> Row[Any] | None:
    query = select(clients).where(clients.c.id == client_id, clients.c.expires_at > time.time())
    return connection.execute(query).first()


def mark_in_use(connection: Connection, client_id: str) -> None:
    """Marks a client that a person approved, so that no new registration evicts it."""
    connection.execute(
        update(clients)
        .where(clients.c.id == client_id)
        .values(in_use=True, expires_at=time.time() + USED_SECONDS)
    )


def evict_least_recently_used(connection: Connection) -> None:
    newest_first = (
        select(clients.c.id).where(clients.c.in_use).order_by(clients.c.expires_at.desc())
    )
    connection.execute(delete(clients).where(clients.c.id.in_(newest_first.offset(USED_CLIENTS))))
