"""One agent drives a Chromium and a Firefox at the same time."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium, unattended
from tests.support.firefox import Firefox
from tests.support.site import Reply
from tests.support.steps import click, step

pytestmark = pytest.mark.slow

FORM = "<form method=post action=/order><input name=item aria-label=Item><button>Order</button>"


def test_each_browser_does_its_own_work_while_the_other_does(site, tmp_path):
    both_sent = threading.Barrier(2, timeout=20)

    def answer_once_both_have_sent(visit):
        both_sent.wait()
        return Reply(f"<h1>Ordered {visit.form['item'][0]}</h1>")

    site.route("/order", answer_once_both_have_sent)
    url = site.page(FORM)
    with (
        Bridge(tmp_path, WHILE_STARTING) as bridge,
        bridge.agent() as agent,
        Chromium(tmp_path / "a", unattended(bridge, site.grants, "A"), site.start_url) as chromium,
        Firefox(tmp_path / "b", unattended(bridge, site.grants, "B"), site.start_url) as firefox,
    ):
        for browser in (chromium, firefox):
            browser.wait_online(agent)
        assert {each["browserName"] for each in agent.browsers()} == {"Chromium", "Firefox"}
        assert "trusted_input" in set(chromium.capabilities) - set(firefox.capabilities)

        def order(browser, item):
            target = {"browserInstanceId": browser.instance_id}
            steps = [step("open_tab", url=url), step("fill", label="Item", value=item)]
            agent.ok("act", steps=[*steps, click("Order")], **target)
            return agent.ok("observe", **target)["view"]

        with ThreadPoolExecutor() as pool:
            tea, coffee = pool.map(order, (chromium, firefox), ("tea", "coffee"))

    assert "Ordered tea" in tea
    assert "Ordered coffee" in coffee
    orders = [(v.form["item"][0], "Firefox" in v.headers["user-agent"]) for v in site.posts()]
    assert sorted(orders) == [("coffee", True), ("tea", False)]
