import json
import time
from datetime import UTC, datetime

from browserbridge_cli import doctor_checks
from browserbridge_mcp.features.backend_logs import sources
from browserbridge_shared.json_text import dump_json
from tests.support.agent_tokens import create_token
from tests.support.docker_engine import STDERR, STDOUT, Container, DockerEngine
from tests.support.scripted_browser import failure, ok
from tests.support.tokens import count_tokens

SHOWN = {
    "tabId": 1,
    "url": "http://localhost:5173/",
    "verdict": "server_error: POST /api/orders answered 500",
    "evidence": ["click Save"],
    "next": "Fix the backend.",
}
ACCESS = '"POST /api/orders HTTP/1.1" 500'


def diagnosis(browser, shown=SHOWN, **changes):
    cause = {
        "at": browser.now(),
        "id": 1,
        "method": "POST",
        "url": "http://localhost:8000/api/orders",
        "resource": "fetch",
        "status": 500,
        "durationMs": 20,
    }
    return ok(**shown, cause=cause | changes, tokens=count_tokens(dump_json(ok(**shown))))


async def added_lines(stack, **arguments):
    data = (await stack.call("diagnose", **arguments))["data"]
    assert data | {"evidence": data["evidence"][:1]} == SHOWN
    return data["evidence"][1:]


async def test_who_sees_the_lines_of_a_file(stack, tmp_path):
    log = tmp_path / "app.log"
    await stack.server.restart(backend_log_files=[log, tmp_path / "gone.log"])
    browser = await stack.add_browser("a", clock_skew_ms=-3_600_000)
    browser.answers("diagnose", diagnosis(browser))
    now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    log.write_text(f"{now} INFO payroll ran\n{now} {ACCESS}\nOSError: no db, password=hunter2\n")
    gone = "backend log unavailable: gone.log (no such file or directory)"
    assert await added_lines(stack, query="payroll") == [
        "backend app.log, by path and time: OSError: no db, password=…",
        f"backend app.log: {now} {ACCESS}",
        gone,
    ]

    elsewhere = diagnosis(browser, url="https://stranger.example/api/orders")
    withheld = diagnosis(browser, withheld=True)
    unlogged = diagnosis(browser, method="PUT")
    browser.answers("diagnose", elsewhere, withheld, unlogged, diagnosis(browser))
    assert await added_lines(stack) == await added_lines(stack) == []
    assert await added_lines(stack) == ["backend log: no line matches this request", gone]

    # Of a site with no grant, the browser tells the origin alone, and the operator has to list it.
    origin = "http://localhost:8000"
    ungranted = diagnosis(browser, url=origin, withheld=True, grantable=True)
    browser.answers("diagnose", ungranted, withheld, ungranted)
    assert await added_lines(stack) == []
    await stack.server.restart(backend_log_files=[log], backend_origins=[origin])
    assert await added_lines(stack) == []
    assert "by method and status: OSError" in (await added_lines(stack))[0]

    stack.use_token(create_token(stack.settings, "reader", "read"))
    assert await added_lines(stack) == []
    assert "maxTokens" not in browser.requests[-1]


async def test_long_lines_of_many_logs_stay_within_the_budget(stack, browser, tmp_path):
    logs = [tmp_path / f"{number}.log" for number in range(12)]
    for log in logs[:6]:
        log.write_text(f"{ACCESS} 7f3a9c21d4\nKeyError: " + '𓀀"ꙮ\\' * 900)
    await stack.server.restart(backend_log_files=logs)

    def fill_the_budget(request):
        shown = {**SHOWN, "evidence": ["a " * (request["maxTokens"] - 60)]}
        return diagnosis(browser, shown, requestId="7f3a9c21d4")

    browser.on("diagnose", fill_the_budget)
    result = await stack.call("diagnose")
    assert count_tokens(dump_json(result)) <= 600
    _, cause, gaps = result["data"]["evidence"]
    assert cause.startswith("backend 0.log, by request id: KeyError: 𓀀") and cause.endswith("…")
    assert gaps.startswith("backend log unavailable: 6.log")


async def test_containers(stack, browser):
    now = time.time()
    browser.answers("diagnose", diagnosis(browser))
    long_record = json.dumps({"padding": "x" * 40_000, "error": "the queue is full"})
    api = [(now - 600, STDOUT, ACCESS), (now - 600, STDERR, "KeyError: 'old'")]
    api += [(now, STDOUT, ACCESS), (now, STDERR, long_record)]
    web = [(now, STDOUT, ACCESS), (now, STDOUT, "\x1b[31mTypeError: no sku\x1b[0m")]
    async with DockerEngine(api=Container(api), web=Container(web, tty=True)) as engine:
        await stack.server.restart(docker_url=engine.url, backend_containers=["api", "web", "db"])
        assert await added_lines(stack) == [
            "backend api, by path and time: the queue is full",
            "backend web, by path and time: TypeError: no sku",
            f"backend api: {ACCESS}",
            "backend log unavailable: db (no such container)",
        ]
    assert set(engine.requests) == {f"GET /containers/{name}/logs" for name in ("api", "web", "db")}
    (line,) = await added_lines(stack)
    assert line.startswith("backend log unavailable: api (the Docker Engine does not answer)")


async def test_doctor_names_a_source_that_hangs_or_is_missing(stack, tmp_path, monkeypatch):
    async def findings(**changes):
        settings = stack.settings.model_copy(update=changes)
        monkeypatch.setattr(doctor_checks, "load_settings", lambda: settings)
        return [
            (one.ok, one.detail) for one in await doctor_checks.check_hops() if one.hop == "logs"
        ]

    (tmp_path / "app.log").touch()
    here, gone = await findings(backend_log_files=[tmp_path / "app.log", tmp_path / "gone.log"])
    assert here[0] and not gone[0] and gone[1].startswith("gone.log is unavailable: no such file")
    monkeypatch.setattr(sources, "SECONDS", 0.2)
    async with DockerEngine(api=Container(hangs=True)) as engine:
        ((is_ok, detail),) = await findings(docker_url=engine.url, backend_containers=["api"])
    assert not is_ok and detail.startswith("api is unavailable: no answer")


async def test_what_is_for_the_server_stays_there(stack, browser):
    browser.answers("diagnose", diagnosis(browser), failure("permission_denied"))
    assert await stack.call("diagnose") == ok(**SHOWN)
    assert await stack.call("diagnose") == failure("permission_denied")
    browser.answers("get_run", diagnosis(browser), ok(tabId=1, url="", evidence={"since": 1}))
    assert await stack.call("get_run", runId="r") == ok(**SHOWN)
    assert set((await stack.call("get_run", runId="r"))["data"]) == {"tabId", "note"}
