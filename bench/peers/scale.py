"""How the time of a look grows with the page."""

from functools import partial

from bench.rig import Rig, median_ms
from tests.support.big_pages import long_table

ELEMENTS_IN_A_ROW = 7


def look_times(rig: Rig) -> dict[str, float]:
    times = {}
    for elements in [5_000, 50_000]:
        url = rig.site.page(long_table(elements // ELEMENTS_IN_A_ROW))
        rig.agent.ok("act", steps=[{"action": "navigate", "url": url}])
        look = partial(rig.agent.ok, "observe")
        times[f"{elements:,} elements"] = median_ms(look, repeats=3)
    return times
