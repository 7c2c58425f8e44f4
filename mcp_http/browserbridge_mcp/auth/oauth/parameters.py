"""Parses the query or form of an OAuth request, with limits on its size and time."""

import asyncio
import base64
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote_plus

from starlette.requests import ClientDisconnect, Request

from browserbridge_mcp.auth.oauth.discovery import OAuthUrls
from browserbridge_mcp.auth.oauth.errors import OAuthError
from browserbridge_mcp.auth.registry import Scope
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode

REQUEST_BYTES = 16 * limits.KIB
_BODY_SECONDS = 10


@dataclass(frozen=True)
class ClientCredentials:
    id: str
    secret: str = field(repr=False)


class Parameters:
    """A query or a form. An empty value counts as absent."""

    def __init__(self, encoded: bytes) -> None:
        if len(encoded) > REQUEST_BYTES:
            raise _too_large()
        try:
            pairs = parse_qsl(encoded.decode(), errors="strict", max_num_fields=50)
        except ValueError:
            raise _invalid("Send at most 50 parameters, URL-encoded in UTF-8.") from None
        self._values = dict(pairs)
        if len(self._values) < len(set(pairs)):
            raise _invalid("A parameter is given twice.")
        if not all(value.isprintable() for value in self._values.values()):
            raise _invalid("A parameter holds a control character.")

    def get(self, name: str) -> str | None:
        return self._values.get(name)

    def require(self, name: str) -> str:
        if name not in self._values:
            raise _invalid(f"{name} is missing.")
        return self._values[name]

    @property
    def scope(self) -> Scope:
        """The widest scope that was asked for. Unknown scopes are ignored."""
        asked = self._values.get("scope", "").split()
        return "read" if "read" in asked and "act" not in asked else "act"

    def check_resource(self, urls: OAuthUrls) -> None:
        if not urls.is_resource(self._values.get("resource", urls.resource)):
            raise OAuthError("invalid_target", f"The only resource here is {urls.resource}.")


async def read_body(request: Request) -> bytes:
    body = b""
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > REQUEST_BYTES:
                    raise _too_large()
    except (TimeoutError, ClientDisconnect):
        raise BridgeError(ErrorCode.TIMEOUT, f"Send the body within {_BODY_SECONDS} s.") from None
    return body


async def read_form(request: Request) -> Parameters:
    body = await read_body(request)
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type != "application/x-www-form-urlencoded":
        raise _invalid("Send a form, as application/x-www-form-urlencoded.")
    return Parameters(body)


def client_credentials(request: Request, form: Parameters) -> ClientCredentials:
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return ClientCredentials(form.require("client_id"), form.get("client_secret") or "")
    try:
        client_id, _, secret = base64.b64decode(encoded).decode().rpartition(":")
    except ValueError:
        raise OAuthError("invalid_client", "The Basic credentials are not base64.") from None
    client_id = unquote_plus(client_id)
    if form.get("client_id") not in (None, client_id):
        raise _invalid("client_id differs from the one in the Authorization header.")
    return ClientCredentials(client_id, unquote_plus(secret))


def _invalid(description: str) -> OAuthError:
    return OAuthError("invalid_request", description)


def _too_large() -> BridgeError:
    return BridgeError(
        ErrorCode.TOO_LARGE, f"An OAuth request may have at most {REQUEST_BYTES // limits.KIB} KiB."
    )
