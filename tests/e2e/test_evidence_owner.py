"""Evidence belongs to the agent that caused it, and recording stops at the person's first input."""

import json
import threading
from contextlib import nullcontext, suppress

import pytest

from tests.support.agent import Agent
from tests.support.agent_tokens import create_token
from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium, unattended
from tests.support.devtools import attach, background_page, find_worker, kill_worker
from tests.support.diagnoses import diagnosis
from tests.support.harness import EVERY_TOOL
from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.tabs import Tab, Tabs

pytestmark = [pytest.mark.own_browser, pytest.mark.usefixtures("hands")]

# Whatever calls `leak` leaves each kind of evidence, all with the word in it.
CLINIC = """<script>
  async function leak(word) {
    const asked = fetch(`/api/${word}`);
    console.error(`no hits for ${word}`);
    document.body.insertAdjacentHTML("beforeend", `<p role=status>Searched ${word}</p>`);
    setTimeout(() => { throw new Error(`bad ${word}`) });
    await asked;
    for (const toast of document.querySelectorAll("[role=status]")) toast.remove();
    report(word);
  }
  onpointerdown = () => report("pressed");
</script><h1>Clinic</h1>
<button onclick="leak('hours')">Hours</button>
<label><input type=checkbox>Open</label>
<button onclick="fetch('/slow').then(() => report('slow'))">Slow</button>
<button id=mine onpointerdown="leak('private')">Mine</button>
<input id=search aria-label=Search onkeydown="leak('private')">"""
ON_ARRIVAL = """<script>
  addEventListener("pageshow", () => sessionStorage.armed && leak("private"));
  addEventListener("popstate", () => leak("private"));
</script>"""
NO_STORE = {"Cache-Control": "no-store"}
SHORT_MINUTE = """self.realTimeout = setTimeout.bind(self);
  self.setTimeout = (run, ms, ...rest) => ms === 60000
    ? realTimeout(() => (run(), self.minutes = 1), 1500)
    : realTimeout(run, ms, ...rest); undefined"""


def click(text):
    return {"action": "click", "text": text}


@pytest.fixture(scope="module")
def other_agent(bridge):
    with Agent(bridge.mcp_url, create_token(bridge.environment, "other")) as other:
        yield other


@pytest.fixture
def as_other(other_agent, site):
    return lambda tab: Tab(other_agent, site, {"tabId": tab.id}, tab.url, None)


def click_by_hand(hands, site, tab, selector):
    """Firefox drops the input to a document that it has not yet painted."""
    before = len(site.reports("pressed"))

    def arrives():
        hands.click(tab.evaluate, selector)
        with suppress(TimeoutError):
            site.wait_for("pressed", before + 1, seconds=2)
        return len(site.reports("pressed")) > before

    wait_until(arrives, "the click to arrive")


def evidence(tab):
    """All that an agent can learn of the past, but for where the tab is now."""
    results = [tab.ok("diagnose", topic=topic) for topic in ["health", "changes"]]
    results += [tab.ok("diagnose", query=word) for word in ["private", "hours"]]
    told = [[result["verdict"], result["evidence"]] for result in results]
    told.append(tab.ok("query_facts", query="url(_, Text)")["rows"])
    return json.dumps([*told, tab.act({"action": "read"}).get("effects", {})])


def assert_stopped(tab, site):
    site.wait_for("private")
    assert "Recording stopped" in json.dumps(tab.ok("diagnose"))
    told = evidence(tab)
    assert "private" not in told
    assert "/api/hours" in told


def test_another_agent_gets_neither_the_first_ones_evidence_nor_the_persons(
    tabs, site, hands, as_other
):
    tab = tabs.open(site.page(CLINIC))
    assert "/api/hours" in json.dumps(tab.act(click("Hours")).get("effects", {}))
    assert "hours" not in evidence(as_other(tab))
    click_by_hand(hands, site, tab, "#search")
    hands.type("ab")
    site.wait_for("private", count=2)

    diagnosis(as_other(tab), "not_observed", ["Recording stopped"])
    diagnosis(tab, "client_error", ["/api/hours", "the person used this tab"])
    assert_stopped(tab, site)
    told = evidence(as_other(tab))
    assert "private" not in told and "hours" not in told


@pytest.mark.slow
def test_a_stopped_recording_is_not_healthy_until_the_next_step(tabs, site, hands):
    tab = tabs.open(site.page(CLINIC))
    tab.act(click("Open"))
    diagnosis(tab, "healthy")
    click_by_hand(hands, site, tab, "#mine")
    site.wait_for("private")
    diagnosis(tab, "not_observed", ["Recording stopped", "the person used this tab"])
    # Asking does not start it again.
    tab.evaluate("leak('private')")
    assert "private" not in json.dumps(tab.ok("diagnose", topic="network"))

    assert "private" not in json.dumps(tab.act(click("Open")).get("effects", {}))
    diagnosis(tab, "healthy")
    tab.act(click("Hours"))
    diagnosis(tab, "client_error", ["/api/hours"])


@pytest.mark.slow
def test_a_request_belongs_to_whoever_began_it(tabs, site, hands):
    answer = threading.Event()
    for path in "/slow", "/api/private":
        site.route(path, lambda _: Reply(status=500 if answer.wait(60) else 200))
    tab = tabs.open(site.page(CLINIC))
    tab.act(click("Slow"))
    click_by_hand(hands, site, tab, "#mine")
    wait_until(lambda: site.visits("/api/private"), "the person's request")
    tab.act({"action": "read"})
    answer.set()
    site.wait_for("slow")
    site.wait_for("private")
    diagnosis(tab, "server_error", ["/slow"])
    told = evidence(tab)
    assert "private" not in told
    assert '"url": "/slow"' in told


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["other_origin", "ungranted_origin"])
def test_a_click_in_a_frame_that_came_after_the_step(tabs, site, hands, origin):
    inner = """<body style="height:100vh" onclick="parent.postMessage('', '*')">
        <script>report("frame"); onpointerdown = () => report("pressed")</script>"""
    frame = f"<iframe src={site.page(inner, getattr(site, origin))}></iframe>"
    tab = tabs.open(site.page(f"{CLINIC}<script>onmessage = () => leak('private')</script>"))
    tab.act(click("Hours"))
    tab.evaluate(f"document.body.insertAdjacentHTML('beforeend', '{frame}')")
    site.wait_for("frame")
    click_by_hand(hands, site, tab, "iframe")
    assert_stopped(tab, site)


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["other_origin", "ungranted_origin"])
def test_a_click_in_a_frame_after_going_back(tabs, site, hands, origin):
    inner = """<body style="height:100vh" onclick="parent.postMessage('', '*')">
        <script>onpointerdown = () => report("pressed")</script>"""
    frame = f"<iframe src={site.page(inner, getattr(site, origin))}></iframe>"
    tab = tabs.open(site.page(f"{CLINIC}{frame}<script>onmessage = () => leak('private')</script>"))
    away = {"action": "navigate", "url": site.page("Elsewhere")}
    tab.act(click("Open"), away, {"action": "back"}, click("Hours"))
    click_by_hand(hands, site, tab, "iframe")
    assert_stopped(tab, site)


@pytest.mark.slow
def test_a_frame_that_loads_late_after_going_back_is_not_the_persons_doing(tabs, site):
    answer = threading.Event()
    answer.set()
    inner = Reply("<!doctype html><script>report('frame')</script>", headers=NO_STORE)
    late = site.route("/late", lambda _: answer.wait(60) and inner)
    # A lock keeps the page out of the back/forward cache.
    lock = "<script>navigator.locks.request('held', () => new Promise(() => {}))</script>"
    page = Reply(f"<!doctype html>{CLINIC}{lock}<iframe src={late}></iframe>", headers=NO_STORE)
    tab = tabs.open(site.route("/framed", page))
    site.wait_for("frame")
    tab.act(click("Hours"), {"action": "navigate", "url": site.page("Elsewhere")})
    answer.clear()
    tab.act({"action": "back"})
    answer.set()
    site.wait_for("frame", count=2)
    assert "Recording stopped" not in json.dumps(tab.ok("diagnose"))

    # Once it has loaded, a move in its history looks the same as the person's Back.
    following = site.page("<script>report('following')</script>")
    tab.evaluate(f"void (frames[0].location = '{following}')")
    site.wait_for("following")
    site.leave(tab.url, "history.back()")
    site.wait_for("frame", count=3)
    wait_until(lambda: "Recording stopped" in json.dumps(tab.ok("diagnose")), "the stop")


@pytest.mark.slow
def test_the_console_is_heard_again_after_going_back(tabs, site):
    tab = tabs.open(site.page(CLINIC))
    away = {"action": "navigate", "url": site.page("Elsewhere")}
    tab.act(click("Open"), away, {"action": "back"}, click("Hours"))
    diagnosis(tab, "client_error", ["no hits for hours"])


@pytest.mark.slow
def test_a_page_that_moves_on_by_itself_is_recorded_until_the_person_clicks(tabs, site, hands):
    tab = tabs.open(site.page("<button>Go</button>"))
    tab.act(click("Go"))
    following = site.page(f"{CLINIC}<script>onload = () => leak('hours')</script>")
    site.leave(tab.url, f"void setTimeout(() => location.assign('{following}'))")
    site.wait_for("hours")
    diagnosis(tab, "client_error", ["/api/hours"])
    click_by_hand(hands, site, tab, "#mine")
    assert_stopped(tab, site)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["address", "reload", "back", "back in the document"])
def test_the_browsers_own_controls(tabs, site, hands, trusted, how):
    tab = tabs.open(site.page(CLINIC + ON_ARRIVAL))
    # Back skips a page that nobody has touched.
    click_by_hand(hands, site, tab, "h1")
    tab.act(click("Hours"))
    if how == "back":
        tab.act({"action": "navigate", "url": site.page(CLINIC)})
    elif how == "back in the document":
        tab.evaluate("history.pushState(null, '', '#on')")
    # From here on the keys go to the address bar, and the page hears none of them.
    hands.press("ctrl+l")
    tab.evaluate("void (sessionStorage.armed = 1)")
    # With the debugger, a page always seems to have the focus.
    wait_until(lambda: trusted or not tab.evaluate("document.hasFocus()"), "the address bar")
    tab.act({"action": "read"})
    if how == "address":
        hands.type(site.route("/private", Reply(f"<!doctype html>{CLINIC}{ON_ARRIVAL}")))
        hands.press("Return")
    elif how == "reload":
        hands.press("F5")
    else:
        hands.press("alt+Left")
    assert_stopped(tab, site)


@pytest.mark.slow
def test_a_page_that_reloads_itself_in_a_step_is_recorded(tabs, site):
    script = (
        "<script>sessionStorage.again && fetch('/api/again'); sessionStorage.again = 1</script>"
    )
    tab = tabs.open(site.page(f"<button onclick='location.reload()'>Again</button>{script}"))
    tab.act(click("Again"))
    assert "Recording stopped" not in json.dumps(diagnosis(tab, "client_error", ["/api/again"]))


@pytest.mark.slow
@pytest.mark.parametrize("end", ["idle", "restarted"])
def test_recording_ends_where_the_person_is_no_longer_heard(site, tmp_path, end):
    with (
        Bridge(tmp_path, EVERY_TOOL | WHILE_STARTING) as bridge,
        Chromium(tmp_path, unattended(bridge, site.grants), site.start_url, debugging=True) as own,
        bridge.agent() as agent,
        Agent(bridge.mcp_url, create_token(bridge.environment, "other")) as other,
    ):
        own.wait_online(agent)
        tab = Tabs(agent, site, own).open(site.page(CLINIC))
        tab.act(click("Hours"))
        diagnosis(tab, "client_error", ["/api/hours"])
        if end == "idle":
            with attach(find_worker(own)) as worker:
                worker.evaluate(SHORT_MINUTE)
                tab.ok("observe")
                wait_until(lambda: worker.evaluate("self.minutes"), "the release")
                worker.evaluate("void (setTimeout = realTimeout)")
        else:
            kill_worker(own)
        tab.evaluate("leak('private')")
        # A page of the extension wakes its worker.
        with background_page(own, "popup.html") if end == "restarted" else nullcontext():
            wait_until(lambda: tab.call("diagnose")["ok"], "the browser", seconds=60)
        assert end in json.dumps(tab.ok("diagnose"))
        assert_stopped(tab, site)
        assert "hours" not in evidence(Tab(other, site, {"tabId": tab.id}, tab.url, None))
