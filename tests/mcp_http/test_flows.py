"""The routes of `browserbridge flow` and `run_flow`, with a scripted browser."""

from browserbridge_mcp.core import call
from tests.support.agent_tokens import create_token
from tests.support.scripted_browser import DISCONNECT, failure, ok

SECRET = {"action": "fill", "label": "Pin", "value": "t0p s3cret", "secretOrigin": "https://a.b"}
FAILED = {**failure("expectation_failed", step=0), "data": {"tabId": 1, "url": "https://a.b/"}}


async def post(stack, route, **body):
    return (await stack.http.post(f"/flows/{route}", json=body)).json()


async def test_only_a_flow_has_secrets_and_an_older_extension_would_refuse_them(stack):
    browser = await stack.add_browser("one")
    for field in ("secretOrigin", "valueEnv"):
        step = {"action": "fill", "label": "Pin", "value": "a", field: "x"}
        assert f"unknown field {field}" in (await stack.error("act", steps=[step]))["message"]
    assert (await post(stack, "start", steps=[SECRET]))["ok"]
    (request,) = browser.received("perform_action")
    assert request["steps"] == [SECRET | {"timeoutMs": 10_000}]
    assert request["requires"] == ["step.secretOrigin"]


async def test_a_failure_is_told_whatever_becomes_of_its_diagnosis(stack):
    browser = await stack.add_browser("one")
    browser.answers("perform_action", FAILED)
    line = "GET /in?pin=t0p+s3cret"
    found = ok(tabId=1, url="https://a.b/", verdict="server_error: 500", evidence=[line], next="")
    browser.answers("diagnose", failure("internal_error"), ok(nonsense=1), found)
    results = [await post(stack, "start", steps=[SECRET]) for _ in range(3)]
    assert {result["error"]["code"] for result in results} == {"expectation_failed"}
    verdicts = [result["data"]["diagnosis"]["verdict"] for result in results]
    assert verdicts == ["not_observed", "not_observed", "server_error: 500"]
    assert results[2]["data"]["diagnosis"]["evidence"] == ["GET /in?pin=[secret]"]


async def test_a_flow_that_outlives_its_call_fails_with_its_line_and_diagnosis(
    stack, tmp_path, monkeypatch
):
    (tmp_path / "long.yaml").write_text("steps:\n  - {action: expect, text: Done}\n")
    await stack.server.restart(tool_profile="full", flows_dir=tmp_path)
    browser = await stack.add_browser("one")
    for request in ("perform_action", "get_run"):
        browser.answers(request, failure("still_running", runId="run1"))
    browser.answers("diagnose", ok(tabId=1, url="https://a.b/", verdict="cors: no", evidence=[]))
    with monkeypatch.context() as patch:
        patch.setattr(call, "WORK_SECONDS", 3)
        assert (await stack.error("run_flow", name="long"))["code"] == "still_running"
    browser.answers("get_run", FAILED)
    result = await stack.call("get_run", runId="run1")
    assert (result["error"]["line"], result["data"]["flow"]) == (2, "long")
    assert result["data"]["diagnosis"]["verdict"] == "cors: no"


async def test_a_lost_answer_is_no_failure_to_retry(stack):
    browser = await stack.add_browser("one")
    browser.answers("perform_action", DISCONNECT)
    assert (await post(stack, "start", steps=[SECRET]))["error"]["code"] == "outcome_unknown"


async def test_the_routes_keep_to_the_token(stack):
    browser = await stack.add_browser("one")
    reader = create_token(stack.settings, "reader", scope="read", origins=["https://a.b"])
    assert (await post(stack, "trail", agent="nobody"))["error"]["code"] == "invalid_tool_input"
    assert (await post(stack, "trail", agent="reader"))["ok"]
    assert browser.received("get_trail")[0]["agent"]["origins"] == ["https://a.b"]

    stack.use_token(reader)
    assert (await post(stack, "trail", agent="owner"))["error"]["code"] == "permission_denied"
    assert (await post(stack, "start", steps=[SECRET]))["error"]["code"] == "permission_denied"
    stack.use_token(create_token(stack.settings, "actor"))
    assert "owner's token" in (await post(stack, "start", steps=[SECRET]))["error"]["message"]
    stack.use_token("x" * 30)
    assert (await post(stack, "trail"))["error"]["code"] == "unauthorized"
    assert len(browser.requests) == 1


async def test_a_flow_that_passes_beside_a_new_message_or_pending_work_says_so(stack, tmp_path):
    steps = "steps:\n  - {action: expect, text: Saved}\n"
    (tmp_path / "save.yaml").write_text(f"messages: ['Order * [new]']\n{steps}")
    await stack.server.restart(tool_profile="full", flows_dir=tmp_path)
    browser = await stack.add_browser("one")
    for effects, doubt in [
        ({"messages": ["Order 17 [new]"], "toasts": ["saved."]}, None),
        ({"messages": ["Nothing was saved"]}, "Nothing was saved"),
        ({"toasts": ["Order 17 n"]}, "Order 17 n"),
        ({"pending": ["POST /save", "Wait."]}, "POST /save"),
    ]:
        browser.answers("perform_action", ok(tabId=1, url="https://a.b/", effects=effects))
        data = (await stack.call("run_flow", name="save"))["data"]
        assert doubt in data["caution"] if doubt else "caution" not in data
