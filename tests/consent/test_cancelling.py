"""A cancelled call takes its question with it."""

import hashlib
import json
import time

from tests.support.callers import caller
from tests.support.devtools import attach, find_worker
from tests.support.steps import PAY, click, step


def test_a_cancel_withdraws_the_question_and_leaves_the_key_unused(desk, site, person):
    desk.visit(PAY)
    paying = {"steps": [click("Pay")], "idempotencyKey": "asked"}
    with caller(desk.bridge, "session") as start:
        call = start("act", tabId=desk.tab.id, **paying)
        person.text()
        call.cancel()
        person.wait_for_no_window()
    assert site.reports("paid") == []
    retry = desk.start("act", **paying)
    person.allow()
    assert retry.result()["ok"]
    assert site.reports("paid") == [True]


def test_a_hang_up_withdraws_a_reading_and_a_handoff(desk, site, person):
    with caller(desk.bridge, "2026-07-28") as start:
        desk.visit(PAY, desk.new_origin())
        reading = start("observe", tabId=desk.tab.id)
        person.text()
        reading.cancel()
        person.wait_for_no_window()

        desk.visit(PAY, site.origin)
        steps = [step("handoff", reason="Sign in"), click("Pay")]
        handoff = start("act", tabId=desk.tab.id, steps=steps)
        person.text()
        busy = desk.tab.error("observe")
        handoff.cancel()
        person.wait_for_no_window()
    assert desk.agent.error("get_run", runId=busy["runId"])["code"] == "aborted"
    assert site.reports("paid") == []


def test_a_key_that_was_stored_without_its_tab_holds(desk, site):
    def hashed(*parts):
        return hashlib.sha256(json.dumps(parts, separators=(",", ":")).encode()).hexdigest()[:32]

    desk.visit(PAY, site.origin)
    steps = [click("Pay")]
    entry = {
        "format": 1,
        "stepsHash": hashed("owner", "earlier", steps),
        "at": time.time() * 1000,
        "outcome": {"ok": True, "data": {"tabId": 1, "repeated": True}},
    }
    stored = json.dumps({f"ledger:{hashed('owner', 'earlier')}": entry})
    with attach(find_worker(desk.browser)) as worker:
        worker.evaluate(f"chrome.storage.local.set({stored})")
    assert desk.tab.act(*steps, idempotencyKey="earlier")["repeated"]
    assert site.reports("paid") == []
