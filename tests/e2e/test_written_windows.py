"""A blank window that a page opens and fills comes under that page's grant."""

import pytest

from tests.support.agent import Agent
from tests.support.pdf import lines, pdf_of
from tests.support.polling import wait_until
from tests.support.site import Reply, Site
from tests.support.steps import BLOCKED_POPUP
from tests.support.tabs import Tabs

pytestmark = pytest.mark.own_browser

RECEIPT = """<title>Receipt</title><h1>Receipt 77</h1>
  <button onclick="opener.report('done', true)">Done</button>
  <button onclick="opener.report('voided', confirm('Void it?'))">Void</button>"""
WAYS = {
    "written": "w.document.write(receipt); w.document.close()",
    "never closed": "w.document.write(receipt)",
    "built": "w.document.body.innerHTML = receipt",
}


def opener(way: str, features: str = "") -> str:
    return f"""<button id=show>Show receipt</button><script>
      const receipt = `{RECEIPT}`;
      show.onclick = () => {{ const w = open('', '', '{features}'); {WAYS[way]} }};
    </script>"""


@pytest.mark.parametrize(
    ("way", "features"),
    [
        ("written", "width=500,height=400"),
        pytest.param("never closed", "", marks=pytest.mark.slow),
        pytest.param("built", "", marks=pytest.mark.slow),
    ],
)
def test_it_is_read_and_acted_in(
    tabs: Tabs, site: Site, agent: Agent, trusted: bool, way: str, features: str
) -> None:
    tab = tabs.open(site.page(opener(way, features)))
    effects = tab.act({"action": "click", "text": "Show receipt"}).get("effects", {})
    if not trusted:
        assert effects["dialogs"][0].items() >= BLOCKED_POPUP.items()
        return
    window = effects["openedTabs"][0]["tabId"]
    assert "# Receipt 77" in agent.ok("observe", tabId=window, mode="text")["view"]
    assert window in [listed["tabId"] for listed in agent.ok("list_tabs")["tabs"]]
    agent.ok("act", tabId=window, steps=[{"action": "click", "text": "Done"}])
    assert site.wait_for("done")
    agent.ok("act", tabId=window, steps=[{"action": "click", "text": "Void", "dialog": "accept"}])
    assert site.wait_for("voided") is True
    agent.ok("act", tabId=window, steps=[{"action": "close_tab"}])


@pytest.mark.slow
@pytest.mark.parametrize("grant", ["act", "read", "none"])
def test_one_that_the_person_opened_has_its_writers_grant(hands, tabs, site, agent, grant):
    """The writer is a frame of another site, in a page where the agent may act."""
    origins = {
        "act": site.other_origin,
        "read": site.read_only_origin,
        "none": site.ungranted_origin,
    }
    filling = "<style>#show { position: fixed; inset: 0; width: 100%; height: 100% }</style>"
    writer = site.page(opener("written") + filling).replace(site.origin, origins[grant])
    tab = tabs.open(site.page(f"<iframe src={writer}></iframe>"))
    x, y = tab.evaluate("[screenX + 100, screenY + outerHeight - innerHeight + 80]")
    hands.click_at(x, y)
    wait_until(lambda: "Receipt" in hands.window_title(), "the window")
    if grant == "none":
        listed = agent.ok("list_tabs")
        assert listed["hidden"] == 1 and "Receipt" not in str(listed)
        hands.press("ctrl+w")
        return
    (window,) = [each for each in agent.ok("list_tabs")["tabs"] if each["title"] == "Receipt"]
    assert window["url"].startswith(origins[grant])
    assert "Receipt 77" in agent.ok("observe", tabId=window["tabId"])["view"]
    clicked = agent.call("act", tabId=window["tabId"], steps=[{"action": "click", "text": "Done"}])
    if grant == "act":
        assert site.wait_for("done")
    else:
        assert clicked["error"]["code"] == "permission_denied"
    hands.press("ctrl+w")


@pytest.mark.slow
def test_a_pdf_that_the_person_opened_from_a_page(hands, tabs, site, agent):
    headers = {"Content-Type": "application/pdf"}
    site.route("/invoice.pdf", Reply(pdf_of(lines("Invoice 2042")), headers=headers))
    tab = tabs.open(
        site.page("""<button onclick="fetch('/invoice.pdf').then((answer) => answer.blob())
            .then((blob) => window.open(window.URL.createObjectURL(blob)))">View</button>""")
    )
    hands.click(tab.evaluate, "button")
    (viewer,) = wait_until(
        lambda: [at for at in agent.ok("list_tabs")["tabs"] if at["url"].startswith("blob:")],
        "the viewer",
    )
    assert agent.ok("observe", tabId=viewer["tabId"])["view"] == "Invoice 2042"
