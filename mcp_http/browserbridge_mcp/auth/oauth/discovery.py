"""The two documents from which a client learns the rest: RFC 9728 and RFC 8414."""

from typing import Any

from mcp.shared.auth import OAuthMetadata, ProtectedResourceMetadata

from browserbridge_mcp.auth.oauth import urls as paths
from browserbridge_mcp.auth.oauth.urls import OAuthUrls

SCOPES = ["read", "act"]
GRANT_TYPES = ["authorization_code", "refresh_token"]
AUTH_METHODS = ["none", "client_secret_post", "client_secret_basic"]


def resource_metadata(addresses: OAuthUrls) -> dict[str, Any]:
    return ProtectedResourceMetadata.model_validate(
        {
            "resource": addresses.resource,
            "resource_name": "BrowserBridge",
            "authorization_servers": [addresses.issuer],
            "scopes_supported": SCOPES,
        }
    ).model_dump(mode="json", exclude_none=True)


def server_metadata(addresses: OAuthUrls) -> dict[str, Any]:
    issuer = addresses.issuer
    return OAuthMetadata.model_validate(
        {
            "issuer": issuer,
            "authorization_endpoint": issuer + paths.AUTHORIZE_PATH,
            "token_endpoint": issuer + paths.TOKEN_PATH,
            "registration_endpoint": issuer + paths.REGISTER_PATH,
            "revocation_endpoint": issuer + paths.REVOKE_PATH,
            "scopes_supported": SCOPES,
            "response_modes_supported": ["query"],
            "grant_types_supported": GRANT_TYPES,
            "token_endpoint_auth_methods_supported": AUTH_METHODS,
            "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
            "code_challenge_methods_supported": ["S256"],
            "client_id_metadata_document_supported": True,
            "authorization_response_iss_parameter_supported": True,
        }
    ).model_dump(mode="json", exclude_none=True)
