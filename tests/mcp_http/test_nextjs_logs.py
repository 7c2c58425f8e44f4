"""Causes in what Next.js 14.2.35, 15.5.31 and 16.5.3 printed on Node 22, with paths changed.

Each recording fails one route after another, and ends with three failures at once.
"""

from pathlib import Path

import pytest

from browserbridge_mcp.features.backend_logs.log import Log
from browserbridge_mcp.features.backend_logs.match import MatchKind
from browserbridge_mcp.features.backend_logs.matching import find
from browserbridge_mcp.features.backend_logs.records import plain
from browserbridge_mcp.features.backend_logs.report import window_of
from browserbridge_shared.evidence import SeenRequest

AT = 1_800_000_000
DEV = ["14-dev", "15-dev", "16-dev", "16-dev-webpack-colours"]
PRICE = "TypeError: Cannot read properties of undefined (reading 'price')"
REFUND = "OutOfStock: nothing to take back"
BASKET = "ReferenceError: basket is not defined"


def recorded(name, until=None):
    """Cut after the first line that starts with `until`, as the file was at that moment."""
    path = Path(__file__).with_name("recorded_logs") / f"next-{name}.log"
    lines = path.read_text("utf-8").split("\n")[:-1]
    if until is None:
        return lines
    return lines[: next(at for at, line in enumerate(lines) if plain(line).startswith(until)) + 1]


def look_up(lines, call, written_at=AT + 0.02, times=None, **changes):
    method, path = call.split()
    fields = {"url": f"http://localhost:3000{path}", "status": 500, "duration_ms": 40} | changes
    request = SeenRequest(at=AT * 1000, id=1, method=method, resource="fetch", **fields)
    return find(Log(lines, times, written_at), request, window_of(request, 0, AT))


def error(message, file):
    return [f"\u2a2f Error: {message}", f"    at run ({file}:2:9)"]


def access(path, status=500):
    return [f" GET {path} {status} in 9ms"]


@pytest.mark.parametrize("name", DEV)
@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("POST /api/orders", f"{PRICE} (lib/stock.js:2)"),
        ("POST /api/refunds", f"{REFUND} (app/api/refunds/route.js:3)"),
        ("POST /api/legacy", f"{BASKET} (pages/api/legacy.js:2)"),
        ("GET /api/items/7", "Error: no item 7 (app/api/items/[id]/route.js:2)"),
        ("GET /old", "Error: no such customer (pages/old.js:2)"),
        ("POST /checkout", "Error: the card was declined (app/checkout/page.js:4)"),
        (
            "GET /report",
            "TypeError: Cannot read properties of null (reading 'length') (app/report/page.js:4)",
        ),
        (
            "POST /api/cause",
            "Error: could not save (app/api/cause/route.js:2), "
            "caused by RangeError: the disk is full",
        ),
        (
            "POST /api/multi",
            "Error: Invalid `db.order.create()` invocation: "
            "Unique constraint failed on (`number`) (app/api/multi/route.js:2)",
        ),
        ("POST /api/plain", None),
    ],
)
def test_each_failure_has_its_own_cause(name, call, cause):
    if name == "14-dev" and cause and ("route.js" in cause or "stock.js" in cause):
        # It prints only compiled lines for a route handler, and those would mislead.
        cause = cause.replace(".js:2)", ".js)").replace(".js:3)", ".js)")
    # The whole recording has the failures that came at once.
    for lines in (recorded(name, f" {call} 500"), recorded(name)):
        found = look_up(lines, call)
        assert (found.kind, found.cause) == (MatchKind.PATH, cause)
        assert "private-note" not in found.line


def test_a_thrown_string_and_an_error_that_the_app_logged():
    assert look_up(recorded("16-dev"), "POST /api/slow").cause == "the bank is closed"
    assert "basket: SyntaxError" in look_up(recorded("16-dev"), "POST /api/handled").cause
    assert look_up(recorded("16-dev"), "GET /nothing", status=404).cause is None


@pytest.mark.parametrize("name", ["15-dev-unbuildable", "16-dev-unbuildable"])
def test_a_route_that_does_not_compile(name):
    first = look_up(recorded(name, " POST /api/ok 500"), "POST /api/ok")
    assert first.cause.endswith("Can't resolve '../../../lib/tax' (app/api/ok/route.js:1)")
    assert "Unexpected token" in look_up(recorded(name), "POST /api/ok").cause


def test_the_browsers_own_errors_are_no_cause():
    lines = recorded("16-dev-with-browser")
    assert any(line.startswith("[browser] Uncaught Error") for line in lines)
    assert look_up([*lines, " POST /checkout 500 in 3ms"], "POST /checkout").cause is None


@pytest.mark.parametrize(
    ("file", "path"),
    [
        ("src/app/(shop)/@modal/cart/page.tsx", "/cart"),
        ("app/docs/[...slug]/page.tsx", "/docs/a/b"),
        ("app/[[...all]]/page.tsx", "/"),
        ("/app/app/api/cart/route.ts", "/api/cart"),
        ("pages/orders/index.tsx", "/orders"),
        ("src\\pages\\api\\[id].ts", "/api/7"),
    ],
)
def test_a_route_is_known_by_its_file(file, path):
    lines = error("own", file) + error("other", "app/x/route.js") + access(path)
    assert "own" in look_up(lines, f"GET {path}").cause


def test_an_old_error_is_not_given_to_a_new_request():
    named, unnamed = error("old", "app/a/route.js"), error("old", "lib/db.js")
    for before in (
        named + access("/a"),
        named + access("/a", 200),
        unnamed + access("/b", 200),
        [*named, "▲ Next.js 16.5.3"],
        ["\u2a2f unhandledRejection: Error: old", unnamed[1]],
    ):
        assert look_up(before + access("/a"), "GET /a").cause is None


def test_failures_that_cannot_be_told_apart_give_no_cause():
    lines = access("/items/1") + access("/items/2")
    for file in ("app/items/[id]/route.js", "lib/db.js"):
        errors = error("one", file) + error("two", file)
        assert look_up(errors + lines, "GET /items/1").is_tangled
        assert look_up(errors + lines, "GET /items/1").cause is None
        assert look_up(errors + lines, "GET /items/2").cause is None


def test_a_request_that_strict_mode_sent_twice():
    lines = error("own", "app/a/route.js") * 2 + access("/a") * 2
    assert "own" in look_up(lines, "GET /a").cause


def test_a_rewritten_path():
    assert "own" in look_up(error("own", "app/a/page.js") + access("/de/a"), "GET /de/a").cause


def test_a_querys_values_are_left_out():
    header, frame = error("Failed query: select 1", "app/a/route.js")
    lines = [header, "params: first", "second", frame, *access("/a")]
    assert look_up(lines, "GET /a").cause == "Error: Failed query: select 1 (app/a/route.js:2)"


def until_refund(name):
    lines = recorded(name)
    start = next(at for at, line in enumerate(lines) if REFUND in line)
    return lines[: next(at for at in range(start + 1, len(lines)) if "    at " not in lines[at])]


@pytest.mark.parametrize("name", ["15-start", "16-start"])
def test_next_start_gives_the_error_that_was_written_during_the_request(name):
    lines, call = until_refund(name), "POST /api/refunds"
    found = look_up(lines, call)
    assert (found.kind, found.cause) == (MatchKind.LAST_ERROR, REFUND)
    assert not look_up(lines, call, written_at=AT - 0.1)
    assert not look_up(lines, call, written_at=AT + 0.2)
    assert not look_up([*lines, "a later line"], call)
    assert not look_up(lines, call, status=404)
    assert not look_up(lines, call, beside_others=True)


def test_next_start_does_not_give_another_routes_error():
    assert not look_up(until_refund("15-start"), "POST /api/plain")


def test_next_start_in_a_container_with_two_errors_at_once():
    lines = until_refund("16-start")
    assert not look_up(lines, "POST /api/refunds", times=[AT + 0.01] * len(lines))
    times = [AT + 0.01 if REFUND in line else AT - 1 for line in lines]
    assert look_up(lines, "POST /api/refunds", times=times).cause == REFUND
