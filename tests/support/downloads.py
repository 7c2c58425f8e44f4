"""The downloads that an agent is told of."""

from tests.support.agent import Json
from tests.support.files import attachment
from tests.support.polling import wait_until
from tests.support.site import Site
from tests.support.tabs import Tab, Tabs


def downloads_of(tab: Tab, step: Json) -> list[Json]:
    """Under load, a download may come with a later result."""
    found: list[Json] = tab.act(step).get("effects", {}).get("downloads", [])
    return found or wait_until(lambda: later_downloads(tab), "a download to be reported")


def later_downloads(tab: Tab) -> list[Json]:
    return list(tab.ok("observe").get("effects", {}).get("downloads", []))


def downloaded(
    tabs: Tabs, site: Site, content: bytes, name: str, mime_type: str = "application/octet-stream"
) -> tuple[Tab, str]:
    """Gives the tab that downloaded the content, and the file's id."""
    url = site.route(f"/{name}", attachment(content, name, mime_type))
    tab = tabs.open(site.page("<h1>Home</h1>"))
    (download,) = downloads_of(tab, {"action": "navigate", "url": url})
    return tab, download["id"]
