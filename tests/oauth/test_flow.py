"""From a 401 to tokens and their end, over HTTP, with every refusal on the way."""

import base64
import html
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx2
import pytest
from jose import jwt
from sqlalchemy import select

from browserbridge_cli import pairing
from browserbridge_mcp.auth import registry
from browserbridge_mcp.auth.oauth import consents, grants, pending, rotations, throttling
from browserbridge_mcp.auth.oauth.parameters import REQUEST_BYTES
from browserbridge_mcp.auth.signing import Claims, TokenKind, sign
from browserbridge_mcp.store.tables import metadata, signing_keys
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.sealed_messages import CONSENT_PATH
from tests.support.agent_tokens import create_token, in_store, revoke_token
from tests.support.command import Command
from tests.support.oauth import PUBLIC_URL, REDIRECT, RESOURCE, list_tools, may_act
from tests.support.paired_browser import PairedBrowser
from tests.support.polling import wait_until
from tests.support.servers import OWNER_TOKEN, PAIRING_TOKEN
from tests.support.wire_peer import WirePeer


def error_of(response):
    assert response.status_code in (400, 401), response.text
    return response.json()["error"]


def agent_id(token):
    return jwt.get_unverified_claims(token)["sub"]


def entry_of(servers, token):
    entries = in_store(servers.settings, registry.entries)
    return next(entry for entry in entries if entry.id == agent_id(token))


def is_refused(flow, token):
    return all(list_tools(flow.http, token).status_code == 401 for _ in flow.servers.ports)


def test_a_401_leads_to_both_documents(flow):
    # More than would pass as guesses: many clients share an address.
    for _ in range(2 * limits.FAILED_AUTHS_PER_MINUTE + 2):
        refused = flow.http.post("/mcp")
        assert refused.status_code == 401
    url = re.search(r'resource_metadata="(.*?)"', refused.headers["www-authenticate"])[1]
    resource = flow.http.get(url).json()
    assert (resource["resource"], resource["authorization_servers"]) == (RESOURCE, [PUBLIC_URL])
    server = flow.http.get("/.well-known/oauth-authorization-server").json()
    assert server["issuer"] == PUBLIC_URL
    assert server["code_challenge_methods_supported"] == ["S256"]
    assert "none" in server["token_endpoint_auth_methods_supported"]
    assert server["client_id_metadata_document_supported"] is True
    assert server["authorization_response_iss_parameter_supported"] is True
    assert flow.http.get("/.well-known/openid-configuration").status_code == 404


def test_consent_gives_one_browser_and_refreshes_keep_the_agent(flow, servers):
    code = flow.open_page()
    assert flow.http.get(f"{flow.page_path}/state").json() == {"state": "waiting"}
    shown = servers.portal.call(servers.consents.look_up, code.lower().replace("-", " "), "laptop")
    assert shown.to_wire() == {
        "clientName": "Example",
        "redirectHost": "app.example",
        "scope": "act",
    }
    servers.decide(code, "act")
    assert flow.http.get(f"{flow.page_path}/state").json() == {"state": "allowed"}
    callback = flow.callback()
    assert str(callback).startswith(f"{REDIRECT}?")
    assert (callback.params["state"], callback.params["iss"]) == ("a b&c", PUBLIC_URL)
    assert flow.http.get(flow.page_path).status_code == 404

    response = flow.exchange(callback.params["code"])
    assert response.headers["cache-control"] == "no-store"
    first = response.json()
    second = flow.refresh(first["refresh_token"]).json()
    assert second["refresh_token"] != first["refresh_token"]
    for tokens in (first, second):
        assert may_act(flow.http, tokens["access_token"])
    assert agent_id(first["access_token"]) == agent_id(second["access_token"])
    entry = entry_of(servers, second["access_token"])
    assert entry.name.startswith("Example (app.example)")
    assert entry.restrictions == registry.Restrictions("act", ["laptop"])


def test_a_client_cannot_take_the_name_of_an_earlier_one(new_flow, servers):
    names = []
    for claimed in ("Twin", "Twin", "Twin (app.example) 2"):
        flow = new_flow()
        flow.register(client_name=claimed)
        servers.decide(flow.open_page(), "act")
        names.append(entry_of(servers, flow.callback().params["code"]).name)
    assert names == [
        "Twin (app.example)",
        "Twin (app.example) 2",
        "Twin [app.example] 2 (app.example)",
    ]


def test_the_scope_is_the_least_of_what_was_asked_and_picked(flow):
    for decision, asked, acts in [
        ("read", "read act", False),
        ("act", "read", False),
        ("act", "claudeai offline_access", True),
    ]:
        tokens = flow.tokens(decision, scope=asked)
        widened = flow.refresh(tokens["refresh_token"], scope="read act").json()
        for given in (tokens, widened):
            assert may_act(flow.http, given["access_token"]) is acts
            assert given["scope"] == ("read act" if acts else "read")
    narrowed = flow.refresh(widened["refresh_token"], scope="read").json()
    assert not may_act(flow.http, narrowed["access_token"])


def test_a_denial_reaches_the_client_and_is_final(flow, servers):
    code = flow.open_page()
    servers.decide(code, "deny")
    with pytest.raises(BridgeError, match="No request has this code"):
        servers.decide(code, "act", "another")
    answer = flow.callback().params
    assert (answer["error"], answer["iss"], "code" in answer) == (
        "access_denied",
        PUBLIC_URL,
        False,
    )


def test_a_code_is_bound_to_its_verifier_client_redirect_and_resource(flow, new_flow):
    code = flow.code()
    for change, error in [
        ({"code_verifier": None}, "invalid_request"),
        ({"code_verifier": "x" * 43}, "invalid_grant"),
        ({"client_id": new_flow().register().json()["client_id"]}, "invalid_grant"),
        ({"client_id": None}, "invalid_request"),
        ({"redirect_uri": "https://other.example/callback"}, "invalid_grant"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"grant_type": "password"}, "unsupported_grant_type"),
    ]:
        assert error_of(flow.exchange(code, **change)) == error
    assert flow.exchange(code, resource=f"{PUBLIC_URL}/").status_code == 200


def test_a_reused_code_revokes_what_it_gave(flow):
    code = flow.code()
    tokens = flow.exchange(code).json()
    # Whoever only saw the code in an address cannot end the grant with it.
    assert error_of(flow.exchange(code, code_verifier="x" * 43)) == "invalid_grant"
    tokens = flow.refresh(tokens["refresh_token"]).json()
    assert error_of(flow.exchange(code)) == "invalid_grant"
    assert is_refused(flow, tokens["access_token"])
    assert error_of(flow.refresh(tokens["refresh_token"])) == "invalid_grant"


def let_time_pass(monkeypatch, seconds):
    """Sets the clock of refreshes so far ahead of the real one."""
    monkeypatch.setattr(rotations, "time", SimpleNamespace(time=lambda: time.time() + seconds))


def test_a_refresh_token_that_is_reused_after_two_minutes_ends_the_grant(flow, monkeypatch):
    first = flow.tokens()
    second = flow.refresh(first["refresh_token"]).json()
    # The two minutes count from its first use, and a reuse does not extend them.
    let_time_pass(monkeypatch, 90)
    assert flow.refresh(first["refresh_token"]).json()["refresh_token"] == second["refresh_token"]
    third = flow.refresh(second["refresh_token"]).json()
    let_time_pass(monkeypatch, 121)
    assert error_of(flow.refresh(first["refresh_token"])) == "invalid_grant"
    assert is_refused(flow, third["access_token"])
    assert error_of(flow.refresh(third["refresh_token"])) == "invalid_grant"


def test_every_pair_from_a_burst_of_refreshes_works(flow, monkeypatch):
    first = flow.tokens()
    with ThreadPoolExecutor(10) as threads:
        responses = list(threads.map(flow.refresh, [first["refresh_token"]] * 40))
    pairs = [response.raise_for_status().json() for response in responses]
    ((access, refresh),) = {(pair["access_token"], pair["refresh_token"]) for pair in pairs}
    assert may_act(flow.http, access) and may_act(flow.http, first["access_token"])
    let_time_pass(monkeypatch, 3000)
    assert may_act(flow.http, flow.refresh(refresh).json()["access_token"])


def test_a_straggler_gets_the_newest_pair_and_no_more_than_it_asks_for(flow, new_flow, monkeypatch):
    pairs = [flow.tokens()]
    for _ in range(6):
        pairs.append(flow.refresh(pairs[-1]["refresh_token"]).json())
    oldest, stranger = pairs[0]["refresh_token"], new_flow().register().json()["client_id"]
    assert error_of(flow.refresh(oldest, client_id=stranger)) == "invalid_grant"
    late = flow.refresh(oldest, scope="read").json()
    assert not may_act(flow.http, late["access_token"])
    assert all(may_act(flow.http, pair["access_token"]) for pair in pairs)
    let_time_pass(monkeypatch, 3000)
    assert flow.refresh(late["refresh_token"]).status_code == 200


def test_of_racing_exchanges_one_wins(flow):
    code = flow.code()
    with ThreadPoolExecutor(6) as threads:
        responses = list(threads.map(lambda _: flow.exchange(code), range(6)))
    assert sorted(response.status_code for response in responses) == [200] + [400] * 5


def test_what_has_expired_is_refused(flow, servers, monkeypatch):
    tokens = flow.tokens()
    monkeypatch.setattr(grants, "ACCESS_SECONDS", -1)
    tokens = flow.refresh(tokens["refresh_token"]).json()
    expired = list_tools(flow.http, tokens["access_token"])
    assert (expired.status_code, "has expired" in expired.text) == (401, True)
    assert 'error="invalid_token"' in expired.headers["www-authenticate"]

    monkeypatch.setattr(grants, "IDLE_SECONDS", -1)
    tokens = flow.refresh(tokens["refresh_token"]).json()
    assert "has expired" in flow.refresh(tokens["refresh_token"]).text
    monkeypatch.setattr(grants, "CODE_SECONDS", -1)
    assert "has expired" in flow.exchange(flow.code()).text

    monkeypatch.setattr(pending, "CONSENT_SECONDS", -1)
    path = flow.authorize().headers["location"]
    assert flow.http.get(path).status_code == 404


def test_no_credential_passes_for_one_of_another_kind(flow, servers):
    tokens, code = flow.tokens(), flow.code()
    bearers = [tokens["access_token"], create_token(servers.settings, "kinds"), OWNER_TOKEN]
    for token in [tokens["refresh_token"], code, PAIRING_TOKEN]:
        assert is_refused(flow, token)
    for token in [*bearers, code, PAIRING_TOKEN]:
        assert error_of(flow.refresh(token)) == "invalid_grant"
    for token in [*bearers, tokens["refresh_token"], PAIRING_TOKEN]:
        assert error_of(flow.exchange(token)) == "invalid_grant"
    assert all(may_act(flow.http, token) for token in bearers)
    assert flow.refresh(tokens["refresh_token"]).status_code == 200


def test_a_token_for_another_address_is_refused(flow, servers):
    agent = agent_id(flow.tokens()["access_token"])

    def issue(audience):
        claims = Claims(TokenKind.ACCESS, agent, audience, 2**32)
        return in_store(servers.settings, lambda store: registry.issue(store, claims, "act"))

    assert may_act(flow.http, issue(RESOURCE))
    for audience in ("https://other.example/mcp", registry.ANY_ADDRESS):
        assert is_refused(flow, issue(audience))
    foreign = Claims(TokenKind.REFRESH, agent, "https://other.example/mcp", 2**32)
    refresh_token = in_store(servers.settings, lambda store: sign(store, foreign))
    assert "not a refresh_token of this server" in flow.refresh(refresh_token).text


def test_alg_none_is_refused(flow):
    tokens = flow.tokens()
    header = base64.urlsafe_b64encode(b'{"alg":"none","typ":"JWT"}').decode().rstrip("=")
    for keeps_signature in (False, True):
        access, refresh = (
            f"{header}.{claims}.{signature * keeps_signature}"
            for _, claims, signature in (
                tokens[name].split(".") for name in ("access_token", "refresh_token")
            )
        )
        assert is_refused(flow, access)
        assert error_of(flow.refresh(refresh)) == "invalid_grant"
    assert may_act(flow.http, tokens["access_token"])


def test_a_copy_of_the_store_holds_no_secret_and_mints_nothing(flow, servers):
    secret = flow.register(token_endpoint_auth_method="client_secret_post").json()["client_secret"]
    code = flow.code()
    tokens = flow.exchange(code, client_secret=secret).json()
    flow.open_page()
    agent_token = create_token(servers.settings, "copied")
    held = [tokens["access_token"], tokens["refresh_token"], code, agent_token]
    parts = [secret, *(cookie.value for cookie in flow.http.cookies.jar)]
    parts += [jwt.get_unverified_claims(token)["jti"] for token in held]
    parts += [token.rpartition(".")[2] for token in held]

    def dump(store):
        return str([store.execute(select(table)).all() for table in metadata.sorted_tables])

    copy = in_store(servers.settings, dump)
    assert agent_id(code) in copy
    assert [part for part in parts if part in copy] == []

    key = in_store(servers.settings, lambda store: store.scalar(select(signing_keys.c.secret)))
    access, refresh, _, agent = (
        jwt.encode(jwt.get_unverified_claims(token) | {"jti": "guess"}, key) for token in held
    )
    assert is_refused(flow, access)
    assert is_refused(flow, agent)
    assert error_of(flow.refresh(refresh, client_secret=secret)) == "invalid_grant"


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_a_client_revokes_its_own_grant(flow, kind):
    tokens = flow.tokens()

    def revoke(token, client_id=flow.client_id):
        return flow.http.post("/oauth/revoke", data={"token": token, "client_id": client_id})

    assert revoke("unknown").status_code == 200
    assert error_of(revoke(tokens[kind], "another")) == "invalid_grant"
    tokens = flow.refresh(tokens["refresh_token"]).json()
    assert revoke(tokens[kind]).status_code == 200
    assert is_refused(flow, tokens["access_token"])
    assert error_of(flow.refresh(tokens["refresh_token"])) == "invalid_grant"


def test_the_operator_revokes_a_grant_that_is_in_use(flow, servers):
    tokens = flow.tokens()
    assert all(may_act(flow.http, tokens["access_token"]) for _ in servers.ports)
    revoke_token(servers.settings, agent_id(tokens["access_token"]))
    wait_until(lambda: is_refused(flow, tokens["access_token"]), "both servers to refuse it")
    assert error_of(flow.refresh(tokens["refresh_token"])) == "invalid_grant"


def test_a_lost_browser_takes_its_approvals_along(new_flow, servers):
    done, halfway, other = new_flow(), new_flow(), new_flow()
    for flow in (done, halfway):
        servers.decide(flow.open_page(), "act", "lost")
    tokens, kept = done.exchange(done.callback().params["code"]).json(), other.tokens()
    assert in_store(servers.settings, lambda store: registry.revoke_approved_by(store, "lost")) == 2
    assert is_refused(done, tokens["access_token"])
    assert halfway.callback().params["error"] == "access_denied"
    assert may_act(other.http, kept["access_token"])


def test_wrong_codes_are_limited_for_each_browser(flow, servers, monkeypatch):
    code = flow.open_page()

    def guess(browser_id):
        for number in range(consents.WRONG_CODES):
            with pytest.raises(BridgeError, match="No request has this code"):
                if number % 2:
                    servers.decide("\0", "act", browser_id)
                else:
                    servers.portal.call(servers.consents.look_up, "AAAA-AAAA", browser_id)

    guess("guesser")
    with pytest.raises(BridgeError, match="Too many wrong codes"):
        servers.decide(code, "act", "guesser")
    monkeypatch.setattr(consents, "WRONG_CODES_SECONDS", -1)
    guess("patient")
    servers.decide(code, "act", "patient")


def test_a_browser_approves_only_so_many(flow, servers, monkeypatch):
    monkeypatch.setattr(consents, "GRANTS_PER_BROWSER", 1)
    servers.decide(flow.open_page(), "act", "eager")
    with pytest.raises(BridgeError, match="has approved 1 agents"):
        servers.decide(flow.open_page(), "act", "eager")


def test_an_unverified_redirect_is_never_followed_or_offered(flow):
    for change in [
        {"redirect_uri": "https://other.example/callback"},
        {"redirect_uri": f"{REDIRECT}/more"},
        {"client_id": "unknown"},
        {"client_id": "nul\0"},
        {"client_id": "http://app.example/client.json"},
    ]:
        response = flow.authorize(**change)
        assert (response.status_code, response.headers.get("location")) == (400, None)
        assert "<a " not in response.text


def test_a_bad_request_of_a_known_client_offers_the_way_back(flow):
    for change, error in [
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge": "short"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": f"{PUBLIC_URL}.evil.example/mcp"}, "invalid_target"),
    ]:
        response = flow.authorize(**change)
        assert (response.status_code, response.headers.get("location")) == (400, None)
        link = httpx2.URL(html.unescape(re.search(r'<a href="(.*?)"', response.text)[1]))
        assert (link.host, link.params["error"]) == ("app.example", error)


def test_the_page_shows_text_and_belongs_to_one_browser_and_one_spelling(flow, new_flow, servers):
    flow.register(client_name="<img src=x>\u202e\x1b $code\n(claude.ai)")
    code = flow.open_page()
    assert ">&lt;img src=x&gt; $code (claude.ai)</bdi>" in flow.page.text
    assert ">app.example<" in flow.page.text
    policy = flow.page.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert flow.page_path.startswith(f"{CONSENT_PATH}/")
    (cookie,) = flow.http.cookies.jar
    assert (cookie.path, cookie.secure) == (flow.page_path, True)

    stranger = new_flow()
    stranger.open_page()
    (other_cookie,) = stranger.http.cookies.jar
    own, foreign = ({"Cookie": f"{c.name}={c.value}"} for c in (cookie, other_cookie))
    elsewhere = [
        stranger.http.get(flow.page_path),
        stranger.http.get(flow.page_path, headers=foreign),
        flow.http.get(flow.page_path.replace("/b", "/%62", 1), headers=own),
        flow.http.get(f"{flow.page_path}/state"),
    ]
    assert [code in response.text for response in elsewhere] == [False] * 4
    servers.decide(code, "act")
    assert stranger.http.get(flow.page_path, headers=foreign).status_code == 404
    name = entry_of(servers, flow.callback().params["code"]).name
    assert name == "<img src=x> $code [claude.ai] (app.example)"


def test_a_client_that_asks_for_a_secret_must_show_it(flow):
    registered = flow.register(token_endpoint_auth_method="client_secret_post", scope="claudeai")
    assert registered.status_code == 201
    secret, code = registered.json()["client_secret"], flow.code()
    for wrong in (None, "wrong"):
        assert error_of(flow.exchange(code, client_secret=wrong)) == "invalid_client"
    tokens = flow.exchange(code, client_secret=secret).json()
    assert error_of(flow.refresh(tokens["refresh_token"])) == "invalid_client"
    form = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]}
    assert flow.http.post("/oauth/token", data=form, auth=(flow.client_id, secret)).is_success


def test_an_editor_registers_as_it_likes_and_listens_on_any_port(flow):
    registered = flow.register(
        redirect_uris=["https://vscode.dev/redirect", "http://127.0.0.1:33418/"],
        grant_types=["authorization_code", "urn:ietf:params:oauth:grant-type:device_code"],
        token_endpoint_auth_method="private_key_jwt",
        client_uri="",
        scope=None,
    ).json()
    assert (registered["token_endpoint_auth_method"], "client_secret" in registered) == (
        "none",
        False,
    )
    uri = "http://127.0.0.1:59656/"
    code = flow.code(redirect_uri=uri, resource=None, state=None)
    assert flow.exchange(code, redirect_uri=uri, resource=None).status_code == 200


def test_bad_bodies_get_typed_refusals(flow):
    for body, error in [
        (b"{", "invalid_client_metadata"),
        (b"[" * 5000, "invalid_client_metadata"),
        (b'{"client_name":"\\ud83d","redirect_uris":[1]}', "invalid_client_metadata"),
        (b"{}", "invalid_redirect_uri"),
        (json.dumps({"redirect_uris": ["javascript:alert(1)"]}), "invalid_redirect_uri"),
        (json.dumps({"redirect_uris": [REDIRECT] * 11}), "invalid_redirect_uri"),
    ]:
        assert error_of(flow.http.post("/oauth/register", content=body)) == error
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    for path in ("/oauth/token", "/oauth/revoke"):
        for body in (b"", b"\xff", b"grant_type=%ff", b"token=a&token=b&client_id=c"):
            assert error_of(flow.http.post(path, content=body, headers=form)) == "invalid_request"
        assert error_of(flow.http.post(path, json={})) == "invalid_request"
    for path in ("/oauth/register", "/oauth/token", "/oauth/revoke"):
        too_large = flow.http.post(path, content=b" " * (REQUEST_BYTES + 1))
        assert (too_large.status_code, too_large.json()["error"]["code"]) == (413, "too_large")


def test_every_route_checks_the_host_and_only_those_for_programs_allow_other_origins(flow):
    flow.open_page()
    origin = {"Origin": "https://page.example"}
    for method, path, allowed in [
        ("GET", "/.well-known/oauth-protected-resource", "*"),
        ("GET", "/.well-known/oauth-authorization-server", "*"),
        ("POST", "/oauth/register", "*"),
        ("POST", "/oauth/token", "*"),
        ("POST", "/oauth/revoke", "*"),
        ("GET", "/oauth/authorize", None),
        ("GET", flow.page_path, None),
        ("GET", f"{flow.page_path}/state", None),
    ]:
        rebound = flow.http.request(method, path, headers={"Host": "rebound.example"})
        assert rebound.json()["error"]["code"] == "forbidden_host"
        for response in (
            flow.http.request(method, path, headers=origin),
            flow.http.options(path, headers=origin | {"Access-Control-Request-Method": method}),
        ):
            assert response.headers.get("access-control-allow-origin") == allowed
            assert "access-control-allow-credentials" not in response.headers


def test_a_flood_falls_on_whoever_sends_it(new_flow, servers, monkeypatch):
    used, waiting, flood = new_flow(), new_flow(), new_flow()
    # The flood comes from the very address of a client in use.
    flood.http.headers = used.http.headers
    tokens = used.tokens()
    code = waiting.open_page()

    def spare_rows(store):
        clients, consents = metadata.tables["oauth_clients"], metadata.tables["oauth_consents"]
        return [
            len(store.execute(select(clients).where(~clients.c.in_use)).all()),
            len(store.execute(select(consents).where(~consents.c.decided)).all()),
        ]

    caps = [count + 3 for count in in_store(servers.settings, spare_rows)]
    monkeypatch.setattr("browserbridge_mcp.auth.oauth.clients.UNUSED_CLIENTS", caps[0])
    monkeypatch.setattr(pending, "PENDING_CONSENTS", caps[1])
    for _ in range(10):
        flood.register()
        flood.open_page()
    counts = in_store(servers.settings, spare_rows)
    assert counts[0] <= caps[0] and counts[1] <= caps[1]

    servers.decide(code, "act")
    assert waiting.exchange(waiting.callback().params["code"]).status_code == 200
    assert waiting.open_page() and used.open_page()

    monkeypatch.setattr(throttling, "STARTS_PER_MINUTE", 2)
    flood.http.headers["X-Forwarded-For"] = used.http.headers["X-Forwarded-For"] = "10.1.0.1"
    for start in (flood.register, flood.authorize):
        limited = [start() for _ in range(5)][-1]
        assert (limited.status_code, limited.headers["retry-after"]) == (429, "60")
    assert used.refresh(tokens["refresh_token"]).status_code == 200
    assert new_flow().tokens()


def test_a_client_known_by_its_document_connects(flow, monkeypatch):
    url = "https://app.example/client.json"

    async def fetch(_documents, host, target):
        assert f"https://{host}{target}" == url
        return json.dumps({"client_id": url, "client_name": "App", "redirect_uris": [REDIRECT]})

    monkeypatch.setattr(
        "browserbridge_mcp.auth.oauth.client_documents.DocumentFetcher._fetch", fetch
    )
    flow.client_id = url
    assert flow.authorize(redirect_uri="https://other.example/callback").status_code == 400
    tokens = flow.tokens()
    assert "as app.example describes it" in flow.page.text
    assert may_act(flow.http, flow.refresh(tokens["refresh_token"]).json()["access_token"])


def test_a_paired_browser_grants_itself_alone_until_it_is_unpaired(flow, servers):
    call = servers.portal.call
    laptop, desktop = (PairedBrowser(pairing.invite(servers.settings)[1]) for _ in range(2))
    for browser in (laptop, desktop):
        call(browser.join)
    code = flow.open_page()
    shown = call(laptop.notify, {"type": "consent_lookup", "code": code})
    assert shown["data"]["redirectHost"] == "app.example"
    assert call(laptop.notify, {"type": "consent_decision", "code": code, "decision": "act"})["ok"]
    tokens = flow.exchange(flow.callback().params["code"]).json()

    def rpc(method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        headers = {"Authorization": f"Bearer {tokens['access_token']}"}
        return flow.http.post("/rpc", json=request, headers=headers).json()["result"]

    def listed():
        answers = [rpc("list_browsers").get("data", {}).get("browsers") for _ in servers.ports]
        return all(answers) and answers

    for browsers in wait_until(listed, "both servers to list a browser", 60):
        assert [browser["browserInstanceId"] for browser in browsers] == [laptop.id]
    assert rpc("observe")["data"] == {"browser": laptop.id}
    assert not rpc("observe", browserInstanceId=desktop.id)["ok"]
    assert desktop.requests == []
    assert laptop.requests[0]["agent"]["id"] == agent_id(tokens["access_token"])

    async def relay_answers(role, token):
        peer = await WirePeer.open(servers.settings.websocket_url)
        await peer.send({"type": "auth", "role": role, "token": token})
        answer = await peer.receive()
        await peer.socket.close()
        return answer["error"]["code"]

    assert is_refused(flow, laptop.sealer.credential)
    assert error_of(flow.refresh(laptop.sealer.credential)) == "invalid_grant"
    for role in ("mcp", "extension"):
        assert call(relay_answers, role, tokens["access_token"]) == "auth_failed"

    pairing.revoke(servers.settings, laptop.id)
    assert error_of(flow.refresh(tokens["refresh_token"])) == "invalid_grant"
    for browser in (laptop, desktop):
        call(browser.disconnect)


def test_only_the_approve_command_grants_more(flow, servers, tmp_path):
    settings = servers.settings
    variables = {
        "BROWSERBRIDGE_HOME": str(settings.home),
        "BROWSERBRIDGE_DATABASE_URL": settings.database_url or "",
    }
    cli, code = Command(tmp_path, variables), flow.open_page()
    said = cli.output("approve", code, "--origin", "https://A.example")
    assert re.search(r"Approved Example \(app.example\)( \d+)?\. It may act in every browser", said)
    token = flow.exchange(flow.callback().params["code"]).json()["access_token"]
    assert entry_of(servers, token).restrictions == registry.Restrictions(
        "act", None, ["https://a.example"]
    )
    assert "No request has this code" in cli.refusal("approve", code)
