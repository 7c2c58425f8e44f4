"""A task's success comes with what the browser left open."""

from browserbridge_mcp.features.delegation.success_check import SuccessCheck

CLICK = {"steps": [{"action": "click", "text": "Pay"}]}
WAIT = {"steps": [{"action": "wait", "timeoutMs": 100}]}


def after(*calls):
    check = SuccessCheck(may_act=True)
    for arguments, effects in calls:
        name = "act" if "steps" in arguments else "observe"
        check.note(name, arguments, {"ok": True, "data": {"effects": effects} if effects else {}})
    return f"{check.caution()}{check.last_words()}"


def test_pending_work_is_a_doubt_until_it_has_ended():
    started = (CLICK, {"pending": ["POST /pay", "Wait."]})
    assert "POST /pay" in after(started)
    assert "POST /pay" in after(started, ({}, {"pending": ["POST /pay", "Wait."]}))
    assert after(started, ({}, {})) == after(started, (WAIT, {})) == ""
    assert "request failed" in after(started, ({}, {"failedRequests": [{"status": 500}]}))


def test_the_answer_to_the_last_action_reaches_the_caller():
    refused = (CLICK, {"messages": ["カードが拒否されました"]})
    assert "カードが拒否されました" in after(refused, (WAIT, {}), ({}, {}))
    assert "Payé" in after((CLICK, {}), ({}, {"toasts": ["Payé"]}))
    assert "Non" in after((CLICK, {"dialogs": [{"type": "alert", "message": "Non"}]}))
    assert after(refused, (CLICK, {})) == ""
