"""Every table of the server's database. A change here needs a new file in `migrations/`.

Times are epoch seconds. `network` is where a row came from, for `throttling.evict_if_full`.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
)

metadata = MetaData()

signing_keys = Table(
    "signing_keys",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("secret", String, nullable=False),
)

agents = Table(
    "agents",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("scope", String, nullable=False),
    Column("browsers", JSON),
    Column("origins", JSON),
    # The paired browser in which the person consented.
    Column("approved_by", String, index=True),
    Column("created_at", BigInteger, nullable=False),
    Column("expires_at", BigInteger, nullable=False, index=True),
)

bearer_tokens = Table(
    "bearer_tokens",
    metadata,
    Column("hash", String, primary_key=True),
    Column("agent_id", ForeignKey(agents.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("scope", String, nullable=False),
    Column("issued_at", Double, nullable=False),
)

clients = Table(
    "oauth_clients",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("redirect_uris", JSON, nullable=False),
    Column("secret_hash", String),
    Column("network", String, nullable=False),
    Column("in_use", Boolean, nullable=False),
    Column("saved_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
)

# A consent and a grant copy what they need of their client, and so outlive its registration.
consents = Table(
    "oauth_consents",
    metadata,
    Column("id", String, primary_key=True),
    Column("cookie_hash", String, nullable=False),
    Column("user_code", String, nullable=False, unique=True),
    Column("client_id", String, nullable=False),
    Column("client_name", String, nullable=False),
    Column("client_secret_hash", String),
    Column("redirect_uri", String, nullable=False),
    Column("state", String),
    Column("code_challenge", String, nullable=False),
    Column("scope", String, nullable=False),
    Column("network", String, nullable=False),
    # Decided with no agent: denied, or revoked since.
    Column("decided", Boolean, nullable=False),
    Column("agent_id", ForeignKey(agents.c.id, ondelete="SET NULL")),
    Column("expires_at", Double, nullable=False),
)

wrong_codes = Table(
    "oauth_wrong_codes",
    metadata,
    Column("browser_id", String, primary_key=True),
    Column("tries", Integer, nullable=False),
    Column("expires_at", Double, nullable=False),
)

grants = Table(
    "oauth_grants",
    metadata,
    Column("agent_id", ForeignKey(agents.c.id, ondelete="CASCADE"), primary_key=True),
    Column("client_id", String, nullable=False),
    Column("client_secret_hash", String),
    Column("redirect_uri", String, nullable=False),
    Column("code_challenge", String, nullable=False),
    # The hash of the one credential that can be redeemed: the code, then each refresh token.
    Column("unspent_hash", String, nullable=False),
)

# The refresh tokens that were first used in the last two minutes.
rotations = Table(
    "oauth_rotations",
    metadata,
    Column("spent_hash", String, primary_key=True),
    Column("agent_id", ForeignKey(agents.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("salt", String, nullable=False),
    Column("used_at", Double, nullable=False, index=True),
)

pairings = Table(
    "pairings",
    metadata,
    Column("browser_id", String(20), primary_key=True),
    # invited, then paired. A revoked one has no keys, and stays until the relay has been told.
    Column("state", String(10), nullable=False, index=True),
    Column("label", String(200), nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("private_key", LargeBinary),
    # The pairing string's secret, until the browser's first message replaces it.
    Column("psk", LargeBinary),
    Column("browser_key", LargeBinary),
    # How long after `created_at` the invitation can be used.
    Column("invited_seconds", Integer, nullable=False, server_default="600"),
)

seen_notices = Table(
    "seen_notices",
    metadata,
    Column("browser_id", String(20), primary_key=True),
    Column("id", String(32), primary_key=True),
    Column("expires_at", BigInteger, nullable=False),
)

affinity = Table(
    "recollections",
    metadata,
    Column("agent_id", String(200), primary_key=True),
    # A handle's hash. Empty for the agent's last browser.
    Column("handle", String(64), primary_key=True),
    # As UTF-8, because a browser may choose an id that PostgreSQL's text cannot hold.
    Column("browser_id", LargeBinary, primary_key=True),
    Column("expires_at", BigInteger, nullable=False, index=True),
)

files = Table(
    "files",
    metadata,
    Column("id", String, primary_key=True),
    Column("agent_id", String, nullable=False),
    Column("name", String, nullable=False),
    Column("mime_type", String, nullable=False),
    # While the file arrives, `size` is the room set aside for it, and it has no `sha256`.
    Column("size", Integer, nullable=False),
    Column("sha256", String),
    Column("expires_at", Double, nullable=False),
)

file_parts = Table(
    "file_parts",
    metadata,
    Column("file_id", String, ForeignKey("files.id", ondelete="CASCADE"), primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

tasks = Table(
    "tasks",
    metadata,
    Column("id", String, primary_key=True),
    Column("agent_id", String, nullable=False, index=True),
    Column("scope", String, nullable=False),
    Column("state", String, nullable=False),
    # Both as JSON, because PostgreSQL's text cannot hold every character.
    Column("report", Text, nullable=False),
    # The caller's answer to a question, until the task's node has picked it up.
    Column("reply", Text),
    Column("abort_asked", Boolean, nullable=False),
    Column("started_at", Double, nullable=False),
    # When its node was last heard from, or else when it ended.
    Column("seen_at", Double, nullable=False),
)

cancellations = Table(
    "cancellations",
    metadata,
    # A hash of the agent, the session and the request's id.
    Column("call", String(64), primary_key=True),
    Column("expires_at", BigInteger, nullable=False, index=True),
)

audits = Table(
    "audits",
    metadata,
    Column("id", String, primary_key=True),
    Column("agent_id", String, nullable=False, index=True),
    # A hash of the browser and the page.
    Column("page", String(64), nullable=False),
    # Counts the saves, so that two calls cannot both go on with one audit.
    Column("version", Integer, nullable=False),
    # JSON, compressed.
    Column("record", LargeBinary, nullable=False),
    # An address, or a file of the project, in UTF-8.
    Column("document_name", LargeBinary),
    # Compressed, and only if it came from an address.
    Column("document", LargeBinary),
    Column("saved_at", Double, nullable=False),
)
