from tests.support.scripted_browser import DISCONNECT, ok


async def test_evaluate_is_listed_and_off_until_the_operator_turns_it_on(stack, browser):
    await stack.server.restart(tool_profile="full")
    async with stack.client() as client:
        assert "evaluate" in [tool.name for tool in (await client.list_tools()).tools]
    error = await stack.error("evaluate", expression="1")
    assert error["code"] == "permission_denied"
    assert "BROWSERBRIDGE_ALLOW_EVALUATE" in error["message"]
    assert browser.received("evaluate") == []


async def test_a_script_is_sent_once_and_a_lost_answer_is_unknown(stack, browser):
    await stack.server.restart(tool_profile="full", allow_evaluate=True)
    browser.answers("evaluate", ok(value=None), DISCONNECT)
    assert await stack.call("evaluate", expression="null") == ok(value=None)
    assert (await stack.error("evaluate", expression="pay()"))["code"] == "outcome_unknown"
    assert [request["expression"] for request in browser.received("evaluate")] == ["null", "pay()"]
