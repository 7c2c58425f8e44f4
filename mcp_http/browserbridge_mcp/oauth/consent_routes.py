"""What the person's browser visits: the authorization endpoint, then the consent page."""

import re
import secrets

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from browserbridge_mcp.agents.signing import LOCK
from browserbridge_mcp.oauth import grants, pages, pending, redirects
from browserbridge_mcp.oauth.addresses import Addresses
from browserbridge_mcp.oauth.clients import Client
from browserbridge_mcp.oauth.crowding import STRANGERS_LOCK, Pace, Turnstile, network_of
from browserbridge_mcp.oauth.errors import OAuthError
from browserbridge_mcp.oauth.parameters import Parameters
from browserbridge_mcp.oauth.pending import Ask, Consent
from browserbridge_mcp.oauth.registration import Registration
from browserbridge_shared.sealed_messages import CONSENT_PATH
from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store

_COOKIE = "browserbridge_consent"
_STATE_CHARS = 4000
_CHALLENGE = re.compile(r"[\w-]{43}", re.ASCII)
# As sent, not decoded: extensions know the page by this one spelling.
_PAGE_PATH = re.compile(rf"{CONSENT_PATH}/([0-9a-f]{{32}})(/state)?")
_DENIED = OAuthError("access_denied", "The person did not allow it.")


class ConsentRoutes:
    def __init__(
        self,
        settings: Settings,
        addresses: Addresses,
        store: Store,
        turnstile: Turnstile,
        registration: Registration,
    ) -> None:
        self._settings = settings
        self._addresses = addresses
        self._store = store
        self._turnstile = turnstile
        self._registration = registration
        self._pace = Pace("sign-ins")

    async def authorize(self, request: Request) -> Response:
        network = network_of(request.scope, self._settings)
        self._pace.count(network)
        query = Parameters(request.scope["query_string"])
        client = await self._registration.client(query.require("client_id"), network)
        redirect_uri = _redirect_uri(query, client)
        try:
            ask = self._ask(query, client, redirect_uri)
        except OAuthError as error:
            # A link, because anyone can register: a redirect would lend our address to any site.
            way_back = self._answer_url(redirect_uri, query.get("state"), error.to_wire())
            return pages.refusal(error.description, 400, (redirect_uri, way_back))

        cookie = secrets.token_urlsafe()
        async with self._turnstile.turn(network):
            consent_id = await self._store.write(
                STRANGERS_LOCK, lambda connection: pending.begin(connection, ask, cookie, network)
            )
        path = f"{CONSENT_PATH}/{consent_id}"
        response = RedirectResponse(path, 303)
        response.set_cookie(
            _COOKIE,
            cookie,
            max_age=2 * pending.CONSENT_SECONDS,
            # So a browser sends it to no other spelling, whatever a proxy makes of that.
            path=path,
            secure=self._addresses.issuer == f"https://{request.url.netloc}",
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
        resource = self._addresses.resource
        code = await self._store.write(
            LOCK, lambda connection: grants.collect_code(connection, consent, resource)
        )
        answer = {"code": code} if code else _DENIED.to_wire()
        ask = consent.ask
        return RedirectResponse(self._answer_url(ask.redirect_uri, ask.state, answer), 303)

    async def state(self, request: Request) -> Response:
        """The page asks every second, and loads itself again once it need not wait."""
        consent = await self._consent_of(request)
        if consent is None:
            return JSONResponse({"state": "gone"})
        decision = "allowed" if consent.agent_id else "denied"
        return JSONResponse({"state": decision if consent.decided else "waiting"})

    def _ask(self, query: Parameters, client: Client, redirect_uri: str) -> Ask:
        if query.require("response_type") != "code":
            raise OAuthError("unsupported_response_type", "response_type must be code.")
        challenge = query.require("code_challenge")
        if query.get("code_challenge_method") != "S256" or not _CHALLENGE.fullmatch(challenge):
            raise OAuthError(
                "invalid_request",
                "PKCE needs code_challenge_method S256, and a code_challenge of 43 characters.",
            )
        query.check_resource(self._addresses)
        state = query.get("state")
        if len(state or "") > _STATE_CHARS:
            raise OAuthError("invalid_request", f"state is over {_STATE_CHARS} characters long.")
        return Ask(
            client.id, client.name, client.secret_hash, redirect_uri, state, challenge, query.scope
        )

    async def _consent_of(self, request: Request) -> Consent | None:
        match = _PAGE_PATH.fullmatch(request.scope["raw_path"].decode("latin-1"))
        cookie = request.cookies.get(_COOKIE)
        if match is None or cookie is None:
            return None
        async with self._turnstile.turn(network_of(request.scope, self._settings)):
            return await self._store.read(
                lambda connection: pending.of_page(connection, match[1], cookie)
            )

    def _answer_url(self, redirect_uri: str, state: str | None, answer: dict[str, str]) -> str:
        return redirects.answer_url(redirect_uri, self._addresses.issuer, state, answer)


def _redirect_uri(query: Parameters, client: Client) -> str:
    registered = client.redirect_uris
    if query.get("redirect_uri") is None and len(registered) == 1:
        return registered[0]
    uri = query.require("redirect_uri")
    if not redirects.is_registered(uri, registered):
        raise OAuthError("invalid_request", "redirect_uri is not one that this client registered.")
    return uri
