"""What the level `guard` adds to a click that writes nothing.

One Chromium has the site at `act` and another at `guard`, and the calls to them take turns.
Run it from the repository's root: .venv/bin/python -m bench.guard
"""

import argparse
import statistics
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from bench.calls_load import HIGH_RATE_LIMIT
from bench.goals import exit_with_verdict
from bench.rig import OFFLINE, machine
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.site import Reply, Site
from tests.support.steps import click, step
from tests.support.tabs import Tab, Tabs

GOAL = 1.10
# Lets the browser whose turn is over finish its work.
PAUSE_SECONDS = 0.05
PAGE = """<title>Till</title><h1>Till</h1><p>Count <b id=count>0</b></p>
  <button onclick="count.innerText++">Add</button>
  <button onclick="fetch('/stock').then(() => count.innerText++)">Look up</button>
  <button onclick="fetch('/graphql', {method: 'POST', body: JSON.stringify({query: '{ stock }'}),
    headers: {'content-type': 'application/json'}}).then(() => count.innerText++)">Query</button>
  <a href="?next" onclick="search = Math.random()">Next</a>"""
SHARED_WORKER = "kept = new SharedWorker('/w.js')"


@dataclass(frozen=True)
class Case:
    name: str
    target: str
    is_first_in_page: bool = False
    script: str = ""


CASES = [
    Case("changes the page", "Add"),
    Case("is the first in its page", "Add", is_first_in_page=True),
    Case("fetches by GET", "Look up"),
    Case("sends a GraphQL query", "Query"),
    Case("follows a link", "Next"),
    Case("changes a page with a shared worker", "Add", script=SHARED_WORKER),
    Case("is the first in such a page", "Add", True, SHARED_WORKER),
]


def compare(case: Case, tabs: list[Tab], repeats: int) -> list[float]:
    """The median of each browser, in ms."""
    warm_up = repeats // 10
    times: list[list[float]] = [[], []]
    for turn in range(warm_up + repeats):
        for side in (0, 1) if turn % 2 else (1, 0):
            if case.is_first_in_page:
                tabs[side].act(step("reload"))
            time.sleep(PAUSE_SECONDS)
            started = time.perf_counter()
            data = tabs[side].act(click(case.target))
            times[side].append((time.perf_counter() - started) * 1000)
            assert data.get("delta"), f"The click changed nothing: {data}"
    return [statistics.median(each[warm_up:]) for each in times]


def assert_holds(site: Site, tab: Tab) -> None:
    """A guard that held nothing would be fast too."""
    tab.act(step("navigate", url=site.page("<form method=post action=/pay><button>Pay</button>")))
    assert "request" in tab.error("act", steps=[click("Pay")])
    assert not site.posts("/pay")


def main(folder: Path, repeats: int) -> None:
    print(machine())
    with (
        Site() as site,
        Bridge(folder, HIGH_RATE_LIMIT) as bridge,
        bridge.agent() as agent,
        ExitStack() as stack,
    ):
        site.has_channel = False
        site.route("/stock", Reply("7"))
        site.route("/w.js", Reply("", headers={"Content-Type": "text/javascript"}))
        tabs = []
        for level in ("act", "guard"):
            presets = unattended(bridge, {site.origin: level}, label=level)
            browser = Chromium(folder / level, presets, site.start_url, flags=[OFFLINE])
            stack.enter_context(browser).wait_online(agent)
            tabs.append(Tabs(agent, site, browser).open(site.page(PAGE), background=True))

        print("a click that | act, ms | guard, ms | ratio")
        goals = {}
        for case in CASES:
            url = site.page(f"{PAGE}<script>{case.script}</script>")
            for tab in tabs:
                tab.act(step("navigate", url=url))
            plain, guarded = compare(case, tabs, repeats)
            ratio = guarded / plain
            print(f"{case.name} | {plain:.1f} | {guarded:.1f} | {ratio:.3f}", flush=True)
            goals[f"at most 10% added to a click that {case.name}"] = ratio <= GOAL
        assert_holds(site, tabs[1])
    exit_with_verdict(goals)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=120)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().repeats)
