"""The tools for specs, with a scripted browser that reports every kind of gap."""

import pytest

from browserbridge_mcp.features.facts import engine
from browserbridge_mcp.features.specs import check
from browserbridge_mcp.tools import flows
from browserbridge_shared import limits
from browserbridge_shared.json_text import dump_json
from tests.support.scripted_browser import failure, ok
from tests.support.tokens import count_tokens
from tests.support.workspaces import spec, workspace_with, write_specs

URL = "https://shop.example/cart"
LOAD = {"at": 1000, "action": "navigate", "outcome": "ok", "durationMs": 100}
FULL = {"hasDebugger": True, "hasBodies": True}
PASSED, VIOLATED, UNCHECKED = "passed", "violated", "notChecked"

FAILS = "request(Id, _, _, Path, Status), Status >= 500"
ORDERS = 'request(Id, _, "POST", "/orders", _)'
NOT_OK = "request(Id, _, _, Path, Status), Status != 200"
LOGGED = 'console(_, "error", Text, _, _, _)'
SAID = f'{LOGGED}, lower(Text, Lower), :string:contains(Lower, "bad")'
SSN = 'sent(Id, Shape), :string:contains(Shape, "ssn")'
PAY = 'control(Ref, "button", "Pay")'
NO_PAY = 'page(Url), !control(_, "button", "Pay")'
COUNT = "calls(N) :- request(Id, _, _, _, _) |> do fn:group_by(), let N = fn:count()."


def request(path, status=200, method="GET", at=1500, **rest):
    ended = {"status": status, "durationMs": 5} if status else {}
    url = f"https://shop.example{path}"
    return {"at": at, "method": method, "url": url, "resource": "fetch", **ended, **rest}


def page(*requests, coverage=None, facts=None, **evidence):
    every = [request("/cart", at=1010, resource="document"), *requests]
    seen = {
        "since": 0,
        "actions": [LOAD],
        "requests": [{"id": number, **one} for number, one in enumerate(every)],
        "coverage": FULL | (coverage or {}),
    }
    controls = [{"ref": "e1", "role": "button", "name": "Save"}]
    return {"tabId": 7, "url": URL, "evidence": seen | evidence, "controls": controls} | (
        facts or {}
    )


def dropped(kind, until=1200):
    return {"droppedUntil": {kind: until}}


def shown(*names):
    return {"components": {"shown": [{"name": name} for name in names]}}


LOGIN = "https://shop.example/login"
CLICK = LOAD | {"at": 3000, "action": "click"}
RELOADED = request("/cart", at=2000, resource="document")
DECOMPOSED = {"controls": [{"ref": "e1", "role": "button", "name": "Gro\u0308\u00dfe !"}]}
UNRECORDED = page(actions=[], requests=[])
BROKEN = request("/a", 500)
WITHHELD = request("", withheld=True)
SECRET = {"controls": [{"ref": "e1", "role": "textbox", "name": "Pin", "states": ["secret"]}]}
CUT = {"omittedControls": 3}

# The query, the facts, and the outcomes of "must find nothing" and "must find something".
CASES = [
    (FAILS, page(), PASSED, VIOLATED),
    (FAILS, page(BROKEN), VIOLATED, PASSED),
    (FAILS, page(request("/a", 500, at=900)), PASSED, VIOLATED),
    (FAILS, UNRECORDED, UNCHECKED, UNCHECKED),
    (FAILS, page(facts={"evidence": {}}), UNCHECKED, UNCHECKED),
    (FAILS, page(facts={"evidence": page()["evidence"] | {"coverage": None}}), *[UNCHECKED] * 2),
    (FAILS, page(coverage={"stoppedUntil": 1200}), UNCHECKED, UNCHECKED),
    (FAILS, page(BROKEN, coverage={"stoppedUntil": 1200}), VIOLATED, PASSED),
    (FAILS, page(BROKEN, coverage={"stoppedUntil": 2000}), UNCHECKED, UNCHECKED),
    # The page before was still running, its successor's document is lost, or the step is.
    (FAILS, page(BROKEN, actions=[LOAD | {"leftPageAt": 1600}]), PASSED, VIOLATED),
    (
        FAILS,
        page(BROKEN, actions=[LOAD, LOAD | {"at": 2000, "leftPageAt": 2000}]),
        PASSED,
        VIOLATED,
    ),
    (FAILS, page(BROKEN, actions=[LOAD, LOAD | {"at": 2000}]), VIOLATED, PASSED),
    (
        FAILS,
        page(BROKEN, RELOADED, actions=[CLICK], coverage=dropped("actions", 2500)),
        PASSED,
        VIOLATED,
    ),
    (PAY, page(facts={"url": LOGIN}), UNCHECKED, UNCHECKED),
    (PAY, page(facts={"url": f"{URL}/?a=1#top"}), PASSED, VIOLATED),
    (
        PAY,
        page(actions=[LOAD | {"target": f"{URL}#/a"}], facts={"url": f"{URL}#/b"}),
        UNCHECKED,
        UNCHECKED,
    ),
    (PAY, page(actions=[LOAD, CLICK], facts={"url": LOGIN}), PASSED, VIOLATED),
    (PAY, page(request("/cart", 404, resource="document")), UNCHECKED, VIOLATED),
    ('control(_, _, "Gr\u00f6\u00dfe\u00a0!")', page(facts=DECOMPOSED), VIOLATED, PASSED),
    ('rendered_by(_, "Cart")', page(facts=shown("t", "Xe", "Root")), UNCHECKED, UNCHECKED),
    ('rendered_by(_, "Cart")', page(facts=shown("Menu", "Root")), PASSED, VIOLATED),
    ('state(_, "unnamed")', page(facts={"evidence": {}}), UNCHECKED, UNCHECKED),
    (FAILS, page(coverage={"stoppedUntil": 999}), PASSED, VIOLATED),
    (FAILS, page(coverage=dropped("failures:500")), UNCHECKED, UNCHECKED),
    (FAILS, page(coverage=dropped("failures:unknown")), UNCHECKED, UNCHECKED),
    (FAILS, page(coverage=dropped("failures:404")), PASSED, VIOLATED),
    ("failed(Id, _)", page(coverage=dropped("failures:0")), UNCHECKED, UNCHECKED),
    (FAILS, page(coverage=dropped("failures:500", 900)), PASSED, VIOLATED),
    (FAILS, page(coverage=dropped("requests:script")), PASSED, VIOLATED),
    (FAILS, page(coverage=dropped("any")), UNCHECKED, UNCHECKED),
    (ORDERS, page(coverage=dropped("requests:script")), PASSED, VIOLATED),
    (ORDERS, page(coverage=dropped("requests:fetch")), UNCHECKED, UNCHECKED),
    (FAILS, page(request("/a", None)), UNCHECKED, UNCHECKED),
    (FAILS, page(request("/a", None), BROKEN), VIOLATED, PASSED),
    (NOT_OK, page(request("/a", None)), UNCHECKED, UNCHECKED),
    (f"{FAILS}, !pending(Id)", page(request("/a", None)), PASSED, VIOLATED),
    (f"{ORDERS}, !failed(Id, _)", page(request("/orders", None, "POST")), UNCHECKED, UNCHECKED),
    (f"{ORDERS}, failed(Id, _)", page(request("/poll", None)), PASSED, VIOLATED),
    (FAILS, page(pending=["a timer"]), UNCHECKED, UNCHECKED),
    (FAILS, page(WITHHELD), PASSED, VIOLATED),
    (ORDERS, page(WITHHELD), PASSED, VIOLATED),
    (ORDERS, page(WITHHELD | {"method": "POST"}), UNCHECKED, UNCHECKED),
    (f"{ORDERS}, !withheld(Id)", page(WITHHELD | {"method": "POST"}), PASSED, VIOLATED),
    ("empty(Id)", page(coverage={"hasBodies": False}), UNCHECKED, UNCHECKED),
    (LOGGED, page(coverage={"hasDebugger": False}), UNCHECKED, UNCHECKED),
    (LOGGED, page(coverage=dropped("console:log")), PASSED, VIOLATED),
    (LOGGED, page(coverage=dropped("console:error")), UNCHECKED, UNCHECKED),
    (LOGGED, page(request("/", None, resource="document", error="refused")), *[UNCHECKED] * 2),
    ("toast(_, Text)", page(), UNCHECKED, UNCHECKED),
    ("toast(_, Text)", page(actions=[LOAD, LOAD | {"action": "click"}]), PASSED, VIOLATED),
    ("calls(N), N < 2", page(), VIOLATED, PASSED),
    ("calls(N), N < 2", page(coverage=dropped("requests:fetch")), UNCHECKED, UNCHECKED),
    ("page(Url), !failed(_, _)", UNRECORDED, UNCHECKED, UNCHECKED),
    (PAY, UNRECORDED, PASSED, VIOLATED),
    (PAY, page(facts=CUT), UNCHECKED, UNCHECKED),
    (PAY, page(facts={"unreadableFrames": 1}), UNCHECKED, UNCHECKED),
    (NO_PAY, page(), VIOLATED, PASSED),
    (NO_PAY, page(facts=CUT), UNCHECKED, UNCHECKED),
    ('control(Ref, _, _), !state(Ref, "disabled")', page(facts=CUT), VIOLATED, PASSED),
    ("value(Ref, Text)", page(facts=SECRET), UNCHECKED, UNCHECKED),
    ('control(Ref, _, "Pin"), !value(Ref, _)', page(facts=SECRET), UNCHECKED, UNCHECKED),
    ('control(Ref, _, "Name"), value(Ref, _)', page(facts=SECRET), PASSED, VIOLATED),
    ('value(Ref, Text), !state(Ref, "secret")', page(facts=SECRET), PASSED, VIOLATED),
    ('component("Cart")', page(), UNCHECKED, UNCHECKED),
    (FAILS, page(BROKEN | {"pageAt": 5}, actions=[LOAD | {"leftPageAt": 1020}]), PASSED, VIOLATED),
    (SSN, page(request("/a", 200, "POST", sent="{a: string}")), PASSED, VIOLATED),
    (SSN, page(request("/a", 200, "POST", sent="{a: string, …}")), UNCHECKED, UNCHECKED),
    (SSN, page(request("/a", 200, "POST", sent="{ssn: string, …}")), VIOLATED, PASSED),
    (SSN.replace(" :", " !:"), page(request("/a", 200, "POST", sent="{…}")), UNCHECKED, UNCHECKED),
    (SSN, page(request("/a", 200, "POST")), UNCHECKED, UNCHECKED),
    (f"{ORDERS}, {SSN}", page(request("/a", 200, "POST")), PASSED, VIOLATED),
    ('failed_body(_, T), :string:contains(T, "x")', page(BROKEN), UNCHECKED, UNCHECKED),
    (
        SAID,
        page(console=[{"at": 1500, "level": "error", "text": "a" * 300 + "…"}]),
        UNCHECKED,
        UNCHECKED,
    ),
    (SAID, page(console=[{"at": 1500, "level": "log", "text": "a" * 300 + "…"}]), PASSED, VIOLATED),
    (SAID, page(console=[{"at": 1500, "level": "error", "text": "Loading…"}]), PASSED, VIOLATED),
    ("endless(X)", page(), UNCHECKED, UNCHECKED),
]


@pytest.fixture
async def browser(stack, tmp_path, monkeypatch):
    monkeypatch.setattr(check, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(engine, "SECONDS", 30)
    rules = f"{COUNT}\nendless(X) :- page(X), !endless(X)."
    workspace_with(tmp_path, {"rules/a.mg": rules})
    await stack.server.restart(tool_profile="full", workspace=tmp_path)
    return await stack.add_browser("one")


async def data_of(stack, tool, **arguments):
    result = await stack.call(tool, **arguments)
    assert result["ok"], result
    return result["data"]


async def outcomes(stack, browser, root, query, facts, **governs):
    kinds = ("nothing", "something")
    write_specs(root, *(spec(kind, query, kind, **governs) for kind in kinds))
    browser.answers("get_facts", ok(**facts))
    data = await data_of(stack, "check_specs")
    named = {one["name"]: kind for kind in (VIOLATED, UNCHECKED) for one in data.get(kind, [])}
    named |= dict.fromkeys(data.get(PASSED, []), PASSED)
    return tuple(named[kind] for kind in kinds)


async def test_a_verdict_needs_the_facts_that_could_change_it(stack, browser, tmp_path):
    for number, (query, facts, *expected) in enumerate(CASES):
        found = await outcomes(stack, browser, tmp_path, query, facts)
        assert found == tuple(expected), (number, query)


async def test_a_spec_passes_only_where_its_subject_is(stack, browser, tmp_path):
    react = page(facts={"components": {"shown": [{"name": "Cart"}]}})
    for governs, facts, expected in [
        ({"route": "/orders"}, page(), (UNCHECKED, UNCHECKED)),
        ({"control": "save"}, page(), (PASSED, VIOLATED)),
        ({"control": "Pay"}, page(), (UNCHECKED, UNCHECKED)),
        ({"control": "Pay", "route": "/cart"}, page(), (UNCHECKED, VIOLATED)),
        ({"component": "Cart"}, react, (PASSED, VIOLATED)),
        ({"component": "Cart"}, page(), (UNCHECKED, UNCHECKED)),
        ({"component": "Menu"}, react, (UNCHECKED, UNCHECKED)),
        ({"control": ["Save", "Pay"]}, page(), (UNCHECKED, UNCHECKED)),
        ({"component": "Menu", "route": "/cart"}, react, (UNCHECKED, VIOLATED)),
        ({"component": "Cart", "route": "/cart"}, page(facts=shown("Cart2")), (PASSED, VIOLATED)),
        ({"component": "Cart", "control": "Save"}, page(facts=shown("t")), (PASSED, VIOLATED)),
        ({"component": "Cart"}, page(facts=shown("t")), (UNCHECKED, UNCHECKED)),
        ({"route": "/login"}, page(facts={"url": LOGIN}), (PASSED, VIOLATED)),
    ]:
        assert await outcomes(stack, browser, tmp_path, PAY, facts, **governs) == expected, governs


async def test_a_route_does_not_answer_for_the_page_before_it(stack, browser, tmp_path):
    visits = [{"at": 1020, "url": "https://shop.example/"}, {"at": 2010, "url": URL}]
    facts = page(BROKEN, actions=[LOAD, LOAD | {"at": 2000, "action": "click"}], navigations=visits)
    assert await outcomes(stack, browser, tmp_path, FAILS, facts, route="/cart") == (
        PASSED,
        VIOLATED,
    )
    assert await outcomes(stack, browser, tmp_path, FAILS, facts) == (VIOLATED, PASSED)
    lost = page(BROKEN, navigations=visits[1:], coverage=dropped("navigations"))
    assert await outcomes(stack, browser, tmp_path, FAILS, lost, route="/cart") == (UNCHECKED,) * 2
    assert await outcomes(stack, browser, tmp_path, FAILS, lost) == (VIOLATED, PASSED)


async def test_results_are_short_and_leave_nothing_to_guess(stack, browser, tmp_path):
    write_specs(
        tmp_path, spec("any", "control(Ref, _, _)"), spec("pay", PAY, route="/a", control="Pay now")
    )
    button = {"ref": "e1", "role": "button", "container": "e2"}
    parts = {"controls": [button], "containers": [{"ref": "e2", "role": "row", "name": "Tea"}]}
    browser.answers("get_facts", ok(**page(facts=parts)))
    data = await data_of(stack, "check_specs")
    assert data["violated"][0]["refs"] == {"e1": 'button "" in row "Tea"'}
    assert data["leftOut"] == ["pay"] and UNCHECKED not in data
    assert UNCHECKED in await data_of(stack, "check_specs", names=["any", "pay"])
    assert '["Pay now"]' in (await data_of(stack, "get_specs", control="pay"))["note"]
    note = (await data_of(stack, "get_specs", file="../x"))["note"]
    assert "leaves it" in note and "every page there are 1 more" in note
    found = await data_of(stack, "query_facts", query='control(R, _, _), !state(R, "enabled")')
    assert found["rows"] == [{"R": "e1"}] and '"enabled"' in found["note"]


async def test_get_specs_gives_those_that_govern_a_change(stack, browser, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/cart.ts").write_text("line\n" * 30)
    write_specs(
        tmp_path,
        spec("top", PAY, file="src/cart.ts", lines="1-10"),
        spec("end", PAY, file="src/cart.ts", lines="20-40"),
        spec("order", PAY, route="/orders/:id", control="Pay now"),
        spec("menu", PAY, component="Menu"),
    )
    for change, names in [
        ({}, "top end order menu"),
        ({"file": "src/cart.ts"}, "top end"),
        ({"file": "src"}, "top end"),
        ({"file": "C:\\shop\\src\\cart.ts", "lines": "10-12"}, "top"),
        ({"file": "./src/cart.ts:25"}, "end"),
        ({"file": "src/cart.ts", "lines": 15}, ""),
        ({"file": "src/old-cart.ts"}, ""),
        ({"file": "src/Menu.tsx"}, "menu"),
        ({"route": "http://localhost:3000/orders/7?a=b"}, "order"),
        ({"control": "pay  NOW", "component": "Menu"}, "order menu"),
    ]:
        found = (await data_of(stack, "get_specs", **change))["specs"]
        assert [one["name"] for one in found] == names.split(), change
    data = await data_of(stack, "get_specs", file="src/cart.ts", lines="30")
    assert data["specs"][0]["stale"] == "src/cart.ts now ends at line 30, before line 40."
    assert count_tokens(dump_json(data)) < 100
    assert (await data_of(stack, "get_specs", file="src/basket.ts"))["note"].endswith("apply: end.")
    assert not browser.requests


async def test_many_specs_fit_a_result(stack, browser, tmp_path):
    write_specs(tmp_path, *(spec(f"{n:080}", PAY, route="/orders") for n in range(500)))
    browser.answers("get_facts", ok(**page()))
    for tool, kind in (("get_specs", "specs"), ("check_specs", UNCHECKED)):
        data = await data_of(stack, tool)
        assert len(data[kind]) + data["omitted"] == 500
        assert len(dump_json(data)) < limits.RESULT_TOKENS


async def test_query_facts_has_the_rules_and_goes_on_without_broken_ones(stack, browser, tmp_path):
    browser.answers("get_facts", ok(**page()))
    assert "calls(N) # the workspace's" in (await data_of(stack, "query_facts"))["predicates"]
    assert (await data_of(stack, "query_facts", query="calls(N)"))["rows"] == [{"N": 1}]
    own = await data_of(stack, "query_facts", query="calls(A, B)", rules="calls(1, 2).")
    assert own["rows"] == [{"A": 1, "B": 2}]
    workspace_with(tmp_path, {"rules/b.mg": "\nx("})
    assert "rules/b.mg:2" in (await data_of(stack, "query_facts", query="page(Url)"))["note"]
    assert "rules/b.mg:2" in (await stack.error("query_facts", query="calls(N)"))["message"]


@pytest.mark.parametrize("restarts", [False, True])
async def test_get_run_checks_for_a_flow_that_outlasted_its_call(
    stack, browser, tmp_path, monkeypatch, restarts
):
    write_specs(tmp_path, spec("a", FAILS))
    workspace_with(tmp_path, {"flows/f.yaml": "- {action: check_specs}"})
    waiting = failure(
        "still_running", runId="r1", step=0, checkpoint={"tabId": 7, "startedAt": 900}
    )
    browser.answers("perform_action", waiting)
    browser.answers("get_facts", ok(**page(BROKEN)))
    with monkeypatch.context() as patch:
        patch.setattr(flows, "_CHECK_SECONDS", 100)
        assert (await stack.error("run_flow", name="f"))["code"] == "still_running"
    assert browser.received("perform_action")[0]["requires"] == ["step.checkpoint"]
    if restarts:
        await stack.server.restart()
    browser.answers("get_run", waiting, failure("spec_violated", step=0))
    await stack.error("get_run", runId="r1")
    verdict = browser.received("get_run")[-1]["verdict"]
    assert verdict["code"] == ("spec_not_checked" if restarts else "spec_violated")


async def test_a_step_that_checks_nothing_fails(stack, browser, tmp_path):
    write_specs(tmp_path, spec("here", FAILS), spec("there", FAILS, route="/orders"))
    waiting = failure(
        "still_running", runId="r1", step=0, checkpoint={"tabId": 7, "startedAt": 900}
    )
    browser.answers("perform_action", waiting)

    async def verdict(step, facts):
        workspace_with(tmp_path, {"flows/f.yaml": f"- {{action: check_specs{step}}}"})
        browser.answers("get_facts", facts)
        await stack.call("run_flow", name="f")
        return browser.received("get_run")[-1]["verdict"].get("code")

    assert await verdict("", ok(**page())) is None
    assert await verdict(", specs: [here, there]", ok(**page())) == "spec_not_checked"
    assert await verdict("", failure("permission_denied")) == "spec_not_checked"
    write_specs(tmp_path, spec("there", FAILS, route="/orders"))
    assert await verdict("", ok(**page())) == "spec_not_checked"


async def test_diagnose_outlives_a_broken_config(stack, browser, tmp_path):
    workspace_with(tmp_path, {"config.yaml": "logs: [../app.log]"})
    cause = {"id": 1, **BROKEN, "url": "http://localhost/a"}
    found = {"verdict": "server_error: 500", "evidence": [], "next": "", "cause": cause}
    browser.answers("diagnose", ok(tabId=1, url="http://localhost/", **found))
    assert "config.yaml:1" in (await data_of(stack, "diagnose"))["evidence"][0]
