"""`dryRun` reaches the browser as a restriction, or the call is refused. It is never dropped."""

from tests.support.scripted_browser import ok

PAY = {"action": "click", "text": "Pay"}


async def test_an_extension_that_does_not_know_it_would_refuse(stack):
    browser = await stack.add_browser("one")
    browser.answers("perform_action", ok(tabId=1, wouldSend=[]))
    assert (await stack.call("act", steps=[PAY], dryRun=True))["data"]["wouldSend"] == []
    await stack.call("act", steps=[PAY], dryRun=False)
    dry, real = browser.received("perform_action")
    assert (dry["dryRun"], dry["requires"]) == (True, ["dryRun"])
    assert ("dryRun" in real, real["requires"]) == (False, [])


async def test_a_flows_secret_does_not_displace_it(stack):
    browser = await stack.add_browser("one")
    secret = {
        "action": "fill",
        "label": "Pin",
        "value": "t0p s3cret",
        "secretOrigin": "https://a.b",
    }
    await stack.http.post("/flows/start", json={"steps": [secret], "dryRun": True})
    (request,) = browser.received("perform_action")
    assert (request["dryRun"], request["requires"]) == (True, ["dryRun", "step.secretOrigin"])


async def test_it_is_refused_with_a_key_in_a_step_and_by_other_tools(stack):
    await stack.server.restart(tool_profile="full")
    browser = await stack.add_browser("one")
    errors = [
        await stack.error("act", steps=[PAY], dryRun=True, idempotencyKey="pay-1"),
        await stack.error("act", steps=[PAY | {"dryRun": True}]),
        await stack.error("submit_form", formId="f1", dryRun=True),
        await stack.error("run_flow", name="pay", dryRun=True),
    ]
    for error in errors:
        assert error["code"] == "invalid_tool_input"
        assert "dryRun" in error["message"]
    assert not browser.received("perform_action")
