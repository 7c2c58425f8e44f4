"""The person uses a tab in which an agent's write waits, was refused, or is still to come."""

import pytest

from tests.consent.guard.shop import FORM, GO, PAY, SEND, button
from tests.support.devtools import close_target
from tests.support.polling import wait_until
from tests.support.steps import step

pytestmark = pytest.mark.slow

SHOP = f"""<h1 style="height: 40vh">Shop</h1><a href=#help>Help</a><script>
  window.pay = () => {PAY}.then(() => 'sent', () => 'failed');
  window.after = (ms) => new Promise((go) => setTimeout(go, ms));
</script>"""


def show(shop, html):
    shop.open(SHOP + html)
    assert shop.act(step("focus_tab")).result()["ok"]


def deny(shop, script):
    show(shop, button(script))
    call = shop.act(GO)
    shop.person.deny()
    call.result()


@pytest.mark.parametrize("place", ["h1", "a"])
def test_a_retry_stays_refused_whatever_else_they_click(shop, site, place):
    deny(shop, "pay()")
    assert shop.evaluate("pay()") == "failed"
    shop.click_by_hand(place)
    assert shop.evaluate("after(200).then(pay)") == "failed"
    assert shop.evaluate("after(1200).then(pay)") == "failed"
    assert site.posts() == []


@pytest.mark.parametrize(
    "options",
    [
        "body: 'amount=900&at=' + Date.now()",
        "body: 'amount=900&try=' + ++tries",
        "body: 'amount=900', headers: {'x-try': ++tries}",
    ],
    ids=["time", "count", "header"],
)
def test_a_retry_need_not_have_the_same_bytes(shop, site, options):
    deny(shop, f"tries = 0; (pay = () => fetch('/pay', {{method: 'POST', {options}}}))()")
    shop.click_by_hand("h1")
    assert shop.evaluate("after(200).then(pay).catch(() => 'failed')") == "failed"
    assert site.posts() == []


def test_a_dry_run_is_not_saved_as_they_close_the_tab(shop, site):
    show(shop, button("onpagehide = () => navigator.sendBeacon('/pay', 'amount=900')"))
    assert shop.act(GO, dryRun=True).result()["ok"]
    close_target(shop.browser, shop.target)
    shop.open(button("pay()"))
    assert shop.evaluate("fetch('/other').then(() => 'asked')") == "asked"
    assert site.posts() == []


def test_a_dry_run_is_refused_while_their_own_save_may_be_coming(shop, site):
    show(shop, "<input>" + button("pay()"))
    shop.click_by_hand("input")
    shop.evaluate("void after(3000).then(pay)")
    assert shop.act(GO, dryRun=True).result()["error"]["code"] == "unsupported_page"
    site.wait_for_post("/pay")


def test_a_step_is_not_repeated_once_the_page_has_tried_again(shop, site, person):
    impatient = f"{SEND}, signal: AbortSignal.timeout(1000)}})"
    show(shop, button(f"{impatient}.catch(() => fetch('/failed'))"))
    call = shop.act(GO)
    wait_until(lambda: site.visits("/failed"), "the page to give up")
    person.allow()
    assert call.result()["error"]["code"] == "aborted"
    assert shop.evaluate("pay()") == "sent"
    assert "that was sent" in shop.act(GO).result()["error"]["message"]
    assert len(site.posts()) == 1


def test_the_first_retry_does_not_go_with_a_click_on_nothing(shop, site):
    deny(shop, "pay()")
    shop.click_by_hand("h1")
    assert shop.evaluate("after(200).then(pay)") == "failed"
    assert site.posts() == []


@pytest.mark.parametrize("delay", [0, 1500])
def test_they_can_send_once_what_they_have_denied(shop, site, delay):
    deny(shop, f"after({delay}).then(pay)")
    assert shop.evaluate("pay()") == "failed"
    shop.click_by_hand("button")
    site.wait_for_post("/pay")
    assert shop.evaluate("after(200).then(pay)") == "failed"
    assert len(site.posts()) == 1


def test_a_late_write_is_held_if_they_have_only_looked(shop, site, person):
    show(shop, button("out.append('Soon')"))
    assert shop.act(GO).result()["ok"]
    shop.click_by_hand("h1")
    shop.evaluate("void after(1500).then(pay)")
    assert "/pay" in person.text()
    assert site.posts() == []
    person.allow()
    site.wait_for_post("/pay")


@pytest.mark.parametrize(
    "own",
    [
        "<b id=own>Mine</b><script>own.addEventListener('click', pay)</script>",
        "<input id=own type=button value=Mine onclick='after(1500).then(pay)'>",
    ],
    ids=["no control", "late"],
)
def test_their_own_write_goes_after_they_have_looked(shop, site, own):
    show(shop, own + button("out.append('Soon')"))
    assert shop.act(GO).result()["ok"]
    shop.click_by_hand("h1")
    shop.click_by_hand("#own")
    site.wait_for_post("/pay")


@pytest.mark.parametrize("html", [button("pay()"), FORM], ids=["script", "form"])
def test_the_question_goes_once_they_have_sent_it_themselves(shop, site, person, html):
    show(shop, html)
    # A page whose form waits answers no debugger.
    box = shop.box_of("button")
    call = shop.act(GO)
    person.text()
    shop.click_in(box)
    site.wait_for_post("/pay")
    person.wait_for_no_window()
    error = call.result()["error"]
    assert error["code"] == "interrupted_by_user" and "sent it themselves" in error["message"]
    assert len(site.posts()) == 1


def test_a_step_stays_guarded_if_the_person_looks_around_before_they_answer(shop, site, person):
    then = "new Promise((go) => setTimeout(go, 500)).then(() => fetch('/more', {method: 'POST'}))"
    shop.open("<h1>Shop</h1>" + button(f"{PAY}.then(() => {then})"))
    shop.act(step("focus_tab")).result()
    call = shop.act(GO)
    person.text()
    shop.click_by_hand("h1")
    person.allow()
    assert "/more" in person.text()
    person.deny()
    call.result()
    assert [post.path for post in site.posts()] == ["/pay"]
