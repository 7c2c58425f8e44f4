"""Where the time of a click in one row of 5,000 goes. Run `python -m bench.peers.row_hops`."""

import statistics
import tempfile
from functools import partial
from itertools import pairwise
from pathlib import Path

from bench.peers.hops import now
from tests.support.big_pages import long_table
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.site import Site
from tests.support.tabs import Tabs
from tests.support.wiretap import Frame, Wiretap

ROWS = [4000, 2500, 1200, 3300, 4700]
HOPS = [
    "Client, MCP server and relay, inwards",
    "Extension: find the row, check it, scroll to it. Browser: paint it",
    "Extension: press and release, up to the page's `click`",
    "Browser: lay out the table again",
    "Browser: paint it",
    "Extension: settle, read what changed, mask, messages, delta",
    "Relay, MCP server and client, outwards",
]
# It comes after the table's own listener, and asks for the layout that the next frame needs anyway.
STOPWATCH = """<script>
times = {};
const mark = (name) => (times[name] ??= performance.timeOrigin + performance.now());
addEventListener("pointermove", () => mark("moved"), true);
addEventListener("click", () => {
  mark("clicked");
  document.body.offsetHeight;
  mark("laid out");
  requestAnimationFrame(() => scheduler.postTask(() => mark("painted"), { priority: "user-blocking" }));
});
</script>"""


def row_hops(site: Site, folder: Path) -> dict[str, float]:
    """Medians, each click on a page that was just loaded."""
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
            tab = Tabs(agent, site, browser).open(site.page("<title>Work</title>"))
            rounds = []
            for row in ROWS:
                tab.act({"action": "navigate", "url": site.page(long_table(5000) + STOPWATCH)})
                tab.evaluate("times = {}")
                began = now()
                tab.act({"action": "click", "text": "Approve", "within": f"INV-{row:05}"})
                ended, page = now(), tab.evaluate("times")
                events = [page[name] for name in ["moved", "clicked", "laid out", "painted"]]
                marks = [began, passed["in"], *events, passed["out"], ended]
                rounds.append([*(b - a for a, b in pairwise(marks)), ended - began])
    medians = map(statistics.median, zip(*rounds, strict=True))
    return dict(zip([*HOPS, "The whole call"], medians, strict=True))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Site() as site:
        hops = row_hops(site, Path(folder))
    print("| Stage | ms |\n|---|--:|")
    for hop, milliseconds in hops.items():
        print(f"| {hop} | {milliseconds:.0f} |")


if __name__ == "__main__":
    main()
