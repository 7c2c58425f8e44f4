"""Where OAuth's parts are, as the outside sees them."""

from dataclasses import dataclass
from typing import Self

from browserbridge_shared.settings import Settings

RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource"
SERVER_METADATA_PATH = "/.well-known/oauth-authorization-server"
AUTHORIZE_PATH = "/oauth/authorize"
REGISTER_PATH = "/oauth/register"
TOKEN_PATH = "/oauth/token"
REVOKE_PATH = "/oauth/revoke"


@dataclass(frozen=True)
class OAuthUrls:
    issuer: str
    mcp_path: str

    @classmethod
    def of(cls, settings: Settings) -> Self | None:
        """None while OAuth is off."""
        if settings.public_url is None:
            return None
        return cls(settings.public_url, settings.mcp_http_path.removesuffix("/"))

    @property
    def resource(self) -> str:
        """The audience of every token."""
        return self.issuer + self.mcp_path

    @property
    def resource_metadata(self) -> str:
        return self.issuer + RESOURCE_METADATA_PATH + self.mcp_path

    def is_resource(self, url: str) -> bool:
        """Clients name the endpoint or its origin, with or without a last slash."""
        origin, path = url[: len(self.issuer)], url[len(self.issuer) :]
        return origin.lower() == self.issuer and path.removesuffix("/") in ("", self.mcp_path)
