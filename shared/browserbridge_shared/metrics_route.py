"""`GET /metrics`, for Prometheus."""

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from browserbridge_shared.addresses import client_address
from browserbridge_shared.credentials import bearer_token, tokens_match
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.failed_auths import FailedAuths
from browserbridge_shared.serving import refusal_response
from browserbridge_shared.settings import Settings


def metrics_route(registry: CollectorRegistry, settings: Settings, own_token: str) -> Route:
    """The metrics token opens it, and so does the server's own."""
    tokens = [settings.metrics_token, own_token]
    failures = FailedAuths()

    async def metrics(request: Request) -> Response:
        offered = bearer_token(request.headers.get("authorization", ""))
        if any(tokens_match(offered, token) for token in tokens if token):
            return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)
        refusal = BridgeError(
            ErrorCode.UNAUTHORIZED,
            "Send `Authorization: Bearer TOKEN` with BROWSERBRIDGE_METRICS_TOKEN.",
        )
        address = client_address(request.scope, settings.trusted_proxies)
        return refusal_response(failures.count(address, refusal))

    return Route("/metrics", metrics)
