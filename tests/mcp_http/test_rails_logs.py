"""Causes in what Rails 6.1.7 and 7.2.2 logged on Ruby 3.1.

Each recording fails one action after another, and ends with three requests that overlap.
"""

import re
from pathlib import Path

import pytest

from browserbridge_mcp.features.backend_logs.log import Log
from browserbridge_mcp.features.backend_logs.match import MatchKind
from browserbridge_mcp.features.backend_logs.matching import find
from browserbridge_mcp.features.backend_logs.report import backend_lines, window_of
from browserbridge_mcp.features.backend_logs.sources import sources_of
from browserbridge_mcp.features.backend_logs.times import times_of
from browserbridge_mcp.features.redaction.log_lines import redact
from browserbridge_shared.evidence import SeenRequest
from browserbridge_shared.settings import Settings

FOLDER = Path(__file__).with_name("recorded_logs")
TAGGED = ["6-production", "7-production", "7-production-tags-only"]
UNTAGGED = ["6-development", "7-development", "6-production-untagged"]
CONTROLLER = "app/controllers/orders_controller.rb"
DIVIDED = "ZeroDivisionError (divided by 0) at app/models/order.rb:5"
# What Rails answers in X-Request-Id, whether or not it tags its log.
OTHER_ID = "0b9f5c52-3f0e-4d55-9a51-6f1d3c2e7a10"
CLOCK = "2027-01-02 10:00:{:02} +0000"


def recorded(name):
    return (FOLDER / f"rails-{name}.log").read_text("utf-8").split("\n")


def request_in(lines, call, status=500, **changes):
    """As the browser saw the last such request of the log."""
    method, path = call.split()
    started = next(line for line in reversed(lines) if f'Started {method} "{path}"' in line)
    tag = re.search(r"\[([0-9a-f-]{36})\]", started)
    fields = {
        "at": int((times_of(started.partition(" at ")[2])[0] + 0.5) * 1000),
        "method": method,
        "url": f"http://localhost:3000{path}",
        "request_id": tag[1] if tag else OTHER_ID,
    }
    return SeenRequest(id=1, resource="fetch", status=status, duration_ms=400, **fields | changes)


def look_up(lines, request):
    return find(Log(lines), request, window_of(request, 0, 0))


def started(second, path="/a", method="POST"):
    return [
        f'Started {method} "{path}" for ::1 at {CLOCK.format(second)}',
        "Processing by OrdersController#a as HTML",
    ]


def ended(message=None, status=500):
    raised = ["  ", f"KeyError ({message}):", "  ", "app/a.rb:1:in 'A#b'"] if message else []
    return [f"Completed {status} Text in 1ms", "", "", *raised]


def cause_of(lines, call="POST /a", **changes):
    return look_up(lines, request_in(lines, call, **changes)).cause


@pytest.mark.parametrize("name", TAGGED + UNTAGGED)
@pytest.mark.parametrize(
    ("call", "status", "cause"),
    [
        ("POST /orders/create", 500, DIVIDED),
        (
            "POST /orders/refund",
            500,
            f"Order::OutOfStock (nothing to take back) at {CONTROLLER}:13",
        ),
        ("POST /orders/plain", 500, None),
        (
            "POST /orders/strict",
            400,
            "ActionController::ParameterMissing (param is missing or the value is empty: order) "
            f"at {CONTROLLER}:30",
        ),
        (
            "GET /report",
            500,
            "ActionView::Template::Error (undefined method `size' for nil:NilClass) "
            "at app/views/reports/show.html.erb:2",
        ),
        ("GET /nothing", 404, 'ActionController::RoutingError (No route matches [GET] "/nothing")'),
    ],
)
def test_each_failure_has_its_own_cause(name, call, status, cause):
    lines = recorded(name)
    found = look_up(lines, request_in(lines, call, status))
    assert (found.kind, found.cause) == (MatchKind.ID if name in TAGGED else MatchKind.TIME, cause)
    assert found.line.startswith("Started ")


def test_the_root_cause():
    assert cause_of(recorded("7-production"), "POST /orders/wrapped") == (
        f"RuntimeError (could not save) at {CONTROLLER}:39, "
        'caused by ArgumentError (invalid value for Integer(): "many")'
    )
    # The form of rails/rails#50305, which is not in 7.2.
    newer = ["  ", "A (outer)", "Caused by: B (inner)", "", "Information for: A (outer):", "  "]
    lines = [*started(0), *ended(), *newer, "app/a.rb:1:in 'A#b'"]
    assert cause_of(lines) == "A (outer) at app/a.rb:1, caused by B (inner)"


@pytest.mark.parametrize("name", TAGGED)
@pytest.mark.parametrize("changes", [{}, {"request_id": None}])
def test_tags_tell_overlapping_failures_apart(name, changes):
    assert "the bank is closed" in cause_of(recorded(name), "POST /orders/slow", **changes)
    assert "no such coupon" in cause_of(recorded(name), "POST /orders/quick", **changes)


@pytest.mark.parametrize("name", UNTAGGED)
@pytest.mark.parametrize("action", ["slow", "quick"])
def test_without_tags_overlapping_failures_give_no_cause(name, action):
    lines = recorded(name)
    found = look_up(lines, request_in(lines, f"POST /orders/{action}"))
    assert (found.cause, found.is_tangled) == (None, True)


def test_overlapping_requests_that_succeed_or_fail_alike_hide_nothing():
    both = started(0) + started(0, "/b")
    assert "own" in cause_of(both + ended(status=200) + ended("own"))
    assert "same" in cause_of(both + ended("same") + ended("same"))
    assert cause_of(both + ended("whose") + ended()) is None


def test_a_request_that_never_completed_hides_nothing():
    for stale in (started(0, "/cable")[:1], started(0, "/killed")):
        lines = stale + started(20) + ended("own") + started(30, "/b") + ended("later")
        assert "own" in cause_of(lines)


def test_an_old_failure_is_not_given_to_a_new_request():
    assert cause_of(started(0) + ended("old") + started(1) + ended()) is None
    assert "new" in cause_of(started(0) + ended("old") + started(1) + ended("new"))
    assert cause_of(started(0) + ended("one") + started(0) + ended("two")) is None
    lines = recorded("7-development")
    request = request_in(lines, "POST /orders/create")
    assert not look_up(lines, request.model_copy(update={"at": request.at + 10_000}))


def test_another_requests_tag_or_status_rules_a_request_out():
    lines, call = recorded("7-production"), "POST /orders/create"
    assert not look_up(lines, request_in(lines, call, request_id=OTHER_ID))
    assert not look_up(lines, request_in(lines, call, 502, request_id=None))


def test_a_call_that_may_be_somebody_elses_is_not_matched():
    lines = started(0) + ended("theirs") + started(2) + ended("own")
    assert not look_up(lines, request_in(lines, "POST /a", beside_others=True))


def test_a_form_that_overrides_its_method():
    assert "own" in cause_of(started(0, method="PATCH") + ended("own"), "PATCH /a", method="POST")


def test_a_withheld_path():
    lines = started(0) + ended(status=200) + started(0, "/b") + ended("own")
    found = look_up(lines, request_in(lines, "POST /b", url="http://localhost/", withheld=True))
    assert (found.kind, found.cause) == (MatchKind.STATUS, "KeyError (own) at app/a.rb:1")


def test_foremans_prefix_and_a_level_that_leaves_out_the_request():
    lines = [f"10:27:33 web.1  | {line}" for line in recorded("7-development")]
    assert cause_of(lines, "POST /orders/create") == DIVIDED
    lines = recorded("7-production")
    errors = [line for line in lines if not line.startswith("I, ")]
    assert look_up(errors, request_in(lines, "POST /orders/create")).cause == DIVIDED


@pytest.mark.parametrize("name", TAGGED + UNTAGGED)
async def test_parameters_and_sql_values_are_never_returned(name):
    sources = sources_of(Settings(backend_log_files=[FOLDER / f"rails-{name}.log"]))
    for action in ("create", "plain", "duplicate", "inspected"):
        request = request_in(recorded(name), f"POST /orders/{action}")
        told = "\n".join(await backend_lines(sources, request, window_of(request, 0, 0), 900))
        assert f"/orders/{action}" in told
        assert "private-note" not in told and "hunter2" not in told
    assert f"for #<ActionController::Parameters …) at {CONTROLLER}:42" in told


async def test_the_diagnosis_says_that_failures_overlapped():
    sources = sources_of(Settings(backend_log_files=[FOLDER / "rails-7-development.log"]))
    request = request_in(recorded("7-development"), "POST /orders/slow")
    told = await backend_lines(sources, request, window_of(request, 0, 0), 900)
    assert told[-1].endswith("requests failed together, so no cause is sure")


@pytest.mark.parametrize(
    "line",
    [
        '  Parameters: {"note" => "MARK"}',
        'NoMethodError (undefined method `a\' for {"note"=>"MARK"}:Hash) at app/a.rb:1',
        'NoMethodError (undefined method `a\' for #<Order id: 1, note: "MARK">) at app/a.rb:1',
        'Order Create (2.2ms)  INSERT INTO "orders" ("note") VALUES (?)  [["note", "MARK"]]',
        "X (Mysql2::Error: Duplicate entry 'MARK's' for key 'note') at app/a.rb:1",
        'X (PG::InvalidTextRepresentation: ERROR:  invalid input syntax for type uuid: "MARK")',
        "X (locked: UPDATE orders SET note = 'MARK') at app/a.rb:1",
    ],
)
def test_quoted_values_are_masked_and_the_place_is_kept(line):
    assert "MARK" not in redact(line)
    assert redact(line).endswith("app/a.rb:1") == line.endswith("app/a.rb:1")


@pytest.mark.parametrize(
    "line",
    [
        "ActionController::InvalidAuthenticityToken (Can't verify CSRF token authenticity.)",
        "Token::Expired (too old) at app/models/api_token.rb:12",
        "Error: no user (app/api/token/route.ts:3)",
        "X (cannot execute UPDATE in a read-only transaction)",
    ],
)
def test_a_cause_survives_redaction(line):
    assert redact(line) == line
