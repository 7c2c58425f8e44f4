"""The tab strip shows where an agent works, and is left as it was."""

import pytest

from tests.support.devtools import background_page, kill_worker
from tests.support.polling import wait_until
from tests.support.steps import click, step

pytestmark = pytest.mark.slow

BUTTON = "<button onclick=\"this.textContent = 'Done'\">Go</button>"


def group_of(attended, url):
    """Its title and colour, or None."""
    return attended.in_extension(
        f"""chrome.tabs.query({{ url: {url!r} }}).then(async ([{{ groupId }}]) => {{
          const group = (await chrome.tabGroups.query({{}})).find(({{ id }}) => id === groupId);
          return group ? [group.title, group.color] : null;
        }})""",
    )


def wait_for_group(attended, url, look):
    wait_until(lambda: group_of(attended, url) == look, f"the group {look}", seconds=60)


def test_a_tab_is_marked_while_an_agent_works_there(attended):
    agent = attended.new_agent(attended.new_token("clerk"))
    persons, own = attended.open(f"<title>Mail</title>{BUTTON}"), attended.site.page(BUTTON)
    agent.ok("act", steps=[click("Go")], tabId=persons.tab_id)
    agent.ok("act", steps=[step("open_tab", url=own)])
    for url in (persons.url, own):
        wait_for_group(attended, url, ["► clerk · at work", "purple"])
    assert persons.evaluate("[document.title, document.hasFocus()]") == ["Mail", True]

    wait_for_group(attended, persons.url, None)
    wait_for_group(attended, own, ["clerk · BrowserBridge", "blue"])


def test_a_tab_that_is_pinned_grouped_or_closed_to_the_agent_is_left_alone(attended):
    agent = attended.new_agent(attended.new_token("guest"))
    pinned, grouped, plain = (attended.open(BUTTON) for _ in range(3))
    closed = attended.open(BUTTON, attended.site.read_only_origin)
    attended.in_extension(
        f"""(async () => {{
          const idOf = async (url) => (await chrome.tabs.query({{ url }}))[0].id;
          await chrome.tabs.update(await idOf({pinned.url!r}), {{ pinned: true }});
          const group = await chrome.tabs.group({{ tabIds: await idOf({grouped.url!r}) }});
          await chrome.tabGroups.update(group, {{ title: "Taxes", color: "green" }});
        }})()""",
    )
    assert agent.error("act", steps=[click("Go")], tabId=closed.tab_id)["code"] == (
        "permission_denied"
    )
    for page in (pinned, grouped, plain):
        agent.ok("act", steps=[click("Go")], tabId=page.tab_id)
    wait_for_group(attended, plain.url, ["► guest · at work", "purple"])
    looks = [group_of(attended, page.url) for page in (pinned, grouped, closed)]
    assert looks == [None, ["Taxes", "green"], None]


@pytest.mark.parametrize("end", ["stop", "dead worker"])
def test_no_mark_outlasts_the_work(attended, end):
    page = attended.open(BUTTON)
    attended.owner.ok("act", steps=[click("Go")], tabId=page.tab_id)
    wait_for_group(attended, page.url, ["► Your agent · at work", "purple"])
    if end == "stop":
        attended.person.stop()
        attended.person.resume()
        assert group_of(attended, page.url) is None
    else:
        # A worker that is dying cannot be asked, so one of the extension's pages is.
        with background_page(attended.browser, "popup.html") as popup:
            kill_worker(attended.browser)
            wake = "chrome.runtime.sendMessage({ command: 'overview' }).catch(() => {})"
            tabs = f"{wake}.then(() => chrome.tabs.query({{ url: {page.url!r} }}))"
            wait_until(lambda: popup.evaluate(tabs)[0]["groupId"] == -1, "no group", seconds=60)
