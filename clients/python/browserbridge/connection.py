"""Which server a client calls, and with which token."""

import re
import ssl
from typing import Any

import httpx2

from browserbridge_shared import limits
from browserbridge_shared.addresses import is_local_host
from browserbridge_shared.credentials import owner_token
from browserbridge_shared.destinations import check_address_for_agent, check_mcp_address
from browserbridge_shared.settings import Settings, SettingsError, load_settings

_TOKEN = re.compile(r"[!-~]+")
_CONNECT_SECONDS = 5
_ANSWER_SECONDS = limits.CALL_SECONDS + 10
# Under any server's or proxy's idle limit, so that none closes it as an action is sent.
_IDLE_SECONDS = 2


def http_options(url: str | None, token: str | None) -> dict[str, Any]:
    """For `httpx2.Client` and `httpx2.AsyncClient`."""
    if url is None:
        settings = load_settings()
        url = settings.mcp_origin
        if token is None:
            token = _token_from(settings)
        else:
            check_address_for_agent(settings, url, token)
    elif token is None:
        raise ValueError(
            "Give a token with the URL: this machine's own is never sent to a URL that you name. "
            "The `token create NAME` command on that server makes one."
        )
    if not _TOKEN.fullmatch(token := token.strip()):
        raise ValueError("The token is empty, or has a space or a character outside ASCII.")

    base = _base_url(url)
    is_tls = base.scheme == "https"
    # Loading certificates is slow, and plain HTTP needs none.
    tls = httpx2.create_ssl_context() if is_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return {
        "base_url": base,
        "headers": {"Authorization": f"Bearer {token}"},
        "timeout": httpx2.Timeout(_ANSWER_SECONDS, connect=_CONNECT_SECONDS),
        "limits": httpx2.Limits(max_connections=100, keepalive_expiry=_IDLE_SECONDS),
        "verify": tls,
        # Without TLS, a proxy that the environment names would read the token.
        "trust_env": is_tls and not is_local_host(base.host),
    }


def _token_from(settings: Settings) -> str:
    if settings.agent_token is None:
        check_mcp_address(settings)
        return owner_token(settings)
    if not _TOKEN.fullmatch(settings.agent_token):
        raise SettingsError("BROWSERBRIDGE_AGENT_TOKEN has a space or is not ASCII.")
    check_address_for_agent(settings, settings.mcp_origin, settings.agent_token)
    return settings.agent_token


def _base_url(url: str) -> httpx2.URL:
    try:
        parsed = httpx2.URL(url.strip())
    except httpx2.InvalidURL:
        parsed = httpx2.URL()
    has_extras = parsed.userinfo or parsed.query or parsed.fragment
    if parsed.scheme not in ("http", "https") or not parsed.host or has_extras:
        # Not quoted: it may hold a token.
        raise ValueError("The URL must look like https://bridge.example, with or without /mcp.")
    return parsed.copy_with(path=re.sub(r"(/mcp|/rpc)?/*$", "", parsed.path, count=1))
