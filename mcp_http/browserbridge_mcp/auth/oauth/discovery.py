"""The two documents from which a client learns the rest: RFC 9728 and RFC 8414."""

from mcp.shared.auth import OAuthMetadata, ProtectedResourceMetadata

from browserbridge_mcp.auth.oauth import urls as paths
from browserbridge_mcp.auth.oauth.urls import OAuthUrls

SCOPES = ["read", "act"]
GRANT_TYPES = ["authorization_code", "refresh_token"]
AUTH_METHODS = ["none", "client_secret_post", "client_secret_basic"]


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
    )
