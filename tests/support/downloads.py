"""The downloads that an agent is told of."""

from tests.support.agent import Json
from tests.support.polling import wait_until
from tests.support.tabs import Tab


def downloads_of(tab: Tab, step: Json) -> list[Json]:
    """Under load, a download may come with a later result."""
    found: list[Json] = tab.act(step).get("effects", {}).get("downloads", [])
    return found or wait_until(lambda: later_downloads(tab), "a download to be reported")


def later_downloads(tab: Tab) -> list[Json]:
    return list(tab.ok("observe").get("effects", {}).get("downloads", []))
