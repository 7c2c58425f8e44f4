"""Downloads: the right bytes or a typed error, and only what the agent caused."""

import random
import subprocess
from collections.abc import Callable

import pytest

from tests.support.bridge import Bridge
from tests.support.browser import Browser
from tests.support.downloads import downloads_of, later_downloads
from tests.support.files import attachment, get_file
from tests.support.polling import wait_until
from tests.support.site import Reply, Site, Visit
from tests.support.steps import BLOCKED_POPUP
from tests.support.tabs import Tab, Tabs

CSV = b"name,pay\n" + b"Ada,100\n" * 300
GET_IT = {"action": "click", "text": "Get it"}
SAVE = """<script>
const csv = "name,pay\\n" + "Ada,100\\n".repeat(300);
const save = (href) =>
  Object.assign(document.createElement("a"), {href, download: "pay.csv"}).click();
function saveBlob() {
  const href = URL.createObjectURL(new Blob([csv], {type: "text/csv"}));
  save(href);
  URL.revokeObjectURL(href);
}
const saveData = () => save("data:text/csv," + encodeURIComponent(csv));
</script>"""
WAYS = {
    "attachment": "<a href=/pay>Get it</a>",
    "download attribute": "<a href=/plain download=pay.csv>Get it</a>",
    "redirect": "<a href=/moved>Get it</a>",
    "new tab": "<a href=/moved target=_blank>Get it</a>",
    "revoked blob": f'{SAVE}<button onclick="saveBlob()">Get it</button>',
    "data URL": f'{SAVE}<button onclick="saveData()">Get it</button>',
    "cookie": """<script>document.cookie = "session=1; SameSite=Strict"</script>
        <a href=/private>Get it</a>""",
    "form that redirects": "<form method=post action=/moved><button>Get it</button></form>",
    "hidden frame": "<iframe name=sink hidden></iframe><a href=/pay target=sink>Get it</a>",
    "slow": "<a href=/slow>Get it</a>",
}


@pytest.fixture(autouse=True)
def routes(site: Site) -> None:
    file = attachment(CSV, "pay.csv")
    site.route("/pay", file)
    site.route("/plain", Reply(CSV, headers={"Content-Type": "text/csv"}))
    site.route("/moved", Reply(status=303, headers={"Location": "/pay"}))
    site.route("/slow", attachment(CSV, "pay.csv", delay=2.5))
    site.route(
        "/private",
        lambda visit: file if "session=1" in visit.headers.get("cookie", "") else Reply(status=403),
    )


@pytest.mark.parametrize("way", WAYS)
def test_ways_to_download(tabs: Tabs, site: Site, bridge: Bridge, way: str) -> None:
    (download,) = downloads_of(tabs.open(site.page(WAYS[way]), background=True), GET_IT)
    assert download["name"].startswith("pay")
    assert (download["size"], download["state"]) == (len(CSV), "complete")
    assert get_file(bridge, download["id"]).content == CSV
    assert len(site.posts()) == (way == "form that redirects")


@pytest.mark.parametrize("action", ["navigate", "open_tab"])
def test_going_to_a_file(tabs: Tabs, site: Site, bridge: Bridge, action: str) -> None:
    content = random.Random(1).randbytes(2_000_000)
    url = site.route("/big", attachment(content, "big.bin", "application/octet-stream"))
    result = tabs.open(site.page("<h1>Home</h1>")).act({"action": action, "url": url})
    (download,) = result["effects"]["downloads"]
    assert get_file(bridge, download["id"]).content == content


@pytest.mark.parametrize("target", ["_self", "_blank"])
def test_a_form_is_never_sent_twice(
    tabs: Tabs, site: Site, bridge: Bridge, target: str, trusted: bool
) -> None:
    form = f"<form method=post action=/pay target={target}><button>Get it</button></form>"
    tab = tabs.open(site.page(form))
    if target == "_blank" and not trusted:
        assert tab.act(GET_IT)["effects"] == {"dialogs": [BLOCKED_POPUP]}
        assert site.visits("/pay") == []
        return
    (download,) = downloads_of(tab, GET_IT)
    assert get_file(bridge, download["id"]).json()["error"]["code"] == "unsupported_action"
    assert [visit.method for visit in site.visits("/pay")] == ["POST"]


def test_a_spent_link_gives_no_other_bytes(tabs: Tabs, site: Site, bridge: Bridge) -> None:
    def once(_: Visit) -> Reply:
        is_first = len(site.visits("/once")) == 1
        return attachment(CSV, "pay.csv") if is_first else Reply("Expired".ljust(len(CSV)))

    site.route("/once", once)
    (download,) = downloads_of(tabs.open(site.page("<a href=/once>Get it</a>")), GET_IT)
    assert get_file(bridge, download["id"]).json()["error"]["code"] == "unsupported_action"


def test_one_address_gives_each_download_its_own_bytes(
    tabs: Tabs, site: Site, bridge: Bridge
) -> None:
    tab = tabs.open(site.page("<a href=/today>Get it</a>"))
    for content in (b"Monday", b"Friday"):
        site.route("/today", attachment(content, "today.csv"))
        (download,) = downloads_of(tab, GET_IT)
        assert get_file(bridge, download["id"]).content == content


def test_of_an_ungranted_origin_only_that_is_told(
    open_tab: Callable[[str], Tab], site: Site
) -> None:
    site.route("/away", Reply(status=302, headers={"Location": f"{site.ungranted_origin}/pay"}))
    result = open_tab(site.page("<a href=/away>Get it</a>")).call("act", steps=[GET_IT])
    assert result["error"]["origin"] == site.ungranted_origin
    assert "downloads" not in result["data"].get("effects", {})
    assert site.visits("/pay") == []


def test_the_persons_download_is_not_the_agents(tabs: Tabs, site: Site, browser: Browser) -> None:
    site.route("/payslip", attachment(b"private", "payslip.csv"))
    tab = tabs.open(
        site.page("""<button onclick="this.append('!')">Get it</button>
        <a href=/payslip style="position:fixed;inset:100px 0 0">Payslip</a>""")
    )
    tab.act(GET_IT)
    click = ["xdotool", "mousemove", "600", "600", "click", "1"]
    subprocess.run(click, env={"DISPLAY": browser.display}, check=True, timeout=20)
    wait_until((browser.downloads / "payslip.csv").exists, "the person's file to be saved")
    assert later_downloads(tab) == []


def test_an_unknown_id(tabs: Tabs, site: Site) -> None:
    tab = tabs.open(site.page("<h1>Home</h1>"))
    assert tab.error("observe", file="d0123456789")["code"] == "file_not_found"
