"""The person decides on a navigation to a site with no grant, which waits in the browser."""

import json
import time

import pytest

from tests.support.closed_sites import button, form, link
from tests.support.devtools import (
    attach,
    background_page,
    browser_tab_ids,
    find_worker,
    kill_worker,
    navigate_as_browser,
)
from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.steps import click, step

GO = click("Go")
DRAFT = "<input id=draft>"


def got(site, origin):
    return [visit for visit in site.visits() if visit.origin == origin]


def redirect(site, path, to, origin=None, status=302):
    return site.route(path, Reply(status=status, headers={"Location": to}), origin)


def rules(desk):
    with attach(find_worker(desk.browser)) as worker:
        return worker.evaluate("chrome.declarativeNetRequest.getSessionRules()")


@pytest.mark.slow
def test_a_denied_visit_sends_nothing_and_is_logged(desk, site, person):
    mail = desk.new_origin()
    desk.visit(DRAFT + form(f"{mail}/collect", ""), site.origin)
    desk.evaluate("draft.value = 'kept'")
    call = desk.act(GO)
    assert f"{mail}/collect?a=1" in person.text()
    person.deny()
    error = call.result()["error"]
    assert (error["code"], error["origin"]) == ("approval_denied", mail)
    assert desk.evaluate("draft.value") == "kept"
    assert got(site, mail) == []
    with background_page(desk.browser, "popup.html") as popup:
        log = popup.evaluate("chrome.runtime.sendMessage({command: 'readLog'})")["log"]
    assert [each["outcome"] for each in log if each.get("origin") == mail] == ["approval_denied"]
    assert "collect" not in json.dumps(log)


@pytest.mark.parametrize("target", ["_self", "_blank", "inner"])
def test_an_allowed_form_arrives_once_and_whole(desk, site, person, target):
    mail = desk.new_origin()
    action = site.route("/sent", Reply("<script>onload = () => window.close()</script>"), mail)
    desk.visit(
        "<iframe name=inner></iframe>" + form(action, f"method=post target={target}"), site.origin
    )
    call = desk.act(GO)
    assert action in person.text()
    assert got(site, mail) == []
    person.allow()
    assert call.result()["ok"]
    sent = site.wait_for_post("/sent")
    assert (sent.form, sent.headers["origin"]) == ({"a": ["1"]}, site.origin)
    assert got(site, mail) == [sent]


@pytest.mark.parametrize("added", ["", "<iframe></iframe>"], ids=["as it was", "with a new frame"])
def test_a_form_into_a_frame_is_asked_about_after_going_back(desk, site, person, added):
    mail = desk.new_origin()
    frame = f"<iframe name=inner src={site.page('Preview')}></iframe>"
    url = desk.visit(frame + form(f"{mail}/collect", "method=post target=inner"), site.origin)
    desk.tab.act(step("navigate", url=site.page("Elsewhere")), step("back"))
    site.evaluate(f"document.body.insertAdjacentHTML('beforeend', '{added}')", url)
    call = desk.act(GO)
    wait_until(lambda: call.done() or person.windows(), "the question")
    assert got(site, mail) == []
    person.deny()
    assert call.result()["error"]["code"] == "approval_denied"


@pytest.mark.slow
def test_a_sign_in_through_other_sites_is_one_question(desk, site, person):
    first, second = desk.new_origin(), desk.new_origin()
    home = site.page("<h1>Signed in</h1>")
    back = redirect(site, "/back", home, first, 303)
    send = f"{form(back)}<script>document.forms[0].submit()</script>"
    login = redirect(site, "/login", site.page(send, second), first)
    desk.visit(link(redirect(site, "/start", login)), site.origin)
    call = desk.act(GO, step("wait", "Signed in"), step("wait", timeoutMs=10))
    assert login in person.text()
    # Longer than any deadline of a step.
    time.sleep(6)
    person.allow()
    assert call.result()["data"]["url"] == home
    assert site.posts("/back")[0].headers["origin"] == second

    # That answer was for once.
    call = desk.act(step("navigate", url=site.url("/start")))
    person.deny()
    assert call.result()["error"]["code"] == "approval_denied"
    assert len(site.visits("/login")) == 1


def test_a_link_that_the_person_saw_is_not_asked_about_again(desk, site, person):
    url = site.page("<h1>There</h1>", desk.new_origin())
    desk.visit(link(url))
    call = desk.act(GO)
    assert url in person.text()
    person.allow()
    assert call.result()["ok"]
    assert site.evaluate("location.href") == url


def test_of_an_allowed_download_only_the_origin_is_told(desk, site, person):
    mail = desk.new_origin()
    file = site.route("/pay", Reply("1", headers={"Content-Disposition": "attachment"}), mail)
    desk.visit(link(redirect(site, "/away", file)), site.origin)
    call = desk.act(GO)
    person.allow()
    assert call.result()["data"]["effects"]["downloads"] == [
        {"origin": mail, "state": "not_granted"}
    ]


def test_a_question_that_comes_after_the_step(desk, site, person):
    mail = desk.new_origin()
    away = redirect(site, "/away", f"{mail}/late")
    desk.visit(button(f"window.later = () => location = '{away}'"), site.origin)
    desk.tab.act(GO)
    desk.evaluate("void setTimeout(later)")
    assert f"{mail}/late" in person.text()
    assert "Go" in desk.tab.ok("observe")["view"]
    call = desk.act(step("read"))
    person.deny()
    assert call.result()["data"]["effects"]["stoppedNavigations"] == [mail]
    assert got(site, mail) == []


@pytest.mark.slow
def test_a_killed_workers_rules_do_not_stop_the_person(desk, site):
    page = desk.visit(button("this.after('!')"), site.origin)
    desk.tab.ok("observe")
    desk.tab.act(GO)
    assert rules(desk) != []
    kill_worker(desk.browser)
    url = site.page("<h1>Theirs</h1>", desk.new_origin())
    navigate_as_browser(desk.browser, page, url)
    site.find_page(url)
    wait_until(lambda: rules(desk) == [], "the rules to go")
    wait_until(lambda: desk.agent.call("list_tabs")["ok"], "the browser to be back", 90)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["stop", "lost debugger", "killed worker"])
def test_a_held_request_never_goes_by_itself(desk, site, person, ending):
    mail = desk.new_origin()
    page = desk.visit(link(redirect(site, "/away", f"{mail}/held")), site.origin)
    desk.tab.ok("observe")
    call = desk.act(GO)
    person.text()
    if ending == "stop":
        person.stop_in_prompt()
    elif ending == "killed worker":
        kill_worker(desk.browser)
    else:
        tab_id = browser_tab_ids(desk.browser)[desk.tab.id]
        with attach(find_worker(desk.browser)) as worker:
            worker.evaluate(f"chrome.debugger.detach({{tabId: {tab_id}}})")
        person.deny()
    assert not call.result()["ok"]
    if ending == "stop":
        person.resume()
    if ending != "killed worker":
        assert desk.evaluate("location.href") == page
    else:
        wait_until(lambda: desk.agent.call("list_tabs")["ok"], "the browser to be back", 90)
    if ending != "lost debugger":
        wait_until(lambda: rules(desk) == [], "the rules to go")
    # The browser would load an error page again after a second.
    time.sleep(2)
    assert got(site, mail) == []
