"""A click costs at most two requests to the page, and a field one."""

import pytest

from tests.support.bridge import WHILE_STARTING, Bridge
from tests.support.browser import Chromium, unattended
from tests.support.page_requests import GOALS, counting_requests, measure_costs
from tests.support.tabs import Tabs


@pytest.mark.slow
def test_clicks_and_fields_stay_within_their_requests(site, tmp_path):
    with Bridge(tmp_path, WHILE_STARTING) as bridge, bridge.agent() as agent:
        presets = unattended(bridge, site.grants)
        with Chromium(tmp_path, presets, site.start_url, debugging=True) as browser:
            browser.wait_online(agent)
            tabs = Tabs(agent, site, browser)
            with counting_requests(browser) as counter:
                for background in (False, True):
                    costs = measure_costs(counter, tabs, site, background=background)
                    for work, cost in costs.items():
                        assert 0 < cost.requests <= GOALS[work], "\n".join([work, *cost.log])
