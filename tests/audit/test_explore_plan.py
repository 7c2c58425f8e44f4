"""What an audit plans, runs and records, and how it keeps to its bounds."""

import pytest

from browserbridge_mcp.features.audit.explore import Bounds, execute
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.page_messages import Observe
from tests.support.exploring import calls_of, step_of
from tests.support.site import Reply


def sender(name, method="POST", then=""):
    send = f"fetch('/api/{name}', {{method: '{method}'}})"
    return f'<button onclick="{send}; {then}">{name}</button>'


def not_run(audit):
    return [gap for gap in audit.gaps if gap.startswith("Not run")]


def test_hazards_come_from_the_markup_and_alike_actions_are_one(auditor, site):
    rows = "".join(
        f"""<tr><td><a href="/people/{number}">{name}</a><td>{name}@example.com
        <td><button aria-label="Entfernen {name}">x</button>"""
        for number, name in enumerate(f"Person{letter}" for letter in "abcdefghijklmnopqrst")
    )
    page = f"""<form method="post"><input name="note"><button>Lesen</button></form>
        <form><input type="password"><button>Weiter</button></form>
        <ul><li><button>Eins</button><li><button>Zwei</button><li><button>Drei</button></ul>
        <a href="https://example.com/" target="_blank">Fern</a> <a href="/f" download>Datei</a>
        <a href="/list?tab=open">Offen</a> <a href="/list?tab=done">Fertig</a>
        <input type="file" aria-label="Bild"> <table>{rows}</table>"""
    tab = auditor.tabs.open(site.page(page))
    visits = len(site.visits())

    audit = auditor.discover(tab)

    assert [(at.name, at.hazards, at.alike) for at in audit.plan] == [
        ("Lesen", ["writes"], 0),
        ("Weiter", ["may write", "secret fields"], 0),
        *((name, ["may write"], 0) for name in ("Eins", "Zwei", "Drei")),
        ("Fern", ["new tab", "other site"], 0),
        ("Datei", ["download"], 0),
        *((name, ["leaves the page"], 0) for name in ("Offen", "Fertig")),
        ("Bild", ["upload"], 0),
        ("Persona", ["leaves the page"], 19),
        ("Entfernen Persona", ["may write"], 19),
    ]
    assert len(site.visits()) == visits
    assert tab.evaluate("document.forms[0].note.value") == ""


def test_a_grant_to_read_is_enough_to_discover_but_not_to_execute(auditor, site):
    # The start tab is the only way to a page that the agent may not open.
    url = site.page(sender("Save"), site.read_only_origin)
    tab = auditor.tabs.open(site.page(f'<a href="{url}">Go</a>'))
    tab.act({"action": "click", "text": "Go"})
    audit = auditor.discover(tab)
    assert [action.what for action in audit.plan] == ["click button Save"]

    with pytest.raises(BridgeError) as refusal:
        auditor.execute(audit)

    assert refusal.value.body.code == "permission_denied"
    site.leave(url, "history.back()")
    site.find_page(tab.url)


def test_empty_fields_get_values_that_their_rules_accept(auditor, site):
    site.route("/order", Reply(status=303, headers={"Location": "/thanks"}))
    page = r"""<form method="post" action="/order">
        <input name="kept" value="Mine"> <input name="mail" type="email" required>
        <input name="count" type="number" min="10" max="90" step="5" required>
        <input name="day" type="date" max="2001-02-03" required>
        <input name="code" pattern="[A-Z]{3}-\d{2,4}(x|y)" required>
        <input name="long" minlength="12" required> <input name="short" maxlength="2" required>
        <select name="size" required><option value="">…<option disabled>S<option>M</select>
        <input name="pay" type="radio" value="card" required><input name="pay" type="radio">
        <input name="terms" type="checkbox" required> <textarea name="why" required></textarea>
        <input name="site" type="url" required> <button>Order</button></form>"""
    audit = auditor.discover(auditor.tabs.open(site.page(page)))
    (order,) = [action.id for action in audit.plan if action.name == "Order"]

    audit = auditor.execute(audit, only=[order], allow_writes=True)

    (post,) = site.posts()
    assert (post.form["kept"], post.form["size"], post.form["count"]) == (["Mine"], ["M"], ["10"])
    assert step_of(audit, "Order").wrote
    (sent,) = step_of(audit, "Order").requests
    assert (sent.method, sent.held, sent.error) == ("POST", None, None)
    assert "mail" in sent.details.body.fields
    assert step_of(audit, "Order").stopped == [f"would go to {site.url('/thanks')}"]
    assert (step_of(audit, "Order").outcome, site.visits("/thanks")) == ("ok", [])


NESTED = f"""<button onclick="outer.showModal()">Open</button> {sender("Behind", "GET")}
<dialog id="outer">
  <button onclick="outer.close()">Close</button> {sender("First", then="outer.close()")}
  <button onclick="inner.hidden = false">More</button>
  <div id="inner" hidden>{sender("Second", then="outer.close()")}</div>
</dialog>
<button onclick="confirm('Sure?') && fetch('/api/Sure', {{method: 'DELETE'}})">Ask</button>
<button onclick="missing()">Break</button>"""


def test_what_an_action_reveals_is_run_too(auditor, site):
    audit = auditor.audit(site.page(NESTED))

    assert {step.outcome for step in audit.steps} == {"ok"}
    assert calls_of(step_of(audit, "First")) == ["POST /api/First"]
    assert calls_of(step_of(audit, "Second")) == ["POST /api/Second"]
    assert calls_of(step_of(audit, "Ask")) == ["DELETE /api/Sure"]
    assert [step.what for step in audit.steps if step.errors] == ["click button Break"]
    assert [visit.path for visit in site.visits() if "/api/" in visit.path] == ["/api/Behind"]
    assert not_run(audit) == []


def test_the_record_names_what_the_bounds_left_out_and_wider_ones_go_on(auditor, site):
    audit = auditor.discover(auditor.tabs.open(site.page(NESTED)), "behind")

    audit = auditor.execute(audit, max_steps=2, max_depth=1)

    assert [step.outcome for step in audit.steps] == ["ok", "ok", "ok", "skipped"]
    assert not_run(audit) == [
        'Not run, as they are in skip: a2 "Behind".',
        'Not run, beyond maxSteps 2: a4 "Break".',
        'Not run, beyond maxDepth 1: a5 "Close", a6 "First", a7 "More".',
    ]
    audit = auditor.execute(audit)
    assert not_run(audit) == ['Not run, as they are in skip: a2 "Behind".']
    assert site.visits("/api/Behind") == []
    with pytest.raises(BridgeError, match="no action 'a99'"):
        auditor.execute(audit, only=["a99"])


def test_allowing_writes_sends_each_once_and_confirms_nothing(auditor, site):
    audit = auditor.execute(auditor.audit(site.page(NESTED)), allow_writes=True)
    auditor.execute(audit, allow_writes=True)

    assert sorted(visit.path for visit in site.posts()) == ["/api/First", "/api/Second"]
    assert site.visits("/api/Sure") == []


@pytest.mark.parametrize("is_run_known", [True, False])
def test_a_write_is_not_repeated_after_a_crash(auditor, site, is_run_known):
    audit = auditor.discover(auditor.tabs.open(site.page(sender("Pay") + sender("Ship"))))

    async def save_until_paid(audit):
        if site.posts():
            raise OSError("the server is gone")
        await auditor.save(audit)

    with pytest.raises(OSError, match="gone"):
        auditor.server.run(execute, audit, Bounds(allow_writes=True), save_until_paid)
    audit = auditor.stored(audit)
    if not is_run_known:
        audit.running.run_id = "forgotten"
    audit = auditor.execute(audit, allow_writes=True)

    assert [visit.path for visit in site.posts()] == ["/api/Pay", "/api/Ship"]
    assert step_of(audit, "Pay").outcome == ("ok" if is_run_known else "outcome_unknown")


def test_an_audit_goes_on_when_the_browser_no_longer_knows_its_tab(auditor, site):
    audit = auditor.discover(auditor.tabs.open(site.page(sender("Save"))))
    audit.tab_id += 1000

    assert calls_of(step_of(auditor.execute(audit), "Save")) == ["POST /api/Save"]


def test_the_agents_current_tab_stays_what_it_was(auditor, site):
    tab = auditor.tabs.open(site.page(sender("Save")))

    async def in_the_agents_conversation(browser, audit):
        browser.call.agent = browser.call.agent.model_copy(update={"conversation": "chat"})
        await browser.ask(Observe(tab_id=tab.id))
        await execute(browser, audit, Bounds(), auditor.save)
        return await browser.ask(Observe())

    seen = auditor.server.run(in_the_agents_conversation, auditor.discover(tab))

    assert seen.data["tabId"] == tab.id


def test_a_list_that_the_page_fetches_once_it_has_started_is_audited(auditor, site):
    site.route("/rows", Reply(sender("Remove", "DELETE"), delay=0.7))
    page = """<h1>Books</h1><p id="list">The shelf</p><script>setTimeout(async () =>
        list.innerHTML = await (await fetch('/rows')).text(), 250)</script>"""

    audit = auditor.audit(site.page(page))

    assert calls_of(step_of(audit, "Remove")) == ["DELETE /api/Remove"]
