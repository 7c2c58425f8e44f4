"""Two real browsers on one bridge."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import unattended

pytestmark = pytest.mark.slow

CLICK = [{"action": "click", "text": "Pay"}]


def test_a_call_reaches_the_browser_it_names_and_no_other(browser_type, site, tmp_path):
    with ExitStack() as stack:
        bridge = stack.enter_context(Bridge(tmp_path, WHILE_STARTING))
        agent = stack.enter_context(bridge.agent())
        browsers = {}
        for name in ("work", "home"):
            url = site.page(f"<title>{name}</title><button onclick=report('paid','{name}')>Pay")
            presets = unattended(bridge, site.grants, label=name)
            browsers[name] = stack.enter_context(browser_type(tmp_path / name, presets, url))
            browsers[name].wait_online(agent)
            site.evaluate("document.title", url)
        ids = {name: browser.instance_id for name, browser in browsers.items()}

        refusal = agent.error("act", steps=CLICK)
        assert refusal["code"] == "ambiguous_browser_target"
        assert all(instance in str(refusal) for instance in ids.values())
        assert site.reports("paid") == []

        def title_in(name):
            with bridge.agent() as other_agent:
                pages = [
                    other_agent.ok("read_current_page", browserInstanceId=ids[name])
                    for _ in range(10)
                ]
            return {page["context"]["title"] for page in pages}

        # Two new clients number their requests alike.
        with ThreadPoolExecutor() as pool:
            assert list(pool.map(title_in, ids)) == [{"work"}, {"home"}]

        agent.ok("act", steps=CLICK, browserInstanceId=ids["home"])
        assert site.reports("paid") == ["home"]

        browsers["home"].process.stop()
        browsers["work"].process.wait_until(lambda: len(agent.browsers()) == 1, "home had left")
        for target in ({"browserInstanceId": ids["home"]}, {}):
            assert agent.error("act", steps=CLICK, **target)["code"] == "browser_unavailable"
        assert site.reports("paid") == ["home"]
