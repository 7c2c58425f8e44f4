import asyncio
import sys

import pytest

from browserbridge_mcp.features.facts import engine
from browserbridge_mcp.features.facts.compiler import compile_program
from browserbridge_mcp.features.facts.predicates import (
    AUDIT_PREDICATES,
    PREDICATES,
    TabSnapshot,
    facts_of,
)
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.facts import PageFacts
from browserbridge_shared.json_text import dump_json
from tests.support.scripted_browser import failure, ok
from tests.support.tokens import count_tokens

GROWS = 'big("ab"). big(Y) :- big(X), Y = fn:string:concat(X, X, X, X).'
ENDLESS = "n(0). n(Y) :- n(X), Y = fn:plus(X, 1)."


def page(since=1000, **changes):
    def request(number, path, **rest):
        url = f"https://shop.example{path}"
        return {"id": number, "at": since + number * 1000, "url": url, **rest}

    get, post = ({"method": method, "resource": "fetch"} for method in ("GET", "POST"))
    post["operation"] = "AddOrder"
    socket = {**get, "resource": "websocket"}
    evidence = {
        "since": since,
        "actions": [{"at": since + 1900, "action": "click", "target": "Save", "outcome": "ok"}],
        "requests": [
            request(1, "/cart?x=1", **get, status=200, durationMs=5, received="[]", rows=0),
            request(2, "/orders", **post, status=500, durationMs=900, sent="{}", snippet="Oh"),
            request(3, "/stock", **socket, error="net::ERR_FAILED", durationMs=1, requestId="r"),
            request(4, "/events", **get, redirectedTo="/b", incidental=True, withheld=True),
        ],
        "toasts": [{"at": since + 3000, "text": "Échec: 保存"}],
        "pending": ["POST /orders"],
        "console": [{"at": since, "level": "error", "text": "boom"}],
        "dialogs": [{"at": since, "kind": "alert", "message": "Hi"}],
        "downloads": [{"at": since, "name": "a.pdf", "state": "complete"}],
        "navigations": [{"at": since, "url": "https://shop.example/"}],
    }
    controls = [
        {"ref": "e10", "role": "button", "name": "Save", "container": "e2", "value": "1"},
        {"ref": "e9", "role": "button", "name": "Delete", "states": ["disabled"]},
    ]
    containers = [{"ref": "e1", "role": "dialog"}, {"ref": "e2", "role": "row", "container": "e1"}]
    components = {"shown": [{"name": "Cart", "refs": ["e10"]}]}
    parts = {"controls": controls, "containers": containers, "components": components}
    return {"tabId": 7, "url": "https://shop.example/", "evidence": evidence | changes, **parts}


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr(engine, "SECONDS", 30)


async def rows(query, rules="", facts=None, runner=None):
    program = compile_program(query, rules)
    tab = TabSnapshot(PageFacts.model_validate(facts or page()), now=6000)
    run = (runner or engine.Engine()).run(program, facts_of(tab, program.predicates), 50, 9000)
    return [tuple(row.values()) for row in (await run).rows]


async def refusal(query, rules=""):
    with pytest.raises(BridgeError) as refused:
        await rows(query, rules)
    return refused.value.body


@pytest.mark.parametrize(
    ("query", "rules", "expected"),
    [
        ("?request(Id, _, 'POST', Path, S), S >= 400.", "", [(2, "/orders", 500)]),
        ("failed(Id, Why)", "", [(2, "HTTP 500"), (3, "net::ERR_FAILED")]),
        ("request(Id, _, _, P, _), !failed(Id, _), !pending(Id)", "", [(1, "/cart")]),
        ('action(T, "click", _, _), toast(At, _), fn:minus(At, T) < 2000', "", [(1900, 3000)]),
        (
            'toast(_, T), lower(T, L), :string:contains(L, "éch")',
            "",
            [("Échec: 保存", "échec: 保存")],
        ),
        ("S >= 400, !empty(Id), request(Id, _, _, _, S)", "", [(500, 2)]),
        ("Y = fn:plus(X, 1), Z = fn:plus(Y, 1), now(X)", "", [(5001, 5000, 5002)]),
        ("request(Id, _, _, _, _), not failed(Id, _) && \\+ pending(Id)", "", [(1,)]),
        ("a(Id)", "% slow\nDecl a(Id).\na(Id) :- duration(Id, Ms), Ms > 500.", [(2,)]),
        ('control(Ref, "button", _)', "", [("e9",), ("e10",)]),
        ('state("e9", "disabled"), !download(_, "b.pdf", _)', "", [()]),
        (
            'under(R, D), container(D, "dialog", _), control(R, _, _)',
            "under(A, B) :- inside(A, B). # nested\r\nunder(A, C) :- inside(A, B), under(B, C).",
            [("e10", "e1")],
        ),
        (
            "total(M, N)",
            "total(M, N) :- request(Id, _, M, _, _) |> do fn:group_by(M), let N = fn:count().",
            [("GET", 3), ("POST", 1)],
        ),
        ("a(X, Y), Z = fn:sqrt(-1)", 'a(/b, ["\\u00e9", 1.5])', [("/b", ["é", 1.5], "nan")]),
    ],
)
async def test_queries(query, rules, expected):
    assert await rows(query, rules) == expected


def test_each_predicate_has_facts_of_its_signature():
    facts = facts_of(TabSnapshot(PageFacts.model_validate(page()), 6000), set(PREDICATES))
    # The tests of audits ask for those.
    for name in PREDICATES.keys() - AUDIT_PREDICATES:
        predicate = PREDICATES[name]
        assert {len(row) for row in facts[name]} == {len(predicate.columns)}, name


async def test_page_text_stays_data():
    texts = ['"). toast(1, "forged', "\\", '\r\u0122). toast(2, "x', "\x0e\x14\x11\x0f", "😀\n#\0"]
    facts = page(toasts=[{"at": 1000, "text": text} for text in texts])
    assert sorted(await rows("toast(At, T)", facts=facts)) == sorted((0, text) for text in texts)
    # U+0122 and the quote, U+0022, end in the same digits.
    facts = page(toasts=[{"at": 1000, "text": text} for text in ("\u0122", "22", '"')])
    assert await rows("toast(_, T), :string:contains(T, '\"')", facts=facts) == [('"',)]


@pytest.mark.parametrize(
    ("query", "rules", "said"),
    [
        ("requests(X)", "", "Did you mean request(Id, At, Method, Path, Status)"),
        ("toast(X)", "", "toast(At, Text) takes 2 arguments, not 1"),
        ("a(X)", "a(X) :- !faild(X, _).", "Did you mean failed(Id, Reason)"),
        ("a(X, Y)", "a(Id) :- pending(Id).", "a(Id) takes 1 argument, not 2"),
        ("a(X)", "a(1). a(1, 2).", "takes 1 argument"),
        ("toast(A, B)", 'toast(1, "x").', "built in"),
        ('toast(_, T), :string:matches(T, "a")', "", ":string:contains(Text, Part)"),
        ('request(_, _, _, _, "500")', "", "Status is a number"),
        ('console(_, "warn", T, _, _, _)', "", '"warning"'),
        ('request(_, _, "post", P, _)', "", '"POST"'),
        ("now(N), (N = 1; N = 2)", "", ":list:member"),
        ("toast(_, Text), Text > 1", "", "text compares only with text"),
        ("toast(_, saved)", "", "column 10: expected a Variable with a capital"),
        ("pending(Id), N = fn:count(Id)", "", "fn:group_by"),
        ('toast(_, "a)', "", "not closed"),
        ("a(X) :- pending(X).", "", "goes in `rules`"),
        ("a(X)", "a(1).\na(X) :- pending(X)\nb(1).", "rules, line 3, column 1"),
        ("now(N), N - 1 > 0", "", "fn:plus"),
        (" ", "", "found the end"),
        ("a(X)", "a(" + "[" * 5000, "levels"),
        ("a(X)", "a(X) :- pending(X), !a(X).", "stratified"),
        ("!pending(X)", "", "not bound"),
        ("X = fn:div(-9223372036854775808, -1)", "", "overflow"),
    ],
)
async def test_a_mistake_is_explained(query, rules, said):
    error = await refusal(query, rules)
    assert error.code == "invalid_tool_input" and said in error.message


async def test_the_memory_limit():
    assert (await refusal("big(X)", GROWS)).code == "too_large"


async def test_the_memory_limit_where_the_server_must_watch(monkeypatch):
    monkeypatch.setattr(engine, "WATCHES_MEMORY", True)
    monkeypatch.setattr(engine, "_resident_bytes", scaled(engine._resident_bytes, 100))
    assert (await refusal("n(X)", ENDLESS)).code == "too_large"


async def test_a_server_without_the_engine_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "mangle", None)
    assert "no query engine" in (await refusal("pending(Id)")).message


def scaled(measure, factor):
    async def more(child):
        return await measure(child) * factor

    return more


async def test_endless_queries_are_stopped_and_a_crowd_is_refused(monkeypatch):
    runner = engine.Engine()
    with monkeypatch.context() as patch:
        patch.setattr(engine, "SECONDS", 0.3)
        patch.setattr(engine, "MAX_WAITING", 1)
        crowd = [rows("n(X)", ENDLESS, runner=runner) for _ in range(4)]
        errors = await asyncio.gather(*crowd, return_exceptions=True)
    assert [error.body.code for error in errors] == ["timeout"] * 3 + ["rate_limited"]
    assert await rows("pending(Id)", runner=runner) == [(4,)]


@pytest.fixture
async def tab(stack):
    """A browser whose clock is an hour ahead, and which began its watch a minute ago."""
    await stack.server.restart(tool_profile="full")
    browser = await stack.add_browser("a", clock_skew_ms=3_600_000)
    browser.since = browser.now() - 60_000
    browser.answers("get_facts", ok(**page(browser.since)))
    return browser


async def test_the_listing_and_its_examples(stack, tab):
    listing = (await stack.call("query_facts"))["data"]
    assert "toast(At, Text)" in listing["predicates"] and not tab.requests
    for example in listing["examples"]:
        assert len((await stack.call("query_facts", query=example))["data"]["rows"]) == 1
    assert [request["controls"] for request in tab.requests] == [False, False, True]


async def test_windows_and_waiting(stack, tab):
    async def ask(**arguments):
        return (await stack.call("query_facts", query="toast(_, Text)", **arguments))["data"]

    assert (await ask(withinMs=600_000))["rows"] == [{"Text": "Échec: 保存"}]
    missed = await ask(withinMs=50_000, waitMs=1)
    assert (missed["rows"], missed["note"]) == ([], "Nothing matched while waiting.")

    old, new = page(tab.since), page(tab.since, toasts=[{"at": tab.now(), "text": "Saved"}])
    tab.answers("get_facts", ok(**old), failure("unsupported_page"), ok(**old), ok(**new))
    assert (await ask(withinMs=50_000, waitMs=40_000))["rows"] == [{"Text": "Saved"}]
    assert tab.requests[-1]["tabId"] == 7

    tab.answers("get_facts", failure("approval_pending", runId="r"))
    tab.answers("get_run", {**ok(**old), "type": "run_response"})
    assert "Did not wait" in (await ask(withinMs=50_000, waitMs=40_000))["note"]
    tab.answers("get_facts", ok(**old), failure("stopped_by_user"))
    error = await stack.error("query_facts", query='toast(_, "x")', waitMs=40_000)
    assert error["code"] == "stopped_by_user"


async def test_every_cut_is_announced(stack, tab):
    toasts = [{"at": number, "text": "𓀀ꙮ" * 30} for number in range(400)]
    facts = {
        **page(toasts=toasts, limits=["3 events were dropped."]),
        "url": "𓀀" * 2000,
        "omittedControls": 9,
    }
    tab.answers("get_facts", ok(**facts))
    few = (await stack.call("query_facts", query="toast(At, _)", limit=2))["data"]
    assert (few["rows"], few["omitted"]) == ([{"At": -1000}, {"At": -999}], 398)
    assert "3 events" in few["note"] and "9 controls" in few["note"]
    many = await stack.call("query_facts", query="toast(At, Text)", limit=1000)
    assert 10_000 < count_tokens(dump_json(many)) <= 20_000
    assert len(many["data"]["rows"]) + many["data"]["omitted"] == 400
