import json
import os
import time
from datetime import UTC, datetime

import pytest

from browserbridge_mcp.features.backend_logs.files import read_file
from browserbridge_mcp.features.backend_logs.log import MAX_BYTES, Log, LogUnavailable
from browserbridge_mcp.features.backend_logs.match import MatchKind
from browserbridge_mcp.features.backend_logs.matching import find
from browserbridge_mcp.features.backend_logs.report import window_of
from browserbridge_mcp.features.backend_logs.sources import is_backend
from browserbridge_mcp.features.backend_logs.times import times_of
from browserbridge_mcp.features.redaction.known_secrets import remember_secret
from browserbridge_mcp.features.redaction.log_lines import redact
from browserbridge_shared.evidence import SeenRequest
from browserbridge_shared.settings import Settings

AT = datetime(2026, 3, 4, 10, 20, 30, tzinfo=UTC).timestamp()
REQUEST = SeenRequest(
    at=int(AT * 1000),
    id=1,
    method="POST",
    url="http://localhost:8000/api/orders?page=2",
    resource="fetch",
    status=500,
    duration_ms=40,
)
WINDOW = window_of(REQUEST, 0, AT)
ID = "7f3a9c21d4"


def traceback(error):
    return f"""Traceback (most recent call last):
  File "/srv/app/orders.py", line 42, in create
    raise ValueError: in the source
  File "/srv/.venv/lib/python3.12/site-packages/db/core.py", line 7, in get
    return rows[key]
           ~~~~^^^^^
{error}"""


def uvicorn(error=None, request="POST /api/orders?page=2", status=500):
    line = f'INFO:     127.0.0.1:5012 - "{request} HTTP/1.1" {status} Text'
    return f"{line}\nERROR:    Exception in ASGI application\n{traceback(error)}" if error else line


def django(error, clock="10:20:30", path="/api/orders"):
    return (
        f"Internal Server Error: {path}\n{traceback(error)}\n"
        f'[04/Mar/2026 {clock}] "POST {path} HTTP/1.1" 500 145'
    )


def look_up(*blocks, written_at=AT, **changes):
    log = Log("\n".join(blocks).split("\n"), written_at=written_at)
    return find(log, REQUEST.model_copy(update=changes), WINDOW)


@pytest.mark.parametrize("logged", [uvicorn, django])
def test_a_call_that_may_be_somebody_elses_is_not_matched(logged):
    own, theirs = logged("KeyError: own"), logged("KeyError: theirs")
    assert "own" in look_up(own, beside_others=True).cause
    assert look_up(own, theirs) is not None
    assert look_up(own, theirs, beside_others=True) is None


@pytest.mark.parametrize(
    "line",
    [
        "2026-03-04T10:20:30.000000123Z x",
        "2026-03-04 10:20:30,000 INFO x",
        "[2026-03-04 12:20:30 +0200] [7] x",
        "level=info time=2026-03-04T05:20:30-05:00 x",
        "2026/03/04 10:20:30 [error] x",
        "[GIN] 2026/03/04 - 10:20:30 | 500 |",
        '::1 - - [04/Mar/2026:11:20:30 +0100] "GET /"',
        '[04/Mar/2026 10:20:30] "GET /"',
        f'{{"level":30,"time":{AT * 1000:.0f}}}',
        f'{{"msg":"due 2020-01-01 00:00:00","ts":{AT}}}',
        f'{{"msg":"{"x" * 200}","@timestamp": "2026-03-04T10:20:30Z"}}',
    ],
)
def test_common_timestamps(line):
    assert AT in times_of(line)


def test_local_time_syslog_and_nonsense(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "XXX-9")
        time.tzset()
        found = times_of("2026-03-04 19:20:30 x")
    time.tzset()
    assert AT in found
    this_year = datetime(datetime.now().year, 3, 4, 10, 20, 30, tzinfo=UTC)
    assert this_year.timestamp() in times_of("Mar  4 10:20:30 host app[1]: x")
    assert times_of("2026-13-45 99:00:00 x") == times_of("INFO: x") == []


def test_a_log_without_times_gives_the_last_such_request():
    found = look_up(
        uvicorn("KeyError: 'old'"),
        uvicorn("KeyError: 'sku'"),
        uvicorn("KeyError: 'longer path'", "POST /api/orders/1"),
        uvicorn("KeyError: 'longer start'", "POST /v2/api/orders"),
        uvicorn("KeyError: 'method'", "GET /api/orders"),
        uvicorn(status=201),
    )
    assert (found.kind, found.cause) == (MatchKind.PATH, "KeyError: 'sku' (orders.py:42)")


def test_old_lines_and_requests_that_never_arrived_match_nothing():
    assert not look_up(uvicorn("KeyError: 1"), written_at=AT - 60)
    assert not look_up(uvicorn("KeyError: 1"), "2026-03-04T10:00:00Z INFO tick")
    assert not look_up(django("KeyError: 1", "10:19:30"))
    assert not look_up(uvicorn("KeyError: 1"), status=None, error="net::ERR_CONNECTION_REFUSED")


def test_a_traceback_before_its_line_in_a_row_of_failures():
    found = look_up(
        django("KeyError: 'earlier'", "10:20:28"),
        django("KeyError: 'sku'"),
        django("KeyError: 'later'", path="/api/other"),
    )
    assert (found.kind, found.cause) == (MatchKind.TIME, "KeyError: 'sku' (orders.py:42)")


def test_a_neighbours_traceback_is_not_borrowed():
    other = uvicorn("KeyError: 'other'", "GET /api/other")
    assert look_up(other, uvicorn(), other).cause is None
    assert look_up(uvicorn(status=404), django("KeyError: 1", path="/x"), status=404).cause is None


def test_a_redirect_is_followed():
    log = uvicorn(status=303), uvicorn("KeyError: 1", "GET /done")
    assert "KeyError" in look_up(*log, redirected_to="http://localhost:8000/done").cause


def test_a_body_that_broke_after_its_200():
    log = uvicorn("OSError: disk", status=200)
    assert "disk" in look_up(log, status=200, error="net::ERR_INCOMPLETE_CHUNKED_ENCODING").cause


@pytest.mark.parametrize(
    ("logged", "cause"),
    [
        (
            f"{traceback('KeyError: 1')}\n\nDuring handling, another exception occurred:\n\n"
            f"{traceback('db.Conflict: taken')}\n[SQL: INSERT]",
            "db.Conflict: taken (orders.py:42)",
        ),
        (
            "TypeError: x is undefined\n    at run (/a/node_modules/b/c.js:1:2)\n"
            "    at create (/a/orders.js:9:3)",
            "TypeError: x is undefined (orders.js:9)",
        ),
        (
            "a.ServletException: failed\n\tat a.B.c(B.java:1)\n"
            "Caused by: java.sql.SQLException: locked\n\tat shop.Orders.add(Orders.java:77)",
            "java.sql.SQLException: locked (Orders.java:77)",
        ),
        ("\x1b[31mERROR\x1b[0m the pool is empty\r", "ERROR the pool is empty"),
    ],
)
def test_the_line_that_tells_the_cause(logged, cause):
    assert look_up("POST /api/orders 500 3.1 ms", logged).cause == cause


def test_a_request_id_tells_interleaved_requests_apart():
    found = look_up(
        f"2026-03-04 10:20:30 ERROR [{ID}] failed\n{traceback('KeyError: 1')}",
        f"2026-03-04 10:20:30 ERROR [{ID}0] failed\n{traceback('KeyError: 2')}",
        f"2026-03-04 10:20:30 INFO [{ID}] POST /api/orders 500",
        f"2026-03-04 10:20:30 INFO [{ID}0] POST /api/orders 500",
        request_id=ID,
    )
    assert (found.kind, found.cause) == (MatchKind.ID, "KeyError: 1 (orders.py:42)")
    assert f"[{ID}] POST" in found.line


def test_an_id_brings_no_cause_of_another_request():
    found = look_up(
        f"2026-03-04 10:00:00 ERROR [{ID}] failed\n{traceback('KeyError: 1')}",
        f"2026-03-04 10:20:30 INFO [{ID}] POST /api/orders 500",
        f"2026-03-04 10:20:30 ERROR [00aa11bb22] failed\n{traceback('KeyError: 2')}",
        request_id=ID,
    )
    assert (found.kind, found.cause) == (MatchKind.ID, None)


def test_a_traceback_that_does_not_bear_the_id():
    found = look_up(f"INFO {ID} began", uvicorn("KeyError: 1"), request_id=ID)
    assert (found.kind, found.cause) == (MatchKind.PATH, "KeyError: 1 (orders.py:42)")


def test_another_requests_id_rules_a_line_out():
    assert not look_up("request_id=0000aaaa11 POST /api/orders 500", request_id=ID)


@pytest.mark.parametrize("chosen", ["1", "password", "2026-03-04", "10.0.0.17", "a1 .* b2"])
def test_a_page_cannot_fish_with_an_id_of_its_own(chosen):
    assert not look_up("2026-03-04 10:20:30 ERROR 1 password 10.0.0.17 a1 .* b2", request_id=chosen)


def test_json_lines():
    base = {"time": "2026-03-04T10:20:30Z", "method": "POST", "path": "/api/orders", "status": 500}
    trace = "4bf92f3577b34da6a3ce929d0e0e4736"
    line = json.dumps({**base, "trace": trace, "exc_info": traceback("KeyError: 'sku'")})
    for changes, basis in [
        ({}, MatchKind.TIME),
        ({"request_id": f"00-{trace}-00f067aa0ba902b7-01"}, MatchKind.ID),
    ]:
        found = look_up("{not json", line, **changes)
        assert (found.kind, found.cause) == (basis, "KeyError: 'sku' (orders.py:42)")


@pytest.mark.parametrize(
    "line",
    [
        "Authorization: Basic MARK",
        "headers={'cookie': 'a=1; b=MARK', 'host': 'x'}",
        "[(b'authorization', b'Token MARK')]",
        "sent Bearer MARK.1234",
        'body={"password": "two MARK words"}',
        '{"msg":"body {\\"apiKey\\":\\"a MARK\\"}"}',
        "DB_PASSWORD=MARK client_secret: MARK pin=MARK",
        "postgresql://app:p@MARK@db/shop",
        '"GET /login?user=a&p=MARK HTTP/1.1" 500',
        "IntegrityError: x [parameters: ('a', 'MARK')]",
        "bad eyJhbGciOiJIUzI1NiJ9.MARK.abc",
        "key sk-proj-MARKabcdefghijkl",
        "GET /reset/MARK0123456789abcdefghijklmnopqrstuv",
        "card 4242 4242 4242 4242",
        "cannot sign with SIGNING_KEY='MARK'",
        "{'refresh': 'rfMARK77', 'x-shop-key': 'MARK1234'} for session MARK5678",
    ],
)
def test_credentials_are_redacted(line):
    assert "MARK" not in redact(line) and "4242" not in redact(line)


@pytest.mark.parametrize(
    "line",
    [
        "KeyError: 'token' (auth.py:42)",
        "KeyError: 'user' (session_store.py:7)",
        "jwt.InvalidTokenError: expired",
        "session expired, access: forbidden, sort_key=created_at",
        "no order 3f2b8c1e-5a47-4d09-9c63-0e7a1b2c4d5f in the basic plan",
    ],
)
def test_a_cause_survives_redaction(line):
    assert redact(line) == line


def test_what_a_flow_typed_as_a_secret_is_hidden():
    remember_secret("plum tree nine")
    assert redact("ValueError: plum tree nine is wrong") == "ValueError: [secret] is wrong"


@pytest.mark.parametrize(
    ("origins", "url", "page", "expected"),
    [
        ([], "http://127.0.0.1:8000/a", "http://app.localhost:5173/", True),
        ([], "http://[::1]/a", "http://localhost/", True),
        ([], "https://stranger.example/a", "http://localhost/", False),
        ([], "http://localhost@stranger.example/a", "http://localhost/", False),
        ([], "http://localhost/a", "https://stranger.example/", False),
        ([], "http://[/a", "http://localhost/", False),
        (["https://api.example:443"], "https://api.example/a", "https://app.example/", True),
        (["https://api.example"], "https://api.example:8443/a", "https://app.example/", False),
        (["https://api.example"], "http://localhost/a", "http://localhost/", False),
    ],
)
def test_whose_requests_are_looked_up(origins, url, page, expected):
    assert is_backend(Settings(backend_origins=origins), url, page) is expected


def test_only_the_end_of_a_huge_file_is_read(tmp_path):
    with (path := tmp_path / "app.log").open("wb") as file:
        file.seek(5 * 1024**3)
        file.write(b"cut\n" + b"x\n" * 10 + b"\xfflast\n")
    lines = read_file(path, WINDOW).lines
    assert lines == [*"x" * 10, "\ufffdlast"] and sum(map(len, lines)) < MAX_BYTES


def test_rotation_and_utf_16(tmp_path):
    (path := tmp_path / "app.log").write_bytes("né\n".encode("utf-16"))
    for name, age in [("app.log.2", 9), ("app.log.1", 1), ("app.log.1.gz", 0), ("app.log.key", 0)]:
        (tmp_path / name).write_text(f"{name}\n")
        os.utime(tmp_path / name, (AT - age, AT - age))
    assert read_file(path, WINDOW).lines == ["app.log.1", "né"]
    os.utime(tmp_path / "app.log.1", (AT - 8, AT - 8))
    assert read_file(path, WINDOW).lines == ["né"]


def test_a_pipe_is_never_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(LogUnavailable, match="not a regular file"):
        read_file(tmp_path / "pipe", WINDOW)
