"""Navigation, tabs, and whose tab is in front."""

import json

import pytest

from tests.support.closed_sites import leave_by_hand
from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.steps import PAY, click, failure, step


def active_tab(agent):
    return next((tab["tabId"] for tab in agent.ok("list_tabs")["tabs"] if tab["active"]), None)


def redirect(site, to):
    return site.route("/redirect", Reply(status=302, headers={"Location": to}))


@pytest.mark.smoke
def test_navigate_back_forward_and_reload(open_tab, site, trusted):
    first, second = site.page("<h1>One</h1>" + PAY), site.page("<h1>Two</h1>", site.other_origin)
    tab = open_tab(first)
    assert failure(tab, step("back"))["code"] == "navigation_failed"
    for going, url in [
        (step("navigate", url=second), second),
        (step("back"), first),
        (step("forward"), second),
        (step("reload"), second),
        (step("navigate", url=second + "#part"), second + "#part"),
        (step("back"), second),
        (step("back"), first),
    ]:
        done = tab.act(going)
        assert (done["url"], done.get("effects", {})) == (url, {"navigated": True})
        assert site.evaluate("location.href", url.split("#")[0]) == url
    tab.act(click("Pay"))
    assert site.reports("paid") == [trusted]


@pytest.mark.parametrize("action", ["navigate", "open_tab"])
@pytest.mark.parametrize(
    "hop",
    ["<script>location.replace('{}')</script>", "<meta http-equiv=refresh content='0;url={}'>"],
    ids=["script", "meta"],
)
@pytest.mark.slow
def test_a_page_that_sends_the_tab_on(tabs, site, action, hop):
    end = site.route("/end", Reply(PAY, delay=0.3))
    tab = tabs.open(site.page("<p>Start"), background=True)
    assert tab.act(step(action, url=site.page(hop.format(end))))["url"] == end


@pytest.mark.parametrize("action", ["navigate", "open_tab"])
def test_a_load_that_fails(tabs, site, agent, action, trusted):
    tab = tabs.open(site.page("<p>Start"), background=True)
    loop = redirect(site, "/redirect")
    result = tab.call("act", steps=[step(action, url=loop), click("Pay")])
    assert (result["error"]["code"], result["error"]["step"]) == ("navigation_failed", 0)
    assert "TOO_MANY_REDIRECTS" in result["error"]["message"]
    agent.ok("act", steps=[step("navigate", url=site.page(PAY)), click("Pay")])
    assert site.reports("paid") == [trusted]


@pytest.mark.parametrize("action", ["navigate", "open_tab"])
def test_an_error_status_is_reported(tabs, site, action):
    tab = tabs.open(site.page("<p>Start"), background=True)
    effects = tab.act(step(action, url=site.url("/missing"))).get("effects", {})
    assert effects["failedRequests"] == [{"method": "GET", "url": "/missing", "status": 404}]


def test_a_click_that_ends_on_the_browsers_error_page(tabs, site):
    tab = tabs.open(site.page(f"<a href={redirect(site, '/redirect')}>Go</a>"))
    assert failure(tab, click("Go"))["code"] == "navigation_failed"


def test_a_dialog_while_a_new_tab_loads(tabs, site, browser):
    tab = tabs.open(site.page("<script>alert('Welcome')</script>" + PAY), background=True)
    is_answered = "native_dialogs" in browser.capabilities
    assert tab.call("act", steps=[click("Pay")])["ok"] is is_answered
    assert site.reports("paid") == ([True] if is_answered else [])


@pytest.mark.parametrize("way", ["navigate", "open_tab", "link", "new tab"])
@pytest.mark.slow
def test_a_redirect_discloses_only_the_ungranted_origin(tabs, site, agent, browser, way):
    private = site.route(
        "/hush-path",
        Reply("<title>hush</title><p role=alert>hush<script>fetch('/hush'); hush()</script>"),
        site.ungranted_origin,
    )
    url = redirect(site, private + "?hush")
    tab = tabs.open(site.page(f"<a href={url}>link</a> <a href={url} target=_blank>new tab</a>"))
    going = click(way) if way in ("link", "new tab") else step(way, url=url)
    results = [tab.call("act", steps=[going])]
    assert results[0]["error"]["origin"] == site.ungranted_origin
    leave_by_hand(browser, site, tab, url)
    site.find_page(private + "?hush")
    for tool, arguments in [
        ("observe", {}),
        ("screenshot", {}),
        ("act", {"steps": [step("expect", url="ush-path")]}),
        ("act", {"steps": [step("reload")]}),
    ]:
        results.append(agent.call(tool, tabId=tab.id, **arguments))
        assert results[-1]["error"]["code"] == "permission_denied"
    results.append(agent.call("list_tabs"))
    assert results[-1]["data"]["hidden"] == 1
    assert "hush" not in json.dumps(results)


def test_an_ungranted_address_is_never_asked_for(tabs, site):
    tab = tabs.open(site.page(PAY))
    for origin in (site.ungranted_origin, site.read_only_origin):
        for action in ("navigate", "open_tab"):
            error = failure(tab, step(action, url=site.url("/private", origin)))
            assert error["code"] == "permission_denied"
    for url in ("chrome://settings", "file:///", "javascript:1"):
        assert failure(tab, step("navigate", url=url))["code"] == "invalid_tool_input"
    assert site.visits("/private") == []


def test_a_read_only_site(tabs, site, browser):
    there = site.page(PAY + "<div style='height:4000px'></div>", site.read_only_origin)
    tab = tabs.open(site.page(f"<a href={there}>Go</a>"))
    tab.act(click("Go"))
    done = tab.act(step("wait", "Pay"), step("read"), step("scroll", direction="down"))
    assert "Pay" in done["reads"][0]
    for refused in (
        click("Pay"),
        step("hover", "Pay"),
        step("press", key="Enter"),
        step("reload"),
        step("close_tab"),
    ):
        assert failure(tab, refused)["code"] == "permission_denied"
    assert site.reports("paid") == []
    if "tab_history" in browser.capabilities:
        assert tab.act(step("back"))["url"] == tab.url
    else:
        assert failure(tab, step("back"))["code"] == "permission_denied"


def test_the_agent_keeps_to_its_own_tab(tabs, site, agent):
    mine = agent.ok("act", steps=[step("open_tab", url=site.page(PAY))])["tabId"]
    assert active_tab(agent) == tabs.start_tab_id
    assert agent.ok("act", steps=[click("Pay")])["tabId"] == mine
    assert agent.ok("observe")["tabId"] == mine
    assert active_tab(agent) == tabs.start_tab_id
    agent.ok("act", steps=[step("focus_tab")])
    assert active_tab(agent) == mine
    agent.ok("act", steps=[step("close_tab")])
    assert agent.error("observe", tabId=mine)["code"] == "tab_not_found"


def test_work_for_a_closed_tab_never_lands_in_the_persons(tabs, site, agent):
    url = site.page("<button onclick='window.close()'>Done</button>")
    opener = tabs.open(site.page(f"<button onclick=\"window.open('{url}')\">Open</button>"))
    (opened,) = opener.act(click("Open"))["effects"]["openedTabs"]
    agent.ok("act", steps=[click("Done")], tabId=opened["tabId"])
    wait_until(lambda: len(agent.ok("list_tabs")["tabs"]) == 2, "the tab to close")
    assert agent.error("act", steps=[click("Open")])["code"] == "tab_not_found"


@pytest.mark.parametrize(
    "opener",
    [
        "<a href={} target=_blank>Open</a>",
        "<button onclick=\"window.open('{}')\">Open</button>",
        "<button onclick=\"window.open('{}', '', 'width=300,height=300')\">Open</button>",
    ],
    ids=["link", "script", "window"],
)
def test_a_tab_that_a_click_opens(open_tab, site, agent, opener, trusted):
    url = site.page(PAY)
    tab = open_tab(site.page(opener.format(url)))
    in_front = active_tab(agent)
    done = tab.act(click("Open"))
    (opened,) = done["effects"]["openedTabs"]
    assert (opened["url"], done["tabId"]) == (url, tab.id)
    assert active_tab(agent) == in_front
    agent.ok("act", steps=[click("Pay")], tabId=opened["tabId"])
    assert site.reports("paid") == [trusted]
    assert active_tab(agent) == in_front


@pytest.mark.chromium_only("needs the user gesture that a trusted click leaves behind")
def test_a_tab_that_opens_after_the_step_does_not_keep_the_focus(tabs, site, agent):
    url = site.page(PAY)
    tab = tabs.open(site.page("<button onclick='this.after(1)'>Open</button>"), background=True)
    tab.act(click("Open"))
    tab.evaluate(f"void window.open('{url}')")
    site.find_page(url)
    wait_until(lambda: active_tab(agent) == tabs.start_tab_id, "the person's tab to be back")
    assert tab.act(step("read"))["effects"]["openedTabs"][0]["url"] == url


def test_a_cross_origin_frame_works_after_going_back(open_tab, site, trusted):
    tab = open_tab(site.page(f"<iframe src={site.page(PAY, site.other_origin)}></iframe>"))
    assert "button Pay" in tab.ok("observe")["view"]
    tab.act(step("navigate", url=site.page("<h1>Elsewhere</h1>")), step("back"))
    tab.act(click("Pay"))
    assert site.reports("paid") == [trusted]


def test_the_browsers_error_page_is_not_taken_for_a_pdf(tabs, site):
    tab = tabs.open(site.page("<p>Start"), background=True)
    assert failure(tab, step("navigate", url=redirect(site, "/redirect")))
    for tool in ("observe", "screenshot"):
        assert "error page" in tab.error(tool)["message"]
