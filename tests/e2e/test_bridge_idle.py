import time

import pytest

from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import unattended
from tests.support.closed_sites import click_by_hand
from tests.support.wiretap import Wiretap

pytestmark = pytest.mark.slow

BROWSING_SECONDS = 62
PAGE = "<title>Mail</title><input id=search><p id=letter>Private words</p>"
BROWSE = """
    search.focus();
    document.execCommand("insertText", false, "typed");
    getSelection().selectAllChildren(letter);
    history.pushState(null, "", "#letter");
    document.title = "Read";
"""


def test_a_minute_of_browsing_sends_only_keepalives(browser_type, site, tmp_path):
    origins = [site.origin, site.other_origin, site.read_only_origin, site.ungranted_origin]
    with (
        Bridge(tmp_path, WHILE_STARTING) as bridge,
        bridge.agent() as agent,
        Wiretap(bridge.relay_url) as tap,
    ):
        presets = unattended(bridge, site.grants)
        presets.url = tap.url
        url = site.page(PAGE)
        with browser_type(tmp_path, presets, url) as browser:
            browser.wait_online(agent)
            site.evaluate("document.title", url)
            # So that whatever a request leaves behind in the browser is watched as well.
            agent.ok("act", steps=[{"action": "click", "role": "textbox"}])
            click_by_hand(browser, site, url)
            tap.frames.clear()

            end = time.monotonic() + BROWSING_SECONDS
            while time.monotonic() < end:
                site.evaluate(BROWSE, url)
                time.sleep(2)
                origins.append(origins.pop(0))
                previous, url = url, site.page(PAGE, origins[0])
                site.leave(previous, f"location.href = '{url}'")

            assert len(tap.frames) >= 2
            keepalive = {"type": "message", "payload": {"type": "extension_keepalive"}}
            assert [frame for frame in tap.frames if frame != keepalive] == []
            assert tap.connections == 1
            assert len(agent.browsers()) == 1
