"""How many requests to the page a click and a field cost. Run `python -m bench.requests`."""

import tempfile
from pathlib import Path

from bench.goals import exit_with_verdict
from tests.support.bridge import Bridge
from tests.support.browser import Chromium, unattended
from tests.support.page_requests import GOALS, counting_requests, measure_costs
from tests.support.site import Site
from tests.support.tabs import Tabs


def main() -> None:
    goals = {}
    with tempfile.TemporaryDirectory() as folder, Site() as site, Bridge(Path(folder)) as bridge:
        presets = unattended(bridge, site.grants)
        browser = Chromium(Path(folder, "browser"), presets, site.start_url, debugging=True)
        with browser, bridge.agent() as agent:
            browser.wait_online(agent)
            tabs = Tabs(agent, site, browser)
            with counting_requests(browser) as counter:
                print("| Tab | Work | Requests | Goal | Debugger commands |\n|---|---|---|---|---|")
                details = []
                for place in ("foreground", "background"):
                    costs = measure_costs(counter, tabs, site, background=place == "background")
                    for work, cost in costs.items():
                        goal = GOALS[work]
                        print(
                            f"| {place} | {work} | {cost.requests:g} | {goal} | {cost.commands:g} |"
                        )
                        goals[f"{work}, {place}"] = cost.requests <= goal
                        if cost.requests > goal:
                            details += ["", f"{work}, {place}:", *cost.log]
                print(*details, sep="\n")
    exit_with_verdict(goals)


if __name__ == "__main__":
    main()
