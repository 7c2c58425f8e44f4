"""The person decides about their pages, and finds an agent's tabs in one group."""

import pytest

from tests.support.devtools import browser_tab_ids, move_clock
from tests.support.polling import wait_until
from tests.support.steps import click, step

pytestmark = pytest.mark.slow

GUARDED = """<textarea id=field></textarea><canvas id=drawing></canvas>
  <script>onbeforeunload = (event) => event.preventDefault()</script>"""


@pytest.fixture
def site(attended):
    attended.site.reset()
    return attended.site


def start(attended, agent, page, *steps):
    """Gives the future result, once the person has gone to its question."""
    result = attended.pool.submit(agent.call, "act", steps=list(steps), tabId=page.tab_id)
    attended.person.go_to_prompt()
    return result


def groups(attended, name):
    """The tabs of each group that is named for the agent."""
    named = attended.in_extension(f"chrome.tabGroups.query({{title: '*{name} *'}})")
    tabs = attended.in_extension("chrome.tabs.query({})")
    numbers = {tab_id: number for number, tab_id in browser_tab_ids(attended.browser).items()}
    return [
        sorted(numbers[tab["id"]] for tab in tabs if tab["groupId"] == group["id"])
        for group in named
    ]


@pytest.mark.parametrize("work", ["#field", "#drawing"])
def test_accepting_the_dialog_does_not_speak_for_the_person(attended, site, work):
    agent, page = attended.new_agent(), attended.open(f"<title>My mail</title>{GUARDED}")
    page.type(work, "Dear all") if work == "#field" else page.click(work)
    page.rest()
    closing = start(attended, agent, page, step("close_tab", dialog="accept"))
    assert "My mail" in attended.person.text()
    attended.person.deny()
    assert closing.result()["error"]["code"] == "approval_denied"
    assert page.is_open

    closing = start(attended, agent, page, step("close_tab"))
    attended.person.allow()
    assert closing.result()["ok"]
    wait_until(lambda: not page.is_open, "the tab to close")


def test_a_form_that_was_held_is_sent_once_and_as_it_was(attended, site):
    agent = attended.new_agent()
    page = attended.open("""<textarea id=field></textarea>
      <form method=post action=/other><button name=do value=archive>Archive</button></form>""")
    page.type("#field", "Dear all")
    page.rest()
    sending = start(attended, agent, page, click("Archive"))
    assert "unsent input" in attended.person.text()
    assert site.visits("/other") == []
    attended.person.allow()
    assert sending.result()["data"]["effects"] == {"messages": ["Received"], "navigated": True}
    assert [(sent.method, sent.form) for sent in site.visits("/other")] == [
        ("POST", {"do": ["archive"]})
    ]


def test_an_apps_change_of_page_waits_and_then_goes_on(attended, site):
    page = attended.open("""<main id=view><textarea id=field></textarea></main>
      <button onclick="history.pushState(0, '', '/inbox'); onpopstate()">Inbox</button>
      <script>onpopstate = () => view.innerText = location.pathname</script>""")
    page.type("#field", "Dear all")
    page.rest()
    going = start(attended, attended.new_agent(), page, click("Inbox"))
    assert page.evaluate("field.value") == "Dear all"
    attended.person.allow()
    assert going.result()["ok"]
    assert page.evaluate("view.innerText") == "/inbox"


def test_a_tab_of_the_persons_is_left_once_they_agree(attended, site):
    page, url = attended.open("<h1>News</h1>", site.read_only_origin), site.page("<h1>Next</h1>")
    going = start(attended, attended.new_agent(), page, step("navigate", url=url))
    assert "tab of your own" in attended.person.text()
    assert page.is_open
    attended.person.allow()
    assert going.result()["data"]["url"] == url


def test_an_agents_tabs_share_one_group_which_ends_with_them(attended, site):
    token = attended.new_token("laptop")
    agent, later = attended.new_agent(token), attended.new_agent(token, "legacy")
    url = site.page(f"<a href={site.page('<h1>Report</h1>')} target=_blank>Report</a>")
    done = agent.ok("act", steps=[step("navigate", url=url), click("Report")])
    own = [done["tabId"], done["effects"]["openedTabs"][0]["tabId"]]
    own.append(later.ok("act", steps=[step("navigate", url=url)])["tabId"])
    attended.new_agent().ok("act", steps=[step("navigate", url=url)])
    assert groups(attended, "laptop") == [sorted(own)]

    # The person takes one for themselves.
    attended.in_extension(f"chrome.tabs.ungroup({browser_tab_ids(attended.browser)[own.pop()]})")
    own.append(later.ok("act", steps=[step("navigate", url=url)])["tabId"])
    assert groups(attended, "laptop") == [sorted(own)]
    for tab in own:
        agent.ok("act", steps=[step("close_tab")], tabId=tab)
    assert groups(attended, "laptop") == []


def test_the_remedy_for_an_unloaded_tab_goes_to_that_tab(attended, site):
    agent, url = attended.new_agent(), site.page("<script>report('loaded')</script>")
    unloaded = attended.go_to(url, new_tab=True).tab_id
    working = attended.open("<label>Name <input id=field></label>")
    agent.ok("act", steps=[step("fill", label="Name", value="Ada")])
    attended.in_extension(f"chrome.tabs.discard({browser_tab_ids(attended.browser)[unloaded]})")
    error = agent.error("observe", tabId=unloaded)
    assert error["tabId"] == unloaded and f'"tabId":{unloaded}' in error["message"]
    assert agent.ok("act", steps=[step("reload")])["tabId"] == unloaded
    site.wait_for("loaded", 2)
    assert working.evaluate("field.value") == "Ada"


def test_an_idle_agent_leaves_no_group_for_the_browser_to_save(attended, site):
    agent = attended.new_agent(attended.new_token("idler"))
    opening = [step("open_tab", url=site.page("<h1>Shop</h1>"))]
    own = [agent.ok("act", steps=opening)["tabId"] for _ in range(2)]
    move_clock(attended.browser, 200)
    attended.in_extension("chrome.alarms.create('idle tab groups', {when: 1})")
    wait_until(lambda: groups(attended, "idler") == [], "the group to be dissolved")
    agent.ok("observe", tabId=own[0])
    assert groups(attended, "idler") == [sorted(own)]
