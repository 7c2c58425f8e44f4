"""What `diagnose` may see, and what it says of what it could not."""

import json
import socket

import pytest

from tests.support.diagnoses import diagnosis
from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.tabs import Tab

AS_JSON = {"Content-Type": "application/json"}
SIGN_IN = Reply("<form><input name=user><input type=password></form>")


def click(text):
    return {"action": "click", "text": text}


@pytest.mark.slow
def test_a_tab_that_may_only_be_read_is_watched_from_the_first_question(tabs, site, agent):
    site.route("/api/rows", Reply(status=500))
    script = "<script>fetch('/api/rows').then(() => report('failed'))</script>"
    url = site.page(f"<h1>Rows</h1>{script}", site.read_only_origin)
    opener = tabs.open(site.page(f"<a href={url} target=_blank>Rows</a>"))
    # Firefox opens a pop-up only for a site that the agent may act on, so this one moves there.
    hop = site.route("/hop", Reply(status=302, headers={"Location": url}))
    opener.evaluate(f"void (document.links[0].href = '{hop}')")
    opener.act(click("Rows"))
    site.wait_for("failed")
    (listed,) = wait_until(
        lambda: [each for each in agent.ok("list_tabs")["tabs"] if each["url"] == url], "the tab"
    )
    tab = Tab(agent, site, {"tabId": listed["tabId"]}, url, None)

    diagnosis(tab, "not_observed", ["Reproduce"])
    site.evaluate("fetch('/ok', {method: 'POST'}).then(answer => answer.text())", url)
    diagnosis(tab, "healthy", ["Not seen without the debugger", "loaded before the watch"])
    site.evaluate("void setTimeout(() => missing())", url)
    diagnosis(tab, "script_error", ["ReferenceError"])
    site.evaluate("void fetch('/api/rows')", url)
    diagnosis(tab, "server_error", ["GET /api/rows"])


def test_of_a_site_that_is_not_granted_only_the_origin_is_told(tabs, site):
    refusal = Reply('"private body"', 500, AS_JSON | {"Access-Control-Allow-Origin": "*"})
    api = site.route("/private-path", refusal, site.ungranted_origin)
    noisy = "<script>console.error('private log'); fetch('/private-call'); report('frame')</script>"
    frame = site.page(noisy, site.ungranted_origin)
    button = f"<button onclick=\"fetch('{api}').then(answer => answer.text())\">Load</button>"
    tab = tabs.open(site.page(f"{button}<iframe src={frame}></iframe>"))
    site.wait_for("frame")
    diagnosis(tab, "healthy")
    tab.act(click("Load"))

    diagnosis(tab, "server_error", [f"GET {site.ungranted_origin} ", "site not granted"])
    for topic in ["why_failed", "health", "network", "changes"]:
        assert "private" not in json.dumps(tab.ok("diagnose", topic=topic))


def test_a_failure_behind_cors_is_told_also_of_a_busy_page(tabs, site):
    api = site.route("/api/busy", Reply(status=500), site.other_origin)
    work = "for (const end = Date.now() + 500; Date.now() < end; );"
    tab = tabs.open(site.page(f"<button onclick=\"fetch('{api}'); {work}\">Load</button>"))
    tab.act(click("Load"))
    diagnosis(tab, "server_error", ["/api/busy", "500"])


def test_a_page_that_fails_as_it_opens(tabs, site, trusted):
    tab = tabs.open(site.route("/down", Reply("<h1>Database is down</h1>", status=503)))
    diagnosis(tab, "server_error", ["GET /down", "503", "body: Database is down"])

    site.route("/mail", Reply(status=302, headers={"Location": site.route("/entrar", SIGN_IN)}))
    tab.act({"action": "navigate", "url": site.url("/mail")})
    diagnosis(tab, "login_expired", ["/entrar"])

    wall = "<button>Buy</button><dialog id=d>Cookies? <button>Accept</button></dialog>"
    tab.act({"action": "navigate", "url": site.page(f"{wall}<script>d.showModal()</script>")})
    diagnosis(tab, "blocking_overlay", ["button Accept"])

    tab.act({"action": "navigate", "url": site.page("<script>\nmissing()</script>Hello")})
    if trusted:
        diagnosis(tab, "script_error", ["missing is not defined"])
        strict = "<meta http-equiv=Content-Security-Policy content=\"script-src 'self'\">"
        url = site.page(f"{strict}<button id=b>Go</button><script>b.onclick = b.remove</script>")
        tab.act({"action": "navigate", "url": url}, click("Go"))
        diagnosis(tab, "script_error", ["Content Security Policy refused"])
    else:
        assert "errors as a page starts" in json.dumps(tab.ok("diagnose"))


@pytest.mark.slow
def test_faults_that_each_browser_tells_in_its_own_way(tabs, site):
    site.route("/api/cut", Reply('{"rows": [', headers=AS_JSON))
    site.route("/api/none", Reply("[]", headers=AS_JSON))
    site.route("/api/gone", Reply(status=302, headers={"Location": "/login"}))
    site.route("/login", SIGN_IN)
    site.route("/join", Reply("<p role=alert>That name is already taken</p>"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        faults = {
            "cors": f"get('{site.other_origin}/api/none')",
            "connection_refused": f"get('http://127.0.0.1:{closed.getsockname()[1]}')",
            "broken_body": "get('/api/cut')",
            "empty_list": "get('/api/none')",
            "login_expired": "get('/api/gone')",
            "websocket_failed": "new WebSocket(`ws://${location.host}/live`)",
            "script_error": "missing()",
            "message_shown": "join.submit()",
        }
        get = "<script>const get = (url) => fetch(url).then((answer) => answer.json())</script>"
        buttons = [f'<button onclick="{code}">{kind}</button>' for kind, code in faults.items()]
        form = "<form id=join method=post action=/join></form>"
        tab = tabs.open(site.page(get + form + "".join(buttons)))
        for kind in faults:
            tab.act(click(kind))
            diagnosis(tab, kind)


def test_changes_lists_dialogs_downloads_and_moves(tabs, site):
    attachment = {"Content-Disposition": "attachment; filename=rows.csv"}
    site.route("/rows", Reply("a,b", headers=attachment | {"Content-Type": "text/csv"}))
    script = "alert('Exporting'); history.pushState(null, '', '/done')"
    tab = tabs.open(site.page(f'<a href=/rows onclick="{script}">Export</a>'))
    tab.act(click("Export"))
    told = ["alert dialog, dismissed: Exporting", "navigated to /done", "download rows"]
    diagnosis(tab, "message_shown", told, topic="changes")
