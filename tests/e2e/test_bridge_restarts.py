"""Whatever restarts, calls work again with no human step."""

import pytest

from tests.support.bridge import Bridge
from tests.support.browser import unattended
from tests.support.polling import wait_until

RECOVERY_SECONDS = 10


@pytest.fixture
def own(browser_type, site, tmp_path):
    """A bridge and a browser that this test may stop."""
    url = site.page("<button onclick=\"report('paid')\">Pay</button>")
    with (
        Bridge(tmp_path) as bridge,
        bridge.agent() as agent,
        browser_type(tmp_path, unattended(bridge, site.grants), url) as browser,
    ):
        browser.wait_online(agent)
        site.evaluate("document.title", url)
        yield bridge, agent, browser


@pytest.mark.parametrize("name", ["relay", "mcp"])
def test_a_server_restarts(own, site, name):
    bridge, agent, browser = own
    server = getattr(bridge, name)
    (button,) = agent.ok("read_current_page")["context"]["structure"]["actions"]

    for end in (server.stop, server.kill):
        end()
        bridge.start()
        wait_until(lambda: agent.call("read_current_page")["ok"], "a reading", RECOVERY_SECONDS)
        agent.ok("click_element", id=button["id"], browserInstanceId=browser.instance_id)
    assert site.reports("paid") == [True, True]


def test_the_browser_restarts_under_the_same_id(own):
    _, agent, browser = own
    before = browser.instance_id
    browser.restart()
    browser.wait_online(agent)
    assert browser.instance_id == before
    wait_until(lambda: agent.call("read_current_page")["ok"], "a reading")


def test_the_browser_starts_before_the_servers(browser_type, site, tmp_path):
    bridge = Bridge(tmp_path)
    url = site.page("<title>Early</title>")
    with browser_type(tmp_path, unattended(bridge, site.grants), url) as browser:
        site.evaluate("document.title", url)
        with bridge, bridge.agent() as agent:
            browser.wait_online(agent)
            assert agent.ok("read_current_page")["context"]["title"] == "Early"
