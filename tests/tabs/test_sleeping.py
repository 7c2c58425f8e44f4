"""Tabs that the browser has frozen or discarded, and those that crashed or wait behind a dialog."""

import json
import re

import pytest

from tests.support.desktop import another_application
from tests.support.devtools import browser_tab_ids
from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.steps import PAY, click, step
from tests.support.tab_states import crash, freeze

pytestmark = pytest.mark.slow

SIZED = f"{PAY}<script>report('width', innerWidth)</script>"


@pytest.fixture
def site(attended):
    attended.site.reset()
    return attended.site


def follow_advice(agent, text):
    return agent.ok("act", **json.loads(re.search(r"act (\{.*\})", text)[1]))


def listed(agent, url):
    return next(tab for tab in agent.ok("list_tabs")["tabs"] if tab["url"] == url)


def test_a_frozen_tab_is_woken_with_its_draft(attended, site):
    agent, page = attended.new_agent(), attended.open(f"<textarea id=field></textarea>{PAY}")
    page.type("#field", "Dear all")
    page.rest()
    attended.open("<h1>Another</h1>")
    freeze(attended.browser, page.url)
    wait_until(lambda: listed(agent, page.url).get("sleeping"), "the tab to freeze")
    assert "Dear all" in agent.ok("observe", tabId=page.tab_id)["view"]
    assert "sleeping" not in listed(agent, page.url)
    agent.ok("act", steps=[click("Pay")])
    assert site.reports("paid") == [True]


def test_a_discarded_tab_comes_back_at_full_size(attended, site, tmp_path):
    theirs = attended.open("<script>onblur = () => report('left')</script>")
    agent, url = attended.new_agent(), site.page(SIZED)
    tab_id = agent.ok("act", steps=[step("open_tab", url=url)])["tabId"]
    attended.in_extension(f"chrome.tabs.discard({browser_tab_ids(attended.browser)[tab_id]})")
    assert listed(agent, url)["sleeping"]
    error = agent.error("observe", tabId=tab_id)
    assert (
        "discarded" in error["message"] and error["tabId"] == listed(agent, url)["tabId"] == tab_id
    )
    follow_advice(agent, error["message"])
    assert site.wait_for("width", 2) == site.wait_for("width") > 0
    assert agent.ok("act", steps=[click("Pay")], tabId=tab_id)["synthetic"]
    assert agent.error("screenshot")["code"] == "unsupported_action"
    assert site.reports("paid") == [False] and site.reports("left") == []

    with another_application(attended.browser.display, tmp_path) as application:
        application.take_focus()
        agent.ok("act", steps=[click("Pay")])
        agent.ok("screenshot")
        assert site.reports("paid") == [False, True] and application.gets_keys()
    assert listed(agent, theirs.url)["active"]


def test_a_crashed_tab_is_named_and_reloads(attended, site):
    agent, url = attended.new_agent(), site.page(SIZED, site.other_origin)
    agent.ok("act", steps=[step("open_tab", url=url)])
    crash(attended.browser, url)
    wait_until(lambda: not agent.call("observe")["ok"], "the page to crash")
    error = agent.error("act", steps=[click("Pay")])
    assert "crashed" in error["message"]
    assert "sleeping" not in listed(agent, url)
    follow_advice(agent, error["message"])
    agent.ok("act", steps=[click("Pay")])
    assert site.reports("paid") == [True]
    assert site.evaluate("innerWidth", url) == site.wait_for("width")


def test_a_dialog_from_before_the_agent_came_is_named_and_the_person_decides(attended, site):
    agent, page = attended.new_agent(), attended.open(PAY)
    page.evaluate("void setTimeout(() => report('confirmed', confirm('Delete?')))")
    error = wait_until(lambda: agent.call("observe", tabId=page.tab_id).get("error"), "the dialog")
    assert "dialog" in error["message"]
    reloading = attended.pool.submit(follow_advice, agent, error["message"])
    attended.person.go_to_prompt()
    attended.person.allow()
    assert reloading.result()["url"] == page.url
    agent.ok("act", steps=[click("Pay")])
    assert site.reports("paid") == [True] and True not in site.reports("confirmed")


def test_a_tab_that_closes_while_a_link_loads(attended, site):
    agent = attended.new_agent()
    site.route("/slow", Reply("<h1>Late</h1>", delay=10))
    opening = step("open_tab", url=site.page("<a href=/slow>Report</a>"))
    tab_id = agent.ok("act", steps=[opening])["tabId"]
    going = attended.pool.submit(agent.error, "act", steps=[click("Report")])
    wait_until(lambda: site.visits("/slow"), "the request")
    attended.in_extension(f"chrome.tabs.remove({browser_tab_ids(attended.browser)[tab_id]})")
    error = going.result()
    assert error["code"] == "navigation_failed" and "closed" in error["message"]
