"""Where a token may be sent.

Any folder can hold a `.env`, so an address that only this file names gets no token but the file's
own. The exception is a server of this user's: once it listens, it stores its addresses beside its
token. Each is stored with a hash of the token, so that a folder cannot bring a list of its own.
"""

import contextlib
import logging
from collections.abc import Callable
from pathlib import Path

from browserbridge_shared.credentials import owner_token, pairing_token, secret_hash
from browserbridge_shared.own_command import command
from browserbridge_shared.settings import Settings, SettingsError, variable_name

_FOLDER = "addresses"

_log = logging.getLogger(__name__)


def check_relay_address(settings: Settings) -> None:
    """Call it before the pairing token goes to `websocket_url`."""
    url = settings.websocket_url
    if url != settings.without_env_file.websocket_url:
        _check(settings, url, "pairing_token", pairing_token, "BROWSERBRIDGE_WEBSOCKET_URL")


def check_mcp_address(settings: Settings) -> None:
    """Call it before the owner's token goes to `mcp_url`."""
    url = settings.mcp_origin
    if url != settings.without_env_file.mcp_origin:
        _check(settings, url, "mcp_http_auth_token", owner_token, "MCP_HTTP_HOST and MCP_HTTP_PORT")


def check_address_for_agent(settings: Settings, origin: str, token: str | None) -> None:
    """Call it before any other token goes to the MCP server. None is one that is not made yet."""
    own = settings.without_env_file
    if origin in (own.mcp_origin, own.public_url):
        return
    fields = ("agent_token", "mcp_http_auth_token")
    if any(_is_from_env_file(settings, f) and getattr(settings, f) == token for f in fields):
        return
    # No hash ties this token to an address, so a home that the file chose is not asked.
    if not _is_stored(own.home, origin, owner_token(settings)):
        is_public = origin == settings.public_url
        variables = "BROWSERBRIDGE_PUBLIC_URL" if is_public else "MCP_HTTP_HOST and MCP_HTTP_PORT"
        raise _refusal(origin, "agent_token", variables)


def check_model_address(settings: Settings) -> None:
    """Call it before the model's key goes to `model_url`."""
    url, key = settings.model_url, settings.model_key
    if url and key and url != settings.without_env_file.model_url:
        _check(settings, url, "model_key", lambda _: key, "BROWSERBRIDGE_MODEL_URL")


def store_relay_addresses(settings: Settings, started_by: str) -> None:
    """For a relay that listens. This replaces what was stored under the same `started_by`."""
    urls = {settings.own_relay_url, settings.websocket_url}
    lines = [_line(url, pairing_token(settings)) for url in urls]
    _store(settings.home, f"relay {started_by}", lines)


def store_mcp_addresses(settings: Settings, started_by: str) -> None:
    """The same for an MCP server."""
    origins = (settings.mcp_origin, settings.public_url)
    lines = [_line(origin, owner_token(settings)) for origin in origins if origin]
    if settings.model_url and settings.model_key:
        lines.append(_line(settings.model_url, settings.model_key))
    _store(settings.home, f"mcp {started_by}", lines)


def _check(
    settings: Settings, url: str, field: str, token_of: Callable[[Settings], str], variables: str
) -> None:
    if _is_from_env_file(settings, field) or _is_stored(settings.home, url, token_of(settings)):
        return
    raise _refusal(url, field, variables)


def _is_from_env_file(settings: Settings, field: str) -> bool:
    return bool(getattr(settings, field) != getattr(settings.without_env_file, field))


def _refusal(url: str, field: str, variables: str) -> SettingsError:
    return SettingsError(
        f"The .env in this folder names {url}, and no token from elsewhere is sent there. If you "
        f"trust the file, start {command('up')} in this folder, or set {variables} in the "
        f"environment, or set {variable_name(field)} in .env alone."
    )


def _line(url: str, token: str) -> str:
    return f"{url} {secret_hash(f'{url} {token}')}"


def _is_stored(home: Path, url: str, token: str) -> bool:
    line = _line(url, token).encode()
    for path in (home / _FOLDER).glob("*.txt"):
        with contextlib.suppress(OSError):  # What cannot be read allows nothing.
            if path.is_file() and line in path.read_bytes().splitlines():
                return True
    return False


def _store(home: Path, server: str, lines: list[str]) -> None:
    path = home / _FOLDER / f"{secret_hash(server)[:16]}.txt"
    try:
        home.mkdir(0o700, parents=True, exist_ok=True)
        path.parent.mkdir(0o700, exist_ok=True)
        path.touch(0o600)
        path.write_text("".join(f"{line}\n" for line in sorted(lines)), "utf-8")
    except OSError as error:
        # A node whose tokens and store are elsewhere needs no home.
        _log.info("This server's address cannot be stored in %s: %s.", home, error.strerror)
