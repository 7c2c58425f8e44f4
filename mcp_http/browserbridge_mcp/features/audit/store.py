"""Audits in the store, where any node finds them, also after a restart."""

import hashlib
import secrets
import time
import zlib

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from browserbridge_mcp.features.audit.explore.plan import page_of
from browserbridge_mcp.features.audit.record import Audit
from browserbridge_mcp.store.tables import audits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.json_text import dump_json
from browserbridge_shared.model import WireModel
from browserbridge_shared.steps import is_web_url
from browserbridge_shared.store import Store

KEPT_DAYS = 7
KEPT_PER_AGENT = 20

_LOCK = "audits"
_row = audits.c


class StoredAudit(WireModel):
    audit: Audit
    # An address, or a file of the project.
    document_name: str = ""
    # JSON, and only from an address. A file is read anew for each report.
    document: bytes | None = None
    version: int = 0


def is_address(document_name: str) -> bool:
    return document_name.startswith("/") or is_web_url(document_name)


def new_audit_id() -> str:
    return f"audit-{secrets.token_hex(4)}"


class AuditStore:
    """One agent's audits."""

    def __init__(self, store: Store, agent_id: str) -> None:
        self._store, self._agent_id = store, agent_id

    async def add(self, audit: Audit) -> StoredAudit:
        def write(connection: Connection) -> None:
            own = select(_row.id).where(_row.agent_id == self._agent_id)
            oldest = own.order_by(_row.saved_at.desc()).offset(KEPT_PER_AGENT - 1)
            connection.execute(delete(audits).where(_row.id.in_(oldest)))
            names = {"id": audit.id, "agent_id": self._agent_id}
            connection.execute(insert(audits).values(**names, version=0, **_columns(audit)))

        await self._store.write(_LOCK, write)
        return StoredAudit(audit=audit)

    async def save(self, stored: StoredAudit) -> None:
        change = update(audits).where(_row.id == stored.audit.id, _row.version == stored.version)
        change = change.values(version=stored.version + 1, **_columns(stored.audit))
        if not await self._store.write(_LOCK, lambda one: one.execute(change).rowcount):
            message = "Another call is running this audit. Wait for that one."
            raise BridgeError(ErrorCode.BROWSER_BUSY, message)
        stored.version += 1

    async def save_document(self, stored: StoredAudit, name: str, content: bytes | None) -> None:
        def write(connection: Connection) -> None:
            values = {
                "document_name": name.encode(),
                "document": content and zlib.compress(content),
            }
            connection.execute(update(audits).where(_row.id == stored.audit.id).values(values))

        await self._store.write(_LOCK, write)
        stored.document_name, stored.document = name, content

    async def find(self, audit_id: str | None) -> StoredAudit:
        """Without an id, the latest."""
        # PostgreSQL refuses a query with a NUL in it.
        named = [_row.id == audit_id.replace("\0", " ")] if audit_id else []
        if stored := await self._latest(*named):
            return stored
        raise BridgeError(
            ErrorCode.RUN_NOT_FOUND,
            f"You have no such audit. Your last {KEPT_PER_AGENT} are kept for {KEPT_DAYS} days. "
            "Start one with the phase discover or execute.",
        )

    async def of_page(self, browser_id: str, url: str) -> StoredAudit | None:
        return await self._latest(_row.page == _page_key(browser_id, url))

    async def _latest(self, *conditions: ColumnElement[bool]) -> StoredAudit | None:
        query = select(audits).where(_row.agent_id == self._agent_id, *conditions)
        query = query.order_by(_row.saved_at.desc()).limit(1)

        def read(connection: Connection) -> StoredAudit | None:
            if (row := connection.execute(query).first()) is None:
                return None
            return StoredAudit(
                audit=Audit.model_validate_json(zlib.decompress(row.record)),
                document_name=(row.document_name or b"").decode(),
                document=row.document and zlib.decompress(row.document),
                version=row.version,
            )

        return await self._store.read(read)


async def sweep_audits(store: Store) -> None:
    old = delete(audits).where(_row.saved_at < time.time() - KEPT_DAYS * 24 * 3600)
    await store.write(_LOCK, lambda connection: connection.execute(old))


def _columns(audit: Audit) -> dict[str, object]:
    record = zlib.compress(dump_json(audit.to_wire()).encode(), level=1)
    return {
        "record": record,
        "page": _page_key(audit.browser_id, audit.url),
        "saved_at": time.time(),
    }


def _page_key(browser_id: str, url: str) -> str:
    return hashlib.sha256(dump_json([browser_id, *page_of(url)]).encode()).hexdigest()
