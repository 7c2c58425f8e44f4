from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.consent.guard.shop import Shop
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.harness import EVERY_TOOL
from tests.support.site import Site
from tests.support.steps import step


@pytest.fixture(scope="module")
def module_shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    with Site() as site, Bridge(folder, EVERY_TOOL) as bridge:
        site.has_channel = False
        presets = unattended(bridge, site.grants | {site.origin: "guard"})
        presets.no_prompt = None
        with (
            bridge.agent() as agent,
            ThreadPoolExecutor() as pool,
            Chromium(folder, presets, debugging=True) as browser,
        ):
            browser.wait_online(agent)
            yield Shop(site, browser, agent, pool)


@pytest.fixture
def shop(module_shop):
    module_shop.site.reset()
    yield module_shop
    if module_shop.person.windows():
        module_shop.person.close()
    module_shop.act(step("close_tab")).result()


@pytest.fixture
def site(shop):
    return shop.site


@pytest.fixture
def person(shop):
    return shop.person
