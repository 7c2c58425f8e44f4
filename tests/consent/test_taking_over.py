"""The person takes over: a handoff, picking a file, and Stop."""

import json
import os
import subprocess

import pytest

from tests.support.devtools import attach, browser_tab_ids, find_worker
from tests.support.display import WIDTH
from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.steps import PAY, click, step

LOGIN = "<h1>Sign in</h1><label>Code <input id=code></label>"
PAUSE = step("wait", timeoutMs=30_000)


def test_a_handoff_reads_nothing_until_the_person_is_done(desk, site, person):
    desk.visit(LOGIN, site.origin)
    desk.agent.ok("act", tabId=desk.tabs.start_tab_id, steps=[step("focus_tab")])
    call = desk.act(step("handoff", reason="Please sign in"), click("Pay"))
    assert "Please sign in" in person.text()
    assert desk.evaluate("document.hidden")
    person.go_to_prompt()
    wait_until(lambda: not desk.evaluate("document.hidden"), "the tab to come forward")
    for tool in ["observe", "read_current_page", "screenshot"]:
        assert desk.tab.error(tool)["code"] == "browser_busy"
    assert desk.tab.id not in [tab["tabId"] for tab in desk.agent.ok("list_tabs")["tabs"]]

    desk.visit(PAY, site.origin)
    assert site.reports("paid") == []
    person.done()
    assert call.result()["ok"]
    assert site.reports("paid") == [True]


def test_a_handoff_works_on_the_login_site_that_the_tab_was_sent_to(desk, site, person):
    login = site.page(LOGIN, desk.new_origin())
    desk.visit(f'<a href="{login}">Log in</a>', site.origin)
    call = desk.act(click("Log in"), step("handoff", reason="Please sign in"))
    assert login in person.text()
    person.allow()
    assert "Please sign in" in person.text()
    person.deny()
    assert call.result()["error"]["code"] == "approval_denied"
    assert "Code" not in json.dumps(call.result())


def test_what_the_person_types_or_opens_meanwhile_stays_theirs(desk, site, person):
    desk.visit(LOGIN, site.origin)
    call = desk.act(step("handoff", reason="Please sign in"))
    person.text()
    codes = site.page("<h1>Backup codes</h1>")
    site.route("/in", Reply("<input id=p type=password>"))
    desk.visit(
        "<form id=f action=/in><input name=w type=password value=MARKER></form>", site.origin
    )
    # No person is done with a page in less time than it takes to guard it.
    wait_until(lambda: is_guarded(desk), "the page to be guarded")
    desk.evaluate("void setTimeout(() => f.submit())")
    wait_until(lambda: site.visits("/in") and is_guarded(desk, "/in"), "the next page")
    site.evaluate("(p.value = 'MARKER', p.type = 'text')")
    with attach(find_worker(desk.browser)) as worker:
        opened = worker.evaluate(f"chrome.tabs.create({{url: '{codes}'}})")
        assert desk.agent.error("read_current_page")["code"] == "browser_busy"
        worker.evaluate(f"chrome.tabs.remove({opened['id']})")
    person.done()
    assert "[secret, filled]" in call.result()["data"]["delta"]
    assert "MARKER" not in json.dumps(call.result())


def is_guarded(desk, path=""):
    """Whether the content script is in the tab's page."""
    tab_id = browser_tab_ids(desk.browser)[desk.tab.id]
    ask = f"""chrome.scripting.executeScript({{target: {{tabId: {tab_id}}},
        func: () => !!globalThis.browserbridgeIsLive && location.pathname}})"""
    with attach(find_worker(desk.browser)) as worker:
        found = worker.evaluate(f"{ask}.then(([first]) => first.result, () => false)")
    return found and found.startswith(path)


def test_the_person_picks_the_file_of_an_upload(desk, site, person, tmp_path):
    (tmp_path / "receipt.txt").write_text("12.50")
    desk.visit(
        """<form method=post enctype=multipart/form-data action=/claim>
        <label>Receipt <input type=file name=proof></label><button>Send</button></form>""",
        site.origin,
    )
    call = desk.act(step("upload", label="Receipt"), click("Send"))
    assert "Receipt" in person.text()
    person.pick(tmp_path / "receipt.txt")
    assert call.result()["ok"]
    assert str(tmp_path) not in json.dumps(call.result())
    (file,) = site.wait_for_post("/claim").files["proof"]
    assert (file.name, file.content) == ("receipt.txt", b"12.50")


def assert_stopped_until_resumed(desk, call, paid):
    assert call.result()["error"]["code"] == "stopped_by_user"
    for tool in ["observe", "screenshot", "read_current_page"]:
        assert desk.tab.error(tool)["code"] == "stopped_by_user"
    assert desk.agent.error("list_tabs")["code"] == "stopped_by_user"
    assert desk.act(click("Pay")).result()["error"]["code"] == "stopped_by_user"
    assert desk.site.reports("paid") == paid
    desk.person.resume()
    assert "Pay" in desk.tab.ok("observe")["view"]
    assert desk.site.reports("paid") == paid


def test_stop_ends_a_batch_between_its_steps(desk, site, person):
    desk.visit(PAY, site.origin)
    call = desk.act(click("Pay"), PAUSE, click("Pay"))
    site.wait_for("paid")
    person.stop()
    assert_stopped_until_resumed(desk, call, paid=[True])


def test_stop_in_the_prompt_refuses_what_was_asked(desk, person):
    desk.visit(PAY)
    call = desk.act(click("Pay"))
    person.stop_in_prompt()
    assert_stopped_until_resumed(desk, call, paid=[])


@pytest.mark.slow
def test_cancelling_the_debugging_bar_is_a_stop(desk, site):
    desk.visit(PAY, site.origin)
    call = desk.act(click("Pay"), PAUSE, click("Pay"))
    site.wait_for("paid")
    # The bar lies right above the page, and its cross is at the far end.
    page_top = desk.evaluate("screenY + outerHeight - innerHeight")
    move = ["xdotool", "mousemove", str(WIDTH - 26), str(page_top - 28), "click", "1"]

    def close_bar():
        subprocess.run(move, env=os.environ | {"DISPLAY": desk.browser.display}, check=True)
        return call.done()

    wait_until(close_bar, "the batch to end")
    assert_stopped_until_resumed(desk, call, paid=[True])


def test_the_log_tells_each_request_without_values_or_page_text(desk, site):
    desk.visit(f"{LOGIN}{PAY}", site.origin)
    desk.tab.act(step("fill", label="Code", value="typed-value"), click("Pay"))
    desk.tab.error("act", steps=[click("Missing thing", timeoutMs=10)])
    with attach(find_worker(desk.browser)) as worker:

        def stored():
            text = json.dumps(worker.evaluate("chrome.storage.local.get(null)"))
            return text if "target_not_found" in text else None

        log = wait_until(stored, "the log to be written")
    assert '"fill"' in log and '"click"' in log
    for private in ["typed-value", "Missing thing", "Sign in"]:
        assert private not in log


@pytest.mark.parametrize("tool", ["act", "observe"])
def test_a_site_granted_for_reading_or_blocked_asks_nothing(desk, site, person, tool):
    if tool == "act":
        desk.visit(PAY, site.read_only_origin)
    else:
        desk.visit(PAY, desk.new_origin())
        first = desk.start("observe")
        person.block()
        assert first.result()["error"]["code"] == "approval_denied"
        person.wait_for_no_window()
    arguments = {"steps": [click("Pay")]} if tool == "act" else {}
    assert desk.tab.error(tool, **arguments)["code"] == "permission_denied"
    assert person.windows() == []
