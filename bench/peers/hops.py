"""Where the milliseconds of one click go, by a tap on the relay's wire and the page's own clock."""

import statistics
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

from bench.peers.pages import COUNTER
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.site import Site
from tests.support.tabs import Tabs
from tests.support.wiretap import Frame, Wiretap

CLICKS = 30
HOPS = [
    "Client, MCP server and relay, inwards",
    "Extension: grant, target, aim, guards, pointer move",
    "Extension: press",
    "Extension: release, up to the page's `click`",
    "Extension: receipt, settling, delta",
    "Relay, MCP server and client, outwards",
]
STOPWATCH = """<script>
times = {};
for (const type of ["pointermove", "pointerdown", "click"])
  addEventListener(type, () => times[type] ??= performance.timeOrigin + performance.now(), true);
</script>"""


def click_hops(site: Site, folder: Path) -> dict[str, float]:
    """Medians. The tap adds a hop of its own to the first and the last."""
    passed: dict[str, float] = {}

    def stamp(direction: str, frame: Frame) -> Frame:
        if "id" in frame:
            passed[direction] = now()
        return frame

    with Bridge(folder) as bridge, Wiretap(bridge.relay_url) as tap, bridge.agent() as agent:
        tap.to_extension, tap.to_relay = partial(stamp, "in"), partial(stamp, "out")
        presets = unattended(bridge, site.grants).model_copy(update={"url": tap.url})
        with Chromium(folder / "browser", presets, site.start_url) as browser:
            browser.wait_online(agent)
            tab = Tabs(agent, site, browser).open(site.page(COUNTER + STOPWATCH))
            rounds = []
            for _ in range(CLICKS):
                tab.evaluate("times = {}")
                began = now()
                tab.act({"action": "click", "text": "Add"})
                ended, page = now(), tab.evaluate("times")
                events = [page["pointermove"], page["pointerdown"], page["click"]]
                marks = [began, passed["in"], *events, passed["out"], ended]
                rounds.append([after - before for before, after in pairwise(marks)])
    return dict(zip(HOPS, map(statistics.median, zip(*rounds, strict=True)), strict=True))


def now() -> float:
    return time.time() * 1000
