"""At `guard` the person is asked about what a page sends, and the agent hears what came of it."""

import json

import pytest

from tests.consent.guard.shop import FORM, GO, PAY, SEND, button
from tests.support.devtools import (
    background_page,
    move_clock,
    navigate_as_browser,
)
from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.steps import click, step


def test_a_form_is_filled_freely_and_sent_on_approval(shop, site, person):
    shop.open(FORM)
    fields = [["Amount", "900"], ["Password", "hunter-22"]]
    call = shop.act(step("fill", fields=fields), GO)
    shown = person.text()
    assert "Go" in shown and "900" in shown and "hunter-22" not in shown
    assert site.posts() == []
    person.allow()
    data = call.result()["data"]
    assert data["effects"]["sent"] == [f"POST {shop.host}/pay"]
    assert "Received" in data["delta"]
    assert [post.form for post in site.posts()] == [{"amount": ["900"], "secret": ["hunter-22"]}]


def test_a_denied_form_stays_as_it_was_filled(shop, site, person):
    shop.open(FORM)
    call = shop.act(step("fill", label="Amount", value="900"), GO, click("Go"))
    person.deny()
    error = call.result()["error"]
    assert (error["code"], error["step"]) == ("approval_denied", 1)
    assert error["request"] == f"POST {shop.host}/pay"
    assert shop.evaluate("document.forms[0].amount.value") == "900"
    assert site.posts() == []


def test_writes_that_come_together_are_one_question(shop, site, person):
    shop.open(button(f"{PAY}; navigator.sendBeacon('/note', 'a'); setTimeout(() => {PAY}, 30)"))
    call = shop.act(GO)
    assert "/note" in person.text()
    person.allow()
    assert call.result()["ok"]
    wait_until(lambda: len(site.posts()) == 3, "all three")


def test_a_graphql_query_goes_unasked(shop, site):
    body = "JSON.stringify({query: '{ orders { id } }'})"
    options = f"method: 'POST', headers: {{'content-type': 'application/json'}}, body: {body}"
    shop.open(button(f"fetch('/graphql', {{{options}}}).then(() => out.append('Listed'))"))
    assert "Listed" in shop.act(GO).result()["data"]["delta"]


@pytest.mark.parametrize("is_redirected", [False, True])
def test_the_page_sees_only_the_servers_own_redirect(shop, site, person, is_redirected):
    def pay(visit):
        redirects = is_redirected and visit.method == "POST"
        return Reply(status=303, headers={"Location": "/pay"}) if redirects else Reply("Paid")

    site.route("/pay", pay)
    shop.open(button(f"{PAY}.then((answer) => out.append('redirected: ' + answer.redirected))"))
    call = shop.act(GO)
    person.allow()
    assert f"redirected: {json.dumps(is_redirected)}" in call.result()["data"]["delta"]


@pytest.mark.slow
def test_a_call_that_ends_first_names_the_request(shop, site, person):
    shop.open(button(PAY))
    error = shop.act(GO).result()["error"]
    assert (error["code"], error["request"]) == ("approval_pending", f"POST {shop.host}/pay")
    person.allow()
    assert shop.agent.ok("get_run", runId=error["runId"])["effects"]["sent"]
    assert len(site.posts()) == 1


@pytest.mark.parametrize(
    "option", ["signal: (self.waiting = new AbortController()).signal", "redirect: 'error'"]
)
def test_a_write_that_the_page_gave_up_is_told_and_may_be_repeated(shop, site, person, option):
    shop.open(button(f"{SEND}, {option}}}).then(() => out.append('Paid'), () => out.append('No'))"))
    call = shop.act(GO)
    person.text()
    shop.evaluate("self.waiting?.abort()")
    person.allow()
    error = call.result()["error"]
    assert error["code"] == "aborted" and "not sent" in error["message"]
    assert site.posts() == []
    assert "Paid" in shop.act(GO).result()["data"]["delta"]
    again = shop.act(GO)
    person.deny()
    assert not again.result()["ok"]
    assert len(site.posts()) == 1


@pytest.mark.slow
def test_a_write_after_the_step_is_pending_and_then_told(shop, site, person):
    shop.open(button(f"out.append('Soon'); setTimeout(() => {PAY}, 2500)"))
    assert shop.act(GO).result()["ok"]
    person.text()
    assert "waits for the person" in shop.agent.ok("observe")["effects"]["pending"][0]
    person.deny()
    assert "/pay" in shop.act(step("read")).result()["data"]["effects"]["unsent"][0]
    assert site.posts() == []


@pytest.mark.slow
def test_an_expired_question_sends_nothing(shop, site, person):
    shop.open(button(PAY))
    call = shop.act(GO)
    person.text()
    (connected_at,) = (each["connectedAt"] for each in shop.agent.browsers())
    move_clock(shop.browser, 601)
    try:
        person.wait_for_no_window()
        # The jump looks like sleep, so the link is made anew, before or after the call's answer.
        wait_until(
            lambda: any(each["connectedAt"] != connected_at for each in shop.agent.browsers()),
            "a new link",
            seconds=60,
        )
        error = call.result()["error"]
        if "runId" in error:
            error = shop.agent.error("get_run", runId=error["runId"])
        assert "10 minutes" in error["message"]
    finally:
        move_clock(shop.browser, -601)
    assert site.posts() == []


def test_a_guarded_site_is_guarded_from_another_too(shop, site, person):
    sending = site.page(f"{FORM}<script>document.forms[0].submit()</script>")
    shop.open(f"<a href={sending}>Go</a>", site.other_origin)
    call = shop.act(GO)
    person.deny()
    assert call.result()["error"]["code"] == "approval_denied"
    assert site.posts() == []


def test_a_site_at_act_is_not_asked_about(shop, site):
    shop.open(FORM, site.other_origin)
    assert "sent" not in shop.act(GO).result()["data"]["effects"]
    assert len(site.posts()) == 1


@pytest.mark.slow
def test_a_page_from_the_history_is_held_too(shop, site, person):
    shop.open(button(PAY))
    person.stop()
    person.resume()
    navigate_as_browser(shop.browser, shop.url, site.page("<h1>Next</h1>"))
    wait_until(lambda: "Next" in shop.agent.call("observe").get("data", {}).get("view", ""), "Next")
    call = shop.act(step("back"), GO)
    person.deny()
    assert call.result()["error"]["code"] == "approval_denied"
    assert site.posts() == []


def test_what_a_page_sends_as_it_is_closed_does_not_leave(shop, site):
    shop.open("<script>onpagehide = () => navigator.sendBeacon('/pay', 'a')</script>")
    assert shop.act(step("close_tab"), step("open_tab", url=site.page("Next"))).result()["ok"]
    assert site.posts() == []


def test_steps_are_confirmed_on_a_page_with_a_socket(shop, site, person):
    socket = f"<script>new WebSocket('ws://{shop.host}/__channel')</script>"
    shop.open(socket + button(f"out.append('Pressed'); {PAY}"))
    call = shop.act(GO)
    assert "Allow these steps?" in person.text()
    assert shop.evaluate("out.textContent") == ""
    person.allow()
    assert call.result()["ok"]
    assert len(site.posts()) == 1


@pytest.mark.slow
def test_a_timer_does_not_get_through_once_the_site_is_lowered(shop, site):
    shop.open(button(f"out.append('Soon'); window.pay = () => {PAY}.catch(() => 'failed')"))
    assert shop.act(GO).result()["ok"]
    with background_page(shop.browser, "popup.html") as popup:

        def set_level(level):
            command = {"command": "setSiteLevel", "site": site.origin, "level": level}
            popup.evaluate(f"chrome.runtime.sendMessage({json.dumps(command)})")

        set_level("read")
        try:
            assert shop.evaluate("pay()") == "failed"
        finally:
            set_level("guard")
    assert site.posts() == []


def test_a_beacon_that_outlives_its_page_is_sent_on_approval(shop, site, person):
    leaving = "<script>onpagehide = () => navigator.sendBeacon('/left', 'a')</script>"
    shop.open(f"{leaving}<a href={site.page('<h1>Next</h1>')}>Go</a>")
    call = shop.act(GO)
    assert "/left" in person.text()
    person.allow()
    assert call.result()["ok"]
    site.wait_for_post("/left")


def test_a_script_is_held_at_the_address_of_a_form_that_waits(shop, site, person):
    shop.open(f"{FORM}<script>onsubmit = () => setTimeout(() => {PAY}, 700)</script>")
    call = shop.act(GO)
    wait_until(lambda: "1 more" in person.text(), "a second question")
    person.deny()
    person.allow()
    result = call.result()
    assert result["error"]["code"] == "approval_denied" and result["data"]["effects"]["sent"]
    assert [post.form for post in site.posts()] == [{"amount": ["900"]}]


def test_a_step_that_has_sent_something_is_not_to_be_repeated(shop, site, person):
    impatient = "fetch('/note', {method: 'POST', signal: AbortSignal.timeout(300)}).catch(() => {})"
    shop.open(button(f"{impatient}; {PAY}"))
    call = shop.act(GO)
    person.allow()
    effects = call.result()["data"]["effects"]
    assert call.result()["ok"] and "/note" in effects["unsent"][0]
    assert [post.path for post in site.posts()] == ["/pay"]


def test_one_answer_covers_the_load_of_a_page_with_a_socket(shop, site, person):
    socket = f"new WebSocket('ws://{shop.host}/__channel')"
    more = "setTimeout(() => fetch('/more', {method: 'PUT'}), 300)"
    url = site.page(f"<script>{socket}; {PAY}.then(() => {more})</script>")
    shop.open("<h1>Shop</h1>")
    call = shop.act(step("navigate", url=url))
    assert "all else that the step sets off" in person.text()
    assert site.posts() == []
    person.allow()
    assert call.result()["ok"]
    wait_until(lambda: site.visits("/more"), "the second write")


def test_a_page_that_posts_into_an_empty_frame_learns_of_a_denial(shop, site, person):
    locking = "onsubmit = () => { out.append('Sending'); sink.onload = () => out.append('Over') }"
    form = FORM.replace("method=post", "method=post target=answer")
    shop.open(
        f"{form}<iframe id=sink name=answer hidden></iframe><p id=out><script>{locking}</script>"
    )
    call = shop.act(GO)
    person.deny()
    assert call.result()["error"]["code"] == "approval_denied"
    wait_until(lambda: "Over" in shop.evaluate("out.textContent"), "the page to unlock")
    assert site.posts() == []


def test_a_denied_form_in_a_frame_stays_as_it_was_filled(shop, site, person):
    shop.open(f"<iframe src={site.page(FORM)}></iframe>")
    call = shop.act(step("fill", label="Amount", value="900"), GO)
    person.deny()
    assert call.result()["error"]["code"] == "approval_denied"
    assert shop.evaluate("frames[0].document.forms[0].amount.value") == "900"
