"""The browser's own prompts, which a step must not bring up and cannot answer."""

import pytest

from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.steps import PAY, click, step

pytestmark = pytest.mark.reuse_tab

OUTCOME = ".then(() => report('answer', 'granted'), (error) => report('answer', error.name))"
CHALLENGE = Reply("<h1>Staff only</h1>", 401, {"WWW-Authenticate": 'Basic realm="staff"'})


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def button(script):
    return f'<button onclick="{script}">Go</button>{PAY}'


def prompts(result):
    dialogs = result.get("effects", {}).get("dialogs", [])
    assert all("handoff" in each["answer"] or "without it" in each["answer"] for each in dialogs)
    return [(each["type"], each.get("message")) for each in dialogs]


def assert_still_works(tab, site):
    tab.act(click("Pay"))
    assert len(site.reports("paid")) == 1


@pytest.mark.parametrize(
    "script",
    [
        "print(); report('printed')",
        slow("setTimeout(() => { print(); report('printed') }, 50)"),
        slow("""const frame = document.body.appendChild(document.createElement('iframe'));
          frame.contentWindow.print(); report('printed')"""),
        slow("""const frame = document.createElement('iframe'); frame.srcdoc = 'Bill';
          frame.onload = () => { frames[0].print(); report('printed') }; this.after(frame)"""),
    ],
    ids=["now", "later", "new frame", "loaded frame"],
)
def test_printing_is_named_and_stops_nothing(open_tab, site, script):
    tab = open_tab(site.page(button(script)))
    result = tab.act(click("Go"))
    site.wait_for("printed")
    later = tab.act(click("Pay"))
    assert prompts(result) + prompts(later) == [("print", None)]
    assert len(site.reports("paid")) == 1


@pytest.mark.chromium_only("only the debugger runs a script before the page's own")
def test_a_page_that_prints_as_it_loads(open_tab, site):
    bill = site.page(f"<script>print()</script>{PAY}")
    tab = open_tab(site.page(f"<a href={bill}>Bill</a>"))
    assert prompts(tab.act(click("Bill"))) == [("print", None)]
    assert_still_works(tab, site)


@pytest.mark.slow
@pytest.mark.chromium_only("Firefox blocks the window")
def test_a_window_that_is_opened_to_print(open_tab, site):
    script = "const bill = window.open(); bill.document.write('Bill'); bill.print()"
    tab = open_tab(site.page(button(script)))
    assert "print" in [each["type"] for each in tab.act(click("Go"))["effects"]["dialogs"]]
    assert_still_works(tab, site)


@pytest.mark.parametrize(
    ("script", "prompt", "answer"),
    [
        (
            """navigator.geolocation.getCurrentPosition(() => report('answer', 'granted'),
              (error) => report('answer', error.code === error.PERMISSION_DENIED))""",
            ("permission", "location"),
            True,
        ),
        slow(
            "navigator.geolocation.watchPosition(() => {}, ({code}) => report('answer', code))",
            ("permission", "location"),
            1,
        ),
        slow(
            "Notification.requestPermission().then((state) => report('answer', state))",
            ("permission", "notifications"),
            "default",
        ),
        slow(
            f"navigator.mediaDevices.getUserMedia({{video: true}}){OUTCOME}",
            ("permission", "camera"),
            "NotAllowedError",
        ),
        slow(
            f"navigator.clipboard.readText(){OUTCOME}",
            ("permission", "clipboard"),
            "NotAllowedError",
        ),
        slow(
            f"navigator.credentials.get({{publicKey: {{challenge: new Uint8Array(9)}}}}){OUTCOME}",
            ("sign-in", "passkey"),
            "NotAllowedError",
        ),
        slow(f"this.requestFullscreen(){OUTCOME}", ("full screen", None), "NotAllowedError"),
    ],
    ids=["location", "watch", "notifications", "camera", "clipboard", "passkey", "full screen"],
)
def test_nothing_is_granted_or_blocked_for_the_person(open_tab, site, script, prompt, answer):
    tab = open_tab(site.page(button(script)))
    result = tab.act(click("Go"))
    assert site.wait_for("answer") == answer
    assert prompts(result) + prompts(tab.act(click("Pay"))) == [prompt]
    state = "navigator.permissions.query({name: 'geolocation'}).then(({state}) => state)"
    assert tab.evaluate(state) == "prompt"


def test_a_request_that_needs_a_password_fails_and_says_so(open_tab, site, browser):
    site.route("/staff", CHALLENGE)
    script = "fetch('/staff').then(({status}) => report('got', status), () => report('got', 0))"
    tab = open_tab(site.page(button(script)))
    result = tab.act(click("Go"))
    assert site.wait_for("got") == (401 if browser.kind == "chromium" else 0)
    assert prompts(result) == [("sign-in", "HTTP authentication")]
    assert_still_works(tab, site)


@pytest.mark.slow
def test_a_page_that_needs_a_password(open_tab, site):
    tab = open_tab(site.page(PAY))
    result = tab.call("act", steps=[step("navigate", url=site.route("/staff", CHALLENGE))])
    assert prompts(result["data"]) == [("sign-in", "HTTP authentication")]
    tab.act(step("navigate", url=site.page(PAY)))
    assert_still_works(tab, site)


@pytest.mark.parametrize(
    "html",
    [
        f"<a href='notes://open?key=1'>Go</a>{PAY}",
        slow(f"<a href='notes://open' target=_blank>Go</a>{PAY}"),
        slow(button("document.body.appendChild(document.createElement('iframe')).src = 'notes:a'")),
    ],
    ids=["link", "new tab", "frame"],
)
def test_no_other_app_is_opened(open_tab, site, html):
    tab = open_tab(site.page(html))
    result = tab.act(click("Go"))
    assert prompts(result) == [("open in app", "notes:")]
    assert "openedTabs" not in result.get("effects", {})
    assert_still_works(tab, site)


@pytest.mark.slow
@pytest.mark.chromium_only("Firefox has no event for such a navigation")
@pytest.mark.parametrize("script", ["location.href = 'notes://a'", "window.open('notes://a')"])
def test_no_script_opens_another_app(open_tab, site, script):
    tab = open_tab(site.page(button(script)))
    assert prompts(tab.act(click("Go"))) == [("open in app", "notes:")]
    assert_still_works(tab, site)


@pytest.mark.slow
@pytest.mark.chromium_only("Firefox asks only if an app is installed for the address")
@pytest.mark.parametrize(
    "html",
    [
        f"<a href=/launch>Go</a>{PAY}",
        button("this.insertAdjacentHTML('afterend', '<iframe src=notes://open></iframe>')"),
    ],
    ids=["redirect", "frame"],
)
def test_an_apps_prompt_that_cannot_be_stopped_ends_with_a_reload(tabs, site, html):
    site.route("/launch", Reply("", 302, {"Location": "notes://open"}))
    tab = tabs.open(site.page(html))
    (dialog,) = tab.act(click("Go"))["effects"]["dialogs"]
    assert dialog["type"] == "open in app" and "reload" in dialog["answer"]
    assert "another app" in tab.error("act", steps=[click("Pay")])["message"]
    tab.act(step("reload"))
    assert_still_works(tab, site)


@pytest.mark.slow
def test_a_fields_own_picker_stays_shut(open_tab, site):
    tab = open_tab(site.page(button("day.showPicker()") + "<input type=date id=day>"))
    (dialog,) = tab.act(click("Go"))["effects"]["dialogs"]
    assert dialog["type"] == "picker" and tab.evaluate("day.matches(':open')") is False


@pytest.mark.parametrize(
    ("html", "text", "copied"),
    [
        ("", "https://a.example/s/k7?token=Zx81", {"text": "https://a.example/s/k7?token=…"}),
        slow("<pre>make\n  install</pre>", "make\\n  install", {"text": "make\n  install"}),
        slow("", "plum-otter-42", {"length": 13}),
        slow("<input type=password value=plum-otter-42>", "plum-otter-42", {"length": 13}),
        ("<p>API key: <code>Zx81kQ0pLm4Tt7Vb2Nn5</code>", "Zx81kQ0pLm4Tt7Vb2Nn5", {"length": 20}),
        slow("<p hidden>plum-otter-42</p>", "plum-otter-42", {"length": 13}),
    ],
    ids=["address", "shown", "absent", "password", "masked", "hidden"],
)
def test_a_copy_is_given_only_if_the_page_shows_it(tabs, site, html, text, copied):
    copy = f"<button onclick=\"navigator.clipboard.writeText('{text}')\">Copy</button>"
    tab = tabs.open(site.page(copy + html), background=True)
    assert tab.act(click("Copy"))["effects"] == {"copied": [copied]}


@pytest.mark.slow
@pytest.mark.chromium_only("only the debugger runs a script before the page's own")
def test_a_new_tab_that_prints_as_it_loads_is_named_and_reloads(tabs, site, agent):
    bill = site.page("<body onload=print()><h1>Bill</h1>")
    tab = tabs.open(site.page(f"<a href={bill} target=_blank>Go</a>"), background=True)
    (opened,) = tab.act(click("Go"))["effects"]["openedTabs"]
    error = wait_until(lambda: agent.call("observe", tabId=opened["tabId"]).get("error"), "a stop")
    assert "print preview" in error["message"]
    result = agent.ok("act", steps=[step("reload")], tabId=opened["tabId"])
    assert prompts(result) == [("print", None)] and "Bill" in result["delta"]
