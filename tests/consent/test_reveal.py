"""`read` with `reveal`: the person releases one masked value, each time."""

import json

import pytest

from tests.consent.test_flow_secrets import stored, trail
from tests.support.flows import offer_flow
from tests.support.steps import failure, step

KEY = "demo_key_4f9a8b7c6d5e4f3a2b1c0d9e8f"
PAGE = f"""<dl><dt>API key<dd id=key>{KEY}</dl><p>Card 4111 1111 1111 1111</p>
    <label>Einmalcode <input value=770711></label>
    <textarea aria-label=Config>A_PASSWORD=first-1\nB_PASSWORD=second-2</textarea>
    <a href="/undo?token=a1b2c3d4e5">Undo</a><input aria-label=Note>
    <input id=word type=password aria-label=Word value=tulip>
    <input aria-label=Kennwort value=rose>"""


def reveal(text=None, **target):
    return step("read", text, reveal=True, **target)


def outcome(desk, call):
    """A person who takes their time outlasts the call."""
    result = call.result()
    if result.get("error", {}).get("code") in ("approval_pending", "still_running"):
        return desk.agent.call("get_run", runId=result["error"]["runId"])
    return result


def test_the_value_that_the_person_saw_is_released_once_and_not_kept(desk, site, person):
    desk.visit(PAGE, site.origin)
    # Only a batch that has acted is kept under its key.
    steps = [step("fill", label="Note", value="seen"), reveal("API key")]
    call = desk.act(*steps, idempotencyKey="reveal-once")
    assert KEY in person.text()
    desk.evaluate(f"key.textContent = '{KEY}other'")
    person.allow()
    assert outcome(desk, call)["data"]["reads"] == [KEY]

    later = [desk.tab.ok(tool) for tool in ("observe", "diagnose")]
    later += [trail(desk), desk.tab.act(*steps, idempotencyKey="reveal-once")]
    assert later[-1]["repeated"]
    assert KEY not in json.dumps([later, stored(desk, "local"), stored(desk, "session")])

    call = desk.act(reveal("API key"))
    person.deny()
    denied = outcome(desk, call)
    assert denied["error"]["code"] == "approval_denied"
    assert KEY not in json.dumps(denied)


@pytest.mark.slow
def test_a_field_an_address_and_one_of_several_values_can_be_revealed(desk, site, person):
    desk.visit(PAGE, site.origin)
    several = failure(desk.tab, reveal(label="Config"))
    assert several["code"] == "ambiguous_target"
    assert "B_PASSWORD" in several["message"]
    for read, value in [
        (reveal(label="Einmalcode"), "770711"),
        (reveal(label="Config", nth=1), "second-2"),
        (reveal("Undo"), f"{site.origin}/undo?token=a1b2c3d4e5"),
    ]:
        call = desk.act(read)
        assert value in person.text()
        person.allow()
        assert outcome(desk, call)["data"]["reads"] == [value]


def test_a_password_field_and_a_flows_secret_are_refused_unasked(desk, site, person):
    folder = desk.browser.profile.parent
    desk.visit(f"{PAGE}<p>Echo: plum tree nine</p>", site.origin)
    fill = step("fill", label="Note", valueEnv="KEY")
    offer_flow(folder, "note", site.origin, fill, step("expect", text="Undo"))
    (folder / ".env").write_text("KEY='plum tree nine'")
    desk.tab.ok("run_flow", name="note")
    desk.evaluate("word.type = 'text'")
    reads = [reveal(label=label) for label in ("Word", "Kennwort", "Note")] + [reveal("Echo")]
    assert {failure(desk.tab, read)["code"] for read in reads} == {"permission_denied"}
    assert not person.windows()
    guess = step("expect", "plum tree", timeoutMs=0)
    assert failure(desk.tab, guess)["code"] == "expectation_failed"
