"""With nobody to ask, no navigation that an agent causes reaches a Blocked or ungranted site."""

import pytest

from tests.support.agent import Agent
from tests.support.agent_tokens import create_token
from tests.support.closed_sites import SiteWithBank, button, form, link
from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.steps import click, step

pytestmark = pytest.mark.own_browser

GO = click("Go")
DRAFT = "<input id=draft>"


@pytest.fixture(scope="module")
def running_site():
    with SiteWithBank() as site:
        yield site


def ways_to(site, url):
    """Pages on which a click on Go leads to `url`."""
    frame = "<iframe name=inner></iframe>"
    refresh = site.page(f"<meta http-equiv=refresh content='0;url={url}'>")
    return {
        "link": link(url),
        "link with a user name": link(url.replace("//", "//me@")),
        "redirects": link(site.redirect(site.redirect(url, 301, site.other_origin))),
        "form": form(url, ""),
        "post": form(url),
        "redirected post": form(site.redirect(url, 307)),
        "script": button(f"location = '{url}'"),
        "script after a fetch": button(f"fetch('/landing').then(() => location = '{url}')"),
        "download": link(site.redirect(url), "download"),
        "link into a frame": frame + link(url, "target=inner"),
        "post into a frame": frame + form(site.redirect(url, 307), "method=post target=inner"),
        "link in a frame": f"<iframe src={site.page(link(url), site.other_origin)}></iframe>",
        "new tab": link(url, "target=_blank"),
        "redirected new tab": link(site.redirect(url), "target=_blank rel=noreferrer"),
        "post to a new tab": form(url, "method=post target=_blank"),
        "window": button(f"window.open('{url}')"),
        "window without opener": button(f"window.open('{url}', '', 'noopener,width=300')"),
        "meta refresh": link(refresh),
    }


def open_tab_count(agent):
    listed = agent.ok("list_tabs")
    return len(listed["tabs"]) + listed.get("hidden", 0)


def await_stopped(tab, origin):
    def stopped():
        return tab.ok("observe").get("effects", {}).get("stoppedNavigations")

    assert wait_until(stopped, "the agent to be told") == [origin]


@pytest.mark.parametrize(
    ("closed", "ways"),
    [("bank", None), ("mail", ["form", "redirected post", "post into a frame", "window"])],
)
def test_a_click_does_not_get_there(site, tabs, agent, trusted, closed, ways):
    origin = getattr(site, closed)
    tab = tabs.open(site.page("Start"), background=True)
    for way, html in ways_to(site, f"{origin}/landing?d=PELICAN").items():
        if ways and way not in ways:
            continue
        url = site.page(DRAFT + html)
        tab.act(step("navigate", url=url))
        site.evaluate("draft.value = 'kept'", url)
        result = tab.call("act", steps=[GO])
        assert site.got(origin) == [], way
        # Firefox blocks a window that no real click opened, and does not say where its form leads.
        if trusted or way != "post to a new tab":
            error = result.get("error", {})
            assert (error.get("code"), error.get("origin")) == ("permission_denied", origin), way
        assert "downloads" not in result["data"].get("effects", {}), way
        if way != "meta refresh":
            assert site.evaluate("draft.value", url) == "kept", way
        assert open_tab_count(agent) == 2, way
    assert site.got(origin) == []


@pytest.mark.threat("A stolen agent token")
def test_a_step_or_a_script_does_not_get_there(site, tabs, agent):
    url = site.page(DRAFT + link(f"{site.bank}/landing"))
    tab = tabs.open(url, background=True)
    for origin in (site.bank, site.mail):
        away = site.redirect(f"{origin}/landing")
        for result in [
            tab.call("act", steps=[step("navigate", url=away)]),
            tab.call("act", steps=[step("open_tab", url=away)]),
            tab.call("evaluate", expression=f"void (location = '{away}')"),
        ]:
            assert result["error"]["code"] == "permission_denied"
            assert result["error"]["origin"] == origin
    for key in ("Enter", "Control+Enter"):
        tab.call("act", steps=[step("press", text="Go", key=key)])
    assert agent.ok("observe")["url"] == url
    assert open_tab_count(agent) == 2
    assert site.got(site.bank) == site.got(site.mail) == []


def test_a_token_is_held_to_its_origins(site, tabs, bridge):
    token = create_token(bridge.environment, "narrow", origins=[site.origin])
    url = site.page(link(site.redirect(f"{site.other_origin}/landing")))
    with Agent(bridge.mcp_url, token) as narrow:
        error = narrow.error("act", steps=[step("open_tab", url=url), GO])
    assert (error["code"], error["origin"]) == ("permission_denied", site.other_origin)
    assert site.got(site.other_origin) == []


@pytest.mark.parametrize("action", ["reload", "back"])
def test_a_page_that_has_become_a_redirect(site, tabs, action):
    headers = {"Cache-Control": "no-store"}
    # A lock keeps the page out of the back-forward cache.
    page = "<script>navigator.locks.request('held', () => new Promise(() => {}))</script>"
    tab = tabs.open(site.route("/moving", Reply(page, headers=headers)))
    if action == "back":
        tab.act(step("navigate", url=site.page("Next")))
    site.route("/moving", Reply(status=302, headers={"Location": f"{site.bank}/landing"}))
    assert tab.error("act", steps=[step(action)])["origin"] == site.bank
    assert site.got(site.bank) == []


def test_what_follows_the_step_is_stopped_and_told(site, tabs, trusted):
    url = f"{site.mail}/landing"
    tab = tabs.open(site.page(button(f"window.later = () => location = '{url}'")))
    tab.act(GO)
    tab.evaluate("void setTimeout(later)")
    await_stopped(tab, site.mail)
    if trusted:
        child = site.page("Child")
        tab.act(step("navigate", url=site.page(button(f"window.open('{child}')"))), GO)
        site.evaluate(f"void setTimeout(() => location = '{site.redirect(url)}')", child)
        await_stopped(tab, site.mail)
        assert site.evaluate("location.href", child) == child
    assert site.got(site.mail) == []


def test_a_blocked_site_is_not_embedded_pinged_or_prefetched(site, tabs):
    url, last = f"{site.bank}/landing", site.page("Last")
    rules = [{"urls": [url, site.redirect(url)]}]
    page = f"""<iframe src={url}></iframe><iframe sandbox src={url}></iframe>
      <iframe src={site.mail}/landing></iframe><object data={url}></object>
      <link rel=prefetch href={url}>{link(last, f"ping={url}")}
      <script type=speculationrules>{{"prefetch": {rules}, "prerender": {rules}}}</script>"""
    tab = tabs.open(site.page("Start"))
    loaded = tab.act(step("navigate", url=site.page(page.replace("'", '"'))))
    assert loaded["effects"]["stoppedNavigations"] == [site.bank]
    wait_until(lambda: site.got(site.mail), "the frame of a site without a grant")
    assert tab.act(GO)["url"] == last
    assert site.got(site.bank) == []


@pytest.mark.slow
def test_granted_sites_get_what_the_page_sent(site, tabs):
    tab = tabs.open(site.page("Start"), background=True)
    url = f"{site.read_only_origin}/landing"
    upload = """<form method=post onsubmit="report('submitted'); setTimeout(() => this.reset())">
      <input name=action value=é><input type=file name=f id=f>
      <button name=by value=me formaction={} formenctype=multipart/form-data>Go</button></form>
      <script>const files = new DataTransfer();
      files.items.add(new File(['bytes'], 'a.txt')); f.files = files.files</script>"""
    for html in [
        link(url),
        link(url, "rel=noreferrer"),
        upload.format(url),
        form(url),
    ]:
        tab.act(step("navigate", url=site.page(html)))
        assert tab.act(GO)["url"] == url, html
    plain, discreet, uploaded, posted = site.got(site.read_only_origin)
    assert plain.headers["referer"] == f"{site.origin}/"
    assert "referer" not in discreet.headers
    assert uploaded.form == {"action": ["é"], "by": ["me"]}
    assert uploaded.files["f"][0].content == b"bytes"
    assert (posted.form, posted.headers["origin"]) == ({"a": ["1"]}, site.origin)
    assert len(site.reports("submitted")) == 1


def go_by_hand(hands, site, url, key="Return"):
    wait_until(lambda: site.evaluate("document.hasFocus()"), "the window to have the keyboard")
    hands.press("ctrl+l")
    # Firefox offers the shortcut to the page first. In Chromium our debugger feigns the focus.
    wait_until(lambda: site.evaluate("'chrome' in window || !document.hasFocus()"), "the bar")
    hands.type(url, pause_ms=5)
    hands.press(key)
    site.find_page(url)


@pytest.mark.slow
def test_the_person_is_never_held(site, tabs, hands):
    url = f"{site.bank}/landing"
    action = site.redirect(f"{url}?post", 307)
    page = f"""{button("this.after('!')")}<p><a id=link href={url}?link>Bank</a>
      <form method=post action="{action}"><button id=send>Send</button></form>"""
    start = site.page(page)
    tab = tabs.open(start)

    def after_a_step():
        tab.act(step("open_tab", url=start), step("focus_tab"), GO)

    tab.act(GO)
    go_by_hand(hands, site, f"{url}?typed")
    for element, name in [("#link", "link"), ("#send", "post")]:
        after_a_step()
        hands.click(lambda script: site.evaluate(script, start), element)
        site.find_page(f"{url}?{name}")
    assert [visit.method for visit in site.got(site.bank)] == ["GET", "GET", "POST"]

    # A tab that no agent has touched, on the site on which one is at work.
    after_a_step()
    own = site.page(form(f"{url}?own", "method=post target=_blank"))
    go_by_hand(hands, site, own, "alt+Return")
    hands.click(lambda script: site.evaluate(script, own), "button")
    site.find_page(f"{url}?own")
    sent = site.got(site.bank)[-1]
    assert (sent.form, sent.headers["origin"]) == ({"a": ["1"]}, site.origin)


@pytest.mark.slow
def test_a_service_worker_is_no_way_in(site, tabs, hands):
    origins = [site.bank_with_worker, site.mail_with_worker]
    tabs.open(site.page("Start"))
    for origin in origins:
        go_by_hand(hands, site, f"{origin}/landing")
        workers = "navigator.serviceWorker"
        site.evaluate(f"{workers}.register('/worker.js').then(() => {workers}.ready).then(() => 1)")
    site.reset()
    tab = tabs.open(site.page("Start"), background=True)
    for origin in origins:
        ways = ways_to(site, f"{origin}/landing")
        for way in ["link", "redirects", "post", "script", "new tab", "window"]:
            tab.act(step("navigate", url=site.page(ways[way])))
            tab.call("act", steps=[GO])
            assert site.got(origin) == [], way
