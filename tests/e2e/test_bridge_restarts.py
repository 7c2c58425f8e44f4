"""Whatever restarts, calls work again with no human step."""

import pytest

from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import unattended
from tests.support.polling import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def own(browser_type, site, tmp_path):
    """A bridge and a browser that this test may stop."""
    url = site.page("<button onclick=\"report('paid')\">Pay</button>")
    with (
        Bridge(tmp_path, WHILE_STARTING) as bridge,
        bridge.agent() as agent,
        browser_type(tmp_path, unattended(bridge, site.grants), url) as browser,
    ):
        browser.wait_online(agent)
        site.evaluate("document.title", url)
        yield bridge, agent, browser


def test_each_server_and_then_the_browser_restarts(own, site):
    bridge, agent, browser = own
    (button,) = agent.ok("read_current_page")["context"]["structure"]["actions"]

    for end in (bridge.relay.stop, bridge.relay.kill, bridge.mcp.stop, bridge.mcp.kill):
        end()
        bridge.start()
        wait_until(lambda: agent.call("read_current_page")["ok"], "a reading")
        agent.ok("click_element", id=button["id"], browserInstanceId=browser.instance_id)
    assert site.reports("paid") == [True] * 4

    before = browser.instance_id
    browser.restart()
    browser.wait_online(agent)
    assert browser.instance_id == before
    wait_until(lambda: agent.call("read_current_page")["ok"], "a reading")


def test_the_browser_starts_before_the_servers(browser_type, site, tmp_path):
    bridge = Bridge(tmp_path, WHILE_STARTING)
    url = site.page("<title>Early</title>")
    with browser_type(tmp_path, unattended(bridge, site.grants), url) as browser:
        site.evaluate("document.title", url)
        with bridge, bridge.agent() as agent:
            browser.wait_online(agent)
            assert agent.ok("read_current_page")["context"]["title"] == "Early"
