"""A blank window that a page opens and fills comes under that page's grant."""

import pytest

from tests.support.agent import Agent
from tests.support.site import Site
from tests.support.steps import BLOCKED_POPUP
from tests.support.tabs import Tabs

RECEIPT = """<h1>Receipt 77</h1><button onclick="opener.report('done', true)">Done</button>"""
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
    effects = tab.act({"action": "click", "text": "Show receipt"})["effects"]
    if not trusted:
        assert effects["dialogs"][0].items() >= BLOCKED_POPUP.items()
        return
    window = effects["openedTabs"][0]["tabId"]
    assert "# Receipt 77" in agent.ok("observe", tabId=window, mode="text")["view"]
    assert window in [listed["tabId"] for listed in agent.ok("list_tabs")["tabs"]]
    agent.ok("act", tabId=window, steps=[{"action": "click", "text": "Done"}])
    assert site.wait_for("done")
    agent.ok("act", tabId=window, steps=[{"action": "close_tab"}])
