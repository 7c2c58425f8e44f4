"""A marker in each secret place, every tool in every mode, and a tap on the wire."""

import json
import re

import pytest

from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import unattended
from tests.support.closed_sites import leave_by_hand
from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.tabs import Tabs
from tests.support.views import ref_of
from tests.support.wiretap import Wiretap

MARKER = "zq9marker"
CARD = "4242424242424242"

PRIVATE = f"""<title>{MARKER}</title><h1>{MARKER}</h1><input aria-label={MARKER} autofocus>
    <button onclick="report('private click', 1)">Continue</button><p role=alert></p><script>
    history.replaceState(null, "", "/{MARKER}?{MARKER}#{MARKER}");
    setInterval(() => {{
      document.querySelector("p").textContent = "{MARKER}" + Date.now();
      fetch("/missing-{MARKER}");
      throw new Error("{MARKER}");
    }}, 700);
    report("private", true)</script>"""

GRANTED = """<title>Account</title><meta name=csrf-token content={marker}><h1>Account</h1>
    <form action=/sent><input type=hidden name=state value={marker}>
    <label>Password <input id=p name=password type=password minlength=40 value={marker}></label>
    <button type=button onclick="p.type = 'text'">Show password</button>
    <label>Card <input name=card_number autocomplete=cc-number value={card}></label>
    <label>Code <input name=otp autocomplete=one-time-code value={marker}
      oninput="this.value = '{marker}'"></label>
    <label>Note <input id=note></label><label><input type=checkbox> Keep</label>
    <select aria-label=Plan><option>A<option>B</select><input type=file aria-label=Proof>
    <button>Save</button></form><div contenteditable aria-label=Editor>Draft</div>
    <button onclick="fetch('/missing?password=' + p.value)">Check</button>
    <button onclick="echo()">Echo</button>
    <a href=/away target=_blank>New tab</a> <a href=/away>Away</a> <a href=/file>File</a>
    <iframe src=/away style="position:fixed;right:0;top:0;width:300px;height:300px"></iframe>
    <input type=hidden name=form value={hidden}><script src=/echo.js></script>
    <script>document.cookie = "session={marker}"; localStorage.a = sessionStorage.a = "{marker}";
    document.cookie = "id={cookie}"; localStorage.b = JSON.stringify({{ me: "{stored}" }})
    </script>"""

# Each is known from one place alone, and is echoed under no telling name.
ECHOED = {place: f"zq9{place}" for place in ["hidden", "cookie", "stored"]}
ECHO = """
    async function echo() {
      const held = [...document.querySelectorAll("input")].map(({ value }) => value).join(" ")
        + " " + document.cookie.replaceAll("=", " ") + " " + Object.values(localStorage).join(" ");
      console.error("state", held, { iban: "zq9object" });
      console.warn("Bearer zq9bearer eyJhbGciOi.eyJzq9jwt.x api_key=zq9pair");
      new WebSocket(`ws://${location.host}/missing?token=zq9socket`);
      const headers = { Authorization: "Bearer zq9header", "X-Api-Key": "zq9key" };
      const body = JSON.stringify({ held, password: "zq9sent", "zq9@a.example": 1 });
      const address = "/echo/reset/zq9segment?sig=zq9query";
      await (await fetch(address, { method: "POST", headers, body })).text();
      await (await fetch("/profile")).text();
      await fetch("/away").catch(() => {});
      report("echoed");
      throw new Error(held);
    }"""
PROFILE = Reply('{"name": "zq9name", "zq9id": 1}', headers={"Content-Type": "application/json"})
SECRETS = re.compile(
    "zq9(marker|hidden|cookie|stored|object|bearer|jwt|pair|socket|header|key|sent|@|segment|query"
    f"|name|id|httponly)|{CARD}"
)
FLOW = """
origin: {origin}
steps:
  - {{action: click, text: Echo}}
  - {{action: expect, text: Thanks, timeoutMs: 50}}
"""
TOPICS = ["why_failed", "health", "network", "blocking", "changes"]

LOOKS = [
    *({"mode": mode} for mode in ["delta", "outline", "controls", "text", "storage", "react"]),
    *({"query": query} for query in ["zq9", "4242", "Password", "Continue"]),
    {"mode": "text", "query": "zq9"},
    {"role": "field"},
]
PICTURES = [{}, {"fullPage": True}, {"marks": True, "grid": True}]
BATCHES = [
    [{"action": "click", "text": "Show password"}, {"action": "double_click", "label": "Password"}],
    [{"action": "press", "label": "Password", "key": "Control+a"}, {"action": "read"}],
    [{"action": "drag", "label": "Password", "to": "Note"}],
    [{"action": "read", "label": "Password"}, {"action": "read", "label": "Card"}],
    [{"action": "expect", "label": "Password", "value": "guess"}],
    [{"action": "expect", "text": "zq9", "timeoutMs": 50}],
    [{"action": "type", "label": "Password", "value": "x"}, {"action": "undo"}],
    [{"action": "type", "label": "Password", "replace": "zq9", "value": "x"}],
    [{"action": "fill", "label": "Code", "value": "123456"}],
    [{"action": "select", "label": "Password", "values": ["x"], "timeoutMs": 50}],
    [{"action": "check", "label": "Keep", "checked": True}, {"action": "hover", "label": "Card"}],
    [{"action": "upload", "label": "Proof", "files": [{"name": "a.txt", "base64": "YQ=="}]}],
    [{"action": "click", "text": "Check"}, {"action": "highlight", "label": "Card"}],
    [{"action": "click", "text": "Echo"}],
    [{"action": "click", "text": "Continue", "timeoutMs": 50}],
    [{"action": "click", "x": 1150, "y": 150}],
    [{"action": "scroll", "direction": "down"}, {"action": "wait", "timeoutMs": 800}],
    [{"action": "click", "text": "File"}],
    [{"action": "click", "text": "New tab"}],
]


@pytest.fixture
def tapped(browser_type, tmp_path, site):
    flows = tmp_path / "flows"
    flows.mkdir()
    (flows / "echo.yaml").write_text(FLOW.format(origin=site.origin))
    settings = {"BROWSERBRIDGE_TOOL_PROFILE": "full", "BROWSERBRIDGE_FLOWS_DIR": str(flows)}
    with (
        Bridge(tmp_path, settings | WHILE_STARTING) as bridge,
        Wiretap(bridge.relay_url) as tap,
        bridge.agent() as agent,
    ):
        presets = unattended(bridge, site.grants).model_copy(update={"url": tap.url})
        with browser_type(tmp_path / "browser", presets, site.start_url) as browser:
            browser.wait_online(agent)
            yield agent, browser, Tabs(agent, site, browser), tap


def look_in_every_way(agent, tab_id):
    for look in LOOKS:
        agent.call("observe", tabId=tab_id, **look)
    for picture in PICTURES:
        agent.call("screenshot", tabId=tab_id, **picture)
    agent.call("read_current_page", tabId=tab_id, maxContentChunks=5)
    agent.resource("browser://page/current")
    agent.resource("browser://page/current/content/1")
    agent.ok("list_tabs")
    # The browser sends every fact, whatever the query.
    agent.call("query_facts", tabId=tab_id, query="value(_, Value)")
    for topic in TOPICS:
        agent.call("diagnose", tabId=tab_id, topic=topic)
    for query in ["zq9", "state", "warning", "echo", "profile"]:
        agent.call("diagnose", tabId=tab_id, topic="changes", query=query)


def echo(visit):
    said = [visit.headers[name] for name in ["authorization", "x-api-key", "cookie"]]
    words = " ".join([*said, *json.loads(visit.body)["password"].split()])
    return Reply(f"Refused {words.replace('=', ' ').replace('Bearer', '')}", status=500)


def use_classic_actions(tab):
    view = tab.ok("observe")["view"]
    tab.call("fill_input", controlId=ref_of(view, "textbox Code"), text="1")
    tab.call("set_checked", controlId=ref_of(view, "checkbox"), checked=False)
    tab.call("select_options", controlId=ref_of(view, "combobox"), values=["B"])
    tab.call("fill_editable", id=ref_of(view, "textbox Editor"), text="Text")
    tab.call("click_element", id=ref_of(view, "textbox Card"))
    tab.call("screenshot", ref=ref_of(view, "frame"))
    tab.call("submit_form", formId=ref_of(view, "form"))


@pytest.mark.threat("A stolen agent token")
@pytest.mark.slow
def test_no_frame_on_the_wire_holds_a_marker(tapped, site):
    agent, browser, tabs, tap = tapped
    private = site.page(PRIVATE, site.ungranted_origin)
    attachment = {"Content-Disposition": f"attachment; filename={MARKER}.txt"}
    file = site.route("/private", Reply(MARKER, headers=attachment), site.ungranted_origin)
    site.route("/away", Reply(status=302, headers={"Location": f"{private}?{MARKER}"}))
    site.route("/file", Reply(status=302, headers={"Location": f"{file}?{MARKER}"}))
    site.route("/echo.js", Reply(ECHO, headers={"Content-Type": "text/javascript"}))
    site.route("/echo/reset/zq9segment", echo)
    site.route("/profile", PROFILE)
    page = "<!doctype html>" + GRANTED.format(marker=MARKER, card=CARD, **ECHOED)
    url = site.route("/account", Reply(page, headers={"Set-Cookie": "h=zq9httponly; HttpOnly"}))
    tab = tabs.open(url)
    site.wait_for("private")

    look_in_every_way(agent, tab.id)
    results = [tab.call("act", steps=steps) for steps in BATCHES]
    site.wait_for("echoed")
    look_in_every_way(agent, tab.id)
    assert results[-1]["error"]["origin"] == site.ungranted_origin
    use_classic_actions(tab)

    tab.act({"action": "navigate", "url": url})
    told = [
        tab.call("run_flow", name="echo"),
        tab.ok("query_facts", query="failed_body(_, Text)"),
        tab.ok("query_facts", query="console(_, _, Text, _, _, _)"),
        tab.ok("observe", mode="storage"),
    ]
    for result, words in zip(told, ["verdict", "Refused", "state", "session"], strict=True):
        assert words in json.dumps(result)
        assert not SECRETS.search(json.dumps(result))

    tab.act({"action": "navigate", "url": url})
    tab.call("act", steps=[{"action": "click", "text": "Save"}])
    assert site.visits("/sent")[-1].query["password"] == MARKER
    look_in_every_way(agent, tab.id)
    for leaving in [
        {"action": "click", "text": "Away"},
        {"action": "navigate", "url": site.url("away")},
    ]:
        tab.act({"action": "navigate", "url": url})
        tab.call("act", steps=[leaving, {"action": "expect", "url": "zq9", "timeoutMs": 50}])
        look_in_every_way(agent, tab.id)
        tab.call("act", steps=[{"action": "back"}, {"action": "forward"}])
    persons = tabs.open(site.page("<h1>Start</h1>"))
    leave_by_hand(browser, site, persons, site.url("away"))
    wait_until(lambda: site.find_page().url.startswith(site.ungranted_origin), "its page")
    persons.call("act", steps=[{"action": "expect", "url": "zq9", "timeoutMs": 50}])
    look_in_every_way(agent, persons.id)
    persons.call("act", steps=[{"action": "back"}, {"action": "forward"}])
    agent.ok("list_browsers")
    agent.ok("get_run")
    agent.call("abort_run", runId="r1")

    assert site.reports("private click") == []
    frames = [json.dumps(frame) for frame in tap.frames]
    assert any("textbox Password [secret, filled]" in frame for frame in frames)
    for words in ["Refused ", "console error: state", "console warning: Bearer", "*: number"]:
        assert any(words in frame for frame in frames), words
    leaks = [leak for frame in frames for leak in SECRETS.finditer(frame)]
    assert [leak.string[max(0, leak.start() - 200) : leak.end()] for leak in leaks] == []
