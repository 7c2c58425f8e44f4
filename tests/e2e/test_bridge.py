"""The whole path with the classic tools. The page's server is the witness."""

import json

import pytest

from tests.support.closed_sites import leave_by_hand
from tests.support.command import Command

# A command that names no tab goes by what commands did before, also in other modules.
pytestmark = pytest.mark.own_browser

FORM = """
<title>Expense</title>
<h1>File an expense</h1>
<p id="rule">Receipts are due within thirty days.</p>
<a href="/policy">Policy</a>
<button onclick="report('draft', event.isTrusted)">Save draft</button>
<div contenteditable aria-label="Notes" id="notes"></div>
<form method="post" action="/expenses" aria-label="Expense">
  <label>Purpose <input name="purpose" value="old"></label>
  <label>Currency <select name="currency"><option>EUR<option>JPY</select></label>
  <label><input type="checkbox" name="billable"> Billable</label>
  <button>Send</button>
</form>
"""


@pytest.fixture
def tab(tabs, site):
    return tabs.open(site.page(FORM))


def ids(agent):
    """Every id on the active tab, by its label."""
    structure = agent.ok("read_current_page")["context"]["structure"]
    controls = [control for form in structure["forms"] for control in form["controls"]]
    found = {link["text"]: link["id"] for link in structure["links"]}
    found |= {action["name"]: action["id"] for action in structure["actions"]}
    labelled = [*structure["forms"], *structure["editables"], *controls]
    return found | {each.get("label"): each["id"] for each in labelled}


@pytest.mark.smoke
def test_the_browser_is_listed(agent, browser):
    (listed,) = agent.ok("list_browsers")["browsers"]
    assert listed["label"] == browser.presets.label
    assert listed["browserName"].lower() == browser.kind
    assert ("trusted_input" in listed["capabilities"]) is (browser.kind == "chromium")


def test_the_active_tab_is_read_by_tool_and_by_resource(agent, tab):
    tab.evaluate("getSelection().selectAllChildren(rule)")
    page = agent.ok("read_current_page")
    assert (page["context"]["url"], page["context"]["title"]) == (tab.url, "Expense")
    assert page["context"]["selectedText"].strip() == "Receipts are due within thirty days."
    assert "# File an expense" in page["content"][0]["content"]

    assert tab.url in agent.resource("browser://page/current")
    assert "# File an expense" in agent.resource("browser://page/current/content/1")


@pytest.mark.smoke
def test_a_form_is_filled_and_submitted_once(agent, site, tab):
    found = ids(agent)
    agent.ok("fill_input", controlId=found["Purpose"], text="Taxi to 東京")
    agent.ok("select_options", controlId=found["Currency"], values=["JPY"])
    agent.ok("set_checked", controlId=found["Billable"], checked=True)
    assert site.posts() == []

    for _ in range(2):
        agent.ok("submit_form", formId=found["Expense"], idempotencyKey=tab.url)
    assert [post.form for post in site.posts("/expenses")] == [
        {"purpose": ["Taxi to 東京"], "currency": ["JPY"], "billable": ["on"]}
    ]


def test_an_editable_is_filled(agent, tab):
    agent.ok("fill_editable", id=ids(agent)["Notes"], text="Late flight")
    assert tab.evaluate("notes.innerText") == "Late flight"


def test_a_click_comes_once(agent, site, tab, trusted):
    agent.ok("click_element", id=ids(agent)["Save draft"], kind="action")
    assert site.reports("draft") == [trusted]


@pytest.mark.smoke
def test_a_link_is_followed_and_the_old_ids_go_stale(agent, site, tab):
    found = ids(agent)
    assert agent.ok("click_element", id=found["Policy"], kind="link")["url"] == site.url("/policy")
    assert len(site.visits("/policy")) == 1
    assert agent.error("click_element", id=found["Save draft"])["code"] == "stale_ref"


def test_a_site_granted_for_reading_takes_no_action(agent, site, tab):
    url = site.page(FORM, site.read_only_origin)
    site.leave(tab.url, f"location.href = '{url}'")
    site.find_page(url)
    assert agent.error("click_element", id=ids(agent)["Save draft"])["code"] == "permission_denied"
    assert site.reports("draft") == []


def test_a_site_without_a_grant_is_not_read(agent, browser, site, tab):
    url = site.page(FORM, site.ungranted_origin)
    leave_by_hand(browser, site, tab, url)
    site.find_page(url)
    result = agent.call("read_current_page")
    assert result["error"]["code"] == "permission_denied"
    assert "Expense" not in json.dumps(result)
    assert url not in json.dumps(result)


def test_call_and_doctor_reach_the_browser(bridge, browser, tab, tmp_path):
    cli = Command(tmp_path, bridge.environment)
    page = json.loads(cli.output("call", "read_current_page", '{"includeContent": false}'))
    assert page["data"]["context"]["url"] == tab.url
    said = cli.output("doctor")
    assert f"go to {browser.presets.label} ({browser.instance_id}," in said
    assert "outdated" not in said

    elsewhere = cli.run("doctor", BROWSERBRIDGE_BROWSER_INSTANCE_ID="elsewhere")
    assert elsewhere.returncode == 1
    assert "BROWSERBRIDGE_BROWSER_INSTANCE_ID" in elsewhere.stdout
