"""How the time of a look grows with the page."""

import statistics
from functools import partial

from bench.rig import Rig, median_ms
from tests.support.big_pages import long_table

ELEMENTS_IN_A_ROW = 7
REPEATS = 5
# A new style sheet may restyle anything, so nothing of the last tree is kept.
RESTYLE = """document.head.append(document.createElement("style"));
  new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))"""
CHANGE_A_ROW = """document.querySelector("tbody td").append("0");
  new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))"""
CHANGES = {"unchanged": "0", "one row changed": CHANGE_A_ROW, "read anew": RESTYLE}


def look_times(rig: Rig) -> dict[str, float]:
    times = {}
    for elements in [5_000, 50_000]:
        tab = rig.tabs.open(rig.site.page(long_table(elements // ELEMENTS_IN_A_ROW)))
        for name, change in CHANGES.items():
            looks = []
            for _ in range(REPEATS):
                tab.evaluate(change)
                looks.append(median_ms(partial(tab.ok, "observe"), repeats=1))
            times[f"{elements:,} elements, {name}"] = statistics.median(looks)
        tab.act({"action": "close_tab"})
    return times
