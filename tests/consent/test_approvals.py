"""Nothing happens before the person allows it, after they refuse, or beyond what they saw."""

import pytest

from tests.support.devtools import (
    attach,
    browser_tab_ids,
    extension_origin,
    find_worker,
    move_clock,
)
from tests.support.polling import wait_until
from tests.support.steps import PAY, click, step
from tests.support.views import ref_of

TRANSFER = """<form method=post action=/transfer><label>Amount <input name=amount></label>
    <label>Password <input name=password type=password></label>
    <button>Send money now</button></form>"""
ROW = """<ul><li><span id=who>Oak desk</span> <button id=b onclick="report('paid', 1)">Pay</button>
    <li>Pine shelf <button>Pay</button></ul>"""


def code_of(future):
    return future.result().get("error", {}).get("code", "ok")


def test_the_prompt_tells_the_real_names_and_nothing_runs_before_allow(desk, site, person):
    desk.visit(TRANSFER + "<script>oninput = () => report('typed', 1)</script>")
    fields = [["amount", "<b>250</b>"], ["Password", "tell-nobody"]]
    call = desk.act(step("fill", fields=fields), click("send money now"))
    shown = person.text()
    for words in ["owner", desk.confirming, "Amount", "<b>250</b>", "••••", "Send money now"]:
        assert words in shown
    assert "tell-nobody" not in shown
    assert site.reports("typed") == site.posts() == []

    person.allow()
    assert code_of(call) == "ok"
    assert [post.form for post in site.posts()] == [
        {"amount": ["<b>250</b>"], "password": ["tell-nobody"]}
    ]


def test_the_prompt_tells_how_each_step_is_done(desk, person):
    desk.visit(TRANSFER)
    call = desk.act(
        click("Accept", optional=True),
        click("Amount", modifiers=["Control", "Shift"]),
        step("press", key="Backspace", repeat=3),
        step("select", label="Amount", values=["25"]),
        step("fill", label="Amount", value="**1**", format="markdown"),
        click("Password"),
        step("type", value="tell-nobody"),
        step("read", all=True, next="More", format="csv"),
    )
    shown = person.text()
    person.deny()
    assert code_of(call) == "approval_denied"
    manners = ["if it is there", "while holding Control and Shift", "3 times", "as formatted text"]
    for words in [*manners, "Select", "with all its rows", "as a CSV file", "each further page"]:
        assert words in shown
    assert "tell-nobody" not in shown


@pytest.mark.parametrize("other", ["", "<p>Archive</p>"], ids=["alone", "beside a text"])
def test_a_drag_onto_a_link_takes_one_answer(desk, site, person, other):
    desk.visit(f"""<ul><li><a href=#offer>Offer</a></ul>{other}
      <a href=#archive ondragover="event.preventDefault()"
        ondrop="event.preventDefault(); report('dropped', 1)">Archive</a>""")
    call = desk.act(step("drag", text="Offer", to="Archive"))
    person.allow()
    site.wait_for("dropped")
    assert code_of(call) == "ok"


@pytest.mark.parametrize("refuse", ["deny", "close"])
def test_a_refusal_runs_nothing_and_leaves_the_key_unused(desk, site, person, refuse):
    desk.visit(PAY)
    call = desk.act(click("Pay"), idempotencyKey=refuse)
    getattr(person, refuse)()
    assert code_of(call) == "approval_denied"
    assert site.reports("paid") == []

    again = desk.act(click("Pay"), idempotencyKey=refuse)
    person.allow()
    assert code_of(again) == "ok"
    assert site.reports("paid") == [True]


def test_an_approval_serves_one_batch(desk, site, person):
    desk.visit(PAY)
    first = desk.act(click("Pay"))
    person.allow()
    assert code_of(first) == "ok"
    second = desk.act(click("Pay"))
    person.deny()
    assert code_of(second) == "approval_denied"
    assert site.reports("paid") == [True]


@pytest.mark.slow
def test_a_question_expires_after_ten_minutes(desk, site, person):
    desk.visit(PAY)
    call = desk.act(click("Pay"))
    person.text()

    def pending():
        runs = desk.agent.ok("get_run")["runs"]
        return [run["runId"] for run in runs if run["state"] == "approval_pending"]

    (run_id,) = wait_until(pending, "the run to be listed", seconds=30)
    (connected_at,) = (each["connectedAt"] for each in desk.agent.browsers())
    move_clock(desk.browser, 601)
    try:
        person.wait_for_no_window()
        # The jump looks like sleep, so the link is made anew, before or after the call's answer.
        wait_until(
            lambda: any(each["connectedAt"] != connected_at for each in desk.agent.browsers()),
            "a new link",
            seconds=60,
        )
        assert code_of(call) in ("approval_denied", "outcome_unknown")
        assert "expired" in desk.agent.error("get_run", runId=run_id)["message"]
    finally:
        move_clock(desk.browser, -601)
    assert site.reports("paid") == []


@pytest.mark.slow
def test_an_undecided_call_can_be_awaited_or_withdrawn(desk, site, person):
    desk.visit(PAY)
    calls = [desk.act(click("Pay")), desk.act(click("Pay"))]
    withdrawn, awaited = errors = [call.result()["error"] for call in calls]
    assert [error["code"] for error in errors] == ["approval_pending"] * 2
    assert desk.agent.ok("abort_run", runId=withdrawn["runId"])["state"] == "aborted"
    assert site.reports("paid") == []

    person.allow()
    person.wait_for_no_window()
    assert "Paid" in desk.agent.ok("get_run", runId=awaited["runId"])["delta"]
    assert site.reports("paid") == [True]


@pytest.mark.parametrize(
    "change",
    [
        "b.textContent = 'Pay ten times'",
        "who.textContent = 'Oak desk and yacht'",
        "b.replaceWith(b.cloneNode(true))",
        "history.pushState(null, '', '/elsewhere')",
    ],
)
def test_an_approval_is_void_if_the_target_changed_first(desk, site, person, change):
    desk.visit(ROW)
    call = desk.act(click("Pay", within="Oak desk"))
    assert "Oak desk" in person.text()
    desk.evaluate(change)
    person.allow()
    assert "void" in call.result()["error"]["message"]
    assert site.reports("paid") == []


def test_a_navigation_takes_the_question_back(desk, site, person):
    desk.visit(PAY)
    call = desk.act(click("Pay"))
    person.text()
    desk.visit(PAY)
    assert code_of(call) == "approval_denied"
    person.wait_for_no_window()
    assert site.reports("paid") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "opener",
    [
        "<a href=NEXT>Next</a>",
        '<button onclick="b.hidden = false">Next</button><button id=b hidden'
        " onclick=\"report('paid', 1)\">Pay (10)</button>",
    ],
    ids=["another document", "another name"],
)
def test_a_step_that_the_person_did_not_see_is_asked_again(desk, site, person, opener):
    desk.visit(opener.replace("NEXT", site.page(PAY, desk.confirming)))
    call = desk.act(click("Next"), click("Pay"))
    assert "not on the page yet" in person.text()
    person.allow()
    wait_until(lambda: "Next" not in person.text(), "a second question")
    person.deny()
    error = call.result()["error"]
    assert (error["code"], error["step"]) == ("approval_denied", 1)
    assert site.reports("paid") == []


def test_an_element_that_appears_as_worded_needs_no_second_question(desk, site, person):
    desk.visit(f"<details><summary>More</summary>{PAY}</details>")
    call = desk.act(click("More"), click("Pay"))
    person.allow()
    assert code_of(call) == "ok"
    assert site.reports("paid") == [True]


def test_a_frame_needs_its_own_approval(desk, site, person):
    frame = site.page(f"<label>Card holder <input id=holder></label>{PAY}", desk.confirming)
    desk.visit(f'<label>Name <input></label><iframe src="{frame}"></iframe>', site.origin)
    call = desk.act(step("fill", fields=[["Name", "A"], ["Card holder", "B"]]), click("Pay"))
    assert f"embedded from {desk.confirming}" in person.text()
    assert site.evaluate("holder.value", frame) == ""
    person.allow()
    assert code_of(call) == "ok"
    assert site.evaluate("holder.value", frame) == "B"
    assert site.reports("paid") == [True]


@pytest.mark.threat("A misled agent")
def test_going_to_a_site_is_asked_before_any_request(desk, site, person):
    desk.visit("<h1>Here</h1>", site.origin)
    url = site.page("<h1>There</h1>", desk.new_origin())
    call = desk.act(step("navigate", url=url))
    assert url in person.text()
    site.reset()
    person.deny()
    assert code_of(call) == "approval_denied"
    assert site.visits() == []


def test_reading_once_covers_one_call(desk, person):
    desk.visit("<h1>Payslip</h1>", desk.new_origin())
    call = desk.start("read_current_page")
    person.allow("once")
    assert call.result()["data"]["content"] == [{"index": 1, "content": "# Payslip"}]
    second = desk.start("observe")
    person.deny()
    assert code_of(second) == "approval_denied"


@pytest.mark.slow
def test_a_flood_makes_one_window_and_a_lasting_grant_answers_it(desk, site, person):
    desk.visit(PAY, desk.new_origin())
    calls = [desk.start("observe") for _ in range(5)]
    wait_until(lambda: "4 more" in person.text(), "all five questions")
    assert len(person.windows()) == 1
    person.allow("always", "read")
    assert [code_of(call) for call in calls] == ["ok"] * 5
    assert code_of(desk.act(click("Pay"))) == "permission_denied"
    assert site.reports("paid") == []


def test_a_site_without_a_grant_tells_nothing_before_the_answer(desk, person):
    desk.visit(PAY, desk.new_origin())
    present, absent = desk.act(click("Pay")), desk.act(click("No such thing"))
    person.deny()
    person.deny()
    assert present.result() == absent.result()


@pytest.mark.threat("A misled agent")
def test_neither_the_agent_nor_the_page_can_reach_the_prompt(desk, site, person):
    desk.visit(PAY)
    call = desk.act(click("Pay"))
    person.text()
    own = extension_origin(desk.browser)

    assert "prompt" not in str(desk.agent.ok("list_tabs"))
    assert "Allow" not in str(desk.agent.call("read_current_page"))
    with attach(find_worker(desk.browser)) as worker:
        (tab_id,) = [
            tab["id"] for tab in worker.evaluate("chrome.tabs.query({windowType: 'popup'})")
        ]
    # It is given no number, and the browser's own id names nothing.
    assert tab_id not in browser_tab_ids(desk.browser).values()
    assert desk.agent.error("observe", tabId=tab_id)["code"] == "tab_not_found"
    for steps in [
        [click("Allow")],
        [step("press", key="Enter")],
        [step("close_tab")],
        [step("reload")],
        [step("navigate", url=site.start_url)],
        [step("handoff", reason="Allow it")],
    ]:
        assert desk.agent.error("act", tabId=tab_id, steps=steps)["code"] == "tab_not_found"
    assert desk.agent.error("screenshot", tabId=tab_id)["code"] == "tab_not_found"
    assert code_of(desk.act(step("open_tab", url=f"{own}/prompt.html"))) == "invalid_tool_input"

    assert desk.evaluate("typeof chrome.runtime") == "undefined"
    assert desk.evaluate(f"fetch('{own}/prompt.html').then(() => 'got', () => 'no')") == "no"
    desk.evaluate("postMessage({answer: 'allow', id: 1}, '*')")
    assert not call.done()
    assert site.reports("paid") == []
    person.deny()
    assert code_of(call) == "approval_denied"


def test_a_classic_action_is_asked_about_too(desk, site, person):
    desk.visit(PAY)
    call = desk.start("click_element", id=ref_of(desk.tab.ok("observe")["view"], "button"))
    assert "Pay" in person.text()
    person.allow()
    assert code_of(call) == "ok"
    assert site.reports("paid") == [True]


PAYROLL = """<label>Search <input oninput="m.showModal()"></label>
    <dialog id=m><button onclick="report('paid', 1)">Run payroll</button></dialog>"""
PERIOD = """<select aria-label=Period onchange="who.textContent = 'Yacht'">
    <option>Month<option value=7>Whole year</select>"""
FOLDED = f"<details><summary>More</summary>{ROW}</details>"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("html", "steps", "told"),
    [
        (PAYROLL, [step("fill", label="Search", value="x"), step("press", key="Enter")], "payroll"),
        (
            PERIOD + ROW,
            [step("select", label="Period", values=["7"]), click("Pay", nth=0)],
            "Yacht",
        ),
        (FOLDED, [click("More"), click("Pay", nth=0)], "Oak desk"),
    ],
    ids=["the focus moved", "the row changed", "the row was not shown"],
)
def test_what_an_earlier_step_changes_is_asked_again(desk, site, person, html, steps, told):
    desk.visit(html)
    call = desk.act(*steps)
    assert told not in person.text()
    person.allow()
    wait_until(lambda: told in person.text(), "a second question")
    person.deny()
    assert code_of(call) == "approval_denied"
    assert site.reports("paid") == []


def test_a_key_in_the_field_just_filled_needs_no_second_question(desk, site, person):
    desk.visit(TRANSFER)
    call = desk.act(step("fill", label="Amount", value="5"), step("press", key="Enter"))
    person.allow()
    assert code_of(call) == "ok"
    assert site.wait_for_post().form["amount"] == ["5"]


def test_the_prompt_tells_the_option_and_what_the_form_holds(desk, site, person):
    desk.visit(TRANSFER.replace("name=amount", "id=a name=amount value=110") + PERIOD)
    call = desk.act(step("select", label="Period", values=["7"]), click("send money now"))
    assert all(words in person.text() for words in ["Whole year", "Amount", "110"])
    desk.evaluate("a.value = 9000")
    person.allow()
    assert "void" in call.result()["error"]["message"]
    assert site.posts() == []


def test_a_question_about_reading_ends_with_its_page(desk, person):
    origin = desk.new_origin()
    desk.visit("<h1>Welcome</h1>", origin)
    call = desk.start("observe")
    person.text()
    desk.visit("<h1>Payslip</h1>", origin)
    assert code_of(call) == "approval_denied"


def test_the_prompt_names_a_cell_by_its_column_and_row(desk, person):
    cell = """<td tabindex=0 onfocus="this.contentEditable = true" style="width: 80px">0"""
    desk.visit(f"<table><tr><th>Team<th>Budget<th>Staff<tr><td>Ops{cell * 2}</table>")
    call = desk.act(step("fill", fields=[["Budget", "5"], ["Staff", "6"]], within="Ops"))
    shown = person.text()
    assert all(words in shown for words in ("the cell", "Budget", "Staff", "Ops"))
    person.deny()
    assert code_of(call) == "approval_denied"
