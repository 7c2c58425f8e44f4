"""With nobody to ask, an agent costs the person no draft and no page."""

import pytest

from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.steps import click, step

EDITOR = "<div id=field contenteditable style='height:99px;border:solid'></div>"
# As React does, this keeps the default value in step.
CONTROLLED = "<input id=field oninput='defaultValue = value'><p id=beside>Beside"
FRAMED = "<iframe id=field srcdoc='<body contenteditable style=height:200px>'></iframe>"
LEAVING = [step("reload"), step("close_tab", dialog="accept")]


@pytest.fixture
def site(desktop):
    desktop.site.reset()
    return desktop.site


def refusal(agent, page, *steps):
    error = agent.error("act", steps=list(steps), tabId=page.tab_id)
    assert page.is_open
    return error["code"]


def test_navigate_opens_a_tab_of_the_agents_own(desktop, site):
    agent, shop, cart = desktop.new_agent(), site.page("<h1>Shop</h1>"), site.page("<h1>Cart</h1>")
    mail = desktop.open(EDITOR, site.ungranted_origin)
    mail.type("#field", "Dear")
    own = agent.ok("act", steps=[step("navigate", url=shop)])["tabId"]
    assert agent.ok("act", steps=[step("navigate", url=cart)])["tabId"] == own
    desktop.hands.type(" all")
    wait_until(lambda: mail.evaluate("field.textContent") == "Dear all", "the whole draft")


@pytest.mark.slow
def test_the_persons_page_is_filled_in_and_navigate_leaves_it_there(desktop, site):
    agent, page = desktop.new_agent(), desktop.open("<label>Name <input id=field></label>")
    steps = [step("fill", label="Name", value="Ada"), step("navigate", url=site.page("<p>Next"))]
    assert agent.ok("act", steps=steps)["tabId"] != page.tab_id
    assert page.evaluate("field.value") == "Ada"
    # What the agent entered is the agent's to lose.
    agent.ok("act", steps=[step("close_tab")], tabId=page.tab_id)
    wait_until(lambda: not page.is_open, "the tab to close")


@pytest.mark.slow
@pytest.mark.parametrize("html", [EDITOR, CONTROLLED, FRAMED], ids=["editor", "field", "frame"])
@pytest.mark.parametrize("when", ["before", "after"])
def test_a_draft_is_kept_whether_typed_before_or_after_the_first_look(desktop, site, html, when):
    agent, page = desktop.new_agent(), desktop.open(html)
    if when == "after":
        agent.ok("observe")
    page.type("#field", "Dear all")
    # Input that the browser gets after the agent's call has begun would interrupt that call.
    draft = "field.value ?? (field.contentDocument?.body ?? field).textContent"
    wait_until(lambda: page.evaluate(draft) == "Dear all", "the whole draft")
    if html == CONTROLLED:
        page.click("#beside")
        wait_until(lambda: page.evaluate("document.activeElement != field"), "the click")
    for leaving in [*LEAVING, step("navigate", url=site.url("/next"))]:
        assert refusal(agent, page, leaving) == "permission_denied"
    assert site.visits("/next") == []


def test_a_step_in_the_page_cannot_lose_it_but_can_send_it(desktop, site):
    agent = desktop.new_agent()
    page = desktop.open("""<form method=post action=/sent><textarea id=field name=text></textarea>
      <button>Send</button> <button type=button onclick="location = '/away'">Cancel</button></form>
      <form action=/away><button>Search</button></form> <a href=/away>Inbox</a> <a href=#end>End</a>
      <a href=/away onclick="report('routed'); return false">Routed</a>
      <span role=link onclick="report('routed')">Outbox</span>
      <button onclick="history.pushState(0, '', '/away'); report('routed')">Settings</button>""")
    page.type("#field", "Dear all")
    page.rest()
    for name in ("Inbox", "Routed", "Outbox", "Settings", "Cancel", "Search"):
        assert refusal(agent, page, click(name)) == "permission_denied", name
    assert (site.visits("/away"), site.reports("routed")) == ([], [])
    agent.ok("act", steps=[click("End"), click("Send")])
    assert site.wait_for_post("/sent").form == {"text": ["Dear all"]}


@pytest.mark.slow
def test_a_link_cannot_replace_the_frame_that_holds_it(desktop, site):
    framed = FRAMED.replace("id=field", "id=field name=pane")
    page = desktop.open(f"{framed} <a href=/away target=pane>Inbox</a>")
    page.type("#field", "Dear all")
    page.rest()
    assert refusal(desktop.new_agent(), page, click("Inbox")) == "permission_denied"
    assert site.visits("/away") == []


@pytest.mark.slow
def test_a_form_that_a_script_sends_may_leave_by_another(desktop, site):
    page = desktop.open("""<form id=onward method=post action=/onward></form>
      <form id=mail><textarea id=field name=text></textarea><button type=button onclick="
        fetch('/sent', {method: 'POST', body: new FormData(mail)}).then(() => onward.submit())
      ">Send</button></form>""")
    page.type("#field", "Dear all")
    page.rest()
    desktop.new_agent().ok("act", steps=[click("Send")], tabId=page.tab_id)
    assert site.wait_for_post("/onward")


@pytest.mark.slow
@pytest.mark.parametrize("status", [200, 500])
def test_a_field_that_the_person_has_saved_is_no_draft(desktop, site, status):
    site.route("/save", Reply(status=status))
    agent = desktop.new_agent()
    page = desktop.open("""<input type=search id=query><form onsubmit="
      fetch('/save').then((answer) => answer.text()).then(() => report('over')); return false
      "><input id=field></form>""")
    agent.ok("observe")
    page.type("#query", "invoices")
    page.type("#field", "Ada\n")
    site.wait_for("over")
    page.rest()
    assert agent.call("act", steps=[step("reload")])["ok"] is (status == 200)
    assert page.is_open is (status == 500)


@pytest.mark.slow
def test_a_page_with_nothing_unsent_can_be_left(desktop, site):
    agent = desktop.new_agent()
    page = desktop.open("""<input id=filled> <input value=served> <input id=chat
      onkeydown="if (event.key == 'Enter') { report('said', value); value = '' }">
      <script>filled.value = 'by script'</script>""")
    agent.ok("observe")
    page.type("#chat", "Hello")
    desktop.hands.press("Return")
    site.wait_for("said")
    page.rest()
    agent.ok("act", steps=[step("reload")])
    assert not page.is_open


@pytest.mark.slow
def test_a_tab_of_the_persons_where_the_agent_may_only_read_stays(desktop, site):
    page = desktop.open("<h1>News</h1>", site.read_only_origin)
    leaving = step("navigate", url=site.url("/next"))
    assert refusal(desktop.new_agent(), page, leaving) == "permission_denied"
    assert site.visits("/next") == []


@pytest.mark.slow
def test_a_draft_in_the_agents_own_tab_is_kept(desktop, site):
    agent, url = desktop.new_agent(), site.page(EDITOR)
    agent.ok("act", steps=[step("open_tab", url=url), step("focus_tab")])
    page = desktop.page_at(url)
    page.type("#field", "Mine")
    page.rest()
    assert agent.error("act", steps=[step("navigate", url=url)])["code"] == "permission_denied"
    assert page.evaluate("field.textContent") == "Mine"
