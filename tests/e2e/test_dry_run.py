"""A dry run does its steps in the page, and tells what would have been sent."""

import pytest

from tests.support.polling import wait_until
from tests.support.steps import click, step

FORM = """<form method=post action=/pay><label>Amount <input name=amount></label>
  <input type=hidden name=password value=hunter-22><button>Go</button></form>"""
LATE = """<button onclick="this.after('Soon');
  setTimeout(() => fetch('/pay', {method: 'PUT', body: '{&quot;to&quot;: &quot;Ada&quot;}'}), 1500)"
  >Go</button>"""


@pytest.fixture
def plain_site(site):
    site.has_channel = False
    yield site
    site.has_channel = True


@pytest.mark.smoke
def test_a_form_is_shown_and_then_sent_for_real(plain_site, tabs):
    tab = tabs.open(plain_site.page(FORM), background=True)
    data = tab.act(step("fill", label="Amount", value="900"), click("Go"), dryRun=True)
    (line,) = data["wouldSend"]
    assert line.startswith(f"POST {plain_site.origin.removeprefix('http://')}/pay: amount=900")
    assert "hunter-22" not in line
    assert plain_site.posts() == []
    tab.act(click("Go"))
    assert [post.form["amount"] for post in plain_site.posts()] == [["900"]]


def test_a_timer_does_not_outlast_it(plain_site, tabs):
    tab = tabs.open(plain_site.page(LATE), background=True)
    (line,) = tab.act(click("Go"), dryRun=True)["wouldSend"]
    assert line.startswith("PUT ") and line.endswith("to=Ada")
    assert plain_site.visits("/pay") == []


def test_a_retry_does_not_leave_under_a_later_step(plain_site, tabs):
    html = """<script>const pay = () => fetch('/pay', {method: 'POST', body: 'amount=900'})
      .catch(() => fetch('/failed'))</script><button onclick=pay()>Go</button>
      <button onclick="this.after('Soon'); setTimeout(pay, 2500)">Look</button>"""
    tab = tabs.open(plain_site.page(html), background=True)
    assert tab.act(click("Go"), dryRun=True)["wouldSend"]
    effects = tab.act(click("Look"))["effects"]
    wait_until(lambda: plain_site.visits("/failed")[1:] or plain_site.posts("/pay"), "the retry")
    effects |= tab.act(step("read"))["effects"]
    assert plain_site.posts("/pay") == [] and "a dry run had stopped" in effects["unsent"][0]
    tab.act(click("Go"))
    assert len(plain_site.posts("/pay")) == 1


@pytest.mark.slow
def test_nor_does_a_retry_of_what_came_after_it(plain_site, tabs):
    html = """<script>const pay = () => fetch('/pay', {method: 'POST', body: 'amount=900'})
      .catch(() => { fetch('/failed'); setTimeout(pay, 700) })</script>
      <button onclick="this.after('Soon'); setTimeout(pay, 6000)">Go</button>
      <button>Look</button>"""
    tab = tabs.open(plain_site.page(html), background=True)
    tab.act(click("Go"), dryRun=True)
    wait_until(lambda: plain_site.visits("/failed")[1:], "the first retry")
    tab.act(click("Look"))
    tries = len(plain_site.visits("/failed")) + 1
    wait_until(lambda: plain_site.visits("/failed")[tries:] or plain_site.posts("/pay"), "more")
    assert plain_site.posts("/pay") == []


def test_it_is_refused_on_a_page_with_a_socket(site, tabs):
    tab = tabs.open(site.page("<button onclick=\"report('pressed')\">Go</button>"), background=True)
    error = tab.error("act", steps=[click("Go")], dryRun=True)
    assert error["code"] == "unsupported_page" and "WebSocket" in error["message"]
    assert site.reports("pressed") == []
