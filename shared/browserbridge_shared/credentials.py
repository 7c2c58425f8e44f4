"""The two plain tokens: the owner's bearer token, and the pairing token."""

import contextlib
import hashlib
import hmac
import os
import secrets
import tempfile
from pathlib import Path

from browserbridge_shared.own_command import command
from browserbridge_shared.setting_types import check_token
from browserbridge_shared.settings import Settings, SettingsError


def new_token() -> str:
    # Hex, so that a double click selects all of it and no shell needs it quoted.
    return f"bb_{secrets.token_hex(24)}"


def bearer_token(authorization: str) -> str:
    """The token in that header. Empty under any other scheme."""
    scheme, _, rest = authorization.partition(" ")
    return rest.strip() if scheme.lower() == "bearer" else ""


def tokens_match(offered: str, expected: str) -> bool:
    """In constant time. Comparing digests hides the length as well."""
    return hmac.compare_digest(_digest(offered), _digest(expected))


def secret_hash(secret: str) -> str:
    """What a store keeps of a secret. Ours are random and long, so they need no salt."""
    return _digest(secret).hex()


def pairing_token(settings: Settings) -> str:
    """The one that is set, else the stored one, which the first call makes."""
    if settings.pairing_token is None and (settings.nats_url or settings.database_url):
        raise _must_be_set("BROWSERBRIDGE_PAIRING_TOKEN")
    token = settings.pairing_token or _stored_token(settings.home / "pairing-token")
    if token == settings.mcp_http_auth_token:
        raise SettingsError("MCP_HTTP_AUTH_TOKEN must differ from the stored pairing token.")
    return token


def owner_token(settings: Settings) -> str:
    """The one that is set, else the stored one, which the first call makes."""
    if settings.mcp_http_auth_token is None and settings.database_url:
        raise _must_be_set("MCP_HTTP_AUTH_TOKEN")
    token = settings.mcp_http_auth_token or _stored_token(settings.home / "owner-token")
    if token == settings.pairing_token:
        raise SettingsError("BROWSERBRIDGE_PAIRING_TOKEN must differ from the stored owner token.")
    return token


def has_tokens(settings: Settings) -> bool:
    """False until a first use makes them, which may mean that the servers have other settings."""
    places = {"pairing-token": settings.pairing_token, "owner-token": settings.mcp_http_auth_token}
    return any(token or (settings.home / name).exists() for name, token in places.items())


def _must_be_set(variable: str) -> SettingsError:
    return SettingsError(
        f"{variable} must be set when several nodes run, or each would make its own: "
        f"make one with {command('token')}."
    )


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode("utf-8", "surrogatepass")).digest()


def _stored_token(path: Path) -> str:
    try:
        if not path.exists():
            _create_once(path, new_token())
        return check_token(path.read_text("utf-8-sig", "replace").strip())
    except OSError as error:
        raise SettingsError(
            f"BROWSERBRIDGE_HOME ({path.parent}) cannot hold the tokens: {error.strerror}."
        ) from None
    except ValueError:
        raise SettingsError(
            f"BROWSERBRIDGE_HOME holds a damaged token: delete {path} to get a new one."
        ) from None


def _create_once(path: Path, token: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)  # 0600
    try:
        with os.fdopen(descriptor, "w") as file:
            file.write(f"{token}\n")
            file.flush()
            os.fsync(descriptor)
        # A link appears whole and never overwrites, so servers that start together agree.
        with contextlib.suppress(FileExistsError):
            os.link(draft, path)
    finally:
        os.unlink(draft)
