"""A site with a Blocked origin beside its others, and the ways in which a page can lead there."""

from urllib.parse import quote

from tests.support.browser import Browser
from tests.support.desktop import Hands
from tests.support.polling import wait_until
from tests.support.site import Reply, Site, Visit
from tests.support.tabs import Tab

PASS_THROUGH = "onfetch = event => event.respondWith(fetch(event.request))"

COVER = """void document.documentElement.append(Object.assign(document.createElement("div"), {
  id: "cover", style: "position: fixed; inset: 0; z-index: 99999",
  onclick() { window.wasClicked = true },
}))"""


def click_by_hand(browser: Browser, site: Site, url: str) -> None:
    """The person clicks on the page in front, after which it may go to any site."""

    def clicked() -> object:
        Hands(browser.display).click(lambda script: site.evaluate(script, url), "#cover")
        return site.evaluate("window.wasClicked", url)

    site.evaluate(COVER, url)
    wait_until(clicked, "the person's click")
    site.evaluate("cover.remove()", url)


def leave_by_hand(browser: Browser, site: Site, tab: Tab, url: str) -> None:
    """For a tab that still shows the address that it was opened with."""
    tab.act({"action": "focus_tab"})
    click_by_hand(browser, site, tab.url)
    site.leave(tab.url, f"location = {url!r}")


class SiteWithBank(Site):
    """`bank` is Blocked and `mail` has no grant. So it is for `*_with_worker`."""

    def __init__(self) -> None:
        super().__init__()
        self.bank, self.mail, self.bank_with_worker, self.mail_with_worker = (
            self.ungranted_origin.replace("//", f"//{name}.")
            for name in ("bank", "mail", "sw-bank", "sw-mail")
        )
        self.grants |= {self.bank: "deny", self.bank_with_worker: "deny"}

    def reset(self) -> None:
        super().reset()
        self.route("/go", _redirect)
        self.route("/landing", Reply("<!doctype html><title>Landing</title><h1>Landing</h1>"))
        self.route("/worker.js", Reply(PASS_THROUGH, headers={"Content-Type": "text/javascript"}))

    def redirect(self, to: str, status: int = 302, origin: str | None = None) -> str:
        return self.url(f"/go?status={status}&to={quote(to, safe='')}", origin)

    def got(self, origin: str) -> list[Visit]:
        """What that origin's server got, apart from the browser's look for a newer worker."""
        return [v for v in self.visits() if v.origin == origin and v.path != "/worker.js"]


def _redirect(visit: Visit) -> Reply:
    return Reply(status=int(visit.query["status"]), headers={"Location": visit.query["to"]})


def button(script: str) -> str:
    return f'<button onclick="{script}">Go</button>'


def form(action: str, attributes: str = "method=post") -> str:
    return f'<form action="{action}" {attributes}><input name=a value=1><button>Go</button></form>'


def link(href: str, attributes: str = "") -> str:
    return f'<a href="{href}" {attributes}>Go</a>'
