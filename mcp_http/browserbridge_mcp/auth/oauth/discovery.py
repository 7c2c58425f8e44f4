"""OAuth's public URLs, and the metadata that tells clients of them (RFC 9728 and RFC 8414)."""

from dataclasses import dataclass
from typing import Self

from mcp.shared.auth import OAuthMetadata, ProtectedResourceMetadata

from browserbridge_shared.settings import Settings

RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource"
SERVER_METADATA_PATH = "/.well-known/oauth-authorization-server"
AUTHORIZE_PATH = "/oauth/authorize"
REGISTER_PATH = "/oauth/register"
TOKEN_PATH = "/oauth/token"
REVOKE_PATH = "/oauth/revoke"

SCOPES = ["read", "act"]
GRANT_TYPES = ["authorization_code", "refresh_token"]
AUTH_METHODS = ["none", "client_secret_post", "client_secret_basic"]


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


def resource_metadata(urls: OAuthUrls) -> ProtectedResourceMetadata:
    return ProtectedResourceMetadata.model_validate(
        {
            "resource": urls.resource,
            "resource_name": "BrowserBridge",
            "authorization_servers": [urls.issuer],
            "scopes_supported": SCOPES,
        }
    )


def server_metadata(urls: OAuthUrls) -> OAuthMetadata:
    issuer = urls.issuer
    return OAuthMetadata.model_validate(
        {
            "issuer": issuer,
            "authorization_endpoint": issuer + AUTHORIZE_PATH,
            "token_endpoint": issuer + TOKEN_PATH,
            "registration_endpoint": issuer + REGISTER_PATH,
            "revocation_endpoint": issuer + REVOKE_PATH,
            "scopes_supported": SCOPES,
            "response_modes_supported": ["query"],
            "grant_types_supported": GRANT_TYPES,
            "token_endpoint_auth_methods_supported": AUTH_METHODS,
            "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
            "code_challenge_methods_supported": ["S256"],
            "client_id_metadata_document_supported": True,
            "authorization_response_iss_parameter_supported": True,
        }
    )
