"""A tab that a click opens, and a dialog, while the person types somewhere else."""

from contextlib import contextmanager

import pytest

from tests.support.downloads import downloads_of
from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.steps import PAY, click, step

pytestmark = [
    pytest.mark.chromium_only("Firefox blocks the tabs that a synthetic click opens"),
    pytest.mark.own_browser,
    pytest.mark.usefixtures("other_application"),
]

OPENED = """<h1>Report</h1><script>
  report("opened", [!!opener, window.name]);
  opener?.postMessage("ready", "*");
</script>"""
DRAFT = """<title>Draft</title><textarea id=draft></textarea><script>
  onblur = document.onvisibilitychange = ({ type }) => report("left", type);
</script>"""
FIELDS = "<input name=note value='a&amp;é'><input name=submit value=1>"
# Each has the page, the method of the request, and the new tab's opener and name.
OPENERS = {
    "link": ("<a href=URL target=_blank>Open</a>", "GET", [False, ""]),
    "base": (
        "<base target=_blank><a href=URL onclick='event.stopPropagation()'>Open</a>",
        "GET",
        [False, ""],
    ),
    "named link": ("<a href=URL target=report>Open</a>", "GET", [True, "report"]),
    "form": (
        f"<form action=URL method=post target=_blank>{FIELDS}<button>Open</button></form>",
        "POST",
        [False, ""],
    ),
    "form by script": (
        f"""<form id=f action=URL method=post target=_blank>{FIELDS}</form>
        <button onclick="HTMLFormElement.prototype.submit.call(f); f.remove()">Open</button>""",
        "POST",
        [False, ""],
    ),
    "loose link": (
        """<button onclick="Object.assign(document.createElement('a'),
          { href: 'URL', target: '_blank' }).click()">Open</button>""",
        "GET",
        [False, ""],
    ),
    "script": ("<button onclick=\"window.open('URL').focus()\">Open</button>", "GET", [True, ""]),
    "features": (
        "<button onclick=\"open('URL', 'pay', 'width=300,height=300')\">Open</button>",
        "GET",
        [True, "pay"],
    ),
    "no opener": (
        "<button onclick=\"window.open('URL', '', 'noopener')\">Open</button>",
        "GET",
        [False, ""],
    ),
    "address later": (
        """<button onclick="const w = window.open();
          fetch('/__start').then(() => { w.location.href = 'URL' })">Open</button>""",
        "GET",
        [True, ""],
    ),
}


@pytest.fixture
def in_another_tab(hands, tabs, site):
    hands.click(tabs.open(site.page("<h1>Home</h1>")).evaluate, "h1")
    hands.press("ctrl+t")
    with typing_a_draft(hands, site):
        yield


@contextmanager
def typing_a_draft(hands, site):
    """In the empty tab that the person has just opened. It must never lose the focus.

    They go there themselves, since a tab with our debugger always believes that it has the focus.
    """
    url = site.page(DRAFT)
    wait_until(lambda: "New Tab" in hands.window_title(), "the empty tab")
    hands.go_to(url, "Draft")
    evaluate = lambda expression: site.evaluate(expression, url)  # noqa: E731
    hands.click(evaluate, "#draft")
    wait_until(lambda: evaluate("document.activeElement.id") == "draft", "the cursor")
    before = site.reports("left")
    yield
    hands.type("end")
    wait_until(lambda: evaluate("draft.value") == "end", "their keys")
    assert site.reports("left") == before


@pytest.fixture
def in_another_application(other_application, tabs):
    """Call it once the tabs are open. The application must never lose the focus again."""
    losses = []

    def go_there():
        other_application.take_focus()
        losses.append(other_application.focus_losses())

    yield go_there
    assert other_application.gets_keys()
    assert losses == [other_application.focus_losses()]


def open_by(kind, tabs, site):
    """Gives the step's effects, and what the new tab says of its opener and its name."""
    html, method, _ = OPENERS[kind]
    path = f"/{kind.replace(' ', '-')}"
    url = site.route(path, Reply(OPENED))
    count = len(site.reports("opened"))
    tab = tabs.open(site.page(html.replace("URL", url)), background=True)
    effects = tab.act(click("Open")).get("effects", {})
    assert [opened["url"] for opened in effects["openedTabs"]] == [url], kind
    told = site.wait_for("opened", count + 1)
    (visit,) = site.visits(path)
    assert (visit.method, visit.headers["sec-fetch-site"]) == (method, "same-origin"), kind
    if method == "POST":
        assert visit.form == {"note": ["a&é"], "submit": ["1"]}
        assert visit.headers["origin"] == site.origin
    return effects, told


@pytest.mark.slow
def test_a_tab_opens_behind_the_persons_own(tabs, site, in_another_tab):
    for kind, (_, _, expected) in OPENERS.items():
        assert open_by(kind, tabs, site)[1] == expected, kind


@pytest.mark.slow
def test_a_tab_opens_behind_another_application(tabs, site, in_another_application):
    in_another_application()
    for kind, (_, _, (had_opener, _)) in OPENERS.items():
        effects, _ = open_by(kind, tabs, site)
        assert ("no link back" in str(effects.get("dialogs"))) == had_opener, kind


def test_the_page_can_use_the_window_that_it_opened(tabs, site, in_another_tab):
    url = site.page(OPENED, site.other_origin)
    frame = site.page(
        f"""<button onclick="popup = window.open('{url}')">Sign in</button>
        <button onclick="const w = window.open(); w.document.write('<h1>Receipt</h1>');
          w.document.close(); receipt = w">Print</button>
        <script>onmessage = ({{ source }}) => report("same", source === popup)</script>""",
        site.other_origin,
    )
    tab = tabs.open(site.page(f"<iframe src={frame}></iframe>"), background=True)
    tab.act(click("Sign in"), click("Print"))
    assert site.wait_for("same") is True
    assert site.evaluate("receipt.document.body.textContent", frame) == "Receipt"
    site.evaluate("popup.close(), receipt.close()", frame)
    wait_until(lambda: site.evaluate("popup.closed", frame), "the window to close")


@pytest.mark.slow
def test_a_page_that_leaves_at_once_still_opens_its_tab(tabs, site, in_another_tab):
    url, following = site.page(OPENED), site.page("<h1>Next</h1>")
    html = f"<button onclick=\"window.open('{url}'); location = '{following}'\">Open</button>"
    assert tabs.open(site.page(html), background=True).act(click("Open"))["url"] == following
    site.wait_for("opened")


@pytest.mark.slow
def test_a_link_to_a_frame_or_one_that_the_page_cancels_opens_no_tab(tabs, site, in_another_tab):
    url = site.page(OPENED)
    html = f"""<a href={url} target=pane>Show</a><iframe name=pane></iframe>
        <a href={url} target=_blank>Preview</a><script>
          onclick = (event) => event.target.text !== "Preview"</script>"""
    done = tabs.open(site.page(html), background=True).act(click("Preview"), click("Show"))
    assert "openedTabs" not in done.get("effects", {})
    assert site.reports("opened") == [[False, "pane"]]


@pytest.mark.slow
def test_a_download_leaves_no_tab_behind(tabs, site, in_another_application):
    headers = {"Content-Type": "text/csv", "Content-Disposition": "attachment; filename=a.csv"}
    url = site.route("/export", Reply("a,b", headers=headers))
    tab = tabs.open(site.page(f"<a href={url} target=_blank>Export</a>"), background=True)
    in_another_application()
    effects = tab.act(click("Export")).get("effects", {})
    assert (len(effects["downloads"]), effects.get("openedTabs")) == (1, None)


@pytest.mark.slow
def test_downloads_pickers_and_screenshots_leave_the_keyboard(tabs, site, in_another_tab):
    link = "<a href='data:text/csv,a' download=a.csv>Export</a>"
    frame = site.page("<label>Receipt <input type=file></label>", site.other_origin)
    tab = tabs.open(site.page(f"{link}<iframe src={frame}></iframe>"), background=True)
    assert downloads_of(tab, click("Export"))
    (picker,) = tab.act(step("press", label="Receipt", key="Enter"))["effects"]["dialogs"]
    assert picker["type"] == "file picker"
    tab.ok("screenshot", fullPage=True)
    tab.act(step("close_tab"))


def test_a_dialog_in_the_shown_tab_leaves_the_focus(tabs, site, in_another_application):
    html = "<button onclick=\"alert('Saved'); report('sure', confirm('Sure?'))\">Pay</button>"
    tab = tabs.open(site.page(html))
    in_another_application()
    dialogs = tab.act(click("Pay", dialog="accept"))["effects"]["dialogs"]
    assert [dialog["message"] for dialog in dialogs] == ["Saved", "Sure?"]
    assert site.reports("sure") == [True]
    tab.ok("screenshot")


GUARDS = {
    "link": "addEventListener('beforeunload', (event) => event.preventDefault())",
    "navigate": "onbeforeunload = () => 'Unsaved'",
    "close_tab": "addEventListener('beforeunload', (event) => { event.returnValue = 'Unsaved' })",
}


@pytest.mark.slow
def test_a_page_that_asks_to_stay_is_not_brought_forward(tabs, site, in_another_tab):
    away = site.page("<h1>Away</h1>")
    ways = [click("Leave"), step("navigate", url=away), step("close_tab")]
    for count, (guard, way) in enumerate(zip(GUARDS.values(), ways, strict=True)):
        html = f"""<button>Edit</button> <a href={away}>Leave</a>
            <script>{guard}; onpagehide = () => report("gone")</script>"""
        tab = tabs.open(site.page(html), background=True)
        dialogs = tab.call("act", steps=[click("Edit"), way])["data"]["effects"]["dialogs"]
        assert dialogs == [{"type": "beforeunload", "answer": "dismissed"}]
        assert len(site.reports("gone")) == count
        dialogs = tab.act(way | {"dialog": "accept"})["effects"]["dialogs"]
        assert dialogs == [{"type": "beforeunload", "answer": "accepted"}]
        site.wait_for("gone", count + 1)


@pytest.mark.slow
def test_a_page_that_routes_by_script_is_not_asked_to_stay(tabs, site):
    html = f"""<a href=/inbox>Inbox</a><script>{GUARDS["link"]};
        navigation.onnavigate = (event) => event.intercept()</script>"""
    done = tabs.open(site.page(html), background=True).act(click("Inbox"))
    assert (done["url"], done.get("effects", {})) == (site.url("/inbox"), {"navigated": True})


@pytest.mark.slow
def test_a_click_in_another_window_leaves_the_keyboard(hands, tabs, site):
    tab = tabs.open(site.page(PAY))
    hands.click(tab.evaluate, "html")
    hands.press("ctrl+n")
    with typing_a_draft(hands, site):
        tab.act(click("Pay"), step("right_click", "Pay"))
    assert len(site.reports("paid")) == 1


@pytest.mark.slow
def test_the_address_bar_keeps_the_keyboard(hands, tabs, site):
    url, typed = site.page(OPENED), site.page("<h1>Typed</h1>")
    tab = tabs.open(
        site.page(f"""<label>Name <input oninput="report('name', value)"></label>
        <button onclick="confirm('Sure?')">Pay</button> <a href={url} target=_blank>Open</a>""")
    )
    hands.click(tab.evaluate, "input")
    hands.press("ctrl+l")
    tab.act(step("fill", label="Name", value="Ada"), click("Pay"), click("Open"))
    tab.act(click("Pay"))
    hands.type(typed)
    hands.press("Delete", "Return")
    site.find_page(typed)
    assert site.reports("name") == ["Ada"]
