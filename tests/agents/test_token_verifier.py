import asyncio
import base64
from contextlib import closing

import httpx2
import pytest
from jose import jwt
from sqlalchemy import select
from starlette.responses import JSONResponse

from browserbridge_mcp.auth import registry
from browserbridge_mcp.auth.bearer import BearerGuard
from browserbridge_mcp.auth.signing import LOCK, Claims, TokenKind
from browserbridge_mcp.auth.token_verifier import TokenVerifier
from browserbridge_mcp.store.database import open_store
from browserbridge_mcp.store.tables import signing_keys
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError
from tests.support.agent_tokens import create_token, revoke_token
from tests.support.servers import OWNER_TOKEN, local_settings


@pytest.fixture
def settings(tmp_path, database_url):
    return local_settings(tmp_path, database_url=database_url)


@pytest.fixture
def store(settings):
    with closing(open_store(settings)) as opened:
        yield opened


def guarded(settings, store):
    async def app(scope, receive, send):
        await JSONResponse(scope["agent"].name)(scope, receive, send)

    transport = httpx2.ASGITransport(BearerGuard(app, settings, store))

    async def get(token):
        async with httpx2.AsyncClient(transport=transport) as http:
            return await http.get("http://bridge/", headers={"Authorization": f"Bearer {token}"})

    return get


async def test_a_token_carries_its_limits_until_revoked_and_its_name_inherits_nothing(
    settings, store
):
    now = 0
    admissions = TokenVerifier(store, None, lambda: now)
    token = create_token(settings, "ci", "read", ["laptop"], ["https://a.example"])
    first = await admissions.identify(token)
    limits = (first.name, first.scope, first.browsers, first.origins)
    assert limits == ("ci", "read", ["laptop"], ["https://a.example"])

    revoke_token(settings, "ci")
    second = await admissions.identify(create_token(settings, "ci"))
    assert (second.scope, second.browsers, second.origins) == ("act", None, None)
    assert second.id != first.id
    now = 1.5
    with pytest.raises(BridgeError, match="was revoked"):
        await admissions.identify(token)


async def test_neither_junk_nor_a_busy_agent_reaches_the_store(settings, store, monkeypatch):
    admissions = TokenVerifier(store, None, lambda: 0)
    token, busy = create_token(settings, "first"), create_token(settings, "busy")
    await admissions.identify(token)
    key = await store.read(lambda connection: connection.scalar(select(signing_keys.c.secret)))
    visits = []
    read = store.read
    monkeypatch.setattr(store, "read", lambda work: visits.append(work) or read(work))
    monkeypatch.delattr(type(store), "write")

    claims = jwt.get_unverified_claims(token)
    _, payload, signature = token.split(".")
    headers = [b'{"alg":"none"}', b'{"alg":["HS256"]}', b'{"alg":"RS256"}', b"[]", b"\xff"]
    for junk in [
        "",
        "a.b.c",
        "\udcff" * 100,
        f"{token}=",
        jwt.encode(claims, "another key"),
        jwt.encode(claims, key, "HS512"),
        *(
            f"{base64.urlsafe_b64encode(header).decode().rstrip('=')}.{payload}.{signature}"
            for header in headers
        ),
    ]:
        assert await admissions.identify(junk) is None
    assert visits == []
    identities = await asyncio.gather(*(admissions.identify(busy) for _ in range(50)))
    assert ({identity.name for identity in identities}, len(visits)) == ({"busy"}, 1)


async def test_an_expired_token_is_told_so_however_often_it_comes(settings, store):
    get, token = guarded(settings, store), create_token(settings, "old", seconds=-1)
    for _ in range(limits.FAILED_AUTHS_PER_MINUTE + 1):
        response = await get(token)
        assert (response.status_code, "has expired" in response.text) == (401, True)
    assert (await get(create_token(settings, "old"))).json() == "old"


async def test_without_a_public_url_no_oauth_token_passes_and_none_is_offered(settings, store):
    agent = jwt.get_unverified_claims(create_token(settings, "any"))["sub"]
    claims = Claims(TokenKind.ACCESS, agent, "https://bridge.example/mcp", 2**32)
    token = await store.write(LOCK, lambda connection: registry.issue(connection, claims, "act"))
    response = await guarded(settings, store)(token)
    assert response.status_code == 401
    assert "resource_metadata" not in response.headers["www-authenticate"]


async def test_a_store_that_is_down_is_503_and_the_owner_still_passes(tmp_path):
    settings = local_settings(tmp_path)
    token, unseen = create_token(settings, "ci"), create_token(settings, "unseen")
    with closing(open_store(settings)) as store:
        warm, cold = guarded(settings, store), guarded(settings, store)
        assert (await warm(token)).json() == "ci"
        file = tmp_path / "mcp.sqlite"
        content = file.read_bytes()
        file.write_bytes(b"\xff" * len(content))
        for get in (warm, cold):
            response = await get(unseen)
            assert (response.status_code, "store_unavailable" in response.text) == (503, True)
            assert (await get(OWNER_TOKEN)).json() == "owner"
        file.write_bytes(content)
        assert (await cold(unseen)).json() == "unseen"
