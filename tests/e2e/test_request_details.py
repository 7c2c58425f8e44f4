"""An audit learns how each request was made, and none of its values."""

import json
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from browserbridge_shared.page_messages import GetFacts
from tests.support.polling import wait_until
from tests.support.second_server import second_server
from tests.support.site import Reply
from tests.support.steps import click, step

ESBUILD = Path(__file__).parents[2] / "clients/extension/node_modules/.bin/esbuild"
JSON = {"Content-Type": "application/json; charset=utf-8"}
STRING, INTEGER = {"type": "string"}, {"type": "integer"}
DIGITS = {"type": "string", "parsesAs": "integer"}
both_ways = pytest.mark.parametrize("dry", [False, True], ids=["sent", "held"])


@pytest.fixture(scope="module")
def server(bridge):
    with second_server(bridge) as server:
        yield server


@pytest.fixture(autouse=True)
def without_channel(site):
    """A dry run is refused on a page with a WebSocket."""
    site.has_channel = False
    yield
    site.has_channel = True


@pytest.fixture
def press(site, tabs, server):
    """Opens a page that has a cookie, and presses its button. Gives the requests by their paths."""

    def press(script, count, dry=False, html=None):
        html = html or f"<script>async function go() {{ {script} }}</script><p onclick=go()>Go</p>"
        cookie = {"Set-Cookie": "sid=cookie-value-one; HttpOnly; Max-Age=60"}
        press.tab = tab = tabs.open(
            site.route("/app", Reply(html, headers=cookie)), background=True
        )
        before = evidence_of(server, tab, details=True)["requests"][-1]["id"]
        tab.act(click("Go"), dryRun=dry)

        def ended():
            press.evidence = evidence_of(server, tab, details=True, after=before)
            requests = [each for each in press.evidence["requests"] if "durationMs" in each]
            return len(requests) >= count and requests

        requests = wait_until(ended, "the requests to end")
        assert len(requests) == count
        return {urlsplit(each["url"]).path: each for each in requests}

    return press


def evidence_of(server, tab, **options):
    return server.ask(GetFacts(tab_id=tab.id, controls=False, **options)).data["evidence"]


@pytest.fixture
def sees_cookies(browser, dry):
    """Firefox adds them after the moment at which it holds a request."""
    return browser.kind == "chromium" or not dry


def object_of(**fields):
    return {"type": "object", "fields": fields}


def headers_of(request):
    return {each.pop("name"): each for each in map(dict, request["details"]["headers"])}


@both_ways
@pytest.mark.smoke
def test_a_json_write(site, press, browser, sees_cookies, dry):
    site.route("/orders", Reply("{}", headers=JSON))
    script = """fetch('/orders?page=2&tag=a&tag=b&api_key=query-value', {method: 'POST',
      headers: {'Content-Type': 'application/json', Authorization: 'Bearer undefined',
                'X-Api-Key': 'header-value', 'X-Tenant': ''},
      body: JSON.stringify({note: '', count: '3', price: 1.5, gift: null, größe: true,
                            lines: [{id: 1, sku: 'a'}, {sku: 'b', id: 2}, {id: 3}]})})"""
    request = press(script, 1, dry)["/orders"]
    details, headers = request["details"], headers_of(request)
    assert request.get("held", False) == dry and len(site.posts()) == (not dry)
    assert headers["authorization"] == {"scheme": "bearer", "blank": True}
    assert (headers["x-api-key"], headers["x-tenant"]) == ({}, {"blank": True})
    assert "sid" in details["cookies"] if sees_cookies else "cookies" not in details
    tags = {"type": "array", "items": [STRING]}
    assert details["query"] == object_of(page=DIGITS, tag=tags, api_key=STRING)
    assert (details["contentType"], details["hasBody"]) == ("application/json", True)
    assert details["body"] == object_of(
        note={"type": "string", "empty": True},
        count=DIGITS,
        price={"type": "number"},
        gift={"type": "null"},
        größe={"type": "boolean"},
        lines={
            "type": "array",
            "items": [object_of(id=INTEGER, sku=STRING), object_of(id=INTEGER)],
        },
    )
    assert details.get("responseType") == (None if dry else "application/json")
    sites = [(each["url"], each["line"], each["function"]) for each in details["stack"][:1]]
    assert sites == ([(site.url("/app"), 1, "go")] if browser.kind == "chromium" else [])


@both_ways
def test_each_kind_of_body(press, browser, dry):
    script = """const post = (path, body, headers) => fetch(path, {method: 'POST', body, headers});
      const json = {'Content-Type': 'application/json'};
      const parts = new FormData();
      parts.append('title', 'x');
      parts.append('scan', new File(['bytes'], 'scan.pdf'));
      post('/plain', '{"a": 1}');
      post('/form', new URLSearchParams({a: 1}));
      post('/parts', parts);
      post('/blob', new Blob(['{"a": 1}'], {type: 'application/json'}));
      post('/long', JSON.stringify({a: 'x'.repeat(200000)}), json);
      post('/object', {a: 1}, json);
      post('/none');
      navigator.sendBeacon('/note', '{"a": 1}')"""
    requests = press(script, 8, dry)
    assert {each.get("held", False) for each in requests.values()} == {dry}
    details = {path: each["details"] for path, each in requests.items()}
    is_told_apart = browser.kind == "chromium"
    title, scan = (STRING, {"type": "file"}) if is_told_apart else [{"type": "unknown"}] * 2
    assert {
        path: (each.get("contentType"), each.get("body")) for path, each in details.items()
    } == {
        "/plain": ("text/plain", object_of(a=INTEGER)),
        "/form": ("application/x-www-form-urlencoded", object_of(a=DIGITS)),
        "/parts": ("multipart/form-data", object_of(title=title, scan=scan)),
        "/blob": ("application/json", object_of(a=INTEGER)),
        "/long": ("application/json", object_of(a=STRING)),
        "/object": ("application/json", None),
        "/none": (None, None),
        "/note": ("text/plain", object_of(a=INTEGER)),
    }
    assert [path for path, each in details.items() if not each["hasBody"]] == ["/none"]
    assert [path for path, each in details.items() if each.get("invalidJson")] == ["/object"]


@both_ways
@pytest.mark.parametrize("kind", ["application/x-www-form-urlencoded", "multipart/form-data"])
def test_a_form(press, kind, sees_cookies, dry):
    html = f"""<form method=post action=/pay enctype={kind}><input name=amount value=9>
      <input type=file name=scan><button>Go</button></form>"""
    request = press("", 1, dry, html)["/pay"]
    details = request["details"]
    assert (request["resource"], request.get("held", False)) == ("document", dry)
    assert details["contentType"] == kind
    assert "sid" in details["cookies"] if sees_cookies else "cookies" not in details
    assert set(details["body"]["fields"]) == {"amount", "scan"}


@both_ways
@pytest.mark.chromium_only("Firefox does not show the cookies of a held request.")
def test_cookies_are_those_that_the_server_gets(site, press, dry):
    """The other port shares the page's cookies, and is another origin."""
    other = site.read_only_origin
    script = f"""const post = (url, credentials) => fetch(url, {{method: 'POST', credentials}});
      post('/own'); post('/omitted', 'omit');
      post('{other}/across'); post('{other}/included', 'include')"""
    requests = press(script, 4, dry)
    with_cookie = {path for path, each in requests.items() if "sid" in each["details"]["cookies"]}
    assert with_cookie == {"/own", "/included"}
    got = {post.path for post in site.posts() if "sid=" in post.headers.get("cookie", "")}
    assert got == (set() if dry else with_cookie)


def test_a_held_write_that_the_page_tries_again_is_held_too(press, site):
    script = """const post = () => fetch('/pay', {method: 'POST', body: '{"a": 1}'});
      await post().catch(post)"""
    press(script, 2, dry=True)
    first, second = press.evidence["requests"]
    assert first["held"] and second["held"] and site.posts() == []
    assert first["details"]["body"] == object_of(a=INTEGER)
    assert "sid" in second["details"].get("cookies", ["sid"])


@pytest.mark.slow
@pytest.mark.chromium_only("Firefox records nothing that a service worker answers.")
@both_ways
def test_a_header_that_a_service_worker_adds_is_never_said_to_be_missing(site, tabs, server, dry):
    worker = """onactivate = () => clients.claim();
      onfetch = (event) => { if (event.request.method === 'POST') event.respondWith(
        fetch(new Request(event.request, {headers: {Authorization: 'Bearer added'}}))) }"""
    site.route("/worker/sw.js", Reply(worker, headers={"Content-Type": "text/javascript"}))
    html = """<p onclick="fetch('pay', {method: 'POST', body: '[1]'})" id=go></p><script>
      navigator.serviceWorker.register('sw.js');
      const show = () => { go.textContent = 'Go' };
      navigator.serviceWorker.oncontrollerchange = show;
      if (navigator.serviceWorker.controller) show()</script>"""
    tab = tabs.open(site.route(f"/worker/{dry}", Reply(html)), background=True)
    tab.act(step("wait", text="Go"))
    tab.act(click("Go"), dryRun=dry)
    requests = evidence_of(server, tab, details=True)["requests"]
    (request,) = [each for each in requests if each["method"] == "POST"]
    assert request.get("held", False) == dry and len(site.posts()) == (not dry)
    assert request["details"].get("bypassedWorker", False) == dry
    assert ("headers" in request["details"]) == dry
    assert request["details"]["body"] == {"type": "array", "items": [INTEGER]}


def test_a_redirect_does_not_replace_what_the_page_sent(site, press):
    site.route("/old", Reply(status=303, headers={"Location": "/new"}))
    request = press("""fetch('/old', {method: 'POST', body: '{"a": 1}'})""", 1)["/old"]
    assert "content-type" in headers_of(request)
    assert request["details"]["body"] == object_of(a=INTEGER)


@pytest.mark.chromium_only("Only the debugger shows stacks.")
def test_a_stack_reaches_past_a_timer(press):
    script = "setTimeout(function later() { fetch('/late') })"
    stack = press(script, 1)["/late"]["details"]["stack"]
    assert [each["function"] for each in stack[:2]] == ["later", "go"]


@pytest.mark.chromium_only("Only the debugger shows stacks.")
@pytest.mark.parametrize("kind", ["linked", "inline", "ungranted", "malformed"])
def test_a_source_map_gives_the_place_in_the_sources(site, press, tmp_path, kind):
    sources = {
        "node_modules/http/index.js": "export const get = (url) => fetch(url);",
        "src/list.js": "import { get } from 'http';\n\nwindow.go = () => {\n  get('/list');\n};",
    }
    for name, text in sources.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    how = "--sourcemap=" + ("inline" if kind == "inline" else "linked")
    options = ["--bundle", "--minify", how, "--outfile=dist/app.js"]
    subprocess.run([ESBUILD, "src/list.js", *options], cwd=tmp_path, check=True)
    script = (tmp_path / "dist/app.js").read_text()
    if kind == "ungranted":
        script = script.replace("=app.js.map", f"={site.ungranted_origin}/dist/app.js.map")
    if kind != "inline":
        text = (
            '{"version": 3' if kind == "malformed" else (tmp_path / "dist/app.js.map").read_text()
        )
        site.route("/dist/app.js.map", Reply(text))
    url = site.route("/dist/app.js", Reply(script, headers={"Content-Type": "text/javascript"}))
    html = f"<script src={url}></script><p onclick=go()>Go</p>"
    first = press("", 1, html=html)["/list"]["details"]["stack"][0]
    is_mapped = kind in ("linked", "inline")
    place = ("src/list.js", 4, True) if is_mapped else (url, 1, None)
    assert (first["url"], first["line"], first.get("mapped")) == place
    assert len(site.visits("/app")) == 1
    assert site.ungranted_origin not in {visit.origin for visit in site.visits()}


@both_ways
@pytest.mark.threat("A misled agent")
def test_no_value_and_no_name_that_is_data_leaves(site, press, sees_cookies, dry):
    script = f"""localStorage.token = 'stored/planted'; localStorage.secret = 'plantedword';
      const token = 'planted9Xq2Lm7Rt4Vb8Kc3Zp';
      document.cookie = 'theme=planted-theme; max-age=60';
      document.cookie = token + '=1; max-age=60';
      fetch('/files/stored/planted/raw?api_key=planted-key&' + token, {{
        method: 'POST', headers: {{Authorization: 'planted scheme', ['x-' + token]: '1'}},
        body: JSON.stringify({{password: 'planted-password', note: 'planted note', plantedword: 1,
          roles: {{'planted@example.com': 'admin', [token]: 1, 'planted name': 2, all: 3}}}})}});
      fetch('{site.ungranted_origin}/planted', {{method: 'POST', body: '{{"planted": 1}}'}})"""
    requests = press(script, 2, dry)
    assert "planted" not in json.dumps(press.evidence).lower()
    assert "cookie-value-one" not in json.dumps(press.evidence)
    assert requests[""]["withheld"] and "details" not in requests[""]
    request = requests["/files/…/…/raw"]
    details, partial = request["details"], {"partial": True}
    assert details["query"] == object_of(api_key=STRING) | partial
    roles = object_of(all=INTEGER) | partial
    assert details["body"] == object_of(password=STRING, note=STRING, roles=roles) | partial
    assert details["partial"]
    assert not sees_cookies or {"sid", "theme"} <= set(details["cookies"])
    assert headers_of(request)["authorization"] == {"scheme": "other"}


def test_what_the_browser_hides_of_a_cross_site_frame_is_absent(site, tabs, server):
    html = """<script>setTimeout(() => fetch('/list',
      {method: 'POST', headers: {Authorization: 'Basic YTpi'}, body: '[]'}), 500)</script>"""
    url = site.page(f"<iframe src={site.page(html, site.other_origin)}></iframe>")
    tab = tabs.open(url, background=True)

    def answered():
        requests = evidence_of(server, tab, details=True)["requests"]
        return [each for each in requests if each["method"] == "POST" and "status" in each]

    (request,) = wait_until(answered, "the request to be answered")
    details = request["details"]
    assert headers_of(request)["authorization"] == {"scheme": "basic"}
    assert details.get("hasBody") is not False


@pytest.mark.slow
def test_many_large_bodies_fit_one_answer_that_says_what_it_lacks(site, tabs, server):
    html = """<p onclick="go()">Go</p><script>async function go() {
      const fields = Array.from({length: 600}, (_, n) => ['a_rather_long_name_' + n, 'x']);
      const body = JSON.stringify(Object.fromEntries(fields));
      for (let n = 1; n <= 150; n++) await fetch('/save/' + n, {method: 'POST', body}) }</script>"""
    tab = tabs.open(site.page(html), background=True)
    tab.act(click("Go"))
    site.wait_for_post("/save/150")
    evidence = evidence_of(server, tab, details=True)
    assert evidence["requests"][-1]["url"].endswith("/save/150")
    assert "did not fit this answer" in evidence["limits"][-1]


def test_an_agent_that_does_not_ask_gets_no_details(press, server):
    press("fetch('/list'); navigator.sendBeacon('/note')", 2)
    requests = evidence_of(server, press.tab)["requests"]
    assert [each["resource"] for each in requests] == ["document", "fetch", "beacon"]
    assert not any("details" in each for each in requests)
