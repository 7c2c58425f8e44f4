"""What the person is shown of a flow's secret, and how long an agent's steps are kept."""

import httpx2
import pytest

from tests.support.devtools import attach, find_worker
from tests.support.flows import offer_flow
from tests.support.polling import wait_until
from tests.support.steps import PAY, click, step

pytestmark = pytest.mark.slow

FORM = """<form method=post action=/in><label>Key <input name=key></label>
    <button>Send</button></form>"""


def stored(desk, area):
    with attach(find_worker(desk.browser)) as worker:
        return worker.evaluate(f"chrome.storage.{area}.get(null).then(JSON.stringify)")


def trail(desk):
    url, token = desk.agent._url.replace("/mcp", "/flows/trail"), desk.bridge.owner_token
    headers = {"Authorization": f"Bearer {token}"}
    result = httpx2.post(url, json={}, headers=headers, trust_env=False, timeout=60).json()
    return result["data"]["steps"]


def test_a_flow_hides_no_ordinary_field_from_the_person_and_its_key_holds(desk, site, person):
    folder = desk.browser.profile.parent
    desk.visit(FORM)
    steps = [step("fill", label="Key", valueEnv="KEY"), step("press", key="Enter", label="Key")]
    offer_flow(folder, "key", desk.confirming, *steps, step("expect", text="Received"))
    (folder / ".env").write_text("KEY=tell-nobody")
    call = desk.start("run_flow", name="key", idempotencyKey="once")
    assert "tell-nobody" in person.text()
    person.allow()
    assert call.result()["ok"]
    assert "tell-nobody" not in stored(desk, "local")

    # So the hash on disk is no test for a guess.
    (folder / ".env").write_text("KEY=another-one")
    assert desk.tab.ok("run_flow", name="key", idempotencyKey="once")["repeated"]
    assert [post.form for post in site.posts()] == [{"key": ["tell-nobody"]}]


def test_a_field_that_got_a_secret_hides_no_later_value_from_the_person(desk, person):
    folder = desk.browser.profile.parent
    desk.visit(f"{FORM} <input aria-label=Word type=password>")
    steps = [step("fill", label=label, valueEnv="KEY") for label in ("Key", "Word")]
    offer_flow(folder, "both", desk.confirming, *steps, step("expect", text="Send"))
    (folder / ".env").write_text("KEY=tell-nobody")
    call = desk.start("run_flow", name="both")
    assert person.text().count("tell-nobody") == 1
    person.allow()
    assert call.result()["ok"]

    call = desk.act(step("fill", fields=[["Key", "in plain sight"], ["Word", "under dots"]]))
    shown = person.text()
    assert ("in plain sight" in shown, "under dots" in shown) == (True, False)
    person.allow()
    assert call.result()["ok"]


def test_a_secret_that_the_page_repeats_stays_hidden_after_stop(desk, site, person):
    folder = desk.browser.profile.parent
    desk.visit("<input aria-label=Word oninput='echo.innerText = value'><p id=echo>", site.origin)
    steps = [step("fill", label="Word", valueEnv="KEY"), step("expect", label="Word")]
    offer_flow(folder, "echo", site.origin, *steps)
    (folder / ".env").write_text("KEY=said-aloud")
    desk.tab.ok("run_flow", name="echo")
    person.stop()
    person.resume()
    assert desk.evaluate("echo.innerText") == "said-aloud"
    assert "said-aloud" not in desk.tab.ok("observe")["view"]


def test_a_trail_holds_no_password_and_ends_with_stop(desk, site, person):
    desk.visit(f"<input aria-label=Word type=password> {PAY}", site.origin)
    desk.tab.act(step("fill", label="Word", value="never-kept"), click("Pay"))
    wait_until(lambda: '"Pay"' in stored(desk, "session"), "the trail to be saved")
    assert "never-kept" not in stored(desk, "session")
    person.stop()
    try:
        wait_until(lambda: '"Pay"' not in stored(desk, "session"), "the trail to be dropped")
    finally:
        person.resume()


def test_a_trail_keeps_to_the_grants_and_ends_after_half_an_idle_hour(desk, person):
    # After Stop, the agent would be told that somebody has changed the page.
    desk.tab.ok("observe")
    desk.visit(PAY, desk.new_origin())
    call = desk.act(click("Pay"))
    person.allow("once")
    assert call.result()["ok"]
    assert trail(desk)[-1] == {"note": "A step is left out here: the agent may not read its site."}

    with attach(find_worker(desk.browser)) as worker:
        worker.evaluate("""chrome.storage.session.get("trails").then((all) => {
            for (const trail of all.trails.value) trail.lastAt -= 30 * 60 * 1000;
            return chrome.storage.session.set(all);
        })""")
    wait_until(lambda: trail(desk) == [], "the trail to be dropped")
