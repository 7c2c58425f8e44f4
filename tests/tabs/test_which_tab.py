"""Each conversation keeps to its tab, and to the page that it saw there."""

import pytest

from browserbridge import Client
from tests.support.polling import wait_until
from tests.support.steps import click, step


def customer(site, name):
    return site.page(
        f"<h1>{name}</h1><button onclick=\"report('deleted', '{name}')\">Delete</button>"
    )


@pytest.fixture
def site(desktop):
    desktop.site.reset()
    return desktop.site


def test_two_sessions_on_one_token_keep_their_own_tabs(desktop, site):
    token = desktop.new_token()
    one, two = (desktop.new_agent(token, "legacy") for _ in range(2))
    one.ok("act", steps=[step("navigate", url=customer(site, "ONE"))])
    two.ok("act", steps=[step("navigate", url=customer(site, "TWO"))])
    with Client(desktop.bridge.mcp_url, token) as third:
        third.act(steps=[step("navigate", url=customer(site, "THREE"))])
        one.ok("act", steps=[click("Delete")])
        third.act(steps=[click("Delete")])
    two.ok("act", steps=[click("Delete")])
    assert site.reports("deleted") == ["ONE", "THREE", "TWO"]
    reconnected = desktop.new_agent(token, "legacy")
    assert reconnected.error("act", steps=[click("Delete")])["code"] == "ambiguous_tab"


def test_callers_that_cannot_be_told_apart_must_name_the_tab(desktop, site):
    agent, urls = desktop.new_agent(), [customer(site, name) for name in ("ONE", "TWO")]
    first, second = (agent.ok("act", steps=[step("open_tab", url=url)])["tabId"] for url in urls)
    for steps in (
        [click("Delete")],
        [step("read"), step("reload")],
        [step("navigate", url=urls[0])],
    ):
        error = agent.error("act", steps=steps)
        assert error["code"] == "ambiguous_tab"
        assert {tab["tabId"]: tab["url"] for tab in error["tabs"]} == {
            first: urls[0],
            second: urls[1],
        }
    assert site.reports("deleted") == []

    assert "TWO" in agent.ok("act", steps=[step("read")])["reads"][0]
    ref = agent.ok("observe", tabId=first, mode="controls")["view"].split()[0]
    agent.ok("act", steps=[click("Delete")], tabId=second)
    agent.ok("act", steps=[click(ref=ref)])
    own_tab = [step("open_tab", url=customer(site, "THREE")), click("Delete"), step("close_tab")]
    agent.ok("act", steps=own_tab)
    agent.ok("act", steps=[step("close_tab")], tabId=second)
    agent.ok("act", steps=[click("Delete")])
    assert site.reports("deleted") == ["TWO", "ONE", "THREE", "ONE"]


def test_words_are_refused_on_a_page_that_another_agent_put_there(desktop, site):
    one, other = desktop.new_agent(), desktop.new_agent()
    tab = one.ok("act", steps=[step("open_tab", url=customer(site, "ONE"))])["tabId"]
    other.ok("act", steps=[click("Delete")], tabId=tab)
    one.ok("act", steps=[click("Delete")])

    other.ok("act", steps=[step("navigate", url=customer(site, "TWO"))], tabId=tab)
    refused = one.call("act", steps=[click("Delete")])
    assert refused["error"]["code"] == "page_changed"
    assert "TWO" in refused["data"]["delta"]
    assert site.reports("deleted") == ["ONE", "ONE"]
    # It has seen the page now.
    one.ok("act", steps=[click("Delete")])
    assert site.reports("deleted") == ["ONE", "ONE", "TWO"]


@pytest.mark.slow
@pytest.mark.parametrize("way", ["address bar", "link", "route"])
def test_words_are_refused_on_a_page_that_the_person_went_to(desktop, site, way):
    agent, second = desktop.new_agent(), customer(site, "TWO")
    page = desktop.open(f"""<a id=link href={second}>Next</a>
      <button id=route onclick="history.pushState(0, '', '?two'); report('routed')">Other</button>
      <button onclick="report('deleted')">Delete</button>""")
    agent.ok("observe")
    if way == "address bar":
        page = desktop.go_to(second)
    elif way == "link":
        page.click("#link")
        page = desktop.page_at(second)
    else:
        page.click("#route")
        site.wait_for("routed")
    page.rest()
    assert agent.error("act", steps=[click("Delete")])["code"] == "page_changed"
    assert site.reports("deleted") == []


@pytest.mark.slow
def test_moving_within_the_page_changes_nothing(desktop, site):
    agent = desktop.new_agent()
    page = desktop.open(
        "<a id=link href=#end>End</a> <button onclick=report('saved')>Save</button>"
    )
    agent.ok("observe")
    page.click("#link")
    wait_until(lambda: page.evaluate("location.hash"), "the jump")
    agent.ok("act", steps=[click("Save")])
    assert len(site.reports("saved")) == 1


@pytest.mark.slow
def test_a_page_that_the_agents_own_step_led_to_later_is_its_own(desktop, site):
    agent, second = desktop.new_agent(), customer(site, "TWO")
    first = site.page(
        f"<button onclick=\"setTimeout(() => location = '{second}', 2500)\">Go</button>"
    )
    agent.ok("act", steps=[step("open_tab", url=first), click("Go")])
    site.find_page(second)
    agent.ok("act", steps=[click("Delete")])
    assert site.reports("deleted") == ["TWO"]
