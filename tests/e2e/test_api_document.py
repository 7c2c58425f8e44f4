"""An app's OpenAPI document comes through the browser, and no other response does."""

import json
from functools import partial

import pytest

from browserbridge_mcp.features.audit.api_document import fetch_api_document
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.page_messages import GetFacts
from tests.support.second_server import second_server
from tests.support.site import Reply
from tests.support.steps import click

DOCUMENT = {"openapi": "3.1.0", "info": {"title": "Shop", "version": "1"}, "paths": {"/a": {}}}
YAML = """swagger: "2.0"
info: &info {title: Größe, version: 2024-01-02}
x-copy: {<<: *info}
paths: {}
"""
ALIASES = "openapi: 3.0.0\npaths: {}\na0: &a0 [" + "x" * 1000 + "]\n"
ALIASES += "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))


@pytest.fixture(scope="module")
def server(bridge):
    with second_server(bridge) as server:
        yield server


@pytest.fixture
def tab(site, tabs):
    html = """<script>localStorage.token = 'stored-"secret"-1'</script>
      <input type=password value=48151623><button onclick="fetch('/ping')">Go</button>"""
    cookie = {"Set-Cookie": "login=cookie-secret-1; HttpOnly; Max-Age=60"}
    return tabs.open(site.route("/app", Reply(html, headers=cookie)), background=True)


def redirect(url):
    return Reply(status=302, headers={"Location": url})


def test_the_first_document_is_found_with_the_session_and_out_of_the_recording(site, tab, server):
    large = DOCUMENT | {"paths": {f"/items/{n}": {"summary": "word " * 40} for n in range(6000)}}
    site.route("/shell", Reply("<!doctype html><div id=app></div>"))
    site.route("/docs", redirect("/v2/spec"))
    site.route(
        "/v2/spec",
        lambda visit: Reply(json.dumps(large), 200 if "login=" in visit.headers["cookie"] else 401),
    )
    urls = [site.url("/closed", site.ungranted_origin), "/none", "/shell", "/docs", "/later"]
    url, content = server.run(fetch_api_document, tab.id, urls)
    assert (url, json.loads(content)) == (site.url("/v2/spec"), large)
    assert site.visits("/closed") == site.visits("/later") == []
    requests = server.ask(GetFacts(tab_id=tab.id)).data["evidence"]["requests"]
    assert [each["url"] for each in requests if each["resource"] != "websocket"] == [tab.url]


def test_yaml_as_an_editor_saves_it_on_another_granted_origin(site, tab, server):
    saved = YAML.replace("\n", "\r\n").encode("utf-8-sig")
    site.route("/spec", redirect(site.route("/spec.yaml", Reply(saved), site.read_only_origin)))
    _, content = server.run(fetch_api_document, tab.id, ["/spec"])
    info = {"title": "Größe", "version": "2024-01-02"}
    assert json.loads(content) == {"swagger": "2.0", "info": info, "x-copy": info, "paths": {}}
    # Ports share their cookies, but a grant to read lends the agent no session.
    assert "cookie" in site.visits("/spec")[0].headers
    assert "cookie" not in site.visits("/spec.yaml")[0].headers


@pytest.mark.threat("A misled agent")
def test_the_secrets_of_the_tab_are_removed(site, tab, server):
    tab.act(click("Go"))
    echo = {"a": 'key stored-"secret"-1', "cookie-secret-1": 1, "pin": 48151623, "kept": 5}
    site.route("/spec", Reply(json.dumps(DOCUMENT | {"x-echo": echo})))
    _, content = server.run(fetch_api_document, tab.id, ["/spec"])
    assert json.loads(content) == DOCUMENT | {"x-echo": {"a": "key …", "…": 1, "kept": 5}}


@pytest.mark.threat("A misled agent")
def test_nothing_else_is_handed_over_and_the_reason_is_given(site, tab, server):
    no_document = "it is no OpenAPI or Swagger document"
    closed = site.route("/closed", Reply(json.dumps(DOCUMENT)), site.ungranted_origin)
    cases = {
        "/account": (Reply('{"openapi": true, "paths": {}, "iban": "private"}'), no_document),
        "/wrapped": (Reply(json.dumps({"private": DOCUMENT})), no_document),
        "/quoted": (Reply(f"<p>private</p><pre>\n{YAML}</pre>"), no_document),
        "/refused": (Reply("private", 403), "it answered 403"),
        "/away": (redirect(closed), f"it redirects to {site.ungranted_origin}, which is not"),
        "/loop": (redirect("/loop"), "it redirects more than 5 times"),
        "/aliases": (Reply(ALIASES), "it is nested too deeply, or its aliases make it too large"),
        "/huge": (Reply(json.dumps(DOCUMENT) + " " * 21 * 2**20), "it is over the limit of 20 MiB"),
    }
    for path, (reply, _) in cases.items():
        site.route(path, reply)
    with pytest.raises(BridgeError) as refusal:
        server.run(partial(fetch_api_document, named=True), tab.id, list(cases))
    message = refusal.value.body.message
    assert [path for path, (_, why) in cases.items() if f"{path}: {why}" not in message] == []
    assert "private" not in message and site.visits("/closed") == []
    assert server.run(fetch_api_document, tab.id, ["/account"]) is None
