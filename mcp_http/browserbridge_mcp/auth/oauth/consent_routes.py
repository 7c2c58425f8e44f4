"""What the person's browser visits: the authorization endpoint, then the consent page."""

import re
import secrets
from dataclasses import dataclass, field

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from browserbridge_mcp.auth.oauth import grants, pages, pending
from browserbridge_mcp.auth.oauth.clients import Client
from browserbridge_mcp.auth.oauth.discovery import OAuthUrls
from browserbridge_mcp.auth.oauth.errors import OAuthError
from browserbridge_mcp.auth.oauth.parameters import Parameters
from browserbridge_mcp.auth.oauth.pending import AuthorizationRequest, Consent
from browserbridge_mcp.auth.oauth.redirects import answer_url, is_registered
from browserbridge_mcp.auth.oauth.registration import Registration
from browserbridge_mcp.auth.oauth.throttling import AnonymousStore, NetworkRateLimit, network_of
from browserbridge_mcp.auth.signing import LOCK
from browserbridge_shared.sealed_messages import CONSENT_PATH
from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store

_COOKIE = "browserbridge_consent"
_STATE_CHARS = 4000
_CHALLENGE = re.compile(r"[\w-]{43}", re.ASCII)
# This matches the raw path, because extensions recognize the page by that exact spelling.
_PAGE_PATH = re.compile(rf"{CONSENT_PATH}/([0-9a-f]{{32}})(/state)?")
_DENIED = OAuthError("access_denied", "The person did not allow it.")


@dataclass
class ConsentRoutes:
    settings: Settings
    urls: OAuthUrls
    store: Store
    anonymous: AnonymousStore
    registration: Registration
    rate_limit: NetworkRateLimit = field(default_factory=lambda: NetworkRateLimit("sign-ins"))

    async def authorize(self, request: Request) -> Response:
        network = network_of(request.scope, self.settings)
        self.rate_limit.count(network)
        query = Parameters(request.scope["query_string"])
        client = await self.registration.client(query.require("client_id"), network)
        redirect_uri = _redirect_uri(query, client)
        try:
            asked = self._parse_request(query, client, redirect_uri)
        except OAuthError as error:
            # Anyone can register, so a redirect here would be an open redirect. Show a link.
            link = answer_url(redirect_uri, self.urls.issuer, query.get("state"), error.to_wire())
            return pages.refusal(error.description, 400, (redirect_uri, link))

        cookie = secrets.token_urlsafe()
        consent_id = await self.anonymous.write(
            network, lambda connection: pending.begin(connection, asked, cookie, network)
        )
        path = f"{CONSENT_PATH}/{consent_id}"
        response = RedirectResponse(path, 303)
        response.set_cookie(
            _COOKIE,
            cookie,
            max_age=2 * pending.CONSENT_SECONDS,
            # The cookie then goes to no other spelling of the path, even if a proxy accepts one.
            path=path,
            secure=self.urls.issuer == f"https://{request.url.netloc}",
            httponly=True,
            samesite="lax",
        )
        return response

    async def page(self, request: Request) -> Response:
        consent = await self._consent_of(request)
        if consent is None:
            return pages.gone()
        if not consent.decided:
            return pages.consent(consent)
        code = await self.store.write(
            LOCK, lambda connection: grants.collect_code(connection, consent, self.urls.resource)
        )
        answer = {"code": code} if code else _DENIED.to_wire()
        url = answer_url(consent.asked.redirect_uri, self.urls.issuer, consent.asked.state, answer)
        return RedirectResponse(url, 303)

    async def state(self, request: Request) -> Response:
        """The page asks every second, and loads itself again once it need not wait."""
        consent = await self._consent_of(request)
        if consent is None:
            return JSONResponse({"state": "gone"})
        decision = "allowed" if consent.agent_id else "denied"
        return JSONResponse({"state": decision if consent.decided else "waiting"})

    def _parse_request(
        self, query: Parameters, client: Client, redirect_uri: str
    ) -> AuthorizationRequest:
        if query.require("response_type") != "code":
            raise OAuthError("unsupported_response_type", "response_type must be code.")
        challenge = query.require("code_challenge")
        if query.get("code_challenge_method") != "S256" or not _CHALLENGE.fullmatch(challenge):
            raise OAuthError(
                "invalid_request",
                "PKCE needs code_challenge_method S256, and a code_challenge of 43 characters.",
            )
        query.check_resource(self.urls)
        state = query.get("state")
        if len(state or "") > _STATE_CHARS:
            raise OAuthError("invalid_request", f"state is over {_STATE_CHARS} characters long.")
        return AuthorizationRequest(
            client.id, client.name, client.secret_hash, redirect_uri, state, challenge, query.scope
        )

    async def _consent_of(self, request: Request) -> Consent | None:
        match = _PAGE_PATH.fullmatch(request.scope["raw_path"].decode("latin-1"))
        cookie = request.cookies.get(_COOKIE)
        if match is None or cookie is None:
            return None
        network = network_of(request.scope, self.settings)
        return await self.anonymous.read(
            network, lambda each: pending.of_page(each, match[1], cookie)
        )


def _redirect_uri(query: Parameters, client: Client) -> str:
    registered = client.redirect_uris
    if query.get("redirect_uri") is None and len(registered) == 1:
        return registered[0]
    uri = query.require("redirect_uri")
    if not is_registered(uri, registered):
        raise OAuthError("invalid_request", "redirect_uri is not one that this client registered.")
    return uri
