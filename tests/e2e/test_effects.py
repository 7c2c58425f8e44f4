"""A step waits for what it set off, within a bound, and reports it."""

import json

import pytest

from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.steps import PAY, click, failure, step

SHOW = "out.textContent = 'Arrived'"


def button(handler):
    return f'<button onclick="{handler}">Go</button><p id=out></p>'


@pytest.mark.parametrize(
    "handler",
    [
        f"fetch('/slow').then(() => {SHOW})",
        f"fetch('/slow').then(() => fetch('/slow')).then(() => {SHOW})",
        f"setTimeout(() => {SHOW}, 500)",
        f"out.textContent = 'Wait'; setTimeout(() => fetch('/slow').then(() => {SHOW}), 200)",
        "location = '/slow'",
        "setTimeout(() => location = '/slow', 300)",
    ],
    ids=["fetch", "two fetches", "timer", "debounced fetch", "navigation", "late navigation"],
)
def test_the_result_shows_what_the_click_led_to(open_tab, site, handler):
    site.route("/slow", Reply("<h1>Arrived</h1>", delay=0.5))
    done = open_tab(site.page(button(handler))).act(click("Go"))
    assert "Arrived" in done["delta"]
    if "location" in handler:
        assert done["effects"] == {"navigated": True}
    else:
        assert (list(done.get("effects", {})), done["effects"]["messages"][-1]) == (
            ["messages"],
            "Arrived",
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    "handler",
    [
        "fetch('/poll')",
        "setInterval(() => out.append('.'), 10)",
        # One at a time: at a fixed rate, requests would pile up without end in a slow browser.
        "const again = () => fetch('/quick').then(() => setTimeout(again, 10)); again()",
    ],
    ids=["long poll", "restless", "chatty"],
)
def test_a_page_that_never_rests_does_not_hold_the_call(tabs, site, handler, trusted):
    site.route("/poll", Reply(delay=90))
    site.route("/quick", Reply())
    tabs.open(site.page(button(handler) + PAY)).act(click("Go"), click("Pay"))
    assert site.reports("paid") == [trusted]


@pytest.mark.smoke
def test_toasts_failed_requests_and_errors(open_tab, site):
    site.route("/save", Reply(status=500))
    handler = """out.innerHTML = '<div role=alert>Not saved</div>';
        setTimeout(() => out.innerHTML = '', 100);
        fetch('/save?token=hush', {method: 'POST'}); null.save()"""
    effects = open_tab(site.page(button(handler))).act(click("Go")).get("effects", {})
    assert effects["toasts"] == ["Not saved"]
    assert effects["failedRequests"] == [{"method": "POST", "url": "/save", "status": 500}]
    assert "TypeError" in effects["errors"][0]


def test_late_effects_come_once_with_the_next_result(open_tab, site):
    tab = open_tab(site.page(button(SHOW)))
    tab.act(click("Go"))
    tab.evaluate("out.innerHTML = '<div role=status>Sent</div>'; fetch('/missing').then(() => 0)")
    effects = tab.act(step("wait", timeoutMs=300)).get("effects", {})
    assert effects["toasts"] == ["Sent"]
    assert effects["failedRequests"][0]["status"] == 404
    assert "effects" not in tab.act(step("read"))


@pytest.mark.parametrize(
    ("call", "fields", "returned", "answer"),
    [
        ("confirm('Sure?')", {}, False, "dismissed"),
        ("confirm('Sure?')", {"dialog": "accept"}, True, "accepted"),
        ("prompt('Sure?')", {"dialog": "accept", "promptText": "Yes"}, "Yes", "accepted"),
        ("alert('Sure?') ?? 'shut'", {}, "shut", "dismissed"),
    ],
)
def test_dialogs(open_tab, site, call, fields, returned, answer):
    done = open_tab(site.page(button(f"report('answer', {call})"))).act(click("Go", **fields))
    assert site.reports("answer") == [returned]
    kind = call.split("(")[0]
    assert done["effects"] == {"dialogs": [{"type": kind, "message": "Sure?", "answer": answer}]}


def test_a_dialog_that_no_step_opened_waits_for_an_answer(open_tab, site, browser, trusted):
    tab = open_tab(site.page(button(SHOW) + PAY))
    tab.act(click("Go"))
    tab.evaluate("void setTimeout(() => report('answer', confirm('Stay signed in?')))")
    if "native_dialogs" not in browser.capabilities:
        assert "effects" not in tab.act(step("wait", timeoutMs=1500, dialog="accept"))
        assert site.reports("answer") == []
        return
    wait_until(lambda: not tab.call("observe")["ok"], "the dialog")
    assert tab.error("observe")["code"] == "dialog_open"
    assert failure(tab, click("Pay"))["code"] == "dialog_open"
    # A step that only passes time must not answer it by the way.
    assert failure(tab, step("wait", timeoutMs=10))["code"] == "dialog_open"
    tab.act(step("read", dialog="accept"), click("Pay"))
    assert site.reports("answer") == site.reports("paid") == [trusted]


def test_the_dialog_of_an_ungranted_frame_is_never_accepted(tabs, site, browser):
    inner = site.page(
        "<script>onmessage = () => report('answer', confirm('Hush'))</script>",
        site.ungranted_origin,
    )
    tab = tabs.open(
        site.page(button("frames[0].postMessage(1, '*')") + f"<iframe src={inner}></iframe>")
    )
    site.evaluate("1", inner)
    done = tab.act(click("Go", dialog="accept"), step("wait", timeoutMs=500, dialog="accept"))
    if "native_dialogs" in browser.capabilities:
        assert site.wait_for("answer") is False
    else:
        assert site.reports("answer") == []
    assert "Hush" not in json.dumps(done)


@pytest.mark.parametrize("leave", ["navigate", "reload", "close_tab", "click"])
def test_a_page_that_asks_to_stay(open_tab, site, agent, leave, trusted):
    away = site.page("<h1>Away</h1>")
    tab = open_tab(
        site.page(f"""{PAY}<a href={away}>Leave</a><script>
        onbeforeunload = e => e.preventDefault(); onpagehide = () => report('left')</script>""")
    )
    leaving = step(leave, **{"navigate": {"url": away}, "click": {"text": "Leave"}}.get(leave, {}))
    tab.act(click("Pay"))
    if not trusted:
        # Only a page that a person has used may ask.
        assert "dialogs" not in tab.act(leaving).get("effects", {})
        site.wait_for("left")
        return
    active = [each for each in agent.ok("list_tabs")["tabs"] if each["active"]]
    stayed = tab.call("act", steps=[leaving])
    assert stayed["ok"] is (leave == "click")
    assert stayed["data"]["effects"] == {
        "dialogs": [{"type": "beforeunload", "answer": "dismissed"}]
    }
    assert site.reports("left") == []
    assert [each for each in agent.ok("list_tabs")["tabs"] if each["active"]] == active
    tab.act(leaving | {"dialog": "accept"})
    site.wait_for("left")


def test_wait_expect_and_read(open_tab, site):
    tab = open_tab(
        site.page("""<p id=busy>Loading</p><input id=sum aria-label=Sum><button id=b disabled>Send
        </button><script>setTimeout(() => { busy.remove(); sum.value = 42; b.disabled = false;
        b.after('Ready now'); location.hash = 'done' }, 900)</script>""")
    )
    done = tab.act(
        step("wait", "Loading", state="hidden"),
        step("expect", "Send", state="enabled"),
        step("expect", label="Sum", value="42"),
        step("expect", url="#done"),
        step("read", label="Sum"),
        step("read"),
    )
    assert done["reads"][0] == "42"
    assert "Ready now" in done["reads"][1]
    for unmet in (
        step("expect", "Loading"),
        step("expect", "Send", state="hidden"),
        step("expect", label="Sum", value="4"),
        step("wait", url="/elsewhere"),
    ):
        assert failure(tab, unmet | {"timeoutMs": 50})["code"] == "expectation_failed"
