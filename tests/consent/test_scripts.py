"""The person's own grant for scripts."""

import pytest

from tests.support.devtools import background_page
from tests.support.polling import wait_until

SCRIPT = "report('ran', '<b>'); 1 + 1"


def run(desk, expression=SCRIPT):
    return desk.start("evaluate", expression=expression)


@pytest.mark.threat("A script")
def test_the_grant_is_asked_for_kept_shown_and_revoked(desk, site, person):
    desk.visit("<h1>Mail</h1>", site.origin)
    call = run(desk)
    assert SCRIPT in person.text()
    assert "promise to keep your secrets" in person.text()
    person.deny()
    assert call.result()["error"]["code"] == "approval_denied"
    assert site.reports("ran") == []

    for duration in ("once", "always"):
        call = run(desk)
        person.allow(duration)
        assert call.result()["data"]["value"] == 2
    assert run(desk, "'zq9' + 'result'").result()["data"]["value"] == "zq9result"

    with background_page(desk.browser, "setup.html") as settings:

        def text(selector):
            return settings.evaluate(f"document.querySelector({selector!r})?.textContent ?? ''")

        wait_until(lambda: f"{site.origin}Your agentAlways" in text("#script-sites"), "the grant")
        log = settings.evaluate("chrome.runtime.sendMessage({command: 'readLog'})")["log"]
        latest = [log[0][part] for part in ("origin", "action", "outcome")]
        assert latest == [site.origin, "run a script", "ok"] and "zq9" not in str(log)
        settings.evaluate("document.querySelector('#script-sites button').click()")
        wait_until(lambda: not text("#script-sites"), "the grant to go")
    call = run(desk)
    person.deny()
    assert call.result()["error"]["code"] == "approval_denied"
    assert len(site.reports("ran")) == 2


def test_under_confirm_an_approval_is_for_one_script_on_one_page(desk, site, person):
    desk.visit("<h1>Payroll</h1>")
    call = run(desk)
    assert "Always" not in person.text()
    person.allow()
    assert call.result()["data"]["value"] == 2

    call = run(desk)
    person.text()
    desk.visit("<h1>Another</h1>")
    assert call.result()["error"]["code"] == "approval_denied"
    assert len(site.reports("ran")) == 1


def test_nobody_is_asked_where_the_agent_may_only_read(desk, site, person):
    desk.visit("<h1>Wiki</h1>", site.read_only_origin)
    assert run(desk).result()["error"]["code"] == "permission_denied"
    assert (person.windows(), site.reports("ran")) == ([], [])


@pytest.mark.slow
def test_stop_keeps_a_scripts_result_in(desk, site, person):
    desk.visit("<h1>Mail</h1>")
    call = run(desk, "report('began', 1); new Promise(done => window.finish = done)")
    person.allow()
    site.wait_for("began")
    person.stop()
    try:
        desk.evaluate("finish('zq9')")
        result = call.result()
    finally:
        person.resume()
    assert result["error"]["code"] in ("stopped_by_user", "outcome_unknown")
    assert "zq9" not in str(result)
